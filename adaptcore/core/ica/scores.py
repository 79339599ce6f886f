"""How well an unmixing matrix did, when the truth is known. C = W A, with sources of equal variance."""

import numpy as np

from adaptcore.core.checks import Floats


def performance_index(C: Floats) -> float:
    """Eq. 15, reconstructed as Amari's index. 0 is perfect."""
    size, m = np.abs(C), len(C)
    by_row, by_column = size / size.max(axis=1, keepdims=True), size / size.max(axis=0)
    return float((by_row.sum() + by_column.sum() - 2 * m) / (m * (m - 1)))


def sir_db(C: Floats) -> Floats:
    """Each output's signal-to-interference ratio: its strongest source over all the others."""
    power = np.sort(C**2, axis=1)
    return 10 * np.log10(power[:, -1] / np.maximum(power[:, :-1].sum(axis=1), 1e-12 * power[:, -1]))


def global_matrix(unmixing: Floats, mixing: Floats, deviations: Floats) -> Floats:
    """C for sources of these standard deviations, with unit rows."""
    C = unmixing @ mixing * deviations
    return C / np.linalg.norm(C, axis=1, keepdims=True)
