"""FastICA's passes over the data, compiled. `equations.py` has the mathematics in plain NumPy.

Samples are taken a block at a time, with a row for each channel, so that the loops run along memory
that is in the cache. numba turns such loops into vector instructions by itself.
"""

import math
from enum import IntEnum

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.simd import inlined, kernel

BLOCK = 512
SLOPE, LEVEL = -2, -1  # the columns of `expect` that hold E[g′(y)] and E[G(y)]

HALVINGS = 6
SERIES = tuple(1 / math.factorial(degree) for degree in range(7, -1, -1))
NEGLIGIBLE = 40  # exp(−40) is lost when added to 1


class Contrast(IntEnum):
    LOGCOSH = 0  # G = log cosh y
    GAUSS = 1  # G = 1 − exp(−y²/2)
    KURTOSIS = 2  # G = y⁴/4


@inlined
def _scratch(rows: int, like: Floats) -> Floats:
    """A block that starts on a cache line, so that no vector straddles two."""
    memory = np.empty(rows * BLOCK + 16, like.dtype)
    start = -np.int64(memory.ctypes.data) % 64 // memory.itemsize
    return memory[start : start + rows * BLOCK].reshape(rows, BLOCK)


@kernel
def _multiply(W: Floats, block: Floats, Y: Floats) -> None:
    """Y ← W · block. Four channels at a time make a quarter of the trips to Y."""
    m, n = W.shape
    for i in range(m):
        for t in range(BLOCK):
            Y[i, t] = W[i, 0] * block[0, t]
    for k in range(1, n - 3, 4):
        for i in range(m):
            a, b, c, d = W[i, k], W[i, k + 1], W[i, k + 2], W[i, k + 3]
            for t in range(BLOCK):
                Y[i, t] += a * block[k, t] + b * block[k + 1, t] + c * block[k + 2, t] + d * block[k + 3, t]
    for k in range(n - (n - 1) % 4, n):
        for i in range(m):
            a = W[i, k]
            for t in range(BLOCK):
                Y[i, t] += a * block[k, t]


@kernel
def _add_products(Y: Floats, block: Floats, sums: Floats) -> None:
    """sums += Y · blockᵀ, again four channels at a time."""
    m, n, zero = len(Y), len(block), Y.dtype.type(0)
    for k in range(0, n - 3, 4):
        for i in range(m):
            a = b = c = d = zero
            for t in range(BLOCK):
                a += Y[i, t] * block[k, t]
                b += Y[i, t] * block[k + 1, t]
                c += Y[i, t] * block[k + 2, t]
                d += Y[i, t] * block[k + 3, t]
            for j, product in enumerate((a, b, c, d)):
                sums[i, k + j] += product
    for k in range(n - n % 4, n):
        for i in range(m):
            a = zero
            for t in range(BLOCK):
                a += Y[i, t] * block[k, t]
            sums[i, k] += a


@kernel
def _take_rows(X: Floats, origin: Floats, block: Floats) -> None:
    """The first rows of X − origin, as the block's columns. Zeros fill what is left."""
    size = min(len(X), BLOCK)
    for k in range(origin.size):
        for t in range(size):
            block[k, t] = X[t, k] - origin[k]
        for t in range(size, BLOCK):
            block[k, t] = 0


@kernel
def moments(X: Floats, origin: Floats) -> Floats:
    """The sums of products of the columns of X − origin, and in the last row their sums."""
    n = origin.size
    sums, block = np.zeros((n + 1, n)), _scratch(n + 1, X)
    block[n] = 1
    for start in range(0, len(X), BLOCK):
        _take_rows(X[start:], origin, block)
        _add_products(block, block[:n], sums)
    return sums


@kernel
def project(X: Floats, mean: Floats, K: Floats, out: Floats, first: int) -> None:
    """K (x − mean) for each row x of X, into the columns of `out` from `first` on."""
    block, Y = _scratch(mean.size, X), _scratch(len(K), X)
    for start in range(0, len(X), BLOCK):
        _take_rows(X[start:], mean, block)
        _multiply(K, block, Y)
        for i in range(len(K)):
            row = out[i, first + start :]
            for t in range(min(len(X) - start, BLOCK)):
                row[t] = Y[i, t]


@inlined
def _decay(x: float, real: type) -> float:
    """exp(−x) for x ≥ 0, as exp(−x/64)⁶⁴, to within 10⁻¹³. A call of `math.exp` would not be vectorised."""
    small, value = min(x, real(NEGLIGIBLE)) * real(-(0.5**HALVINGS)), real(SERIES[0])
    for coefficient in SERIES[1:]:
        value = value * small + real(coefficient)
    for _ in range(HALVINGS):
        value *= value
    return value


@kernel
def _apply(y: Floats, contrast: int) -> tuple[float, float]:
    """y ← g(y). Returns the sums of g′(y) and G(y). Constants take y's type, or float32 would be widened."""
    real = y.dtype.type
    slope, level, one, half = real(0), real(0), real(1), real(0.5)
    if contrast == Contrast.LOGCOSH:
        for t in range(y.size):
            e = _decay(abs(y[t] + y[t]), real)
            tanh = (one - e) / (one + e)
            slope += one - tanh * tanh
            level += abs(y[t])
            y[t] = math.copysign(tanh, y[t])
        product = 1.0  # log cosh y = |y| − log(1 + |tanh y|), with one logarithm for the whole block
        for t in range(y.size):
            product *= 1.0 + abs(y[t])
        return slope, level - math.log(product)
    if contrast == Contrast.GAUSS:
        for t in range(y.size):
            e = _decay(half * y[t] * y[t], real)
            slope += (one - y[t] * y[t]) * e
            level += one - e
            y[t] *= e
        return slope, level
    for t in range(y.size):
        square = y[t] * y[t]
        slope += square
        level += square * square
        y[t] *= square
    return 3 * slope, level / 4


@kernel
def expect(z: Floats, first: int, stop: int, W: Floats, contrast: int) -> Floats:
    """One pass. For each row w of W and y = wᵀz, these samples' share of E[z g(y)], E[g′(y)] and E[G(y)]."""
    (m, n), count = W.shape, z.shape[1]
    sums, block, Y = np.zeros((m, n + 2)), _scratch(n, z), _scratch(m, z)
    for start in range(first, stop, BLOCK):
        size = min(stop - start, BLOCK)
        for k in range(n):
            row = z[k, start:]
            for t in range(size):
                block[k, t] = row[t]
            for t in range(size, BLOCK):
                block[k, t] = 0
        _multiply(W, block, Y)
        for i in range(m):
            slope, level = _apply(Y[i, :size], contrast)
            sums[i, SLOPE] += slope
            sums[i, LEVEL] += level
        _add_products(Y, block, sums)
    for i in range(m):
        for k in range(n + 2):
            sums[i, k] /= count
    return sums


@kernel
def thin(z: Floats, sample: Floats) -> None:
    """Fill `sample` with columns spread over z."""
    count, size = z.shape[1], sample.shape[1]
    for t in range(size):
        source = t * count // size + (t * t // 3) % (count // size)  # uneven, so that no period in the data aliases
        for k in range(len(z)):
            sample[k, t] = z[k, source]
