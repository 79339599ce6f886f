"""Removing a room's echo from a recording of any length, a piece at a time."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from adaptcore.core.checks import Floats
from adaptcore.core.threads import gather
from adaptcore.tools.echo import leftover, stft
from adaptcore.tools.echo.alignment import BLOCK, Alignment
from adaptcore.tools.echo.bands import Fit, Span
from adaptcore.tools.echo.leftover import Energies
from adaptcore.tools.echo.track import Track

PIECE, MARGIN = 1024, 64  # hops in a piece, and heard on each side of it
FIXED_DOUBT = 0.5  # of the followed echo's; where a fixed response wins, its error is smaller still
JUMP_HOPS, JUMP_DOUBT = 8, 0.3  # so near a jump, the echo may be wrong by this share, in both directions of time
MOVING_DB = 2.0  # a followed path that leaves this much less than a fixed one has changed,
MOVING_SHARE = 3e-3  # if the two also differ by this share of the echo, which is more than the bands' own error


class Piece(NamedTuple):
    """What one piece of the recording showed.

    `response` has a row for each channel. It starts at `delay`, and its first clear arrival is at `arrival`.
    """

    start: int
    stop: int
    response: Floats
    delay: int
    arrival: int
    energies: Energies
    moving: bool
    played_share: float


@dataclass(frozen=True)
class Room:
    alignment: Alignment
    recorded: Track
    hop: int
    span: Span

    @classmethod
    def around(cls, alignment: Alignment, recorded: Track, hop: int, n_taps: int | None = None) -> "Room":
        """With `n_taps`, the bands reach no further than a response of that length."""
        most = None if n_taps is None else math.ceil(n_taps / hop) + stft.OVERLAP - 1
        return cls(alignment, recorded, hop, Span(alignment.before // hop, alignment.after // hop, most))

    def cancel(self, residual: np.ndarray) -> list[Piece]:
        """Fill in the residual."""
        spans = stft.pieces(len(self.recorded), PIECE * self.hop)
        return gather(lambda span: self._cancel(*span, residual), spans, stage="Removing the echo")

    def _cancel(self, start: int, stop: int, residual: np.ndarray) -> Piece:
        hop, lead = self.hop, self.span.lead * self.hop
        first, last = max(0, start - MARGIN * hop), min(len(self.recorded), stop + MARGIN * hop)
        early = (self.span.after + MARGIN // 2) * hop  # what was played before the first sample still rings in it
        x = self.alignment.read(first - early, early + last - first + lead)
        d = self.recorded.read(first, last - first)[0]
        fit = Fit(x, d, hop, self.span, early // hop)
        response = fit.response()
        fixed = convolve(x, response)[early + lead :][: d.size]
        gain_db = leftover.lead_db(d - fit.echo, d - fixed, fit.echo, hop)
        moving = gain_db > MOVING_DB and (fixed - fit.echo).var() > MOVING_SHARE * fit.echo.var()
        echo, doubt = (fit.echo, fit.doubt) if gain_db > 0 else (fixed, FIXED_DOUBT * fit.doubt)
        for run, jump_at in enumerate(self.alignment.starts):
            if run and first < jump_at < last:
                # The two readings of its time can differ by a pause, and the skipped sound rings on after it.
                earlier, later = sorted((jump_at - first, self._mend_jump(run, first, d, echo, response)))
                size = round(abs(self.alignment.delays[run] - self.alignment.delays[run - 1]))
                around = slice(max(0, earlier - JUMP_HOPS * hop), later + size + JUMP_HOPS * hop)
                doubt[around] += JUMP_DOUBT * echo[around]
        inner = slice(start - first, stop - first)
        offset = self.recorded.centre[0] * self.alignment.played.centre.any()  # the echo of the playback's
        residual[start:stop] = self.recorded.samples[start:stop, 0] - self.recorded.unit * echo[inner] - offset
        energies = leftover.measure(echo[inner], (d - echo)[inner], doubt[inner], hop, start)
        strongest = round(self.alignment.delays[0])
        delays = strongest - lead, strongest - self.alignment.before
        return Piece(start, stop, response, *delays, energies, bool(moving), fit.played_share)

    def _mend_jump(self, run: int, first: int, d: Floats, echo: Floats, response: Floats) -> int:
        """Place a jump exactly, in the playback or the recording, where reverberation skips too. Returns its sample."""
        alignment, taps, reach = self.alignment, response.shape[1], BLOCK * self.hop
        jump_at = alignment.starts[run] - first
        near = slice(max(0, jump_at - reach), min(d.size, jump_at + reach + taps))
        start, count = first + near.start + self.span.lead * self.hop - taps, near.stop - near.start
        played = [alignment.played.read(start - delay, count + taps) for delay in alignment.delays[run - 1 : run + 1]]

        def heard(x: Floats) -> Floats:
            return convolve(x, response)[taps:][:count]

        old, new, rest = heard(played[0]), heard(played[1]), echo[near] - heard(alignment.read(start, count + taps))
        cut = np.cumsum((d[near] - old) ** 2 - (d[near] - new) ** 2).argmin()
        spliced = np.where(np.arange(count + taps) < cut + taps - self.span.lead * self.hop, *played)
        ways = echo[near], rest + heard(spliced), rest + np.r_[old[:cut], new[cut:]]
        echo[near] = min(ways, key=lambda one: np.linalg.norm(d[near] - one))
        return near.start + int(cut)


def convolve(x: Floats, response: Floats) -> Floats:
    """The sum of the channels' echoes."""
    return scipy.signal.oaconvolve(x, response, axes=1).sum(axis=0)
