"""Sharing the cores: long work steps aside for other visitors' short requests."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from adaptcore.core import threads

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

SHORT_SECONDS = 1.0  # a visitor notices a longer wait
MOST_WAITING = 4  # times the time worked, so that long work still ends on a busy server
POLL_SECONDS = 0.01  # well under a short request's time

_requests: dict[object, float] = {}


@contextmanager
def request() -> Iterator[None]:
    """Marks a visitor's request, from its start to its answer."""
    key = object()
    _requests[key] = time.monotonic()
    token = threads.pacing.set(partial(_giving_way, _requests[key]))
    try:
        yield
    finally:
        threads.pacing.reset(token)
        del _requests[key]


def wait_until_idle() -> None:
    while _requests:
        time.sleep(POLL_SECONDS)


def _short(began: float) -> bool:
    return time.monotonic() - began < SHORT_SECONDS


def _giving_way(began: float, work: Callable[[Item], Outcome]) -> Callable[[Item], Outcome]:
    """`work` for any thread to do as part of the request that began then."""

    def work_then_wait(item: Item) -> Outcome:
        start = time.monotonic()
        outcome = work(item)
        latest = start + (1 + MOST_WAITING) * (time.monotonic() - start)
        while not _short(began) and any(map(_short, _requests.copy().values())) and time.monotonic() < latest:
            time.sleep(POLL_SECONDS)
        return outcome

    return work_then_wait
