"""The weighted Möller recursion, compiled. `equations.py` has it in plain NumPy.

W is held transposed: row i is the paper's column wᵢ.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.simd import inlined, kernel

BLOW_UP = 1e6  # ‖W‖² this many times tr(D) never comes back


class Rule(NamedTuple):
    eta: float
    p: float
    forgetting: float = 1.0
    relative: bool = False  # divide η by ‖R̂‖ at each step, so that the data's scale drops out


class Memory(NamedTuple):
    """What the recursion carries from step to step. `seen` is the total weight of the samples in R̂."""

    W: Floats
    R: Floats
    seen: float
    d: Floats


class Record(NamedTuple):
    """After step marks[m]: path[m] is Wᵀ, quadratics[m] each wᵢᵀR̂wᵢ, and squares_before[m] the last step's ‖wᵢ‖²."""

    marks: NDArray[np.int64]
    path: Floats
    quadratics: Floats
    squares_before: Floats


@inlined
def _absorb(R: Floats, X: Floats, row: int, share: float) -> None:
    """Eq. 3: move R̂ towards x xᵀ."""
    for j in range(X.shape[1]):
        xj = X[row, j] * share
        for k in range(X.shape[1]):
            R[j, k] = R[j, k] * (1 - share) + xj * X[row, k]


@inlined
def _squared_norm(A: Floats) -> float:
    squares = 0.0
    for entry in A.flat:
        squares += entry * entry
    return squares


@inlined
def _multiply(R: Floats, W: Floats, RW: Floats) -> None:
    """On rows this short, loops are far quicker than a call of BLAS."""
    r, n = W.shape
    for i in range(r):
        for j in range(n):
            product = 0.0
            for k in range(n):
                product += R[j, k] * W[i, k]
            RW[i, j] = product


@inlined
def _step(W: Floats, RW: Floats, d: Floats, rates: Floats, scale: float, new: Floats) -> None:
    """Eq. 1 and 5: new = W + η [W WᵀRW − RW (2WᵀW − D)] D^−p, with η D^−p = scale·rates."""
    r, n = W.shape
    for i in range(r):
        rate = scale * rates[i]
        growth = rate * d[i]
        for k in range(n):
            new[i, k] = W[i, k] + growth * RW[i, k]
        for j in range(r):
            WRW = WW = 0.0
            for k in range(n):
                WRW += W[j, k] * RW[i, k]
                WW += W[j, k] * W[i, k]
            for k in range(n):
                new[i, k] += rate * (W[j, k] * WRW - 2 * RW[j, k] * WW)


@kernel
def _note(record: Record, mark: int, before: Floats, W: Floats, R: Floats, RW: Floats) -> None:
    _multiply(R, W, RW)
    for i in range(len(W)):
        quadratic = squares = 0.0
        for k in range(len(R)):
            record.path[mark, i, k] = W[i, k]
            quadratic += W[i, k] * RW[i, k]
            squares += before[i, k] ** 2
        record.quadratics[mark, i], record.squares_before[mark, i] = quadratic, squares


@kernel
def advance(rule: Rule, memory: Memory, X: Floats, steps: int, record: Record) -> tuple[int, float]:
    """Take `steps` steps, updating W and, if X has rows, R̂ with one row a step.

    Returns the steps taken (fewer if W blew up) and the new `seen`.
    """
    W, R, seen, d = memory
    RW, new, rates = np.empty(W.shape), np.empty(W.shape), np.empty(len(W))
    marks, mark, scale, ceiling = record.marks, 0, 1.0, 0.0
    for i in range(len(W)):
        rates[i] = rule.eta * d[i] ** -rule.p
        ceiling += BLOW_UP * d[i]

    for step in range(steps):
        if len(X):
            seen = rule.forgetting * seen + 1
            _absorb(R, X, step, 1 / seen)
            if rule.relative:
                scale = 1 / (math.sqrt(_squared_norm(R)) or math.inf)
        _multiply(R, W, RW)
        _step(W, RW, d, rates, scale, new)
        if not _squared_norm(new) < ceiling:
            return step, seen
        if mark < marks.size and marks[mark] == step + 1:
            _note(record, mark, W, new, R, RW)
            mark += 1
        for i in range(len(W)):
            for k in range(len(R)):
                W[i, k] = new[i, k]
    return steps, seen


@kernel
def blow_ups(etas: Floats, ps: Floats, start: Memory, X: Floats, steps: int, record: Record) -> NDArray[np.bool_]:
    """Whether `advance` blows up from this start, for each η and p."""
    blown = np.empty((etas.size, ps.size), np.bool_)
    for i in range(etas.size):
        for j in range(ps.size):
            memory = Memory(start.W.copy(), start.R.copy(), start.seen, start.d)
            blown[i, j] = advance(Rule(etas[i], ps[j], 1.0, False), memory, X, steps, record)[0] < steps
    return blown


@kernel
def centre(X: Floats, mean: Floats, seen: float, forgetting: float) -> None:
    """Ours: follow the mean, and replace each row by the one with which eq. 3 gives the covariance (Welford)."""
    for t in range(len(X)):
        seen = forgetting * seen + 1
        for k in range(X.shape[1]):
            deviation = X[t, k] - mean[k]
            mean[k] += deviation / seen
            X[t, k] = deviation * math.sqrt(1 - 1 / seen)
