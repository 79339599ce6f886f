"""Ours: following a room's echo through a piece of a recording, band by band.

Each round runs the recursion forwards and backwards in time, and blends the two. What they leave tells the next round
where the near end talks, how the response decays, and when the path moves.
"""

from typing import NamedTuple

import numpy as np
import scipy

from adaptcore.core.checks import Floats
from adaptcore.core.progress import report
from adaptcore.tools.echo import kernels, stft
from adaptcore.tools.echo.leftover import without_clicks
from adaptcore.tools.echo.stft import power, smooth

ROUNDS = (8, 16, 24)  # taps a band, a hop apart. The first rounds only prepare the last, so they can be short
LONGEST = 48  # taps, for a hall
FADED, RINGING = 2e-4, 2e-2  # share of the echo in the last quarter of the taps: stop growing, or grow to the longest
FIRST_DECAY, LATER_DECAY = 0.7, 0.8  # of the prior, a tap: as if the room rang for 0.6 s, and for 1 s
FAINTEST_TAP = 0.01  # of the first prior: a late, separate echo must be able to grow
UNPLAYED = 3e-7  # of the strongest band's power
MOST_GAIN = 30.0  # times the mean: where little was played, the recording's power is no sign of a strong path
FIRST_Q, LEAST_Q = 3e-3, 1e-4  # the path's wander in a frame, as a share of its prior
CATCH_UP = 0.1  # of its misfit is added to a direction's q
MODEL_ERROR = 3e-4  # of the recording's power: no band model is better, so no frame is trusted more
UNHEARD = 100.0  # times the loudest frame: a v that leaves a frame no say
NEAR_END, CONTEST, MISFIT, SHAPE = (3, 5), (3, 41), 9, 17  # frames and bands that each is averaged over
SWEEP_FRAMES = 8  # a sweep stays in a band for fewer frames, and lasts more times as long; speech does neither
DECISIVE = 12.0  # the log odds for a direction, for each unit of its lead in log power


class Span(NamedTuple):
    """The taps, in hops, that clear arrivals need before and after the strongest, and a limit on their number."""

    before: int
    after: int
    most: int | None = None

    @property
    def lead(self) -> int:
        return self.before + 1  # frames overlap, so even a plain delay reaches into the frame before

    def taps(self, room: int) -> int:
        return self.before + min(self.after + room, self.most or self.after + room)


def highest_band(powers: np.ndarray) -> int:
    """The number of bands up to the last one in which something was played."""
    return int(np.flatnonzero(powers >= UNPLAYED * powers.max())[-1]) + 1


class Fit:
    """`x` has a row for each channel, and is aligned with the strongest echo in `d`, but starts `early` hops sooner.

    Attributes:
        echo: the echo in d.
        doubt: a signal as strong as that echo's likely error.
        played_share: how far up the spectrum something was played.
    """

    def __init__(self, x: Floats, d: Floats, hop: int, span: Span, early: int = 0) -> None:
        self.d, self.hop, self.span, self.early = d, hop, span, early
        X = np.stack([stft.analyse(channel, hop) for channel in x], axis=1)
        played = power(X).mean(axis=0)
        self.bands = highest_band(played.sum(axis=0))
        self.played_share = self.bands / X.shape[2]
        self.X, self.played = X[..., : self.bands], played[:, : self.bands]
        self._listen(np.zeros(d.size))
        self.prior = self._first_prior(span.taps(ROUNDS[0]))
        wander = np.full((2, len(self.D)), FIRST_Q)
        for turn, room in enumerate(ROUNDS):
            report(sum(ROUNDS[:turn]) / sum(ROUNDS), "Removing the echo")
            self._lengthen(room if turn < len(ROUNDS) - 1 else self._last_length())
            wander, doubt = self._round(wander)
        self.doubt = stft.synthesise(doubt, hop, d.size)

    def _analyse(self, samples: Floats) -> np.ndarray:
        return stft.analyse(samples, self.hop)[:, : self.bands]

    def _listen(self, echo: Floats) -> None:
        """Take this as the echo. D is the recording without its clicks, and V the power in it that is no echo."""
        self.echo = echo
        rest = self._analyse(without_clicks(self.d - self.echo, self.echo))
        self.D = rest + self._analyse(self.echo)
        heard = power(self.D)
        self.V = smooth(power(rest) + MODEL_ERROR * heard, *NEAR_END) + (1e-9 * heard.mean() + 1e-20)
        cut = stft.OVERLAP - 1  # frames that reach past the recording's ends miss a part of their echo
        self.V[:cut] = self.V[-cut - 1 :] = UNHEARD * heard.max(axis=0) + self.V.max()

    def _first_prior(self, taps: int) -> np.ndarray:
        """As if all of the recording were echo. Tap 0 is the earliest."""
        heard, played = power(self.D).mean(axis=0), self.played.sum(axis=0) + 1e-20
        gain = np.minimum(smooth(heard, 2 * SHAPE) / smooth(played, 2 * SHAPE), MOST_GAIN * heard.sum() / played.sum())
        lag = np.arange(taps) - self.span.lead
        shape = np.maximum(FIRST_DECAY ** np.where(lag < 0, -3 * lag, lag), FAINTEST_TAP)
        return np.outer(shape / shape.sum(), gain)[:, None].repeat(len(self.played), axis=1)

    def _last_length(self) -> int:
        echo = (self.prior * self.played).sum(axis=(1, 2))
        tail = echo[-ROUNDS[-2] // 4 :].sum() / (echo.sum() + 1e-30)
        return ROUNDS[-2] if tail < FADED else ROUNDS[-1] if tail < RINGING else LONGEST

    def _lengthen(self, room: int) -> None:
        decay = LATER_DECAY ** np.arange(1, self.span.taps(room) - len(self.prior) + 1)
        self.prior = np.concatenate([self.prior, self.prior[-1] * decay[:, None, None]])

    def _pass(self, q: Floats, backwards: bool) -> kernels.Pass:
        taps, lead = len(self.prior), self.span.lead
        X = np.pad(self.X, ((taps - 1, lead), (0, 0), (0, 0)))[self.early + lead :][: len(self.D) + taps - 1]
        time, tap = (slice(None, None, step) for step in ((-1, 1) if backwards else (1, -1)))
        found = kernels.follow(X[time], self.D[time], self.V[time], self.prior[tap], q[time])
        return kernels.Pass(found.echo[time], found.variance[time], found.weights[tap], found.size[tap])

    def _round(self, wander: Floats) -> tuple[Floats, np.ndarray]:
        """Improve the echo and the prior. Returns each direction's next q, and the doubt in each band."""
        passes = forth, back = self._pass(wander[0], False), self._pass(wander[1], True)
        # Each counts by its precision. But one that has just crossed a change is sure and wrong: its errors show it.
        V, least = self.V, 1e-6 * self.V
        lead = scipy.ndimage.uniform_filter(
            np.log((power(self.D - back.echo) + V) / (power(self.D - forth.echo) + V)), CONTEST
        )
        share = scipy.special.expit(DECISIVE * lead + np.log((back.variance + least) / (forth.variance + least)))
        gap = forth.echo - back.echo
        Y = back.echo + share * gap
        self._listen(stft.synthesise(Y, self.hop, self.d.size))
        self.prior = smooth((forth.size + back.size) / 2, 1, 1, SHAPE) + 1e-3 * self.prior
        echo = power(Y)
        misfits = [self._misfit(power(one.echo - Y) - one.variance, echo) for one in passes]
        return LEAST_Q + CATCH_UP * np.array(misfits), np.sqrt(share * (1 - share)) * gap

    def _misfit(self, unexpected: np.ndarray, echo: np.ndarray) -> Floats:
        """In each frame: a direction's error beyond what it expected, as a share of the echo, where that is clear."""
        weight = 1 / (self.V + echo)
        wrong, clear = ((weight * part).mean(axis=1) for part in (np.clip(unexpected, 0, 4 * echo), echo))
        return smooth(wrong, MISFIT) / (smooth(clear, MISFIT) + 0.02)

    def _is_sweep(self) -> bool:
        """Each band is played for a moment, though the sound goes on."""
        played = power(self.X).sum(axis=1, dtype=float)
        each, whole = (one.sum(axis=0) ** 2 / ((one**2).sum(axis=0) + 1e-300) for one in (played, played.sum(axis=1)))
        return bool(np.median(each) < min(SWEEP_FRAMES, whole / SWEEP_FRAMES))

    def explained_db(self) -> float:
        """How much of the recording is echo, as a mean over time and frequency."""
        return float(10 * np.log10(1 + smooth(power(self.D), *NEAR_END) / self.V).mean())

    def response(self) -> Floats:
        """The one fixed response that fits best, with a row for each channel. It starts `span.lead` hops early."""
        if self._is_sweep():  # neither direction could foresee its echo, which has passed for a talker
            self.V = np.median(self.V, axis=0) + MODEL_ERROR * power(self.D)
            self.prior = self._first_prior(len(self.prior))
        weights, hop = self._pass(np.zeros(len(self.D)), False).weights, self.hop
        window, frame = stft.window(hop), stft.OVERLAP * hop
        # A tap's weights are the spectrum of a stretch of the response, seen through both windows.
        seen = np.correlate(window, window, "full") / hop
        stretches = scipy.fft.irfft(weights, frame)[..., np.arange(1 - frame, frame)] * seen
        response = np.zeros((len(self.played), len(weights) * hop + seen.size))
        for tap, stretch in enumerate(stretches):
            response[:, tap * hop :][:, : seen.size] += stretch
        return response[:, frame - 1 :][:, : (len(weights) + 1) * hop]
