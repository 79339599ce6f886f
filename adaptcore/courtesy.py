"""Sharing the cores: long work steps aside for other visitors' short requests. Outside the app there are none."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

WORKERS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SHORT_SECONDS = 1.0
MOST_WAITING = 4  # times the time worked, so that long work still ends on a busy server

_began: ContextVar[float | None] = ContextVar("began", default=None)
_requests: dict[object, float] = {}


@contextmanager
def request() -> Iterator[None]:
    """Marks a visitor's request, from its start to its answer."""
    key = object()
    _requests[key] = time.monotonic()
    token = _began.set(_requests[key])
    try:
        yield
    finally:
        _began.reset(token)
        del _requests[key]


def _short(began: float) -> bool:
    return time.monotonic() - began < SHORT_SECONDS


def giving_way(work: Callable[[Item], Outcome]) -> Callable[[Item], Outcome]:
    """`work` for any thread to do as part of the present request."""
    began = _began.get()

    def work_then_wait(item: Item) -> Outcome:
        start = time.monotonic()
        outcome = work(item)
        latest = start + (1 + MOST_WAITING) * (time.monotonic() - start)
        while began and not _short(began) and any(map(_short, _requests.copy().values())) and time.monotonic() < latest:
            time.sleep(0.01)
        return outcome

    return work_then_wait
