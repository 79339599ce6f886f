"""The paper's measures of how far W has come."""

import math

import numpy as np

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.mca.state import Walk
from adaptcore.core.simd import kernel

MEASURES = ("cosine", "norm", "eigenvalue", "rayleigh", "orthogonality", "norm_ratio")
COSINE, NORM, EIGENVALUE, RAYLEIGH, ORTHOGONALITY, NORM_RATIO = range(len(MEASURES))


def measures_of(walk: Walk, targets: Floats) -> Floats:
    """Eq. 18–22 as [measure, i, mark], for a diagonal R. targets[i] is 1 on the axes that wᵢ should find.

    Orthogonality is the largest |wⱼᵀwᵢ| over j ≠ i.
    """
    count, r, n = walk.path.shape
    out = np.empty((len(MEASURES), r, count))
    _measure(walk.path, walk.quadratics, walk.squares_before, checks.shaped("targets", targets, r, n), out)
    return out


@kernel
def _measure(path: Floats, quadratics: Floats, squares_before: Floats, targets: Floats, out: Floats) -> None:
    count, r, n = path.shape
    for m in range(count):
        for i in range(r):
            squared = on_target = overlap = 0.0
            for k in range(n):
                squared += path[m, i, k] ** 2
                on_target += path[m, i, k] ** 2 * targets[i, k]
            for j in range(r):
                dot = 0.0
                for k in range(n):
                    dot += path[m, i, k] * path[m, j, k]
                if j != i:
                    overlap = max(overlap, abs(dot))
            out[COSINE, i, m] = math.sqrt(on_target / squared)
            out[NORM, i, m] = math.sqrt(squared)
            out[EIGENVALUE, i, m] = quadratics[m, i]
            out[RAYLEIGH, i, m] = quadratics[m, i] / squared
            out[ORTHOGONALITY, i, m] = overlap
            out[NORM_RATIO, i, m] = math.sqrt(squared / squares_before[m, i])
