"""How sure a mean over trials is: 95% confidence intervals, and differences between paired trials."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
NEGLIGIBLE = 1e-6  # a margin below this share of the value is not worth its digits
PLAIN = 1e-6, 1e9  # numbers beyond these are written with an exponent
DB_PER_NEPER = 10 / math.log(10)  # a small relative change of a power, in dB


class Estimate(NamedTuple):
    """`low` and `high` are NaN if there is no interval, as for one trial. Without trials, so is `value`."""

    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def margin(self) -> float:
        """Half the interval's width."""
        return (self.high - self.low) / 2

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        """“1.2 ± 0.4”, to the margin's first digits; “0 (0 to 16)” if the interval is lopsided."""
        size = max(abs(self.value), self.margin)
        style = ".3g" if size < 1000 or size >= PLAIN[1] else ",.0f"
        text = format(self.value, style)
        if self.margin > NEGLIGIBLE * abs(self.value):
            if PLAIN[0] < self.margin < PLAIN[1]:
                style = f",.{max(0, -math.floor(math.log10(self.margin / 3)))}f"  # two digits up to 2.9, then one
            even = math.isclose(self.high - self.value, self.margin, rel_tol=0.05)
            reach = f"± {self.margin:{style}}" if even else f"({self.low:{style}} to {self.high:{style}})"
            text = f"{self.value:{style}} {reach}"
        return "none" if math.isnan(self.value) else text.replace("-", "−")


@cache
def _student(count: float) -> float:
    """How many standard errors of `count` trials the interval reaches to each side."""
    from scipy.special import stdtrit  # slow to import, and no fit needs it

    return float(stdtrit(count - 1, (1 + CONFIDENCE) / 2))


def margin(samples: np.ndarray) -> np.ndarray:
    """Half the width of Student's interval for the mean along the first axis."""
    count = len(samples)
    if count < 2:
        return np.full(samples.shape[1:], np.nan)
    return _student(count) * samples.std(axis=0, ddof=1, dtype=float) / math.sqrt(count)


def ratio_bounds(mean: Any, margin: Any) -> tuple[Any, Any]:
    """The interval of a positive mean as a ratio to each side, which keeps it above zero for a logarithmic axis."""
    ratio = np.exp(margin / mean)
    return mean / ratio, mean * ratio


def around(value: float, reach: float) -> Estimate:
    return Estimate(float(value), float(value - reach), float(value + reach))


def mean(samples: ArrayLike) -> Estimate:
    samples = np.asarray(samples, float)
    return around(samples.mean(), float(margin(samples))) if samples.size else Estimate(math.nan)


def median(samples: ArrayLike) -> Estimate:
    """With the interval between two order statistics, which holds however skewed the trials are.

    It needs six of them. NaN stands for "never", beyond every number.
    """
    from scipy.special import bdtr

    ordered = np.sort(np.asarray(samples, float))
    count = ordered.size
    outside = int((bdtr(np.arange(count), count, 0.5) <= (1 - CONFIDENCE) / 2).sum())
    ends = ordered[[outside - 1, -outside]].tolist() if outside else []
    return Estimate(float(ordered[[(count - 1) // 2, count // 2]].mean()), *ends)


def difference(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The mean of first − second. Entry i of both comes from the same trial, so what they share cancels."""
    return mean(np.subtract(first, second, dtype=float))


def decibels(powers: ArrayLike) -> Estimate:
    """10·log₁₀ of the mean power, with the delta method's interval."""
    powers = np.asarray(powers, float)
    return difference_db(powers, np.ones_like(powers))


def difference_db(first: ArrayLike, second: ArrayLike) -> Estimate:
    """decibels(first) − decibels(second), for powers that are paired by trial."""
    first, second = (np.maximum(powers, np.finfo(float).tiny) for powers in (first, second))
    if not first.size:
        return Estimate(math.nan)
    one, other = first.mean(), second.mean()
    reach = float(margin(first / one - second / other))
    return around(DB_PER_NEPER * (np.log(one) - np.log(other)), DB_PER_NEPER * reach)


def percent(count: int, total: int) -> Estimate:
    """The share of trials in which something happened, with Wilson's interval, which also holds at 0 and 100%."""
    squared = _student(math.inf) ** 2
    centre = (count + squared / 2) / (total + squared)
    reach = math.sqrt(squared * (count * (total - count) / total + squared / 4)) / (total + squared)
    share = count / total
    return Estimate(100 * share, 100 * min(share, max(0, centre - reach)), 100 * max(share, min(1, centre + reach)))
