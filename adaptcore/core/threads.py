"""One pool of threads for work that splits into independent items."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from adaptcore.core import progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Work = Callable[[Any], Any]

WORKERS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Wraps the work on each item. A server sets it, to pause long work while short requests wait.
pacing: ContextVar[Callable[[Work], Work]] = ContextVar("pacing", default=lambda work: work)

_helpers = ThreadPoolExecutor(max(1, WORKERS - 1))


def gather(
    work: Callable[[Item], Outcome], items: Sequence[Item], executor: Executor | None = None, stage: str = "Running"
) -> list[Outcome]:
    """work(item) for every item, in order. An exception cancels what has not started."""
    here, indices = executor is None, range(len(items))
    if here and len(items) == 1:
        return [work(items[0])]
    # This thread works from the front, and the helpers from the back. So it never waits for helpers
    # that are asleep or busy with another visitor's work, and calls may nest.
    if executor is None:
        # A cancelled task stays in the pool's queue until a helper is free, so it must not hold the data itself.
        paced = pacing.get()(work)
        tasks = [partial(paced, items[i]) for i in indices]
        futures = {i: _helpers.submit(lambda i: tasks[i](), i) for i in indices[::-1]}
    else:
        tasks, futures = [], {i: executor.submit(work, items[i]) for i in indices}
    finished: list[None] = []  # counted as they come: asking each future after each item would take n² steps
    for future in futures.values():
        future.add_done_callback(lambda _: finished.append(None))
    try:
        outcomes = []
        for i in indices:
            with progress.muted():
                outcomes.append(tasks[i]() if here and futures[i].cancel() else futures[i].result())
            progress.report(max(i + 1, len(finished)) / len(items), stage)
        return outcomes
    finally:
        for future in futures.values():
            future.cancel()
        tasks.clear()
