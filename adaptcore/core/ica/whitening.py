"""Centred, whitened samples, and the expectations that FastICA takes over them."""

import numpy as np

from adaptcore.core import checks, simd
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica import kernels
from adaptcore.core.ica.kernels import BLOCK
from adaptcore.core.threads import gather

CHUNK = 1024  # blocks to a thread; fixed, so that sums do not depend on the number of cores
RANK_TOLERANCE = 1e-11


class Whitened:
    """z = K (x − mean), with unit covariance. With fewer components than columns, the principal ones."""

    def __init__(self, X: Floats, n_components: int) -> None:
        self.count, n = X.shape
        self.blocks = simd.zeros(-(-self.count // BLOCK), n, BLOCK)
        origin = X[0].copy()  # sums taken near the data keep their precision
        sums = sum(gather(lambda c: kernels.gather_blocks(X[c * BLOCK :], origin, self._chunk(c)), self._starts))
        if not np.isfinite(sums).all():
            checks.finite_array("X", X, 2)
            raise InputError("X is too large to square in floating point; rescale it.")
        offset = np.asarray(sums)[n] / self.count
        self.mean = origin + offset
        self.covariance = np.asarray(sums)[:n] / self.count - offset[:, None] * offset
        self.K = _whitening_matrix(self.covariance, n_components)
        gather(lambda c: kernels.whiten_blocks(self._chunk(c), self.count - c * BLOCK, offset, self.K), self._starts)

    def expect(self, W: Floats, contrast: int) -> Floats:
        """One pass over the data, as `kernels.expect` describes."""
        parts = gather(lambda c: kernels.expect(self._chunk(c), self.count, W, contrast), self._starts)
        return sum(parts[1:], parts[0])

    def thinned(self, most: int) -> tuple[Floats, int]:
        """Blocks of `most` of the samples, and their count; all of them if that would save little."""
        if self.count < 2 * most:
            return self.blocks, self.count
        sample = np.empty((most // BLOCK, len(self.K), BLOCK))
        kernels.thin(self.blocks, self.count, sample)
        return sample, most

    @property
    def _starts(self) -> range:
        return range(0, len(self.blocks), CHUNK)

    def _chunk(self, start: int) -> Floats:
        return self.blocks[start : start + CHUNK]


def _whitening_matrix(covariance: Floats, n_components: int) -> Floats:
    # The rank is judged on correlations, so that a column's unit does not matter.
    deviation = np.sqrt(np.maximum(covariance.diagonal(), 0))
    deviation[deviation == 0] = np.inf
    values, vectors = np.linalg.eigh(covariance / deviation / deviation[:, None])
    rank = int((values > RANK_TOLERANCE).sum())
    if rank < n_components:
        raise InputError(
            f"X has rank {rank} once centred (a column is constant, or a mixture of the others), "
            f"so at most {rank} components are possible, not {n_components}."
        )
    if n_components == len(covariance):
        return (vectors / np.sqrt(values)) @ vectors.T / deviation
    values, vectors = np.linalg.eigh(covariance)
    return np.ascontiguousarray((vectors[:, -n_components:] / np.sqrt(values[-n_components:])).T)
