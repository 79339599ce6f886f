"""A recording that is read a piece at a time, at unit size and on any clock."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.simd import kernel

SINC_REACH = 32  # zero crossings on each side: flat to 92% of the band
SINC_STEPS = 512  # table entries between zero crossings
OFFSET = 0.02  # of the range: a larger one is taken off, and a smaller one is part of the sound
MOST_FOR_CENTRE = 100_000  # samples that an offset is measured on


@cache
def _sinc() -> Floats:
    at = np.arange(SINC_REACH * SINC_STEPS + 1) / SINC_STEPS
    return np.r_[np.sinc(at) * np.kaiser(2 * at.size - 1, 8.0)[at.size - 1 :], 0.0]


@kernel
def _interpolate(samples: Floats, positions: Floats, cutoff: float, sinc: Floats) -> Floats:
    """The band-limited signal between its samples. `cutoff` is the share of the band that is kept."""
    values, reach = np.zeros(positions.size), SINC_REACH / cutoff
    for i, position in enumerate(positions):
        total = 0.0
        for j in range(math.ceil(position - reach), math.floor(position + reach) + 1):
            at = abs(j - position) * (cutoff * SINC_STEPS)
            below = int(at)
            total += samples[j] * (sinc[below] + (at - below) * (sinc[below + 1] - sinc[below]))
        values[i] = cutoff * total
    return values


@dataclass(frozen=True, eq=False)
class Track:
    """`samples` has a column for each channel. Reading takes off `centre` and divides by `unit`.

    `step` is how many of the samples pass in one tick of the clock that they are read by.
    """

    samples: np.ndarray
    centre: Floats
    unit: float
    step: float = 1.0

    @classmethod
    def of(cls, samples: np.ndarray, step: float = 1.0) -> Self:
        some = samples[:: len(samples) // MOST_FOR_CENTRE + 1].astype(float)
        centre = np.median(some, axis=0)
        centre *= np.abs(centre) > OFFSET * np.ptp(some, axis=0)
        return cls(samples, centre, float(samples.max()) - float(samples.min()) or 1.0, step)

    def __len__(self) -> int:
        return math.ceil(len(self.samples) / self.step)

    @property
    def channels(self) -> int:
        return self.samples.shape[1]

    def with_and_without_offset(self) -> list[Self]:
        return [replace(self, centre=0 * self.centre), self] if self.centre.any() else [self]

    def slowed(self, drift: float) -> Self:
        """As heard by a clock on which every tick adds `drift` to the delay."""
        return replace(self, step=self.step * (1 - drift))

    def read(self, start: float, count: int) -> Floats:
        """A row for each channel, with silence before and after the sound."""
        if self.step == 1 and start == int(start):
            return self._slice(int(start), count)
        cutoff = min(1.0, 1 / self.step)
        spare = math.ceil(SINC_REACH / cutoff) + 2
        first = math.floor(start * self.step) - spare
        positions = (start + np.arange(count)) * self.step - first
        around = self._slice(first, math.ceil(count * self.step) + 2 * spare)
        return np.array([_interpolate(channel, positions, cutoff, _sinc()) for channel in around])

    def _slice(self, start: int, count: int) -> Floats:
        rows, inside = np.zeros((self.channels, count)), self.samples[max(0, start) : max(0, start + count)]
        rows[:, max(0, -start) :][:, : len(inside)] = (inside - self.centre).T / self.unit
        return rows
