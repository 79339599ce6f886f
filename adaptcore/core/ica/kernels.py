"""FastICA's passes over the data, and its iterations. Equation numbers are the paper's.

Samples are held in blocks[b, channel, BLOCK], which fit the processor's cache. The last
block is padded with zeros, and every sum is arranged so that a zero adds nothing.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.simd import WIDTH, exp, inlined, kernel, load, magnitude, splat, store, total, with_sign_of

BLOCK = 256


class Contrast(IntEnum):
    LOGCOSH = 0  # G = log cosh y
    GAUSS = 1  # G = 1 − exp(−y²/2)
    KURTOSIS = 2  # G = y⁴/4


class Rule(NamedTuple):
    contrast: int
    third_order: bool
    lam: float
    descent_steps: int
    tol: float
    max_iter: int


# For standard normal ν, by contrast: E[G(ν)]; and √N times the deviation of J on N whitened samples of ν.
GAUSSIAN_LEVEL = (0.374567207491438, 1 - math.sqrt(0.5), 0.75)
GAUSSIAN_SPREAD = (0.35347, 0.57215, math.sqrt(24))


@inlined
def _inner(a: Floats, row: int, b: Floats, other: int) -> float:
    """The dot product of two rows of BLOCK numbers, in four sums so that none waits for the last."""
    first = second = third = fourth = splat(0.0)
    i, j = row * BLOCK, other * BLOCK
    for t in range(0, BLOCK, 4 * WIDTH):
        first += load(a, i + t) * load(b, j + t)
        second += load(a, i + t + WIDTH) * load(b, j + t + WIDTH)
        third += load(a, i + t + 2 * WIDTH) * load(b, j + t + 2 * WIDTH)
        fourth += load(a, i + t + 3 * WIDTH) * load(b, j + t + 3 * WIDTH)
    return total(first + second + third + fourth)


@inlined
def _project(block: Floats, W: Floats, row: int, out: Floats, place: int) -> None:
    """Row `place` of `out` ← W[row] · block."""
    for t in range(0, BLOCK, 4 * WIDTH):
        first = second = third = fourth = splat(0.0)
        for k in range(W.shape[1]):
            at, weight = k * BLOCK + t, W[row, k]
            first += load(block, at) * weight
            second += load(block, at + WIDTH) * weight
            third += load(block, at + 2 * WIDTH) * weight
            fourth += load(block, at + 3 * WIDTH) * weight
        at = place * BLOCK + t
        store(out, at, first)
        store(out, at + WIDTH, second)
        store(out, at + 2 * WIDTH, third)
        store(out, at + 3 * WIDTH, fourth)


@kernel
def gather_blocks(X: Floats, origin: Floats, blocks: Floats) -> Floats:
    """Copy the rows of X − origin into blocks. Returns their sums of products, and in the last row their sums."""
    count, n = X.shape
    sums, ones = np.zeros((n + 1, n)), np.ones(BLOCK)
    for b in range(blocks.shape[0]):
        block = blocks[b]
        for i in range(n):
            for t in range(min(BLOCK, count - b * BLOCK)):
                block[i, t] = X[b * BLOCK + t, i] - origin[i]
            for j in range(i + 1):
                sums[i, j] += _inner(block, i, block, j)
                sums[j, i] = sums[i, j]
            sums[n, i] += _inner(block, i, ones, 0)
    return sums


@kernel
def whiten_blocks(blocks: Floats, count: int, mean: Floats, K: Floats) -> None:
    """z = K (x − mean) for the first `count` samples, written over each block's first channels."""
    m, n = K.shape
    centred = np.empty((n, BLOCK))
    for b in range(blocks.shape[0]):
        block = blocks[b]
        for k in range(n):
            for t in range(k * BLOCK, (k + 1) * BLOCK, WIDTH):
                store(centred, t, load(block, t) - mean[k])
        for i in range(m):
            _project(centred, K, i, block, i)
            for t in range(count - b * BLOCK, BLOCK):
                block[i, t] = 0.0


@kernel
def expect(blocks: Floats, count: int, W: Floats, contrast: int) -> Floats:
    """One pass. For each row w of W and y = wᵀz, these blocks' share of E[z g(y)], E[g′(y)] − g′(0) and E[G(y)]."""
    m, n = W.shape
    sums, g, decay, lanes = np.zeros((m, n + 2)), np.empty(BLOCK), np.empty(BLOCK), np.empty(WIDTH)
    for b in range(blocks.shape[0]):
        block = blocks[b]
        for i in range(m):
            _project(block, W, i, g, 0)
            slope = level = splat(0.0)
            if contrast == Contrast.LOGCOSH:
                # log cosh y = |y| + log((1 + e)/2), with one logarithm for a whole block's product.
                product = splat(1.0)
                for t in range(0, BLOCK, WIDTH):  # a loop of its own runs faster
                    store(decay, t, exp(magnitude(load(g, t)) * -2.0))
                for t in range(0, BLOCK, WIDTH):
                    y, e = load(g, t), load(decay, t)
                    tanh = (1.0 - e) / (1.0 + e)
                    store(g, t, with_sign_of(tanh, y))
                    slope -= tanh * tanh
                    level += magnitude(y)
                    product *= e * 0.5 + 0.5
                store(lanes, 0, product)
                whole = 1.0
                for t in range(WIDTH):
                    whole *= lanes[t]
                sums[i, n + 1] += math.log(whole)
            elif contrast == Contrast.GAUSS:
                for t in range(0, BLOCK, WIDTH):
                    y = load(g, t)
                    e = exp(y * y * -0.5)
                    store(g, t, y * e)
                    slope += (1.0 - y * y) * e - 1.0
                    level += 1.0 - e
            else:
                for t in range(0, BLOCK, WIDTH):
                    y = load(g, t)
                    store(g, t, y * y * y)
                    slope += y * y * 3.0
                    level += y * y * y * y * 0.25
            sums[i, n] += total(slope)
            sums[i, n + 1] += total(level)

            for k in range(n):
                sums[i, k] += _inner(block, k, g, 0)
    for i in range(m):
        for k in range(n + 2):
            sums[i, k] /= count
    return sums


@kernel
def _dot(a: Floats, b: Floats) -> float:
    """Over a's length: b may be a row from `expect`, which is longer."""
    result = 0.0
    for k in range(a.size):
        result += a[k] * b[k]
    return result


@kernel
def _blend(v: Floats, keep: float, other: Floats, add: float) -> None:
    """v ← keep·v + add·other"""
    for k in range(v.size):
        v[k] = keep * v[k] + add * other[k]


@kernel
def _deflate(v: Floats, earlier: Floats) -> None:
    for i in range(len(earlier)):
        _blend(v, 1.0, earlier[i], -_dot(v, earlier[i]))


@kernel
def _normalise(v: Floats) -> None:
    _blend(v, 1 / max(math.sqrt(_dot(v, v)), 1e-300), v, 0.0)


@kernel
def _curvature(w: Floats, means: Floats, contrast: int) -> float:
    """J = E[g′(y)] − β, from w's row of `expect`."""
    return (means[w.size] + (contrast != Contrast.KURTOSIS) - _dot(w, means)) or 1e-12


@kernel
def extract(blocks: Floats, count: int, earlier: Floats, rule: Rule, path: Floats) -> tuple[int, bool]:
    """Find one unit vector, orthogonal to the rows of `earlier`, from the start path[0].

    Each descent step, then each iteration, fills the next row of `path`.
    Returns how many rows that was, and whether the iterations converged.
    """
    n, lam = path.shape[1], rule.lam
    _deflate(path[0], earlier)
    _normalise(path[0])
    if len(earlier) == n - 1:
        return 0, True  # only one direction is left
    for step in range(len(path) - 1):
        w, new = path[step], path[step + 1]
        means = expect(blocks, count, path[step : step + 1], rule.contrast)[0]
        beta, J = _dot(w, means), _curvature(w, means, rule.contrast)
        F = means[:n]
        _blend(F, 1.0, w, -beta)
        _deflate(F, earlier)
        _blend(new, 0.0, w, 1.0)
        if step < rule.descent_steps:  # eq. 14: turn up the negentropy's slope by π/8, π/16, …
            angle = math.copysign(math.pi / 8 * 0.5**step, means[n + 1] - GAUSSIAN_LEVEL[rule.contrast])
            _normalise(F)
            _blend(new, math.cos(angle), F, math.sin(angle))
        elif rule.third_order:  # eq. 12–13, with β and J frozen at w, and v left unnormalised
            _blend(new, 1.0, F, -lam / J)
            Fv = expect(blocks, count, path[step + 1 : step + 2], rule.contrast)[0][:n]
            _blend(Fv, 1.0, new, -beta)
            _blend(Fv, 1.0, F, lam * lam + lam - 1)
            _blend(new, 0.0, w, 1.0)
            _blend(new, 1.0, Fv, -1 / (lam * lam * J))
        else:  # eq. 7
            _blend(new, 1.0, F, -1 / J)
        _deflate(new, earlier)
        _normalise(new)

        change = F
        _blend(change, 0.0, new, 1.0)
        _blend(change, 1.0, w, -math.copysign(1.0, _dot(new, w)))
        if step >= rule.descent_steps and _dot(change, change) < rule.tol**2:
            return step + 1, True
    return len(path) - 1, False


@kernel
def turn_pairs(W: Floats, means: Floats, contrast: int, angles: Floats, damping: Floats, J: Floats) -> float:
    """Ours: one Newton step on all rows at once, so that none inherits an earlier one's error.

    Each pair of rows turns by its own angle. `angles` and `damping` carry over from the
    last step, to calm a pair that swings back and forth. Fills J, and returns the largest angle.
    """
    m = len(W)
    largest, spare = 0.0, np.zeros(m)
    for i in range(m):
        J[i] = _curvature(W[i], means[i], contrast)
        for j in range(i):
            slope = math.copysign(1.0, J[j]) * _dot(W[i], means[j]) - math.copysign(1.0, J[i]) * _dot(W[j], means[i])
            angle = math.atan(slope / (abs(J[i]) + abs(J[j])))
            swings = angle * angles[i, j] < -0.5 * angles[i, j] ** 2
            damping[i, j] = damping[i, j] / 2 if swings else min(1.0, damping[i, j] * 1.2)
            angles[i, j], largest = angle, max(largest, abs(angle))
    for i in range(m):
        for j in range(i):
            cos, sin = math.cos(damping[i, j] * angles[i, j]), math.sin(damping[i, j] * angles[i, j])
            _blend(spare, 0.0, W[i], 1.0)
            _blend(W[i], cos, W[j], sin)
            _blend(W[j], cos, spare, -sin)
    return largest


@kernel
def thin(blocks: Floats, count: int, sample: Floats) -> None:
    """Fill the blocks of `sample` with samples spread over the first `count`."""
    size = sample.shape[0] * BLOCK
    stride = count // size
    for t in range(size):
        source = t * count // size + (t * t // 3) % stride  # uneven, so that no period in the data aliases
        for k in range(sample.shape[1]):
            sample[t // BLOCK, k, t % BLOCK] = blocks[source // BLOCK, k, source % BLOCK]
