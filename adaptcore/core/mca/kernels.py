"""The weighted Möller recursion, compiled. `equations.py` has it in plain NumPy.

W is held transposed: row i is the paper's column wᵢ. Rows of n numbers are padded with zeros to `stride`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.simd import WIDTH, inlined, kernel, load, splat, store, total

BLOW_UP = 1e6  # ‖W‖² this many times tr(D) never comes back


class Rule(NamedTuple):
    eta: float
    p: float
    forgetting: float = 1.0
    relative: bool = False  # divide η by ‖R̂‖ at each step, so that the data's scale drops out


class Memory(NamedTuple):
    """What the recursion carries from step to step. `seen` is the total weight of the samples in R̂.

    `groups` has an entry for each WIDTH numbers of a row, or none. A tuple's length is part of its type,
    so numba then compiles the stride in, which saves a quarter of the time.
    """

    W: Floats
    R: Floats
    seen: float
    d: Floats
    groups: tuple[int, ...]


class Record(NamedTuple):
    """After step marks[m]: path[m] is Wᵀ, quadratics[m] each wᵢᵀR̂wᵢ, and squares_before[m] the last step's ‖wᵢ‖²."""

    marks: NDArray[np.int64]
    path: Floats
    quadratics: Floats
    squares_before: Floats


@inlined
def _fetch(X: Floats, row: int, x: Floats) -> None:
    if row < len(X):
        for k in range(X.shape[1]):
            x[k] = X[row, k]


@inlined
def _absorb(R: Floats, x: Floats, share: float, stride: int) -> None:
    """Eq. 3: move R̂ towards x xᵀ."""
    for c in range(0, stride, WIDTH):
        xc = load(x, c) * share
        for k in range(len(R)):
            store(R, k * stride + c, load(R, k * stride + c) * (1 - share) + xc * x[k])


@inlined
def _inverse_norm(R: Floats) -> float:
    squares = splat(0.0)
    for at in range(0, R.size, WIDTH):
        squares += load(R, at) * load(R, at)
    return 1 / math.sqrt(total(squares)) if total(squares) > 0 else 0.0


@inlined
def _multiply(R: Floats, W: Floats, RW: Floats, stride: int) -> None:
    for i in range(len(W)):
        for c in range(0, stride, WIDTH):
            product = splat(0.0)
            for k in range(len(R)):
                product += load(R, k * stride + c) * W[i, k]
            store(RW, i * stride + c, product)


@inlined
def _pair_products(W: Floats, RW: Floats, WRW: Floats, twice_WW: Floats, stride: int) -> None:
    for i in range(len(W)):
        for j in range(i + 1):
            through_R = direct = splat(0.0)
            for c in range(0, stride, WIDTH):
                w = load(W, j * stride + c)
                through_R += w * load(RW, i * stride + c)
                direct += w * load(W, i * stride + c)
            WRW[i, j] = WRW[j, i] = total(through_R)
            twice_WW[i, j] = twice_WW[j, i] = 2 * total(direct)


@inlined
def _step(
    W: Floats,
    RW: Floats,
    WRW: Floats,
    twice_WW: Floats,
    d: Floats,
    rates: Floats,
    scale: float,
    new: Floats,
    stride: int,
) -> float:
    """Eq. 1 and 5: new = W + η [W WᵀRW − RW (2WᵀW − D)] D^−p. Returns ‖new‖²."""
    squares = splat(0.0)
    for i in range(len(W)):
        for c in range(0, stride, WIDTH):
            gained, lost = load(RW, i * stride + c) * d[i], splat(0.0)
            for j in range(len(W)):
                gained += load(W, j * stride + c) * WRW[i, j]
                lost += load(RW, j * stride + c) * twice_WW[i, j]
            w = load(W, i * stride + c) + (gained - lost) * (rates[i] * scale)
            store(new, i * stride + c, w)
            squares += w * w
    return total(squares)


@inlined
def _note(record: Record, mark: int, W: Floats, R: Floats, twice_WW: Floats, stride: int) -> None:
    for i in range(len(W)):
        quadratic = 0.0
        for k in range(len(R)):
            record.path[mark, i, k] = W[i, k]
            row = splat(0.0)
            for c in range(0, stride, WIDTH):
                row += load(R, k * stride + c) * load(W, i * stride + c)
            quadratic += total(row) * W[i, k]
        record.quadratics[mark, i], record.squares_before[mark, i] = quadratic, twice_WW[i, i] / 2


@kernel
def advance(rule: Rule, memory: Memory, X: Floats, steps: int, record: Record) -> tuple[int, float]:
    """Take `steps` steps, updating W and, if X has rows, R̂ with one row a step.

    Returns the steps taken (fewer if W blew up) and the new `seen`.
    """
    W, R, seen, d, groups = memory
    r, stride = len(W), len(groups) * WIDTH or W.shape[1]
    RW, new, x = np.empty((r, stride)), np.empty((r, stride)), np.zeros(stride)
    WRW, twice_WW, rates = np.empty((r, r)), np.empty((r, r)), np.empty(r)
    marks, mark, scale, ceiling = record.marks, 0, 1.0, 0.0
    for i in range(r):
        rates[i] = rule.eta * d[i] ** -rule.p
        ceiling += BLOW_UP * d[i]
    _fetch(X, 0, x)

    for step in range(steps):
        if len(X):
            seen = rule.forgetting * seen + 1
            _absorb(R, x, 1 / seen, stride)
            _fetch(X, step + 1, x)  # early: a wide load stalls on numbers that were just stored singly
            if rule.relative:
                scale = _inverse_norm(R)
        _multiply(R, W, RW, stride)
        _pair_products(W, RW, WRW, twice_WW, stride)
        if not _step(W, RW, WRW, twice_WW, d, rates, scale, new, stride) < ceiling:
            return step, seen
        for c in range(0, r * stride, WIDTH):
            store(W, c, load(new, c))
        if mark < marks.size and marks[mark] == step + 1:
            _note(record, mark, W, R, twice_WW, stride)
            mark += 1
    return steps, seen


@kernel
def blow_ups(etas: Floats, ps: Floats, start: Memory, X: Floats, steps: int, record: Record) -> NDArray[np.bool_]:
    """Whether `advance` blows up from this start, for each η and p."""
    blown = np.empty((etas.size, ps.size), np.bool_)
    for i in range(etas.size):
        for j in range(ps.size):
            memory = Memory(start.W.copy(), start.R.copy(), start.seen, start.d, start.groups)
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
