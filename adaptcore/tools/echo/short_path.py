"""Ours: a short, fixed path, by the paper's filter in the time domain.

The filter always runs on what the last estimate left over, in units of that residual's robust
deviation. So its kernel narrows as the estimate improves, and no scale has to be given.
"""

import math
from dataclasses import dataclass

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.progress import part, report
from adaptcore.core.sparse.estimator import GRKRSL
from adaptcore.tools.echo.correlation import SIGNIFICANT, Correlator, envelope, place_window

BETA = 1 / 18  # errors fade out beyond about three deviations
OUTLIER = 6.0  # deviations
SURE_SCORE = 10.0  # of the correlation's peak
SURE_REDUCTION_DB = 15.0  # a pure tone has no sharp peak, but cancels
EXCERPT = 24_000  # samples
PERSISTENT = 5.0  # standard scores of agreement between echo and recording; twice this without a sure peak
PERSISTENCE_BLOCK = 128  # samples that cast one vote
ACTIVE = 0.02  # of the loudest level: quieter input teaches nothing
MEDIAN_SAMPLE = 100_000  # samples are enough for a median
TURNS, PROGRESS = 6, 0.7  # the scale is sought at most this often, and while the residual falls to this share
RIDGE_TURNS, NEGLIGIBLE = 25, 1e-3  # a tap under this share of its deviation is gone
SPARE = 32  # taps: the correlation blurs the path's ends, so the first look goes this far beyond them
IGNORED = 1e3  # deviations: the filter gives such an error no weight
WORK_BETWEEN_REPORTS = 2**28  # samples × taps², about a twentieth of a second
QUIETEST = 1e-5  # noise below this share of the signal is taken as this, to keep P well conditioned


@dataclass(frozen=True)
class Pair:
    """The delayed input, the recording, and where the input is loud enough to learn from."""

    x: Floats
    d: Floats
    active: np.ndarray

    def residual(self, taps: Floats) -> Floats:
        return self.d - np.convolve(self.x, taps)[: self.d.size]

    def centre_and_spread(self, errors: Floats) -> tuple[float, float]:
        """The median and robust deviation of errors, where there is input."""
        sample = errors[self.active][:: max(1, int(self.active.sum()) // MEDIAN_SAMPLE)]
        centre = float(np.median(sample))
        return centre, max(
            1.48 * float(np.median(np.abs(sample - centre))), QUIETEST * float(self.d[self.active].std()), 1e-30
        )

    def reduction_db(self, residual: Floats) -> float:
        centre, spread = self.centre_and_spread(residual)
        calm = self.active & (np.abs(residual - centre) < OUTLIER * spread)
        return 10 * math.log10(max(self.d[calm].var(), 1e-30) / max(residual[calm].var(), 1e-30))

    def persistence(self, residual: Floats) -> float:
        """The standard score of how often echo and recording agree. One lucky coincidence does not raise it."""
        starts = np.arange(0, self.d.size - 1, min(PERSISTENCE_BLOCK, max(1, self.d.size // 64)))
        agreement = np.add.reduceat(np.diff(self.d - residual) * np.diff(self.d), starts)[self.active[starts]]
        return float(np.sign(agreement).sum() / math.sqrt(agreement.size or 1))

    def loudest(self, length: int) -> "Pair":
        if self.x.size <= length:
            return self
        running = np.cumsum(np.abs(self.x))
        start = int((running[length:] - running[:-length]).argmax()) + 1
        return Pair(*(signal[start : start + length] for signal in (self.x, self.d, self.active)))


def _delayed(x: Floats, d: Floats, delay: int) -> Pair:
    shifted = np.zeros(d.size)
    overlap = x[max(0, -delay) : max(0, d.size - delay)]
    shifted[max(0, delay) : max(0, delay) + overlap.size] = overlap
    level = envelope(shifted - np.median(shifted))
    return Pair(shifted, d, level >= ACTIVE * level.max())


def _adapt(pair: Pair, taps: Floats) -> tuple[Floats, Floats]:
    """One pass of the filter from these taps. Returns the new taps and their covariance."""
    errors = pair.residual(taps)
    centre, spread = pair.centre_and_spread(errors)
    power = float(np.mean(pair.x[pair.active] ** 2)) + 1e-30
    prior = pair.centre_and_spread(pair.d)[1] ** 2 / power
    robust = GRKRSL.rgmcc(taps.size, alpha=2.0, beta=BETA, forgetting=1.0, rho=0.0, p0=prior)
    # The first samples' echo comes from input that may be missing: keep those errors out.
    x, target = pair.x / spread, (errors - centre) / spread
    target[: min(taps.size, target.size // 4)] = IGNORED
    block = max(256, WORK_BETWEEN_REPORTS // (taps.size + 16) ** 2)
    for start in range(0, x.size, block):
        span = slice(start, start + block)
        robust.advance(x[span], target[span])
        report(min(1.0, span.stop / x.size), "Adapting")
    return taps + robust.weights, robust.P


def _learn(pair: Pair, n_taps: int) -> Floats:
    """A first estimate, from the loudest excerpt."""
    excerpt, taps = pair.loudest(max(EXCERPT, 20 * n_taps)), np.zeros(n_taps)
    spread = math.inf
    for turn in range(TURNS):
        with part(turn, TURNS, "Finding the scale"):
            taps, covariance = _adapt(excerpt, taps)
        before, spread = spread, excerpt.centre_and_spread(excerpt.residual(taps))[1]
        if spread > PROGRESS * before:
            break
    return _sparse(taps, covariance)


def _sparse(taps: Floats, covariance: Floats) -> Floats:
    """Zero the taps that noise alone explains, and correct the others for their absence.

    This is the job of the paper's pull towards zero, which vanishes without forgetting. It matters
    most for speech, which leaves some frequencies unexcited and so some mixtures of taps unknown.
    """
    kept, estimate = np.arange(taps.size), taps
    for _ in range(RIDGE_TURNS):  # adaptive ridge: a tap survives if it stands about three deviations out
        prior = estimate[kept] ** 2 / 2
        held = covariance.copy()
        held[kept, kept] += prior
        estimate = np.zeros(taps.size)
        estimate[kept] = prior * np.linalg.solve(held, taps)[kept]
        kept = np.flatnonzero(np.abs(estimate) > NEGLIGIBLE * np.sqrt(np.abs(covariance.diagonal())))
    gone = np.setdiff1d(np.arange(taps.size), kept)
    result = taps - covariance[:, gone] @ np.linalg.solve(covariance[np.ix_(gone, gone)], taps[gone])
    result[gone] = 0.0
    return result


def _choose_window(
    pair: Pair, wide: Floats, residual: Floats, delay: int, correlator: Correlator, n_taps: int
) -> tuple[Floats, int]:
    """The best n_taps of a wider estimate, and their delay."""
    centre, spread = pair.centre_and_spread(residual)
    # With the strong taps gone, weak ones further off show in the correlation.
    missed, score = correlator.response(np.clip(residual - centre, -OUTLIER * spread, OUTLIER * spread))
    first_lag = correlator.first_lag - wide.size
    whole, known = np.pad(missed * (score > SIGNIFICANT), wide.size), np.zeros(missed.size + 2 * wide.size)
    span = slice(delay - first_lag, delay - first_lag + wide.size)
    whole[span] = known[span] = wide
    delay = place_window(whole, first_lag, n_taps)
    span = slice(delay - first_lag, delay - first_lag + n_taps)
    return known[span].copy(), delay


def fit(x: Floats, d: Floats, n_taps: int) -> tuple[Floats, int] | None:
    """The taps and their delay, for signals of about unit size. None if they are unrelated."""
    spare = min(n_taps // 2, SPARE)
    with part(0, 8, "Finding the delay"):
        correlator = Correlator(x - x.mean(), d.size)
        response, score = correlator.response(d - d.mean())
        delay = place_window(response, correlator.first_lag, n_taps) - spare
    with part(1, 4, "Finding the scale"):
        pair = _delayed(x, d, delay)
        wide = _learn(pair, n_taps + 2 * spare)
    residual, needed = pair.residual(wide), PERSISTENT if score > SURE_SCORE else 2 * PERSISTENT
    if pair.persistence(residual) < needed and pair.reduction_db(residual) < SURE_REDUCTION_DB:
        return None
    with part(4, 8, "Looking for weaker echoes"):
        taps, delay = _choose_window(pair, wide, residual, delay, correlator, n_taps)
    with part(3, 4, "Adapting"):
        taps = _sparse(*_adapt(_delayed(x, d, delay), taps))
    return (taps, delay) if taps.any() else None
