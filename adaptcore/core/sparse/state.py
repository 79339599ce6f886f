"""What a filter carries from one sample to the next."""

from dataclasses import dataclass

import numpy as np

from adaptcore.core import simd
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.sparse import kernels

STALLED_BELOW = 0.2  # the share of recent errors accepted; outliers are never more than half of the samples
PAPERS_WEIGHT = np.empty(0)  # no table of M


@dataclass(frozen=True)
class FilterRun:
    """`output` is the prediction before each update, and `error` is d − output.

    `path` has a row of weights for every `record_every` samples.
    `stalled` means that nearly all recent errors were dismissed as outliers.
    """

    output: Floats
    error: Floats
    path: Floats
    stalled: bool


class State:
    """The arrays are padded, and shaped once, so that the kernel need not check a bound."""

    def __init__(self, taps: int, p0: float) -> None:
        panels = -(-taps // kernels.PANEL)
        rows = simd.zeros(taps + 5, panels * kernels.PANEL)  # in one piece, since a sweep starts thousands
        self._P = rows[:taps].reshape(panels, taps, kernels.PANEL)
        self._weights, self._scratch = rows[taps, : simd.padded(taps)], rows[taps + 1 :]
        self._memory = np.zeros(1, kernels.MEMORY)
        self._recent = np.zeros(taps - 1)  # the last inputs, newest first
        kernels.start(self._P, self._memory, p0)

    def copy(self) -> "State":
        twin = State(self.taps, 0.0)  # and not np.copy, which would lose the alignment
        for name, part in vars(self).items():
            getattr(twin, name)[:] = part
        return twin

    @property
    def taps(self) -> int:
        return self._P.shape[1]

    @property
    def weights(self) -> Floats:
        return self._weights[: self.taps].copy()

    @property
    def P(self) -> Floats:
        return np.hstack(list(self._P))[:, : self.taps]

    def advance(
        self, rule: kernels.Rule, x: Floats, d: Floats, every: int = 0, table: Floats = PAPERS_WEIGHT
    ) -> FilterRun:
        """One update a sample. After an overflow the state and the run are not finite."""
        if x.ndim != 1 or x.shape != d.shape:
            raise InputError(f"x has shape {x.shape} and d has {d.shape}; they must be equally long, in 1 dimension.")
        if table.ndim != 1 or table.size == 1 or every < 0:
            raise InputError("A table of M needs two entries or more, and record_every cannot be negative.")
        past = np.concatenate([x[::-1], self._recent, np.zeros(kernels.PANEL)])
        output, path = np.empty(x.size), np.empty((x.size // every if every else 0, self.taps))
        kernels.advance(rule, table, self._weights, self._P, self._memory, past, d, output, every, path, self._scratch)
        self._recent = past[: self.taps - 1].copy()
        return FilterRun(output, d - output, path, stalled=bool(self._memory["accepted"][0] < STALLED_BELOW))
