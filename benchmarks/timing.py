"""Timing several contestants in turn."""

import time
from collections.abc import Callable

import numpy as np


def race(*contestants: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each one's median seconds. They take turns, so that other load on the machine falls on all."""
    times = np.empty((rounds, len(contestants)))
    for turn in range(rounds):
        for i, contestant in enumerate(contestants):
            # Until the last one's BLAS threads stop spinning. Not a sleep, from which a core is slow to wake.
            settled = time.perf_counter() + 0.15
            while time.perf_counter() < settled:
                pass
            start = time.perf_counter()
            contestant()
            times[turn, i] = time.perf_counter() - start
    return np.median(times, axis=0).tolist()


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
