"""Frames and script runs each wait in line for the cores. All at once, they would slow each other until none ends."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager

from adaptcore.core.threads import WORKERS

LONGEST_TURN = 0.15  # seconds; most take a fifth of this, and a slow one then lets the next start

_lanes = asyncio.Semaphore(WORKERS)
_first_in_line, _run_ended = threading.Lock(), threading.Condition()
_turns_end: dict[object, float] = {}


async def frame(work: Awaitable[str]) -> str:
    async with _lanes:
        working = asyncio.ensure_future(work)
        await asyncio.wait([working], timeout=LONGEST_TURN)
    return await working


@contextmanager
def script_run() -> Iterator[None]:
    """A run that was replaced while it waited stops at its first element, so it costs next to nothing."""
    key = object()
    with _first_in_line, _run_ended:
        while len(ends := [end for end in _turns_end.values() if end > time.monotonic()]) >= WORKERS:
            _run_ended.wait(min(ends) - time.monotonic())
        _turns_end[key] = time.monotonic() + LONGEST_TURN
    try:
        yield
    finally:
        with _run_ended:
            del _turns_end[key]
            _run_ended.notify()
