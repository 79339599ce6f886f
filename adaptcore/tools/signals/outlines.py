"""Any part of a long signal, reduced to what a screen can show, in a time that hardly depends on its length."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.tools.signals.separation import Separation, Signal

BINS = 500  # across a chart; each is drawn as its lowest and its highest value
KEPT_BINS = 2**14  # over the whole recording


class Outline:
    def __init__(self, signal: Signal, found: Separation) -> None:
        self.signal, self.step = signal, max(1, len(found.channels.values) // KEPT_BINS)
        lows, highs = zip(*(_extremes(signal(rows), self.step) for rows in found.blocks(self.step)), strict=True)
        self.low, self.high = np.concatenate(lows), np.concatenate(highs)

    def between(self, start: int, stop: int) -> tuple[np.ndarray, Floats]:
        """Row numbers, and the values to draw there. A short part gives its very samples, and a long one every peak."""
        if stop - start <= 2 * BINS:
            return np.arange(start, stop), self.signal(slice(start, stop))
        size = -(-(stop - start) // BINS)
        if size < self.step:
            low, high = _extremes(self.signal(slice(start, stop)), size)
        else:
            kept, group = slice(start // self.step, -(-stop // self.step)), -(-size // self.step)
            low, high = _extremes(self.low[kept], group)[0], _extremes(self.high[kept], group)[1]
            start, size = kept.start * self.step, group * self.step
        middles = np.minimum(start + size * np.arange(len(low)) + size // 2, stop - 1)
        return middles.repeat(2), np.stack([low, high], axis=1).reshape(-1, low.shape[1])


def _extremes(values: np.ndarray, size: int) -> tuple[Floats, Floats]:
    """Of every `size` rows."""
    columns, starts = np.ascontiguousarray(values.T, float), np.arange(0, len(values), size)
    return np.minimum.reduceat(columns, starts, axis=1).T, np.maximum.reduceat(columns, starts, axis=1).T
