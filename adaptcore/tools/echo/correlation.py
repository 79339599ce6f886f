"""Finding where in a recording a short path lies."""

import numpy as np
import scipy

from adaptcore.core.checks import Floats
from adaptcore.core.progress import report

SIGNIFICANT = 6.0  # standard scores; a million lags of chance reach about 5
RESOLUTION = 1024  # bands in which the input is whitened
FAINT = 1e-3  # of the mean power: weaker bands are not raised further
CLIP = 3.0  # times the envelope; clicks would drown the rest
NEARBY = 2000  # lags


def envelope(signal: Floats, span: int = 256) -> Floats:
    return np.maximum(scipy.ndimage.uniform_filter1d(np.abs(signal), span), 0)


class Correlator:
    """Estimates the response to x at every lag. Index i of a result is the lag i − (len(x) − 1)."""

    def __init__(self, x: Floats, length: int) -> None:
        self.first_lag, self._count = 1 - x.size, x.size + length - 1
        self._size = scipy.fft.next_fast_len(self._count, real=True)
        spectrum = scipy.fft.rfft(x.astype(np.float32), self._size)
        report(0.3, "Correlating")
        power = np.maximum(
            scipy.ndimage.uniform_filter1d(np.abs(spectrum).astype(float) ** 2, max(16, self._size // RESOLUTION)), 0
        )
        self._inverse = spectrum.conj() / (power + FAINT * power.mean()).astype(np.float32)

    def response(self, d: Floats) -> tuple[Floats, float]:
        """The response with its insignificant taps zeroed, and the strongest tap's standard score."""
        level = envelope(d)
        clipped = np.clip(d, -CLIP * level, CLIP * level).astype(np.float32)
        report(0.5, "Correlating")
        spectrum = scipy.fft.rfft(clipped, self._size) * self._inverse
        report(0.8, "Correlating")
        taps = np.roll(scipy.fft.irfft(spectrum, self._size), -self.first_lag)[: self._count]
        peak = int(np.abs(taps).argmax())
        # Chance correlation varies with the lag, as loud passages slide past each other: judge it nearby.
        spread = 1.48 * float(np.median(np.abs(taps[max(0, peak - NEARBY) : peak + NEARBY]))) + 1e-30
        score = abs(float(taps[peak])) / spread
        return np.where(np.abs(taps) >= min(SIGNIFICANT, score * 0.999) * spread, taps, 0).astype(float), score


def place_window(response: Floats, first_lag: int, n_taps: int) -> int:
    """The delay of the window that holds most of the response, with some room before its first tap."""
    peak = int(np.abs(response).argmax())
    nearby = np.pad(response, n_taps)[peak + 1 : peak + 2 * n_taps] ** 2
    held = np.convolve(nearby, np.ones(n_taps), "valid")
    delays = peak - n_taps + 1 + first_lag + np.flatnonzero(held >= held.max() * (1 - 1e-6))
    if delays[0] <= 0 <= delays[-1]:
        return 0
    return int(delays[-1] - min(len(delays) // 2, n_taps // 8))
