"""What the contrasts give on Gaussian data, against which a component is judged."""

import math

from adaptcore.core.checks import Floats
from adaptcore.core.ica.kernels import Contrast

# For standard normal ν, by contrast: E[G(ν)]; and √N times the deviation of J on N whitened samples of ν.
GAUSSIAN_LEVEL = (0.374567207491438, 1 - math.sqrt(0.5), 0.75)
GAUSSIAN_SPREAD = (0.35347, 0.57215, math.sqrt(24))


def chance(m: int, count: int, contrast: int) -> float:
    """The size that J = E[g′(y)] − β reaches on Gaussian data, of m components and `count` independent samples."""
    deviations = 3 + 0.5 * math.sqrt(m)  # the search picks the least Gaussian of many directions
    return deviations * GAUSSIAN_SPREAD[contrast] / math.sqrt(count)


def non_gaussianity(J: Floats, count: int, contrast: int) -> Floats:
    """J in deviations of a Gaussian's J. Positive is peaky or heavy-tailed, and negative is flat."""
    return J * ((-1 if contrast == Contrast.KURTOSIS else 1) * math.sqrt(count) / GAUSSIAN_SPREAD[contrast])
