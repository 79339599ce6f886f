"""Independent trials, on threads or on any executor, with the same numbers either way."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import Any, Protocol, TypeVar

import numpy as np

from adaptcore import progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORKERS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LARGEST_KEPT = 25_000


class Source(Protocol):
    """A hashable description of random data. Each trial has its own stream, whoever runs it."""

    @property
    def trials(self) -> int: ...

    @property
    def seed(self) -> int: ...

    @property
    def size(self) -> int:
        """About how many numbers a draw holds."""

    def draw(self, rng: np.random.Generator) -> Any: ...

    def __hash__(self) -> int: ...


def gather(
    work: Callable[[Item], Outcome], items: Sequence[Item], executor: Executor | None = None, stage: str = "Running"
) -> list[Outcome]:
    """work(item) for every item, in order. An exception cancels what has not started."""
    if executor is None and len(items) == 1:
        return [work(items[0])]
    # A pool per call: the operating system then shares the cores fairly between visitors.
    with ThreadPoolExecutor(WORKERS) if executor is None else nullcontext(executor) as pool:
        futures = [pool.submit(work, item) for item in items]
        try:
            outcomes = []
            for future in futures:
                outcomes.append(future.result())
                progress.report(len(outcomes) / len(futures), stage)
            return outcomes
        finally:
            for future in futures:
                future.cancel()


def drawn(source: Source, trial: int) -> Any:
    """A trial's random data, not to be changed. Small ones are kept, because most sliders do not affect them."""
    return (_draw if source.size <= LARGEST_KEPT else _draw.__wrapped__)(source, trial)


@lru_cache(maxsize=256)
def _draw(source: Source, trial: int) -> Any:
    return source.draw(np.random.Generator(np.random.SFC64(np.random.SeedSequence(source.seed, spawn_key=(trial,)))))


def run_trials(trial: Callable[[Any], Outcome], source: Source, executor: Executor | None = None) -> list[Outcome]:
    """trial(data) for each of the source's trials. For an executor of processes, both must be picklable."""
    count = source.trials
    size = min(10, -(-count // WORKERS))
    batches = [range(start, min(start + size, count)) for start in range(0, count, size)]
    done = gather(partial(_run_batch, trial, source), batches, executor, f"Running {count} trials")
    return [outcome for batch in done for outcome in batch]


def _run_batch(trial: Callable[[Any], Outcome], source: Source, batch: range) -> list[Outcome]:
    return [trial(drawn(source, index)) for index in batch]


def spread(curves: np.ndarray) -> np.ndarray:
    """The mean, 10th and 90th percentile over trials, which lie along the first axis. NaN without trials."""
    if not len(curves):
        return np.full((3, *curves.shape[1:]), np.nan)
    ordered, tenth = np.sort(curves, axis=0), len(curves) // 10
    return np.stack([curves.mean(axis=0, dtype=float), ordered[tenth], ordered[-1 - tenth]])


def first_step(steps: np.ndarray, reached: np.ndarray) -> float:
    """The first step at which a condition holds; NaN if it never does."""
    return float(steps[reached.argmax()]) if reached.any() else np.nan
