"""Ours: tuning the robust filter to a recording.

The filter always runs on what the last estimate left over, in units of that residual's robust
deviation. So its kernel narrows as the estimate improves, and no scale has to be given.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.progress import part, report
from adaptcore.core.sparse.estimator import GRKRSL
from adaptcore.tools.echo.delay import SIGNIFICANT, Correlator, envelope, place_window

BETA = 1 / 18  # errors fade out beyond about three deviations
OUTLIER = 6.0  # deviations
SURE_SCORE = 10.0  # of the correlation's peak
SURE_REDUCTION_DB = 15.0  # a pure tone has no sharp peak, but cancels
EXCERPT = 24_000  # samples
QUIETEST = 1e-5  # noise below this share of the signal is taken as this, to keep P well conditioned


class Cancellation(NamedTuple):
    taps: Floats
    delay: int
    residual: Floats
    reduction_db: float
    notes: list[str]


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
        sample = errors[self.active][:: max(1, int(self.active.sum()) // 100_000)]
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
        starts = np.arange(0, self.d.size - 1, min(128, max(1, self.d.size // 64)))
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
    return Pair(shifted, d, level >= 0.02 * level.max())


def _adapt(pair: Pair, taps: Floats, forgetting: float = 1.0) -> tuple[Floats, Floats, Floats]:
    """One pass of the filter from these taps. Returns the new taps, their covariance, and the running error."""
    errors = pair.residual(taps)
    centre, spread = pair.centre_and_spread(errors)
    power = float(np.mean(pair.x[pair.active] ** 2)) + 1e-30
    prior = (pair.centre_and_spread(pair.d)[1] if forgetting == 1 else spread) ** 2 / power
    robust = GRKRSL.rgmcc(taps.size, alpha=2.0, beta=BETA, forgetting=forgetting, rho=0.0, p0=prior)
    # The first samples' echo comes from input that may be missing: keep those errors out.
    x, target = pair.x / spread, (errors - centre) / spread
    target[: min(taps.size, target.size // 4)] = 1e3
    block = max(256, 2**28 // (taps.size + 16) ** 2)
    for start in range(0, x.size, block):
        span = slice(start, start + block)
        errors[span] -= spread * robust.advance(x[span], target[span]).output
        report(min(1.0, span.stop / x.size), "Adapting")
    return taps + robust.weights, robust.P, errors


def _learn(pair: Pair, n_taps: int) -> Floats:
    """A first estimate, from the loudest excerpt."""
    excerpt, taps = pair.loudest(max(EXCERPT, 20 * n_taps)), np.zeros(n_taps)
    spread = math.inf
    for turn in range(6):
        with part(turn, 6, "Finding the scale"):
            taps, covariance, _ = _adapt(excerpt, taps)
        before, spread = spread, excerpt.centre_and_spread(excerpt.residual(taps))[1]
        if spread > 0.7 * before:
            break
    return _sparse(taps, covariance)


def _sparse(taps: Floats, covariance: Floats) -> Floats:
    """Zero the taps that noise alone explains, and correct the others for their absence.

    This is the job of the paper's pull towards zero, which vanishes without forgetting. It matters
    most for speech, which leaves some frequencies unexcited and so some mixtures of taps unknown.
    """
    kept, estimate = np.arange(taps.size), taps
    for _ in range(25):  # adaptive ridge: a tap survives if it stands about three deviations out
        prior = estimate[kept] ** 2 / 2
        held = covariance.copy()
        held[kept, kept] += prior
        estimate = np.zeros(taps.size)
        estimate[kept] = prior * np.linalg.solve(held, taps)[kept]
        kept = np.flatnonzero(np.abs(estimate) > 1e-3 * np.sqrt(np.abs(covariance.diagonal())))
    gone = np.setdiff1d(np.arange(taps.size), kept)
    result = taps - covariance[:, gone] @ np.linalg.solve(covariance[np.ix_(gone, gone)], taps[gone])
    result[gone] = 0.0
    return result


def _choose_window(
    pair: Pair, wide: Floats, residual: Floats, delay: int, correlator: Correlator, n_taps: int
) -> tuple[Floats, int, bool]:
    """The best n_taps of a wider estimate, their delay, and whether much of the echo lies elsewhere."""
    centre, spread = pair.centre_and_spread(residual)
    # With the strong taps gone, weak ones further off show in the correlation.
    missed, score = correlator.response(np.clip(residual - centre, -OUTLIER * spread, OUTLIER * spread))
    first_lag = correlator.first_lag - wide.size
    whole, known = np.pad(missed * (score > SIGNIFICANT), wide.size), np.zeros(missed.size + 2 * wide.size)
    span = slice(delay - first_lag, delay - first_lag + wide.size)
    whole[span] = known[span] = wide
    delay = place_window(whole, first_lag, n_taps)
    span = slice(delay - first_lag, delay - first_lag + n_taps)
    return known[span].copy(), delay, bool(whole[span] @ whole[span] < 0.998 * (whole @ whole))


def cancel_echo(x: Floats, d: Floats, n_taps: int) -> Cancellation:
    """For signals of about unit size."""
    spare = min(n_taps // 2, 32)  # the correlation blurs the path's ends, so first look a little beyond them
    with part(0, 8, "Finding the delay"):
        correlator = Correlator(x - x.mean(), d.size)
        response, score = correlator.response(d - d.mean())
        delay = place_window(response, correlator.first_lag, n_taps) - spare
    with part(2, 16, "Finding the scale"):
        pair = _delayed(x, d, delay)
        wide = _learn(pair, n_taps + 2 * spare)
    residual = pair.residual(wide)
    if (
        pair.persistence(residual) < (4 if score > SURE_SCORE else 8)
        and pair.reduction_db(residual) < SURE_REDUCTION_DB
    ):
        return Cancellation(np.zeros(n_taps), 0, d, 0.0, [])

    with part(3, 16, "Looking for weaker echoes"):
        taps, delay, cut_off = _choose_window(pair, wide, residual, delay, correlator, n_taps)
    notes = [f"Part of the echo lies outside these {n_taps} taps; more taps would remove it."] if cut_off else []
    pair = _delayed(x, d, delay)
    with part(1, 4, "Adapting"):
        taps = _sparse(*_adapt(pair, taps)[:2])
    residual = pair.residual(taps)

    # A path that drifts is better followed than averaged. Try that on an excerpt before paying for all of it.
    forgetting, excerpt = 1 - 1 / (1000 + 10 * n_taps), pair.loudest(max(2 * EXCERPT, 40 * n_taps))
    with part(2, 4, "Checking for drift"):
        fixed, following = (
            excerpt.reduction_db(excerpt.residual(taps)),
            excerpt.reduction_db(_adapt(excerpt, taps, forgetting)[2]),
        )
    if min(following, 60) > fixed + 3:
        with part(3, 4, "Following the drift"):
            residual = _adapt(pair, taps, forgetting)[2]
        notes.append(
            "No fixed response fits the whole recording, so the residual follows the changes. "
            "The response is an average."
        )
    report(1.0, "Done")
    return Cancellation(taps, delay, residual, pair.reduction_db(residual), notes)
