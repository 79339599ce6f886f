"""How many dimensions the data really have, and the matrix that whitens them."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError

# Variances along a direction, with each column scaled to variance 1 so that its unit does not matter:
EXACTLY_LOST = 1e-11  # below this, the covariance's own rounding shows
NEARLY_LOST = 1e-2  # above this, values on a grid are a discrete source and not a rounded one
ROUNDING_MARGIN = 3.0  # times the variance of one rounding; files are often rounded twice

INSPECTED_ROWS = 4096
FEWEST_LEVELS = 32  # fewer distinct values are a mixture of discrete sources
OFF_GRID = 0.1  # of a step, on average; values on no grid miss by 0.25
NEIGHBOURS = 512  # among this many distinct values, two are surely one step apart


def whitening_matrix(covariance: Floats, rows: np.ndarray, units: Floats | float, n_components: int | None) -> Floats:
    """K with K·covariance·Kᵀ = I, where `covariance` is that of rows / units."""
    deviation = np.sqrt(np.maximum(covariance.diagonal(), 0))
    deviation[deviation == 0] = np.inf
    values, vectors = np.linalg.eigh(covariance / deviation / deviation[:, None])
    kept = values > EXACTLY_LOST
    if n_components is None and (values[kept] < NEARLY_LOST).any():
        inspected = rows[:: -(-len(rows) // INSPECTED_ROWS)] / (deviation * units)
        rounding = [_rounding_variance(column) for column in inspected.T] @ vectors**2
        kept &= values > np.minimum(ROUNDING_MARGIN * rounding, NEARLY_LOST)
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


def _rounding_variance(column: Floats) -> float:
    """step²/12, for the step of the grid that the values lie on. With significant digits it grows with their size."""
    values, counts = np.unique(column, return_counts=True)
    if values.size < FEWEST_LEVELS:
        return 0.0
    gaps, starts = np.diff(values), np.arange(max(1, values.size // NEIGHBOURS)) * NEIGHBOURS
    steps = np.repeat(np.minimum.reduceat(gaps, starts), np.diff(starts, append=gaps.size))
    on_grid = np.abs(gaps / steps - np.rint(gaps / steps)).mean() < OFF_GRID
    return float(steps**2 @ counts[1:]) / column.size / 12 if on_grid else 0.0
