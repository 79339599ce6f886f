"""Choosing between one fixed response and a room that is followed. Everything here is at unit size."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from adaptcore.core.checks import Floats
from adaptcore.core.progress import part, report
from adaptcore.tools.echo import leftover, short_path, stft
from adaptcore.tools.echo.alignment import Alignment, align
from adaptcore.tools.echo.bands import Fit, Span
from adaptcore.tools.echo.leftover import Energies
from adaptcore.tools.echo.room import PIECE, Piece, Room, convolve
from adaptcore.tools.echo.track import SINC_REACH, Track

SHORT_TAPS = (128, 256)  # the lengths that a short path is given
MOST_SHORT_TAPS = 1024  # beyond this the time-domain filter is too slow, and the bands give the response
SHORT_SHARE = 0.97  # of the echo must come from a short path's taps, for it to be tried
BRIEF = 16_384  # samples: too few for a room, and so few that a short path is always tried
SHORT_WORK, FEWEST_SAMPLES = 2**34, 2**17  # samples × taps² that a fixed path is learnt from, and a floor
AS_GOOD_DB = 0.5  # a fixed response that leaves no more than this beyond a followed one is preferred
CLEARLY_BETTER_DB = 3.0
PASSED = 0.94  # of the band that was played at a lower rate
TIE_DB = 0.1  # a plain delay fits both ways round


class Response(NamedTuple):
    """A row of taps for each channel, and the delay of the first."""

    taps: Floats
    delay: int

    def window(self, n_taps: int) -> "Response":
        """The n_taps that hold most of it."""
        taps = np.pad(self.taps, ((0, 0), (0, max(0, n_taps - self.taps.shape[1]))))
        running = np.r_[0, np.cumsum((taps**2).sum(axis=0))]
        first = int((running[n_taps:] - running[:-n_taps]).argmax())
        return Response(taps[:, first : first + n_taps], self.delay + first)

    def since(self, delay: int) -> "Response":
        return Response(self.taps[:, max(0, delay - self.delay) :], max(delay, self.delay))

    def below(self, share: float) -> "Response":
        """Faded out around this share of the band, beyond which it holds the converters' filters and noise."""
        low_pass = scipy.signal.firwin(2 * round(SINC_REACH / share) + 1, share, window=("kaiser", 6.0))
        return Response(scipy.signal.oaconvolve(self.taps, low_pass[None], "same", axes=1), self.delay)

    def echo(self, played: Track, start: int, stop: int) -> Floats:
        taps = self.taps.shape[1]
        x = played.read(start - self.delay - taps, stop - start + taps)
        return convolve(x, self.taps)[taps:][: stop - start]


@dataclass(frozen=True)
class Cancellation:
    """`alignment` is None for one fixed response.

    `open_length_db` is the reduction without the given n_taps, where that is clearly more.
    """

    response: Response
    energies: Energies
    alignment: Alignment | None = None
    moving: bool = False
    played_share: float = 1.0
    swapped: bool = False
    open_length_db: float | None = None


@dataclass(frozen=True)
class Canceller:
    """Its methods write into `residual`, in the recording's own units."""

    played: Track
    recorded: Track
    hop: int
    residual: np.ndarray

    def run(self, n_taps: int | None) -> Cancellation | None:
        """None if the two are unrelated."""
        with part(0, 3, "Finding the delay"):
            alignment = align(self.played, self.recorded, self.hop)
        if not alignment.found:  # a tone has no clear delay, and a few samples show none
            with part(1, 2, "Adapting"):
                short = self._short(n_taps or self._brief_taps(), 0, 0)
                return short and self._apply(short)
        with part(1, 3, "Removing the echo"):
            room, main = self._follow(alignment, None)
        with part(2, 3, "Trying a fixed response"):
            found = self._at_length(room, main, n_taps) if n_taps else self._shortest(room, main)
        swapped = self._looks_swapped(alignment, main)
        return replace(found, swapped=swapped, played_share=main.played_share)

    def _follow(self, alignment: Alignment, n_taps: int | None) -> tuple[Cancellation, Piece]:
        """Also returns the piece with the most echo, which gives the response."""
        pieces = Room.around(alignment, self.recorded, self.hop, n_taps).cancel(self.residual)
        main = max(pieces, key=lambda piece: piece.energies.echo.sum())
        response, first = Response(main.response, main.delay), main.arrival - self.hop // 4
        # Before the first arrival lies only error. A narrow band does ring there, even before the sound was played.
        if self.played.step < 1:
            response = response.below(PASSED * self.played.step).since(first)
        else:
            response = response.since(max(first, min(0, main.arrival)))
        energies = Energies.joined(piece.energies for piece in pieces)
        return Cancellation(response, energies, alignment, any(piece.moving for piece in pieces)), main

    def _shortest(self, room: Cancellation, main: Piece) -> Cancellation:
        """A short, fixed response if one does as well as the room."""
        if min(len(self.played), len(self.recorded)) < BRIEF:
            lengths = [self._brief_taps()]
        else:
            whole = room.response.echo(self.played, main.start, main.stop)
            cut = (whole - room.response.window(n).echo(self.played, main.start, main.stop) for n in SHORT_TAPS)
            lengths = [
                n for n, lost in zip(SHORT_TAPS, cut, strict=True) if lost.var() < (1 - SHORT_SHARE) * whole.var()
            ]
        if lengths and not self._changes(room):
            short = self._short(lengths[0], main.start, room.response.delay)
            if short and self._lead_db(short) < AS_GOOD_DB:
                return self._apply(short)
        return room

    def _at_length(self, room: Cancellation, main: Piece, n_taps: int) -> Cancellation:
        """A fixed response of this length, unless the path changes and is clearly better followed."""
        with part(0, 2, "Adapting"):
            response = self._short(n_taps, main.start, room.response.delay) or room.response.window(n_taps)
        found, lead = room, self._lead_db(response)
        if lead < CLEARLY_BETTER_DB:
            return self._apply(response, room.energies if lead > AS_GOOD_DB else None)
        if room.alignment and self._changes(room):
            with part(1, 2, "Following the changes"):
                found = replace(self._follow(room.alignment, n_taps)[0], response=response)
        if found is room or self._lead_db(response) < CLEARLY_BETTER_DB:
            found = self._apply(response, found.energies)
        if room.energies.reduction_db > found.energies.reduction_db + CLEARLY_BETTER_DB:
            return replace(found, open_length_db=room.energies.reduction_db)
        return found

    @staticmethod
    def _changes(room: Cancellation) -> bool:
        return room.moving or bool(room.alignment and (room.alignment.drift or room.alignment.jumps))

    def _brief_taps(self) -> int:
        return min(SHORT_TAPS[0], min(len(self.played), len(self.recorded)) // 8)

    def _short(self, n_taps: int, start: int, delay: int) -> Response | None:
        """By the time-domain filter, where it applies. A long recording gives an excerpt, near `start`."""
        if self.played.channels > 1 or n_taps > MOST_SHORT_TAPS or self.played.step < 1:
            return None
        most = min(max(FEWEST_SAMPLES, SHORT_WORK // n_taps**2), 8 * FEWEST_SAMPLES)
        if max(len(self.played), len(self.recorded)) <= most:
            start = delay = 0
        start = max(0, min(start, len(self.recorded) - most))
        x = self.played.read(start - delay, min(most, len(self.played) + abs(delay)))[0]
        d = self.recorded.read(start, min(most, len(self.recorded)))[0]
        found = short_path.fit(x, d, n_taps) if np.ptp(x) and np.ptp(d) else None
        return found and Response(found[0][None], found[1] + delay)

    def _pieces(self) -> list[tuple[int, int]]:
        return stft.pieces(len(self.recorded), PIECE * self.hop)

    def _left(self, start: int, stop: int) -> Floats:
        return _centred(self.residual[start:stop] / np.float64(self.recorded.unit))

    def _echo(self, response: Response, start: int, stop: int) -> Floats:
        """An offset in what was played may have passed through, as in a measurement, or be only its coding's."""
        samples = self.recorded.samples[start:stop, 0] / np.float64(self.recorded.unit)
        echoes = [response.echo(played, start, stop) for played in self.played.with_and_without_offset()]
        return min(echoes, key=lambda echo: np.linalg.norm(samples - echo))

    def _lead_db(self, response: Response) -> float:
        """How much less the present residual holds than this response would leave."""
        leads, weights = [], []
        for start, stop in self._pieces():
            d, left = self.recorded.read(start, stop - start)[0], self._left(start, stop)
            leads.append(leftover.lead_db(left, _centred(d - self._echo(response, start, stop)), d - left, self.hop))
            weights.append((d - left).std() + 1e-30)
        return float(np.average(leads, weights=weights))

    def _apply(self, response: Response, better: Energies | None = None) -> Cancellation:
        """`better` describes the present residual, if that is the better one: all that this adds to it is echo."""
        measured, added = [], []
        for start, stop in self._pieces():
            report(1.0, "Removing the echo")
            before, samples = self.residual[start:stop].copy(), self.recorded.samples[start:stop, 0]
            echo = self._echo(response, start, stop)
            self.residual[start:stop] = samples - self.recorded.unit * echo
            if better:
                change = (self.residual[start:stop] - before) / np.float64(self.recorded.unit)
                added.append(leftover.power_over_time(_centred(change), self.hop))
            else:
                measured.append(leftover.measure(_centred(echo), self._left(start, stop), None, self.hop, start))
        energies = better._replace(left=better.left + np.concatenate(added)) if better else Energies.joined(measured)
        return Cancellation(response, energies)

    def _looks_swapped(self, alignment: Alignment, main: Piece) -> bool:
        """An echo comes after its sound, and dies away. If this one does not, see which way round fits better."""
        early = alignment.delays[0] < 0
        if not early and alignment.before <= alignment.after + self.hop // 4:
            return False
        report(1.0, "Checking the order")
        count = main.stop - main.start
        x, d = alignment.read(main.start, count).mean(axis=0), self.recorded.read(main.start, count)[0]
        given, other = (Fit(a[None], b, self.hop, Span(0, 0)).explained_db() for a, b in ((x, d), (d, x)))
        return other > given + (-TIE_DB if early else AS_GOOD_DB)


def _centred(samples: Floats) -> Floats:
    return samples - np.median(samples)
