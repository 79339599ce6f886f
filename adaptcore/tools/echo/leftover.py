"""How much of the echo is left in a residual that also holds a talker, noise and clicks."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.sparse import equations
from adaptcore.tools.echo import stft

CLICK = 6.0  # deviations of the neighbouring samples; speech rarely peaks so high
MISSED_PEAK = 0.15  # of the echo's peak: a smaller spike may be a piece of it
CLICK_BLOCK = 64  # samples that a deviation is measured on
SPAN = 4  # hops in a cell
GROUPS = 12  # of bands, which widen with frequency
LINGERS = 0.5  # of a cell's echo counts in the next too: what a filter misses is mostly reverberation
QUIET = 0.1  # the share of cells that hold only steady noise
TALKER_PAUSES = 0.15  # the share of the echo during which the near end is taken to be silent
LEAK_RANGE = 25.0  # times the leak in those pauses: a residual up to this counts as echo, and beyond it as the talker
DOUBT_RANGE = NOISE_RANGE = 2.0  # likewise, times the filter's own doubt and the steady noise
FAINT = 5e-4  # of the echo: a residual under this always counts as echo
ROUNDING = 1e-12  # of the power; single precision shows nothing fainter


class Energies(NamedTuple):
    """For each cell of time: its middle sample, and the echo's power in the recording and in the residual."""

    times: Floats
    echo: Floats
    left: Floats

    @classmethod
    def joined(cls, pieces: Iterable["Energies"]) -> "Energies":
        return cls(*map(np.concatenate, zip(*pieces, strict=True)))

    @property
    def reduction_db(self) -> float:
        return float(10 * np.log10(self.echo.sum() / self.left.sum())) if self.left.any() else 0.0


def without_clicks(residual: Floats, echo: Floats) -> Floats:
    """Each sample times the paper's kernel κ of its size among its neighbours."""
    sizes, removed = (
        np.abs(np.pad(one, (0, -one.size % CLICK_BLOCK), "reflect")).reshape(-1, CLICK_BLOCK)
        for one in (residual, echo)
    )
    deviation = 1.48 * np.sort(sizes.astype(np.float32))[:, CLICK_BLOCK // 2]
    limit = np.pad(np.maximum(CLICK * deviation, MISSED_PEAK * removed.max(axis=1)), 1)
    limit = np.max([limit[:-2], limit[1:-1], limit[2:]], axis=0)  # so that an onset is no click
    relative = np.minimum(sizes / (limit[:, None] + 1e-30), 3).ravel()[: residual.size]
    return residual * equations.kappa(relative**2, 2.0, 1.0)


def _cells(samples: Floats, hop: int) -> Floats:
    """Power by time and group of bands. A cell's groups add up to the mean square of its samples."""
    powers = stft.power(stft.analyse(samples, hop))[stft.OVERLAP // 2 :][: -(-samples.size // hop)]
    edges = np.unique((np.linspace(0, 1, GROUPS, endpoint=False) ** 2 * powers.shape[1]).astype(int))
    return np.add.reduceat(np.add.reduceat(powers, edges, axis=1), np.arange(0, len(powers), SPAN)).astype(float) / (
        SPAN * stft.OVERLAP * hop**2 / 2
    )


def power_over_time(samples: Floats, hop: int) -> Floats:
    return _cells(samples, hop).sum(axis=1)


def measure(echo: Floats, residual: Floats, doubt: Floats | None, hop: int, start: int = 0) -> Energies:
    """`echo` is what was removed, and `doubt` a signal as strong as its likely error.

    A residual counts as echo up to a multiple of what leaks through while the near end is silent.
    Steady noise counts too, because nothing shows how much echo lies under it. So the reduction errs low.
    """
    removed, rest = _cells(echo, hop), _cells(without_clicks(residual, echo), hop)
    lingering = removed.copy()
    for t in range(1, len(lingering)):
        lingering[t] += LINGERS * lingering[t - 1]
    lingering += ROUNDING * removed.mean() + 1e-30
    leak = np.quantile(rest / lingering, TALKER_PAUSES, weights=lingering, method="inverted_cdf")
    likely = max(LEAK_RANGE * leak, FAINT) * lingering + NOISE_RANGE * np.quantile(rest, QUIET, axis=0)
    if doubt is not None:
        likely += DOUBT_RANGE * _cells(doubt, hop)
    left = (np.minimum(rest, likely) + ROUNDING * removed).sum(axis=1)
    return Energies(start + (np.arange(left.size) + 0.5) * SPAN * hop, removed.sum(axis=1) + left, left)


def lead_db(better: Floats, worse: Floats, echo: Floats, hop: int) -> float:
    """How much weaker the first residual is than the second, averaged by the loudness of the echo.

    The mean is of decibels, so that the near end's pauses count as much as its words.
    """
    first, second = (power_over_time(without_clicks(one, echo), hop) for one in (better, worse))
    removed = power_over_time(echo, hop) + power_over_time(worse - better, hop)  # either one's echo
    floor = ROUNDING * removed.mean() + 1e-30
    return float(np.average(10 * np.log10((second + floor) / (first + floor)), weights=np.sqrt(removed) + 1e-30))
