"""What the contrasts give on Gaussian data, against which a component is judged."""

import math

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.ica.kernels import Contrast

# For standard normal ν, by contrast: E[G(ν)]; and √N times the deviation of J on N whitened samples of ν.
GAUSSIAN_LEVEL = (0.374567207491438, 1 - math.sqrt(0.5), 0.75)
GAUSSIAN_SPREAD = (0.35347, 0.57215, math.sqrt(24))


def chance(m: int, count: int, contrast: int) -> float:
    """The size that J = E[g′(y)] − β reaches on m Gaussian components of `count` independent samples."""
    deviations = 2 + 1.3 * math.sqrt(m)  # the search picks the least Gaussian of many directions; fitted for m ≤ 64
    return deviations * GAUSSIAN_SPREAD[contrast] / math.sqrt(count)


def look_gaussian(J: Floats, count: int, contrast: int) -> NDArray[np.bool_]:
    """Marks the largest set of components that chance explains."""
    bars = [chance(m, count, contrast) for m in range(1, J.size + 1)]
    return np.abs(J) < np.max(bars, where=np.sort(np.abs(J)) < bars, initial=0)


def non_gaussianity(J: Floats, count: int, contrast: int) -> Floats:
    """J in deviations of a Gaussian's J. Positive is peaky or heavy-tailed, and negative is flat."""
    return J * ((-1 if contrast == Contrast.KURTOSIS else 1) * math.sqrt(count) / GAUSSIAN_SPREAD[contrast])
