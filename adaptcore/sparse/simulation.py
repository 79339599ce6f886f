"""One filter's learning curve over many trials."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.simd import kernel
from adaptcore.lab import intervals, montecarlo
from adaptcore.lab.caching import shared
from adaptcore.lab.intervals import Estimate
from adaptcore.sparse.filters import Filter
from adaptcore.sparse.scenario import Scenario, Signals

POINTS = 200
STEADY_SHARE = 0.25  # of the samples, at the end
LEVEL_DB = -10.0  # the speed of a filter is when it first gets here
LOST_BELOW = 0.25  # of a true tap's size
RARE = 0.2  # of the trials: more that lose a tap are no accident, but how the filter behaves
SMALLEST, BLOWN_UP = 1e-30, 1e12  # square deviations are held between these


class Trial(NamedTuple):
    squares: Floats  # ‖Ω − true taps‖² at each mark
    stalled: bool
    lost_tap: bool  # at the end
    late_tap: bool  # still missing when the steady part begins


@dataclass(frozen=True)
class Curve:
    """Deviations are averaged before the logarithm.

    `msd` is (mean, 10th, 90th percentile) × sample in dB, over all trials. `typical` is (mean, low, high) with the
    mean's interval, over the `kept` ones: a single lost tap would outweigh all the other trials.
    """

    samples: NDArray[np.int64]
    msd: Floats
    typical: Floats
    steadies: Floats  # each trial's steady square deviation
    kept: NDArray[np.bool_]
    stalled: int
    lost: int
    lost_or_late: int
    blown_up: int

    @cached_property
    def steady(self) -> Estimate:
        return intervals.decibels(self.steadies[self.kept])

    @cached_property
    def steady_of_all(self) -> Estimate:
        return intervals.decibels(self.steadies)

    @property
    def speed(self) -> float:
        """The first mark at which the mean of all trials is at the level; NaN if none."""
        return montecarlo.first_step(self.samples, self.msd[0] <= LEVEL_DB)

    @property
    def arrival(self) -> float:
        """The drawn curve's."""
        return crossing(self.samples, self.typical[0])

    def lead_over(self, other: "Curve") -> Estimate:
        """How many dB lower this one settles, in the trials that both keep."""
        both = self.kept & other.kept
        return intervals.difference_db(other.steadies[both], self.steadies[both])


def crossing(samples: NDArray[np.int64], msd: Floats) -> float:
    """When a curve first falls to the level, between marks; NaN if never."""
    after = int((msd <= LEVEL_DB).argmax())  # never the first mark, which is at 0 dB
    return float(np.interp(LEVEL_DB, msd[[after, after - 1]], samples[[after, after - 1]])) if after else math.nan


def every(scenario: Scenario) -> int:
    return -(-scenario.samples // POINTS)


def marks(scenario: Scenario) -> NDArray[np.int64]:
    """The samples after which the deviation is measured."""
    return np.arange(0, scenario.samples + 1, every(scenario))


def steady_part(squares: Floats) -> Floats:
    return squares[..., -round(STEADY_SHARE * squares.shape[-1]) :].mean(axis=-1)


@kernel
def _compare(path: Floats, systems: Floats, changed: int) -> tuple[Floats, bool, bool]:
    """A Trial's squares, and whether a tap is lost or late. The second system holds after mark `changed`."""
    count, squares = len(path), np.zeros(len(path) + 1)
    steady_from, lost, late = count - round(STEADY_SHARE * count), False, False
    for j in range(systems.shape[1]):
        squares[0] += systems[0, j] ** 2
        lost |= abs(path[-1, j]) < LOST_BELOW * abs(systems[1, j])
        late |= abs(path[steady_from, j]) < LOST_BELOW * abs(systems[1, j])
    for k in range(count):
        for j in range(systems.shape[1]):
            squares[k + 1] += (path[k, j] - systems[int(k >= changed), j]) ** 2
    return squares, lost, late


def trial(scenario: Scenario, rule: Filter, signals: Signals) -> Trial:
    run = rule.run(signals.systems.shape[1], signals.x, signals.d, every(scenario))
    squares, lost, late = _compare(run.path, signals.systems, scenario.switch_at // every(scenario))
    return Trial(squares, run.stalled, rule.pulls and lost, rule.pulls and late)


def curve_of(scenario: Scenario, trials: Sequence[Trial]) -> Curve:
    each, stalled, lost, late = map(np.array, zip(*trials, strict=True))
    squares = np.fmin(each, BLOWN_UP).clip(SMALLEST)  # fmin also replaces NaN
    missed = lost | late
    kept = ~missed if missed.mean() <= RARE else np.ones_like(missed)
    mean = squares[kept].mean(axis=0)
    reach = intervals.DB_PER_NEPER * intervals.margin(squares[kept]) / mean
    typical = 10 * np.log10(mean) + [np.zeros_like(reach), -reach, reach]
    steadies, blown_up = steady_part(squares), (squares == BLOWN_UP).any(axis=1)
    counts = (int(flags.sum()) for flags in (stalled, lost, missed, blown_up))
    msd = 10 * np.log10(montecarlo.spread(squares))
    return Curve(marks(scenario), msd, typical, steadies, kept, *counts)


@shared(256)
def learning_curve(scenario: Scenario, rule: Filter, executor: Executor | None = None) -> Curve:
    """Every filter meets the same systems, inputs and noise."""
    return curve_of(scenario, montecarlo.run_trials(partial(trial, scenario, rule), scenario, executor))
