"""Independent trials, on threads or on any executor, with the same numbers either way."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Protocol, TypeVar

import numpy as np

from adaptcore.core.threads import WORKERS, gather

Outcome = TypeVar("Outcome")

LARGEST_KEPT = 25_000  # numbers in a draw; with KEPT_DRAWS, 50 MB
KEPT_DRAWS = 256
LARGEST_BATCH = 10  # small trials to a task: enough to hide its cost, few enough to stop soon
TASKS_A_CORE = 8  # so that the cores finish together

_among_many: ContextVar[bool] = ContextVar("among_many", default=False)


@contextmanager
def among_many() -> Iterator[None]:
    """For one of many runs that fill the cores between them: its trials stay on this thread, and are kept at once."""
    token = _among_many.set(True)
    try:
        yield
    finally:
        _among_many.reset(token)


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


def drawn(source: Source, trial: int) -> Any:
    """A trial's random data, not to be changed.

    Small ones are kept, because most sliders do not affect them; but only from their second use,
    because fresh memory costs a single run more than drawing does.
    """
    place = _place(source, trial)
    if place.data is not None:
        return place.data
    data = source.draw(np.random.Generator(np.random.SFC64(np.random.SeedSequence(source.seed, spawn_key=(trial,)))))
    if (place.used or _among_many.get()) and source.size <= LARGEST_KEPT:
        place.data = data
    place.used = True
    return data


@dataclass
class _Place:
    used: bool = False
    data: Any = None


@lru_cache(maxsize=KEPT_DRAWS)
def _place(source: Source, trial: int) -> _Place:
    return _Place()


def run_trials(trial: Callable[[Any], Outcome], source: Source, executor: Executor | None = None) -> list[Outcome]:
    """trial(data) for each of the source's trials. For an executor of processes, both must be picklable."""
    count = source.trials
    if executor is None and _among_many.get():
        return _run_batch(trial, source, range(count))
    size = min(LARGEST_BATCH, -(-count // (TASKS_A_CORE * WORKERS))) if source.size <= LARGEST_KEPT else 1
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
