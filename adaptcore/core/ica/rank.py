"""How many dimensions the data really have, and the matrix that whitens them."""

import math

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError

# Variances along a direction, with each column scaled to variance 1 so that its unit does not matter:
EXACTLY_LOST = 1e-11  # below this, the covariance's own rounding shows
NEARLY_LOST = 1e-2  # above this, values on a grid are a discrete source and not a rounded one
LOST_IN_DIGITS = 1e-4  # above this, three significant digits cannot be the cause

INSPECTED_ROWS = 4096  # among so many, two lie one step apart on any grid coarse enough to matter
ROUNDING_MARGIN = 1.5  # for files that were rounded twice
STRAYS = 1000  # one row in this many may be an outlier
FEWEST_LEVELS = 32  # fewer distinct values are a mixture of discrete sources
OFF_GRID = 0.05  # of a step, on average; values on no grid miss by 0.25
EXACT_DIGITS = 12  # that survive a division by a power of ten


def whitening_matrix(covariance: Floats, rows: np.ndarray, units: Floats, n_components: int | None) -> Floats:
    """K with K·covariance·Kᵀ = I, where `covariance` is that of rows / units."""
    deviation = np.sqrt(np.maximum(covariance.diagonal(), 0))
    deviation[deviation == 0] = np.inf
    values, vectors = np.linalg.eigh(covariance / deviation / deviation[:, None])
    kept = values > EXACTLY_LOST
    if n_components is None and (weak := kept & (values < NEARLY_LOST)).any():
        directions = vectors[:, weak] / (deviation * units)[:, None]
        kept[weak] = ~_only_rounding(rows, directions, by_digits=values[weak][0] < LOST_IN_DIGITS)
    rank = int(kept.sum())
    if rank < (n_components or 1):
        raise InputError(
            f"X has rank {rank} once centred (a column is constant, or a mixture of the others), "
            f"so at most {rank} components are possible, not {n_components or 1}."
        )
    if n_components is not None and n_components < rank:
        weights = np.where(deviation < np.inf, units, 0)  # principal components do depend on the units
        weights = weights / weights.max()
        values, vectors = np.linalg.eigh(covariance * weights * weights[:, None])
        return (vectors[:, -n_components:] / np.sqrt(values[-n_components:])).T * weights
    K = (vectors[:, kept] / np.sqrt(values[kept])).T / deviation
    return vectors @ K if kept.all() else K  # turned back, so that each z stays nearest to its own column


def _only_rounding(rows: np.ndarray, directions: Floats, by_digits: bool) -> NDArray[np.bool_]:
    """Whether the data stay, along each direction, within half a step's error in every column.

    Not judged by variance: the errors add in step when, say, an average is taken off channels that share a grid.
    """
    columns = np.array(rows[:: -(-len(rows) // INSPECTED_ROWS)].T, np.float64, order="C")
    steps = np.array([max(_grid_step(column), _digit_step(column) if by_digits else 0) for column in columns])
    along = directions.T @ columns
    reach = _largest(np.abs(along - along.mean(axis=1, keepdims=True)))
    return reach < ROUNDING_MARGIN * steps / 2 @ np.abs(directions)


def _largest(sizes: Floats) -> Floats:
    place = -1 - sizes.shape[-1] // STRAYS
    return np.partition(sizes, place)[..., place]


def _digit_step(column: Floats) -> float:
    """The step among the large values, if they were rounded to some number of binary or decimal digits, or 0."""
    sizes, step = np.abs(column[column != 0]), 0.0
    for base in (2.0, 10.0) if sizes.size else ():
        leading = base ** np.floor(np.log(sizes) / math.log(base))
        step = max(step, float(_largest(leading)) * _grid_step((sizes / leading).round(EXACT_DIGITS)))
    return step


def _grid_step(values: Floats) -> float:
    """The step of the even grid that the values lie on, or 0."""
    gaps = np.diff(np.sort(values))
    gaps = gaps[gaps > 0]
    if gaps.size < FEWEST_LEVELS:
        return 0.0
    steps = gaps / gaps.min()
    return float(gaps.min()) if np.abs(steps - np.rint(steps)).mean() < OFF_GRID else 0.0
