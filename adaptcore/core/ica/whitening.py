"""Centred, whitened samples, and the only way into the kernels: every shape is checked here."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from adaptcore.core import checks, progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica import kernels, rank
from adaptcore.core.threads import gather

Outcome = TypeVar("Outcome")

CHUNK = 2**19  # numbers to a thread; fixed, so that sums do not depend on the number of cores


class Samples:
    """Whitened samples z, with a row for each channel."""

    def __init__(self, z: Floats) -> None:
        self._z, (self.channels, self.count) = z, z.shape

    def expect(self, W: Floats, contrast: int) -> Floats:
        """One pass over the data, as `kernels.expect` describes."""
        z = self._z
        rows = checks.shaped("W", W, None, len(z)).astype(z.dtype, copy=False)
        parts = _in_chunks(lambda first, stop: kernels.expect(z, first, stop, rows, contrast), self.count, len(z))
        return sum(parts[1:], parts[0])

    def thinned(self, most: int) -> "Samples":
        """`most` of the samples; all of them if that would save little."""
        if self.count < 2 * most:
            return self
        sample = np.empty((self.channels, most), self._z.dtype)
        kernels.thin(self._z, sample)
        return Samples(sample)


class Whitened(Samples):
    """z = K (x − mean), with unit covariance, and x = mean + `colouring` z.

    With `n_components`, the principal ones; without, as many as X has. Only z is held as `dtype`.
    """

    def __init__(self, X: ArrayLike, n_components: int | None = None, dtype: DTypeLike = np.float64) -> None:
        rows = checks.table(X)
        if len(rows) <= (n_components or rows.shape[1]):
            raise InputError(
                f"X needs more samples than components, but has {len(rows)} sample(s) of {rows.shape[1]} columns."
            )
        (self.mean, covariance), units = _mean_and_covariance(rows), np.ones(rows.shape[1])
        if not checks.squared_safely(covariance.diagonal()):
            units = np.array([checks.unit_of(column) for column in checks.finite_array("X", rows, 2).T])
            mean, covariance = _mean_and_covariance(rows / units)
            self.mean = mean * units
        K = rank.whitening_matrix(covariance, rows, units, n_components)
        self.K, self.colouring = K / units, (K @ covariance * units).T
        super().__init__(project(rows, self.mean, self.K, dtype))


def project(rows: np.ndarray, mean: Floats, K: Floats, dtype: DTypeLike = np.float64) -> Floats:
    """K (x − mean) for each row x, as a column."""
    count, n = rows.shape
    mean, K, out = checks.shaped("mean", mean, n), checks.shaped("K", K, None, n), np.empty((len(K), count), dtype)
    _in_chunks(lambda first, stop: kernels.project(checks.contiguous(rows[first:stop]), mean, K, out, first), count, n)
    return out


def _mean_and_covariance(rows: np.ndarray) -> tuple[Floats, Floats]:
    (count, n), origin = rows.shape, rows[0].astype(np.float64)  # sums taken near the data keep their precision
    parts = _in_chunks(lambda first, stop: kernels.moments(checks.contiguous(rows[first:stop]), origin), count, n)
    with np.errstate(all="ignore"):  # the caller looks for overflow
        means = sum(parts[1:], parts[0]) / count
        return origin + means[n], means[:n] - means[n, :, None] * means[n]


def _in_chunks(work: Callable[[int, int], Outcome], count: int, channels: int) -> list[Outcome]:
    """work(first, stop) over equal ranges of the samples, on all cores."""
    chunks = -(-count * channels // CHUNK)
    if chunks == 1:
        return [work(0, count)]
    with progress.muted():
        return gather(lambda i: work(i * count // chunks, (i + 1) * count // chunks), range(chunks))
