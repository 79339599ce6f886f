"""Independent trials, on threads or on any executor, with the same numbers either way."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Protocol, TypeVar

import numpy as np

from adaptcore import courtesy, progress
from adaptcore.courtesy import WORKERS

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

LARGEST_KEPT = 25_000

_helpers = ThreadPoolExecutor(max(1, WORKERS - 1))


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
    here, indices = executor is None, range(len(items))
    if here and len(items) == 1:
        return [work(items[0])]
    # This thread works from the front, and the helpers from the back. So it never waits for helpers
    # that are asleep or busy with another visitor's work, and calls may nest.
    pool, work = (_helpers, courtesy.giving_way(work)) if executor is None else (executor, work)
    futures = {i: pool.submit(work, items[i]) for i in (indices[::-1] if here else indices)}
    try:
        outcomes = []
        for i in indices:
            with progress.watch(lambda fraction, stage: None):  # an item's own reports are not the whole's
                outcomes.append(work(items[i]) if here and futures[i].cancel() else futures[i].result())
            progress.report(sum(future.done() for future in futures.values()) / len(items), stage)
        return outcomes
    finally:
        for future in futures.values():
            future.cancel()


def drawn(source: Source, trial: int) -> Any:
    """A trial's random data, not to be changed.

    Small ones are kept, because most sliders do not affect them; but only from their second use,
    because fresh memory costs a single run more than drawing does.
    """
    place = _place(source, trial)
    if place.data is not None:
        return place.data
    data = source.draw(np.random.Generator(np.random.SFC64(np.random.SeedSequence(source.seed, spawn_key=(trial,)))))
    if place.used and source.size <= LARGEST_KEPT:
        place.data = data
    place.used = True
    return data


@dataclass
class _Place:
    used: bool = False
    data: Any = None


@lru_cache(maxsize=256)
def _place(source: Source, trial: int) -> _Place:
    return _Place()


def run_trials(trial: Callable[[Any], Outcome], source: Source, executor: Executor | None = None) -> list[Outcome]:
    """trial(data) for each of the source's trials. For an executor of processes, both must be picklable."""
    count = source.trials
    size = min(10, -(-count // (8 * WORKERS))) if source.size <= LARGEST_KEPT else 1
    batches = [range(start, min(start + size, count)) for start in range(0, count, size)]
    done = gather(partial(_run_batch, trial, source), batches, executor, f"Running {count} trials")
    return [outcome for batch in done for outcome in batch]


def _run_batch(trial: Callable[[Any], Outcome], source: Source, batch: range) -> list[Outcome]:
    return [trial(drawn(source, index)) for index in batch]


def spread(curves: np.ndarray) -> np.ndarray:
    """The mean, 10th and 90th percentile over trials, which lie along the first axis. NaN without trials.

    Sorts `curves` in place.
    """
    if not len(curves):
        return np.full((3, *curves.shape[1:]), np.nan)
    mean, tenth = curves.mean(axis=0, dtype=float), len(curves) // 10
    curves.sort(axis=0)
    return np.stack([mean, curves[tenth], curves[-1 - tenth]])


def first_step(steps: np.ndarray, reached: np.ndarray) -> float:
    """The first step at which a condition holds; NaN if it never does."""
    return float(steps[reached.argmax()]) if reached.any() else np.nan
