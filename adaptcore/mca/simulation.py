"""The simulated problem that the minor-components and stability experiments share."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.mca import kernels, theory
from adaptcore.core.mca.state import NO_MARKS, State, Walk, orthonormal
from adaptcore.core.simd import kernel
from adaptcore.lab.settings import BaseSettings, box, choice, numbers, random_seed, slider, switch, trial_count

STARTS = {
    "orthonormal": "Random, orthonormal",
    "small": "Random, small",
    "large": "Random, large",
    "near": "Near the solution",
}
START_LENGTHS = {"orthonormal": 1.0, "small": 0.1, "large": 3.0, "near": 0.01}  # "near" adds this to the solution
DRAFT_WORK = 12e6  # steps × trials × `step_cost`: about 15 ms
P_RANGE, ETA_RANGE = (0.0, 2.0), (0.001, 0.4)


def exponent(default: float = 1.0) -> float:
    return slider(
        default,
        *P_RANGE,
        0.01,
        "p · weighting exponent",
        "Column i learns at the rate η·dᵢ^(−p). p = 1 is the modified Möller algorithm.",
    )


def learning_rate(default: float = 0.015) -> float:
    return slider(
        default,
        *ETA_RANGE,
        0.001,
        "η · learning rate",
        "The size of each step. Larger is faster, until it diverges.",
        log=True,
    )


def _stretched(values: tuple[float, ...], count: int) -> Floats:
    if len(values) == count:
        return np.array(values, float)
    return np.interp(np.linspace(0, len(values) - 1, count), np.arange(len(values)), values)


@dataclass(frozen=True, kw_only=True)
class Model(BaseSettings):
    """Gaussian data with this spectrum. R is diagonal, which loses nothing: the start is uniformly random."""

    p: float = exponent()
    eta: float = learning_rate()
    known: bool = switch(False, "R is known", "Use the true correlation matrix R instead of its running estimate R̂.")
    spectrum: tuple[float, ...] = numbers(
        (1, 2, 3, 5, 7, 10),
        0.001,
        1000,
        (1, 24),
        "λ · eigenvalues",
        "The data's variance along each of its axes. They are sorted, and stretched to n values.",
    )
    n: int = slider(6, 2, 24, 1, "n · dimension", "The length of each data vector.")
    r: int = slider(3, 1, 6, 1, "r · components", "How many minor components to find: the columns of W.", at_most="n")
    weights: tuple[float, ...] = numbers(
        (1, 2, 4),
        0.01,
        100,
        (1, 6),
        "d · weights",
        "Increasing. Column i settles at length √dᵢ. They are stretched to r values.",
    )
    start: str = choice(
        "orthonormal", STARTS, "Start", "Where W begins. Small is a tenth of unit length, and large three times."
    )
    steps: int = box(3000, 10, 50_000, "Steps", "One update for each sample.")
    trials: int = trial_count(20)
    seed: int = random_seed()

    def validate(self) -> None:
        if (np.diff(self.d) <= 0).any():
            raise InputError(
                f"weights must be strictly increasing, with two or more values if r is above 1; not {self.weights}."
            )

    @property
    def eigenvalues(self) -> Floats:
        return _stretched(tuple(sorted(self.spectrum)), self.n)

    @property
    def d(self) -> Floats:
        return _stretched(self.weights, self.r)

    @property
    def modes(self) -> NDArray[np.complex128]:
        return theory.modes(self.eigenvalues, self.d, self.p)

    @cached_property
    def eta_max(self) -> float:
        return float(theory.eta_limit(self.modes))

    @property
    def stable(self) -> bool:
        """Near the solution, for a known R."""
        return self.eta < self.eta_max

    @property
    def rule(self) -> kernels.Rule:
        return kernels.Rule(self.eta, self.p)

    @property
    def problem(self) -> "Problem":
        return Problem(
            tuple(self.eigenvalues.tolist()),
            tuple(self.d.tolist()),
            self.start,
            self.known,
            self.steps,
            self.trials,
            self.seed,
        )

    def draft(self, moved: Collection[str], runs: int = 1) -> Self:
        step_cost = 100 + self.n * self.r * (self.n + 4 * self.r) / 4
        return self.but(trials=min(self.trials, max(2, int(DRAFT_WORK / self.steps / step_cost / runs))))


@kernel
def _fill_normal(rng: np.random.Generator, deviations: Floats, samples: Floats) -> None:
    """NumPy's own numbers, scaled as they are drawn, and without holding up other threads."""
    for row in range(len(samples)):
        for k in range(deviations.size):
            samples[row, k] = rng.standard_normal() * deviations[k]


class Trial(NamedTuple):
    """A start, the weights, and the samples or, for a known R, the number of steps."""

    start: State
    d: Floats
    data: Floats | int

    def walk(self, rule: kernels.Rule, marks: NDArray[np.int64] = NO_MARKS) -> Walk:
        return self.start.copy().advance(rule, self.data, marks)


@dataclass(frozen=True)
class Problem:
    """A model without p and η: what the random data depend on."""

    eigenvalues: tuple[float, ...]
    d: tuple[float, ...]
    start: str
    known: bool
    steps: int
    trials: int
    seed: int

    @property
    def size(self) -> int:
        return len(self.eigenvalues) * (len(self.eigenvalues) if self.known else self.steps)

    def draw(self, rng: np.random.Generator) -> Trial:
        n, d = len(self.eigenvalues), np.array(self.d)
        W = orthonormal(rng, n, d.size) * START_LENGTHS[self.start]
        if self.start == "near":
            W += np.eye(n)[:, d.size - 1 :: -1] * np.sqrt(d)
        if self.known:
            return Trial(State(W, d, np.diag(self.eigenvalues)), d, self.steps)
        samples = np.empty((self.steps, n))
        _fill_normal(rng, np.sqrt(self.eigenvalues), samples)
        return Trial(State(W, d), d, samples)
