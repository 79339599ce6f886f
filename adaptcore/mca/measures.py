"""The paper's measures of how far W has come."""

import math

from adaptcore.core.checks import Floats
from adaptcore.core.simd import kernel

MEASURES = ("cosine", "norm", "eigenvalue", "rayleigh", "orthogonality", "norm_ratio")
COSINE, NORM, EIGENVALUE, RAYLEIGH, ORTHOGONALITY, NORM_RATIO = range(len(MEASURES))


@kernel
def measure(path: Floats, extras: Floats, targets: Floats, out: Floats) -> None:
    """Eq. 18–22 as out[measure, i, mark], for a diagonal R. targets[i] is 1 on the axes that wᵢ should find.

    Orthogonality is the largest |wⱼᵀwᵢ| over j ≠ i.
    """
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
            out[EIGENVALUE, i, m] = extras[m, 0, i]
            out[RAYLEIGH, i, m] = extras[m, 0, i] / squared
            out[ORTHOGONALITY, i, m] = overlap
            out[NORM_RATIO, i, m] = math.sqrt(squared / extras[m, 1, i])
