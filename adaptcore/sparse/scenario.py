"""The simulated system, input and noise of a trial."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.lab.settings import BaseSettings, box, choice, random_seed, slider, switch, trial_count

NOISES = {
    "binary": "Binary",
    "sinusoidal": "Sinusoidal",
    "gaussian": "Gaussian",
    "uniform": "Uniform",
    "stable": "α-stable",
}
STABLE_INDEX = 1.4
QUANTILES = 48  # stand for a distribution in the theory


@dataclass(frozen=True)
class Signals:
    """`systems` holds the taps before the change and after it."""

    x: Floats
    d: Floats
    noise: Floats
    systems: Floats


@dataclass(frozen=True, kw_only=True)
class Scenario(BaseSettings):
    sparsity: int = slider(
        3, 1, 128, 1, "Sparsity · non-zero taps", "How many of the unknown system's taps are not zero.", at_most="taps"
    )
    taps: int = slider(30, 2, 128, 1, "Taps", "The length of the system, and of the filters.")
    noise: str = choice(
        "binary",
        NOISES,
        "Noise",
        f"Binary is ±1, sinusoidal the sine of a random phase. The α-stable index is {STABLE_INDEX}.",
    )
    snr: float = slider(
        0.0,
        -10,
        40,
        1,
        "SNR · noise level (dB)",
        "The signal's power over the ordinary noise's, which is 1 at 0 dB (½ if sinusoidal). Outliers keep their size.",
    )
    outlier_rate: float = slider(
        0.06, 0, 0.5, 0.01, "Outlier rate", "The share of noise samples that an outlier replaces."
    )
    outlier_size: float = slider(
        15.0, 1, 100, 1, "Outlier size", "The outliers' standard deviation. The signal's is 1."
    )
    offset: float = slider(
        0.0, -3, 3, 0.1, "Noise offset", "A constant added to the noise: the case that RGMCCVC-SPC is made for."
    )
    colour: float = slider(
        0.0, 0, 0.95, 0.05, "Input colour", "The correlation of neighbouring input samples. 0 is white."
    )
    change: bool = switch(False, "The system changes halfway", "Shows how each filter tracks.")
    samples: int = box(1600, 100, 20_000, "Samples", "The length of each trial.")
    trials: int = trial_count(20)
    seed: int = random_seed()

    @property
    def switch_at(self) -> int:
        return self.samples // 2 if self.change else self.samples

    @property
    def size(self) -> int:
        return 3 * self.samples

    @property
    def noise_size(self) -> float:
        return 10 ** (-self.snr / 20)

    def noise_levels(self) -> tuple[Floats, Floats]:
        """The noise as a few values, and the probability of each."""
        plain, outliers = self.noise_size * _quantiles(self.noise), self.outlier_size * _quantiles("gaussian")
        shares = np.repeat([1 - self.outlier_rate, self.outlier_rate], QUANTILES) / QUANTILES
        return np.r_[plain, outliers] + self.offset, shares

    def draw(self, rng: np.random.Generator) -> Signals:
        count, at = self.samples, self.switch_at
        x = rng.standard_normal(count)
        if self.colour:
            x = np.convolve(x, np.sqrt(1 - self.colour**2) * self.colour ** np.arange(150))[:count]
        noise = self.noise_size * _plain_noise(self.noise, count, rng)
        outliers = np.flatnonzero(rng.random(count) < self.outlier_rate)
        noise[outliers] = self.outlier_size * rng.standard_normal(outliers.size)
        noise += self.offset
        first = _system(self, rng)
        second, clean = first, np.convolve(x, first)[:count]
        if self.change:
            second = _system(self, rng)
            clean[at:] = np.convolve(x, second)[at:count]
        return Signals(x, clean + noise, noise, np.array([first, second]))


def _system(scenario: Scenario, rng: np.random.Generator) -> Floats:
    """Unit length, so that MSD starts at 0 dB."""
    sizes = rng.uniform(-0.5, 0.5, scenario.sparsity)
    sizes += np.copysign(0.5, sizes)
    taps = np.zeros(scenario.taps)
    taps[rng.permutation(scenario.taps)[: scenario.sparsity]] = sizes / np.sqrt(sizes @ sizes)
    return taps


@cache
def _quantiles(kind: str) -> Floats:
    """Of a long draw, so that each kind of noise is defined once."""
    sizes = np.abs(_plain_noise(kind, 50_000, np.random.default_rng(0)))
    half = np.quantile(sizes, np.arange(1, QUANTILES, 2) / QUANTILES)
    return np.r_[-half, half]


def _plain_noise(kind: str, count: int, rng: np.random.Generator) -> Floats:
    if kind == "gaussian":
        return rng.standard_normal(count)
    uniform = rng.uniform(-1, 1, count)
    if kind == "binary":
        return np.copysign(1.0, uniform)
    if kind == "uniform":
        return np.sqrt(3) * uniform
    angle = np.pi / 2 * uniform
    if kind == "sinusoidal":
        return np.sin(angle)
    a = STABLE_INDEX  # Chambers, Mallows and Stuck's formula
    return (
        0.5
        * np.sin(a * angle)
        / np.cos(angle) ** (1 / a)
        * (np.cos((1 - a) * angle) / rng.exponential(size=count)) ** (1 / a - 1)
    )
