"""A model's trials, run and averaged; and what theory predicts for them."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.mca import kernels, theory
from adaptcore.core.mca.state import target_axes
from adaptcore.lab import intervals, montecarlo
from adaptcore.lab.caching import shared
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.study import Score, Table
from adaptcore.mca.measures import COSINE, measures_of
from adaptcore.mca.simulation import Model, Trial

ARRIVED = 0.99  # the mean direction cosine that counts as converged: 8° off
FLOOR = 1e-12  # distances below this are rounding
LOCAL = 0.01  # the distance within which the rule is nearly linear
FIRST_ORDER = 0.3  # the largest error of R̂'s eigenvectors that first-order perturbation describes
TIMED_DECADES = (4, 7)  # a fall is timed from 10⁻⁴, when only the slowest mode is left, to 10⁻⁷
STATISTICS = ("mean", "p10", "p90", "low", "high")  # of a curve in a table; the last two bound the mean
MOST_LOST = 8  # diverged trials that are kept, to be drawn one by one


class Averaged(NamedTuple):
    """`spread` is (mean, 10th, 90th percentile) × … × step, over the trials that did not diverge.

    `margin` is half the width of the mean's 95% interval. `lost` holds the first few trials that did diverge.
    """

    spread: Floats
    margin: Floats
    lost: Floats

    @property
    def interval(self) -> Floats:
        """(mean, low, high) × … × step."""
        mean = self.spread[0]
        return np.stack([mean, mean - self.margin, mean + self.margin])


@dataclass(frozen=True)
class Curves:
    """`by_column` is by measure, column and step; `overall` by measure and step: the paper's DM, NM and EM.

    `distance` is ‖W − W*‖ / ‖W*‖ to the nearest solution W*. `blow_ups` are the steps at which trials diverged.
    `arrivals` is the step at which each trial's mean cosine reached ARRIVED, or NaN.
    """

    steps: NDArray[np.int64]
    by_column: Averaged
    overall: Averaged
    distance: Averaged
    blow_ups: list[int]
    arrivals: Floats
    thousandfold: Estimate

    @property
    def measures(self) -> Floats:
        return self.by_column.spread

    def mean(self, measure: int) -> Floats:
        return self.overall.spread[0, measure]

    def reaches(self, cosine: float = ARRIVED) -> float:
        return montecarlo.first_step(self.steps, self.mean(COSINE) >= cosine)

    @property
    def arrival(self) -> Estimate:
        """The median trial's. A mean would hang on the odd trial that lingers at a saddle."""
        return intervals.median(self.arrivals)

    @property
    def diverged_so_far(self) -> list[int]:
        return [sum(end <= step for end in self.blow_ups) for step in self.steps]


@lru_cache(maxsize=16)
def log_marks(steps: int, count: int = 160) -> NDArray[np.int64]:
    return np.unique(np.geomspace(1, steps, count).round()).astype(np.int64)


def _trial(rule: kernels.Rule, marks: NDArray[np.int64], targets: Floats, trial: Trial) -> tuple[Floats, Floats, int]:
    walk = trial.walk(rule, marks)
    measures = measures_of(walk, targets)
    measures[..., marks > walk.taken] = np.nan  # or the overlap would read 0 after a blow-up
    squares = walk.path**2
    along, astray = np.einsum("mik,ik->mi", squares, targets), np.einsum("mik,ik->m", squares, 1 - targets)
    distance = np.sqrt((astray + ((np.sqrt(along) - np.sqrt(trial.d)) ** 2).sum(axis=1)) / trial.d.sum())
    return measures, np.maximum(distance, FLOOR), walk.diverged_at


def _averaged(curves: Floats, kept: NDArray[np.bool_]) -> Averaged:
    return Averaged(montecarlo.spread(curves[kept]), intervals.margin(curves[kept]), curves[~kept][:MOST_LOST])


def _timed_fall(steps: NDArray[np.int64], distances: Floats) -> Estimate:
    """Steps for the distance to fall a thousandfold; NaN unless it does in every trial."""
    decades = np.maximum.accumulate(-np.log10(distances), axis=1)
    if (distances[:, -1] >= 10.0 ** -TIMED_DECADES[1]).any():
        return Estimate(math.nan)
    return intervals.mean([np.ptp(np.interp(TIMED_DECADES, fall, steps)) for fall in decades])


@shared(128)
def simulate(model: Model, executor: Executor | None) -> Curves:
    marks, targets = log_marks(model.steps), target_axes(model.eigenvalues, model.r)
    outcomes = montecarlo.run_trials(partial(_trial, model.rule, marks, targets), model.problem, executor)
    measures, distances, ends = map(np.array, zip(*outcomes, strict=True))
    kept, overall = ends == 0, measures.mean(axis=2)
    reached = (overall[:, COSINE] >= ARRIVED) & kept[:, None]
    return Curves(
        marks,
        by_column=_averaged(measures, kept),
        overall=_averaged(overall, kept),
        distance=_averaged(distances, kept),
        blow_ups=ends[~kept].tolist(),
        arrivals=np.where(reached.any(axis=1), marks[reached.argmax(axis=1)], np.nan),
        thousandfold=_timed_fall(marks, distances[kept]),
    )


def predicted_thousandfold(model: Model) -> float:
    """Steps for a small error to shrink a thousandfold, with R known. NaN if it does not shrink."""
    contraction = float(theory.contraction(model.modes, model.eta))
    return math.log(1e-3) / math.log(max(contraction, 1e-3)) if contraction < 1 else math.nan


def predicted_distance(model: Model, curves: Curves) -> tuple[Floats, str]:
    """Ours: the predicted distance at each step, NaN where theory says nothing; and which theory, or why none."""
    nothing, mean = np.full(curves.steps.size, np.nan), curves.distance.spread[0]
    if not model.stable:
        return nothing, "No theory: η is unstable"
    if np.isnan(mean).all():
        return nothing, "No theory: every trial diverged"
    if not model.known:  # the rate never shows, because W can come no nearer than R̂ is
        floor = _sampling_error(model) / np.sqrt(curves.steps)
        if floor[-1] > FIRST_ORDER:
            return nothing, "No theory: R̂ is still too rough"
        return np.where(floor > FIRST_ORDER, np.nan, np.maximum(floor, FLOOR)), "theory: R̂'s own error"
    if not (mean < LOCAL).any():
        return nothing, "No theory: it holds only near W*"
    first = int((mean < LOCAL).argmax())
    decades = 3 * (curves.steps[first:] - curves.steps[first]) / predicted_thousandfold(model)
    return np.r_[nothing[:first], np.maximum(mean[first] * 10.0**-decades, FLOOR)], "theory: the rate near W*"


def _sampling_error(model: Model) -> float:
    """√k times the RMS distance between the eigenvectors of R and of R̂ from k Gaussian samples.

    To first order, eigenvector i leans towards j with variance λᵢλⱼ / (λᵢ − λⱼ)² / k.
    """
    values = model.eigenvalues
    own, apart = values[model.r - 1 :: -1, None], target_axes(values, model.r) == 0
    leaning = np.divide(own * values, (own - values) ** 2, out=np.zeros(apart.shape), where=apart)
    return math.sqrt(model.d @ leaning.sum(axis=1) / model.d.sum())


def distance_table(model: Model, curves: Curves) -> Table:
    spread = curves.distance.spread
    rows = (*spread, *intervals.ratio_bounds(spread[0], curves.distance.margin), predicted_distance(model, curves)[0])
    return {
        "step": curves.steps,
        **{f"distance_{name}": row for name, row in zip((*STATISTICS, "theory"), rows, strict=True)},
        "diverged_so_far": curves.diverged_so_far,
    }


def rate_scores(model: Model, curves: Curves) -> dict[str, Score]:
    """Only for a known R: a running estimate never comes near enough to W* for the rate to show."""
    quantity = "steps for a thousandfold fall"
    scores = {
        "thousandfold_steps": Score(quantity, curves.thousandfold, "simulated"),
        "thousandfold_steps_theory": Score(quantity, Estimate(predicted_thousandfold(model)), "theory"),
    }
    return scores if model.known else {}


def scores(model: Model, curves: Curves) -> dict[str, Score]:
    mean, margin = curves.distance.spread[0, -1], curves.distance.margin[-1]
    return {
        "steps_to_converge": Score(f"median steps to a cosine of {ARRIVED}", curves.arrival),
        "diverged_percent": Score("trials that diverge (%)", intervals.percent(len(curves.blow_ups), model.trials)),
        "distance": Score("final distance from W*", Estimate(mean, *intervals.ratio_bounds(mean, margin))),
        **rate_scores(model, curves),
        "eta_limit": Score("exact limit on η", Estimate(model.eta_max), better="higher"),
    }


def trouble(model: Model, curves: Curves) -> str:
    """Why trials diverged or cannot settle; empty if neither."""
    limit = rounded_down(model.eta_max)
    if model.eta_max == 0:
        cause = f"no η is stable at p = {model.p:g} for this spectrum; lower p"
    elif not model.stable:
        cause = f"η is above {limit}, the exact limit at this p"
    else:
        cause = f"the exact limit, {limit}, holds only near the solution{'' if model.known else ' and for a known R'}"
        cause += "; lower η"
    if curves.blow_ups:
        count, step = len(curves.blow_ups), np.median(curves.blow_ups)
        return f"{count} of {model.trials} trials diverged near step {step:.0f}: {cause}."
    return "" if model.stable else f"W cannot settle: {cause}."


def rounded_down(limit: float) -> str:
    """The largest number of three digits below a limit, so that typing it in is safe."""
    if limit <= 0:
        return "0"
    unit = 10.0 ** (math.floor(math.log10(limit)) - 2)
    return f"{unit * (math.ceil(round(limit / unit, 9)) - 1):.3g}"
