"""One filter's learning curve over many trials."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.sparse.estimator import GRKRSL
from adaptcore.core.sparse.kernels import Rule
from adaptcore.lab import montecarlo
from adaptcore.lab.caching import shared
from adaptcore.sparse.scenario import Scenario, Signals

POINTS = 200
STEADY_SHARE = 0.25  # of the samples, at the end
LEVEL_DB = -10.0  # the speed of a filter is when it first gets here


@dataclass(frozen=True)
class Curve:
    """`msd` is (mean, low, high) × sample in dB, averaged before the logarithm. `path` is the first trial's weights."""

    samples: NDArray[np.int64]
    msd: Floats
    path: Floats
    stalled: int
    trapped: int  # trials that ended with a true tap held at zero by the pull

    @property
    def steady_db(self) -> float:
        tail = self.msd[0, -round(STEADY_SHARE * len(self.samples)) :]
        return float(10 * np.log10(np.mean(10 ** (tail / 10))))

    @property
    def speed(self) -> float:
        return montecarlo.first_step(self.samples, self.msd[0] <= LEVEL_DB)


def _marks(scenario: Scenario) -> NDArray[np.int64]:
    every = -(-scenario.samples // POINTS)
    return np.arange(0, scenario.samples + 1, every)


def _run(scenario: Scenario, rule: Rule, signals: Signals) -> tuple[Floats, Floats, bool]:
    marks = _marks(scenario)
    run = GRKRSL(scenario.taps, *rule[:8]).advance(signals.x, signals.d, int(marks[1]))
    path = np.concatenate([np.zeros((1, scenario.taps)), run.path])
    return path, signals.systems[(marks > scenario.switch_at).astype(int)], run.stalled


def _trial(scenario: Scenario, rule: Rule, signals: Signals) -> tuple[Floats, bool, bool]:
    path, truth, stalled = _run(scenario, rule, signals)
    trapped = rule.rho > 0 and bool((np.abs(path[-1]) < 0.25 * np.abs(truth[-1])).any())
    path -= truth
    return np.einsum("ij,ij->i", path, path), stalled, trapped


@shared(256)
def learning_curve(scenario: Scenario, rule: Rule, executor: Executor | None = None) -> Curve:
    """Every rule meets the same systems, inputs and noise."""
    outcomes = montecarlo.run_trials(partial(_trial, scenario, rule), scenario, executor)
    squares, stalled, trapped = zip(*outcomes, strict=True)
    deviations = montecarlo.spread(np.array(squares))
    path = _run(scenario, rule, montecarlo.drawn(scenario, 0))[0]
    return Curve(_marks(scenario), 10 * np.log10(np.maximum(deviations, 1e-30)), path, sum(stalled), sum(trapped))
