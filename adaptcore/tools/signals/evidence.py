"""Measurements of whether components are real: do they repeat, are they Gaussian, do they share a signal?

Each looks at a bounded part of the recording, so its cost does not grow with the length.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.ica import theory
from adaptcore.core.ica.estimator import FastICA
from adaptcore.core.ica.kernels import Contrast
from adaptcore.core.ica.whitening import Whitened

STRETCHES = 32
MOST_SAMPLES, MOST_NUMBERS = 2**18, 2**22  # looked at, of each component and of all together

REFIT_TOL, REFIT_MAX_ITER = 1e-3, 200  # far finer than the agreement that is asked for
SIGNIFICANT = 3.0  # standard errors

LOGCOSH_SPREAD = 0.07955  # of log cosh ν, for standard normal ν, beyond what ν² explains

LONGEST_FRAME, FEWEST_FRAMES = 1024, 128
SHIFTS = (0.23, 0.41, 0.67)  # shares of the length, in no simple ratio, which a rhythm could match
ABOVE_CHANCE = 2.0  # times the largest of the shifted measurements
LONE_PEAK = 3.0  # times the height that chance and rhythm reach at other lags
PEAK_WIDTH = 0.05  # of the lags searched: a room's echoes follow the peak

_TINY = np.finfo(np.float32).tiny


def excerpts(components_at: Callable[[slice], Floats], length: int, count: int) -> np.ndarray:
    """(components, STRETCHES, samples): evenly spaced stretches of the components, at unit variance."""
    each = min(length, MOST_SAMPLES, MOST_NUMBERS // count) // STRETCHES
    starts = np.arange(STRETCHES) * (length // STRETCHES)
    parts = np.stack([components_at(slice(start, start + each)).T for start in starts], axis=1).astype(np.float32)
    parts -= parts.mean(axis=(1, 2), keepdims=True)
    return parts / (parts.std(axis=(1, 2), keepdims=True) + _TINY)


def agreement(parts: np.ndarray) -> Floats:
    """How well each component is found again from half of the recording: a correlation, over four halves.

    A half is made of alternate stretches, and counts for as much of the component as it holds.
    """
    number, explained, power = np.arange(STRETCHES), [], []
    for turn, half in enumerate(number // run % 2 == side for run in (1, 2) for side in (0, 1)):
        rows = parts[:, half].reshape(len(parts), -1).T
        if not np.ptp(rows, axis=0).any():
            continue
        with progress.part(turn, 4, "Checking the components"):
            data = Whitened(rows, None, np.float32)
            again = FastICA(w_init=np.eye(data.channels), tol=REFIT_TOL, max_iter=REFIT_MAX_ITER).fit_whitened(data)
        explained.append((again.mixing_**2).max(axis=1))
        power.append(rows.var(axis=0, dtype=float))
    return np.sqrt(np.sum(explained, axis=0) / (np.sum(power, axis=0) + _TINY)).clip(0, 1) * np.ones(len(parts))


def gaussian(parts: np.ndarray) -> np.ndarray:
    """Which components could be Gaussian noise, allowing for neighbouring samples being alike."""
    return np.array([_could_be_gaussian(part.ravel()) for part in parts])


def _could_be_gaussian(signal: np.ndarray) -> bool:
    size = np.abs(signal)
    departure = (size + np.log1p(np.exp(-2 * size))).mean() - np.log(2) - theory.GAUSSIAN_LEVEL[Contrast.LOGCOSH]
    # With autocorrelation ρ, one sample in Σρ⁴ counts as independent. The sum ends where ρ first does,
    # so that every period of a tone counts anew.
    products = np.fft.irfft(np.abs(np.fft.rfft(signal, 2 * signal.size)) ** 2)[: signal.size]
    rho = products[1 : (products <= 0).argmax()] / (products[0] + _TINY)
    independent = signal.size / (1 + 2 * (rho**4).sum())
    return bool(abs(departure) < SIGNIFICANT * LOGCOSH_SPREAD / np.sqrt(independent))


class Sharing(NamedTuple):
    """For each pair of components, less what chance would give.

    `filtered` is the share of their power that they have in common, through any filter, and `delayed` the part of that
    which is out of phase: a mixture without delays has none. The other two see a further source that is in both,
    though it leaves them uncorrelated: `locked` if it is a sound, and `together` if it is spiky.
    """

    filtered: Floats
    delayed: Floats
    locked: Floats
    together: Floats


def sharing(parts: np.ndarray) -> Sharing:
    signals = parts.reshape(len(parts), -1)
    hop = _hop(signals.shape[1])
    frames = np.lib.stride_tricks.sliding_window_view(signals, 2 * hop, axis=1)[:, ::hop]
    window = np.hanning(2 * hop + 2)[1:-1].astype(np.float32)
    spectra = np.ascontiguousarray(np.fft.rfft(frames * window).transpose(2, 0, 1))  # frequency, component, frame
    measures = (*_coherence(spectra), _phases_locked(spectra), _sizes_together(signals, hop))
    return Sharing(*(np.maximum(measure, 0) * (1 - np.eye(len(parts))) for measure in measures))


def _hop(length: int) -> int:
    """Half a frame."""
    return int(np.clip(length // FEWEST_FRAMES, 4, LONGEST_FRAME)) // 2


def _cross(spectra: np.ndarray, shift: float) -> np.ndarray:
    return spectra @ np.roll(spectra, int(shift * spectra.shape[2]), axis=2).conj().transpose(0, 2, 1)


def _above_chance(measure: Callable[[float], Floats]) -> Floats:
    """`measure` takes the share of the length by which the second of each pair is shifted."""
    chance = np.abs([measure(shift) for shift in SHIFTS]).max(axis=0)
    return measure(0) - ABOVE_CHANCE * (chance + chance.swapaxes(-1, -2)) / 2


def _coherence(spectra: np.ndarray) -> Floats:
    power = (np.abs(spectra) ** 2).sum(axis=2, dtype=float) + _TINY
    # At each frequency the weaker of a pair counts, or a faint leak into a silent band would seem to share everything.
    stronger = np.maximum(power[:, :, None], power[:, None])

    def shares(shift: float) -> Floats:
        cross = _cross(spectra, shift)
        return np.array([(part**2 / stronger).sum(axis=0) for part in (np.abs(cross), cross.imag)])

    return _above_chance(shares) / power.sum(axis=0).mean()


def _phases_locked(spectra: np.ndarray) -> Floats:
    """Where one sound dominates both, their phases are equal or opposite; doubled, they agree.

    This grows as the amplitude of a leak, so it is squared to stand beside the shares of power.
    """
    doubled = spectra[1:-1] ** 2 / (np.abs(spectra[1:-1]) + _TINY)  # the first and last frequencies have no phase
    locked = _above_chance(lambda shift: _cross(doubled, shift).real.sum(axis=0))
    return (np.maximum(locked, 0) / (np.abs(spectra) ** 2).sum(axis=(0, 2)).mean()) ** 2


def _sizes_together(signals: np.ndarray, hop: int) -> Floats:
    """The correlation of sizes, beyond what remains a moment apart: independent voices, too, fall silent together."""
    sizes = np.abs(signals) - np.abs(signals).mean(axis=1, keepdims=True)
    sizes /= np.linalg.norm(sizes, axis=1, keepdims=True) + _TINY

    def at(lag: float) -> Floats:
        correlation = np.abs(sizes @ np.roll(sizes, int(lag), axis=1).T)
        return np.maximum(correlation, correlation.T)

    return _above_chance(lambda shift: at(shift * sizes.shape[1])) - at(hop)


def far_echoes(signals: Floats) -> np.ndarray:
    """For each pair of rows, whether one repeats the other too late for `sharing` to see, as after a late start."""
    found = np.zeros((len(signals),) * 2, bool)
    for pair, lags, match in _matches(signals):
        found[pair] = _has_lone_peak(lags, match * (lags > _hop(signals.shape[1]) / 2))
    return found | found.T


def out_of_step(signals: Floats) -> bool:
    """Whether some two rows match far better at a delay than without one."""
    return any(
        match.max() > LONE_PEAK * match[0] and _has_lone_peak(lags, match) for _, lags, match in _matches(signals)
    )


def _matches(signals: Floats) -> Iterator[tuple[tuple[int, int], Floats, Floats]]:
    """Each pair's cross-correlation, with every frequency given the same weight so that a delay is a sharp peak."""
    length = signals.shape[1]
    spectra = np.fft.rfft(signals * np.hanning(length), 2 * length)
    phases, lags = spectra / (np.abs(spectra) + _TINY), np.abs(np.fft.fftfreq(2 * length, 1 / (2 * length)))
    for i, j in combinations(range(len(signals)), 2):
        yield (i, j), lags, np.abs(np.fft.irfft(phases[i] * phases[j].conj()))


def _has_lone_peak(lags: Floats, match: Floats) -> bool:
    elsewhere = np.abs(lags - lags[match.argmax()]) > PEAK_WIDTH * lags.max()
    return bool(match.max() > LONE_PEAK * match[elsewhere].max())
