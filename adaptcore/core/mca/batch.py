"""Ours: the rule's fixed point for a whole table, found directly. It is the SVD's minor directions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from adaptcore.core import checks, progress
from adaptcore.core.checks import Floats

PIECE = 2**16  # numbers handled at once, so that they stay in the cache and X is never copied whole
SAFE_GAP = 1e-8  # of the largest eigenvalue: across such a gap, rounding in XᵀX turns a vector by about 10⁻⁸
RESOLUTION = 1e-13  # of the largest singular value: below it, rounding can turn a vector by 10⁻³


class Solution(NamedTuple):
    """R's eigenvalues, ascending and in units of `unit`², and its eigenvectors as columns."""

    values: Floats
    vectors: Floats
    R: Floats
    unit: float
    resolved: bool


def mean_of(rows: np.ndarray, weights: Floats | None) -> Floats:
    """Summed about the first row, which keeps the digits of points far from the origin."""
    origin = rows[0].astype(np.float64)
    shares = np.full(len(rows), 1 / len(rows)) if weights is None else weights / weights.sum()
    with np.errstate(invalid="ignore"):  # `solve` names a NaN or an infinity
        return origin + sum(shares[part] @ (rows[part] - origin) for part in _parts(rows))


def solve(rows: np.ndarray, r: int, mean: Floats | None, weights: Floats | None) -> Solution:
    """For R = the weighted average of (x − mean)(x − mean)ᵀ. Only the first r vectors are vouched for."""
    unit, count = 1.0, len(rows) if weights is None else weights.sum()
    with np.errstate(all="ignore"):
        gram = _gram(_pieces(rows, mean, weights, unit))
    if not checks.squared_safely(gram.trace()):
        unit = checks.unit_of(checks.finite_array("X", rows, 2))
        gram = _gram(_pieces(rows, mean, weights, unit))
    values, vectors = np.linalg.eigh(gram)
    if np.diff(values[: r + 1], prepend=0).min() > SAFE_GAP * values[-1]:
        return Solution(values / count, vectors, gram / count, unit, True)

    # XᵀX has lost the small directions. The triangle of X = QT keeps them, at several times the cost.
    triangle: Any = np.zeros(gram.shape)
    for piece in _pieces(rows, mean, weights, unit):
        triangle = np.linalg.qr(np.vstack([triangle, piece]), mode="r")
    order = np.argsort(-gram.diagonal())  # with the large columns first, the SVD keeps the small ones' digits
    _, singular, directions = np.linalg.svd(triangle[:, order])
    vectors = directions[::-1, np.argsort(order)].T
    return Solution(singular[::-1] ** 2 / count, vectors, gram / count, unit, _resolved(triangle, singular))


def _resolved(triangle: Floats, singular: Floats) -> bool:
    """Directions lost in rounding are all equally right only if the columns, whatever their units, are dependent."""
    lost = np.count_nonzero(singular < RESOLUTION * singular[0])
    sizes = np.abs(triangle).max(axis=0)
    rank = np.linalg.matrix_rank(triangle / np.where(sizes > 0, sizes, 1), rtol=RESOLUTION)
    return bool(lost <= max(1, len(triangle) - rank))


def _parts(rows: np.ndarray) -> Iterator[slice]:
    n = rows.shape[1]
    size = max(PIECE // n, 8 * n)  # tall enough that stacking the triangle on it adds little
    for start in range(0, len(rows), size):
        progress.report(start / len(rows), "Finding the minor components")
        yield slice(start, start + size)


def _pieces(rows: np.ndarray, mean: Floats | None, weights: Floats | None, unit: float) -> Iterator[Floats]:
    for part in _parts(rows):
        piece = np.asarray(rows[part], np.float64) if mean is None else rows[part] - mean
        piece = piece if unit == 1 else piece / unit
        yield piece if weights is None else piece * np.sqrt(weights[part, None])


def _gram(pieces: Iterator[Floats]) -> Floats:
    return np.asarray(sum(piece.T @ piece for piece in pieces))
