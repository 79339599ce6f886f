"""The two kinds of filter that race. Each is a hashable description, which can run itself on a signal."""

from dataclasses import dataclass

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.simd import kernel
from adaptcore.core.sparse import equations
from adaptcore.core.sparse.kernels import Rule
from adaptcore.core.sparse.state import FilterRun, State
from adaptcore.sparse import own_rule


@dataclass(frozen=True)
class Recursive:
    """GRKRSL-SPC and its special cases. `table` holds the user's M(e), to use in place of the paper's."""

    rule: Rule
    table: bytes = b""

    @property
    def pulls(self) -> bool:
        return self.rule.rho > 0

    def weight(self, errors: Floats) -> Floats:
        if self.table:
            return np.interp(errors, own_rule.ERRORS, np.frombuffer(self.table))
        return equations.weight(errors, self.rule.lam, self.rule.alpha, self.rule.beta)

    def run(self, taps: int, x: Floats, d: Floats, every: int = 0) -> FilterRun:
        return State(taps, self.rule.p0).advance(self.rule, x, d, every, np.frombuffer(self.table).copy())


@dataclass(frozen=True)
class Gradient:
    """LMS with the step size η, or NLMS if `normalised`."""

    eta: float
    normalised: bool = False
    pulls = False

    def weight(self, errors: Floats) -> Floats:
        return np.ones_like(errors)

    def run(self, taps: int, x: Floats, d: Floats, every: int = 0) -> FilterRun:
        output, path = _descend(self.eta, self.normalised, taps, x, d, every)
        return FilterRun(output, d - output, path, stalled=False)


Filter = Recursive | Gradient


@kernel
def _descend(eta: float, normalised: bool, taps: int, x: Floats, d: Floats, every: int) -> tuple[Floats, Floats]:
    """equations.lms or equations.nlms for each sample. Returns the outputs, and the weights every so often."""
    count, past = min(x.size, d.size), np.concatenate((x[::-1], np.zeros(taps)))
    weights, output, path = np.zeros(taps), np.zeros(count), np.empty((count // every if every else 0, taps))
    for i in range(count):
        X, predicted, energy = past[x.size - 1 - i :], 0.0, equations.NLMS_EPSILON
        for j in range(taps):
            predicted += weights[j] * X[j]
            energy += X[j] * X[j]
        output[i] = predicted
        step = eta * (d[i] - predicted) / (energy if normalised else 1.0)
        for j in range(taps):
            weights[j] += step * X[j]
        if every and (i + 1) % every == 0:
            path[i // every] = weights
    return output, path
