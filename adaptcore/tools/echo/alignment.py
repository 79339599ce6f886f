"""The delay between two recordings over time: where it lies, how it drifts, and when it jumps.

Both are first whitened in time and frequency, so that neither a loud talker nor a click outweighs the rest.
Lengths are counted in hops, of about 16 ms.
"""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import scipy

from adaptcore.core.checks import Floats
from adaptcore.core.progress import part, report
from adaptcore.tools.echo import stft
from adaptcore.tools.echo.track import Track

BLOCK = 32  # hops that give one reading of the delay
REACH = 96  # hops by which the delay may wander either way
BEFORE, AFTER = 16, 44  # hops around the strongest arrival in which others are looked for
PIECE = 2048  # hops that are transformed at once
UNHEARD = 0.25  # if no echo is found for this share of the playback, it is looked for further off
RELATED, CHANCE_EVIDENCE = 2.0, 0.06  # blocks of evidence that like syllables can give: once, and for each block
CHANCE_MEDIAN = 2.5  # of a quarter hop's largest score; it is higher for a tone, whose scores are then scaled down
PAIRED = 8  # blocks: slopes are taken over no longer a time, in which the path stays alike
FEWEST_SLOPES = 6
BESIDE_JUMP = 6  # blocks on each side that give its size
WHOLE = 0.1  # samples: a jump this near to a whole number is one
EMPTY = 1e-3  # of a frame's strongest band: fainter ones are not raised by whitening
CHANCE, CERTAIN = 5.0, 9.0  # standard scores of a block's peak
JUMP_COST, STEP_COST = 1.2, 0.15  # in blocks of certain evidence
FAR_COST = 0.05  # a block, at the end of the reach: of delays that a repeating sound fits alike, take the nearest
PROBES = 8  # blocks that are looked for in the whole recording
MOST_BLOCKS = 120  # that the drift and the arrivals are measured on
SMALLEST_DRIFT = 2e-6  # the filter follows less than this unaided
ARRIVAL = 0.1  # of the strongest one's amplitude


@dataclass(frozen=True)
class Alignment:
    """From `starts[i]` on, sample t of the recording holds the strongest echo of `played` at t − delays[i].

    `played` is read on the recording's clock, on which the delay grows by `drift` a sample.
    Clear arrivals lie from `before` samples before the strongest to `after` samples after it.
    `found` is False if no delay stood out from chance.
    """

    played: Track
    starts: list[int]
    delays: list[float]
    drift: float
    before: int
    after: int
    found: bool

    def read(self, start: int, count: int) -> Floats:
        """What was played, moved to where its strongest echo is."""
        edges = np.clip([start, *self.starts[1:], start + count], start, start + count)
        runs = zip(pairwise(edges), self.delays, strict=True)
        return np.hstack([self.played.read(a - delay, b - a) for (a, b), delay in runs if b > a])

    @property
    def jumps(self) -> tuple[tuple[int, float], ...]:
        """The sample and the size of each."""
        return tuple(zip(self.starts[1:], np.diff(self.delays).tolist(), strict=True))

    def delay_at(self, times: np.ndarray) -> Floats:
        """In samples of the recording, as the files stand."""
        run = np.searchsorted(self.starts, times, "right") - 1
        return np.array(self.delays)[run] * (1 - self.drift) + self.drift * times


def _whitened(track: Track, hop: int) -> np.ndarray:
    """In half precision: two of these are no larger than the residual will be."""
    white, spare = np.empty(len(track), np.float16), stft.OVERLAP * hop
    for start, stop in stft.pieces(white.size, PIECE * hop):
        report(start / white.size, "Whitening")
        samples = track.read(start - spare, stop - start + 2 * spare).mean(axis=0)
        spectra = stft.analyse(samples, hop // 2)
        size = np.abs(spectra)
        spectra /= size + EMPTY * size.max(axis=1, keepdims=True) + EMPTY**2
        white[start:stop] = stft.synthesise(spectra, hop // 2, samples.size)[spare:-spare]
    return white


def _cut(samples: np.ndarray, start: int, count: int) -> np.ndarray:
    piece, inside = np.zeros(count, np.float32), samples[max(0, start) : max(0, start + count)]
    piece[max(0, -start) :][: inside.size] = inside
    return piece


def _shift(earlier: np.ndarray, later: np.ndarray) -> tuple[float, float]:
    """How much later the same pattern lies in the second, to a fraction of a sample, and how alike they are."""
    match = scipy.signal.correlate(later, earlier, method="fft")
    peak, near = int(match.argmax()), 16
    fine = scipy.fft.irfft(scipy.fft.rfft(_cut(match, peak - near, 2 * near)), 2 * near * 256)
    alike = match[peak] / (np.linalg.norm(earlier) * np.linalg.norm(later) + 1e-30)
    return peak - near + fine.argmax() / 256 - (earlier.size - 1), float(alike)


class _Path(NamedTuple):
    """For each block: the delay to a quarter of a hop, and the evidence for it, from 0 to 1."""

    delays: np.ndarray
    evidence: Floats
    runs: list[np.ndarray]  # the blocks between jumps that hold evidence


class _Pair:
    def __init__(self, x: np.ndarray, d: np.ndarray, hop: int) -> None:
        self.x, self.d, self.hop, self.block = x, d, hop, BLOCK * hop

    def profile(self, start: int, count: int, delay: int, reach: int) -> np.ndarray:
        """Standard scores of the correlation over part of the recording, at each lag within `reach` of `delay`."""
        x, d = _cut(self.x, start - delay - reach, count + 2 * reach), _cut(self.d, start, count)
        running = np.r_[0, np.cumsum(x * x, dtype=float)]
        energy = running[count:] - running[:-count]
        chance = np.sqrt((energy + 0.1 * energy.max()) * np.mean(d * d)) + 1e-30
        return (scipy.signal.correlate(x, d, "valid", "fft") / chance)[::-1].astype(np.float32)

    def near(self, block: int, delay: int, hops: int) -> np.ndarray:
        return self.profile(block * self.block, self.block, delay, hops * self.hop)

    def follow(self, centres: list[int]) -> _Path:
        """The most likely course of the delay, within reach of any of these, by Viterbi's algorithm."""
        count, width = -(-self.d.size // self.block), self.hop // 4
        lags = np.add.outer(centres, np.arange(-REACH * self.hop, REACH * self.hop, width) + width // 2).ravel()
        nearness = 1 - FAR_COST * np.abs(lags) / np.abs(lags).max()
        rewards, came_from = np.empty((count, lags.size), np.float32), np.empty((count, lags.size), np.int16)
        best, states = np.zeros(lags.size), np.arange(lags.size)
        for block in range(count):
            report(block / count, "Following the delay")
            scores = np.abs([self.near(block, centre, REACH)[:-1] for centre in centres]).reshape(-1, width).max(axis=1)
            scores /= max(1.0, float(np.median(scores)) / CHANCE_MEDIAN)
            rewards[block] = np.clip((scores - CHANCE) / (max(scores.max(), CERTAIN) - CHANCE), 0, 1) ** 2
            sources = np.array([states, np.roll(states, 1), np.roll(states, -1), np.full(lags.size, best.argmax())])
            totals = best[sources] - np.array([[0], [STEP_COST], [STEP_COST], [JUMP_COST]])
            came_from[block] = sources[totals.argmax(axis=0), states]
            best = totals.max(axis=0) + rewards[block] * nearness
        path = np.full(count, best.argmax())
        for block in range(count - 1, 0, -1):
            path[block - 1] = came_from[block, path[block]]
        evidence = rewards[np.arange(count), path].astype(float)
        runs = np.split(np.arange(count), np.flatnonzero(np.abs(np.diff(lags[path])) > width) + 1)
        return _Path(lags[path], evidence, [run[evidence[run] > 0] for run in runs if evidence[run].any()])

    def played_blocks(self) -> np.ndarray:
        """The starts of those that are not silent."""
        starts = range(0, self.x.size, self.block)
        return np.array([start for start in starts if self.x[start : start + self.block].any()] or [0])

    def search(self, path: _Path) -> int | None:
        """Another delay, out of reach, at which blocks are found that this path leaves without an echo."""
        played, sure = self.played_blocks(), np.flatnonzero(path.evidence > 0.5)
        missing = played[~np.isin(played // self.block, np.rint(sure - path.delays[sure] / self.block))]
        if missing.size <= UNHEARD * played.size:
            return None
        # Silence at the far end leaves blocks unheard too. So beside a known delay, an hour is not searched whole.
        reach, best = PIECE * self.hop if sure.size > UNHEARD * played.size else self.x.size + self.d.size, (0.0, 0)
        for turn, start in enumerate(_spread(missing, PROBES)):
            probe, begin = _cut(self.x, start, 2 * self.block), max(0, start - reach)
            d = self.d[begin : start + reach]
            for first, stop in stft.pieces(d.size, PIECE * self.hop):
                report((turn + first / d.size) / PROBES, "Searching for the delay")
                match = np.abs(scipy.signal.correlate(_cut(d, first, stop - first), probe, method="fft"))
                chance = np.linalg.norm(probe) * np.sqrt(np.mean(np.square(d[first:stop], dtype=np.float32))) + 1e-30
                best = max(best, (match.max() / chance, begin + first + int(match.argmax()) - (probe.size - 1) - start))
        return int(best[1]) if best[0] > CERTAIN and abs(best[1]) > (REACH - AFTER) * self.hop else None

    def slope(self, path: _Path) -> tuple[float, float]:
        """The weighted median of the delay's slopes between nearby blocks, and their interquartile range."""
        slopes, weights = [], []
        groups = [group for run in path.runs for group in np.array_split(run, -(-run.size // (2 * PAIRED)))]
        for blocks in groups[:: 1 + 2 * PAIRED * len(groups) // MOST_BLOCKS]:
            profiles = {block: self.near(block, path.delays[block], 2) for block in blocks}
            for a, b in combinations(blocks, 2):
                if b - a <= PAIRED:
                    shift, alike = _shift(profiles[a], profiles[b])
                    slopes.append((shift + path.delays[b] - path.delays[a]) / ((b - a) * self.block))
                    weights.append(alike**2)
        if len(slopes) < FEWEST_SLOPES:
            return 0.0, 0.0
        low, middle, high = np.quantile(slopes, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf")
        return float(middle), float(high - low)

    def summed(self, blocks: np.ndarray, delay: int, hops: int) -> np.ndarray:
        return np.sum([self.near(block, delay, hops) for block in blocks], axis=0) / np.sqrt(blocks.size)

    def jump_sample(self, start: int, stop: int, delays: tuple[float, float], shape: np.ndarray) -> int:
        """When, in this span, the echo of this shape passes from the first delay to the second."""
        reach = shape.size // 2
        old, new = (
            scipy.signal.fftconvolve(
                _cut(self.x, start - round(delay) - reach, stop - start + 2 * reach), shape, "valid"
            )
            for delay in delays
        )
        d = _cut(self.d, start, stop - start)
        return int(start + np.cumsum(d * (old - new)).argmax())


def _spread(items: np.ndarray, most: int) -> np.ndarray:
    return items[:: -(-items.size // most)]


def _runs(pair: _Pair, path: _Path) -> tuple[list[int], list[float], np.ndarray]:
    """The runs' starts and delays, and the profile around the first's strongest arrival."""
    blocks = _spread(path.runs[0], MOST_BLOCKS)
    rough = int(np.median(path.delays[blocks]))
    starts, delays = [0], [float(rough - pair.hop + np.abs(pair.summed(blocks, rough, 1)).argmax())]
    for old, new in pairwise(path.runs):
        # Match whole patterns: the strongest of two arrivals can change while the delay stays.
        last, first = round(delays[-1]), path.delays[new[0]]
        before, after = pair.summed(old[-BESIDE_JUMP:], last, AFTER), pair.summed(new[:BESIDE_JUMP], first, AFTER)
        before, after = (np.where(np.abs(scores) > CHANCE / 2, scores, 0) for scores in (before, after))
        jump = _shift(before, after)[0] + first - last
        if abs(jump) > pair.hop / 4:
            delays.append(delays[-1] + (round(jump) if abs(jump - round(jump)) < WHOLE else jump))
            span = max(starts[-1], (old[-1] - 1) * pair.block), min(pair.d.size, (new[0] + 2) * pair.block)
            starts.append(pair.jump_sample(*span, (delays[-2], delays[-1]), before))
    return starts, delays, pair.summed(blocks, round(delays[0]), AFTER)


def align(played: Track, recorded: Track, hop: int) -> Alignment:
    with part(0, 6, "Finding the delay"):
        x = _whitened(played, hop)
    with part(1, 6, "Finding the delay"):
        pair = _Pair(x, _whitened(recorded, hop), hop)
    with part(2, 6, "Finding the delay"):
        centres, path = [0], pair.follow([0])
    with part(6, 12, "Searching for a long delay"):
        elsewhere = pair.search(path)
    if elsewhere:
        with part(7, 12, "Searching for a long delay"):
            centres, path = [0, elsewhere], pair.follow([0, elsewhere])
    slope, scatter = pair.slope(path)
    drift = slope if abs(slope) > max(SMALLEST_DRIFT, scatter) else 0.0
    if drift:  # it smeared every reading, so take them again without it
        del x, pair.x
        with part(4, 6, "Correcting the drift"):
            pair.x = _whitened(played.slowed(drift), hop)
        with part(5, 6, "Correcting the drift"):
            path = pair.follow(centres)
        drift += pair.slope(path)[0]
        played = played.slowed(drift)
    if not path.runs:
        return Alignment(played, [0], [0.0], 0.0, 0, 0, False)
    starts, delays, profile = _runs(pair, path)
    size = np.abs(profile[(AFTER - BEFORE) * hop :])
    arrivals = np.flatnonzero(size >= min(max(ARRIVAL * size.max(), CERTAIN), size[BEFORE * hop])) - BEFORE * hop
    blocks = min(path.evidence.size, pair.played_blocks().size)
    found = bool(path.evidence.sum() >= min(RELATED + CHANCE_EVIDENCE * blocks, blocks / 2))
    return Alignment(played, starts, delays, drift, -int(arrivals[0]), int(arrivals[-1]), found)
