"""The weighted Möller recursion. Equation numbers are the paper's.

W is held transposed: row i is the paper's column wᵢ.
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


@inlined
def _fetch(X: Floats, row: int, x: Floats) -> None:
    if row < len(X):
        for k in range(X.shape[1]):
            x[k] = X[row, k]


@inlined
def _absorb(R: Floats, stride: int, x: Floats, share: float) -> None:
    """Eq. 3: move R̂ towards x xᵀ."""
    for c in range(0, stride, WIDTH):
        xc = load(x, c) * share
        for k in range(len(R)):
            store(R, k * stride + c, load(R, k * stride + c) * (1 - share) + xc * x[k])


@inlined
def _frobenius(R: Floats) -> float:
    squares = splat(0.0)
    for at in range(0, R.size, WIDTH):
        squares += load(R, at) * load(R, at)
    return math.sqrt(total(squares))


@kernel
def advance(
    rule: Rule,
    groups: tuple[int, ...],
    d: Floats,
    W: Floats,
    R: Floats,
    seen: float,
    X: Floats,
    steps: int,
    marks: NDArray[np.int64],
    path: Floats,
    extras: Floats,
) -> tuple[int, float]:
    """Take `steps` steps, updating W and, if X has rows, R̂ with one row a step.

    After step marks[m], path[m] receives W, and extras[m] each wᵢᵀR̂wᵢ and the ‖wᵢ‖² of the step before.
    Returns the steps taken (fewer if W blew up) and the total weight of the samples in R̂.

    `groups` has an entry for each WIDTH numbers of a row, or none. A tuple's length is part of its type,
    so numba then compiles the row's length in, which saves a quarter of the time.
    """
    r, n, stride = len(W), len(R), len(groups) * WIDTH or W.shape[1]
    RW, new, x = np.empty((r, stride)), np.empty((r, stride)), np.zeros(stride)
    WRW, WW, rates = np.empty((r, r)), np.empty((r, r)), np.empty(r)
    ceiling = 0.0
    for i in range(r):
        rates[i] = rule.eta * d[i] ** -rule.p
        ceiling += BLOW_UP * d[i]
    scale, mark = 1.0, 0
    _fetch(X, 0, x)

    for step in range(steps):
        if X.shape[0]:
            seen = rule.forgetting * seen + 1
            _absorb(R, stride, x, 1 / seen)
            _fetch(X, step + 1, x)  # early: a wide load stalls on numbers that were just stored singly
            if rule.relative:
                size = _frobenius(R)
                scale = 1 / size if size > 0 else 0.0
        for i in range(r):
            for c in range(0, stride, WIDTH):
                product = splat(0.0)
                for k in range(n):
                    product += load(R, k * stride + c) * W[i, k]
                store(RW, i * stride + c, product)
        for i in range(r):
            for j in range(i + 1):
                through_R = direct = splat(0.0)
                for c in range(0, stride, WIDTH):
                    w = load(W, j * stride + c)
                    through_R += w * load(RW, i * stride + c)
                    direct += w * load(W, i * stride + c)
                WRW[i, j] = WRW[j, i] = total(through_R)
                WW[i, j] = WW[j, i] = 2 * total(direct)
        squares = splat(0.0)
        for i in range(r):
            for c in range(0, stride, WIDTH):
                # Eq. 1 and 5: W ← W + η [W WᵀRW − RW (2WᵀW − D)] D^−p
                gained, lost = load(RW, i * stride + c) * d[i], splat(0.0)
                for j in range(r):
                    gained += load(W, j * stride + c) * WRW[i, j]
                    lost += load(RW, j * stride + c) * WW[i, j]
                w = load(W, i * stride + c) + (gained - lost) * (rates[i] * scale)
                store(new, i * stride + c, w)
                squares += w * w
        if not total(squares) < ceiling:
            return step, seen
        for c in range(0, r * stride, WIDTH):
            store(W, c, load(new, c))

        if mark < marks.size and marks[mark] == step + 1:
            for i in range(r):
                quadratic = 0.0
                for k in range(n):
                    path[mark, i, k] = W[i, k]
                    row = splat(0.0)
                    for c in range(0, stride, WIDTH):
                        row += load(R, k * stride + c) * load(W, i * stride + c)
                    quadratic += total(row) * W[i, k]
                extras[mark, 0, i], extras[mark, 1, i] = quadratic, WW[i, i] / 2
            mark += 1
    return steps, seen


@kernel
def blow_ups(
    etas: Floats,
    ps: Floats,
    groups: tuple[int, ...],
    d: Floats,
    W: Floats,
    R: Floats,
    seen: float,
    X: Floats,
    steps: int,
) -> NDArray[np.bool_]:
    """Whether `advance` blows up from this state, for each η and p."""
    blown, marks, unused = np.empty((etas.size, ps.size), np.bool_), np.empty(0, np.int64), np.empty((0, 0, 0))
    for i in range(etas.size):
        for j in range(ps.size):
            rule = Rule(etas[i], ps[j], 1.0, False)
            blown[i, j] = advance(rule, groups, d, W.copy(), R.copy(), seen, X, steps, marks, unused, unused)[0] < steps
    return blown
