"""The short-time Fourier transform that splits a sound into bands, and joins them again."""

from functools import cache

import numpy as np
import scipy

OVERLAP = 4  # frames over each sample; with fewer, a band's echo depends on its neighbours too


@cache
def window(hop: int) -> np.ndarray:
    """Hann's, scaled so that analysis and synthesis together change nothing."""
    hann = np.sin(np.pi * np.arange(OVERLAP * hop) / (OVERLAP * hop)) ** 2
    return (hann / np.sqrt(hann @ hann / hop)).astype(np.float32)


def analyse(samples: np.ndarray, hop: int) -> np.ndarray:
    """A row for each frame. Frame t ends with sample (t + 1)·hop − 1."""
    padded = np.pad(samples.astype(np.float32, copy=False), ((OVERLAP - 1) * hop, OVERLAP * hop - 1))
    return scipy.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, OVERLAP * hop)[::hop] * window(hop))


def synthesise(spectra: np.ndarray, hop: int, length: int) -> np.ndarray:
    """The inverse of `analyse`. Bands that are missing at the top are silent."""
    frames = (scipy.fft.irfft(spectra, OVERLAP * hop) * window(hop)).reshape(-1, OVERLAP, hop)
    count = len(frames) - OVERLAP + 1
    return np.sum([frames[OVERLAP - 1 - k :][:count, k] for k in range(OVERLAP)], axis=0).ravel()[:length]


def power(spectra: np.ndarray) -> np.ndarray:
    return spectra.real**2 + spectra.imag**2


def smooth(powers: np.ndarray, *size: int) -> np.ndarray:
    """A running mean, which rounding cannot make negative."""
    return np.maximum(scipy.ndimage.uniform_filter(powers, size, mode="nearest"), 0)


def pieces(length: int, most: int) -> list[tuple[int, int]]:
    """The starts and stops of equal pieces, none longer than `most`."""
    count = -(-length // most)
    return [(length * i // count, length * (i + 1) // count) for i in range(count)]
