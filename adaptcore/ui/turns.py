"""The order in which a busy server answers sliders: first everyone's chart, then the rest of their pages.

A frame draws the chart. The script run after a slider's release costs more, and mostly draws the same again.
While it waits, its visitor's next change replaces it, so a class that outruns the server still sees its charts.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable

from adaptcore.core.threads import WORKERS

LONGEST_TURN = 0.15  # seconds; most frames and runs take a fifth of this, and a slow one then lets the next start
BEHIND_SECONDS = 0.25  # a frame that waits longer for its turn shows that the server is behind
LONGEST_DELAY = 10.0  # seconds, so that a page still settles on a server that stays behind
POLL_SECONDS = 0.01

_lanes = asyncio.Semaphore(WORKERS)
_frames_waiting: dict[object, float] = {}  # since when, oldest first
_first_in_line = threading.Lock()
_last_run = threading.Thread(), 0.0  # and when it began


async def frame(work: Awaitable[str]) -> str:
    """Drags ask without pause, so they queue for the cores."""
    _frames_waiting[work] = time.monotonic()
    try:
        await _lanes.acquire()
    finally:
        del _frames_waiting[work]
    try:
        working = asyncio.ensure_future(work)
        await asyncio.wait([working], timeout=LONGEST_TURN)
    finally:
        _lanes.release()
    return await working


def _busy() -> bool:
    (thread, began), now = _last_run, time.monotonic()
    behind = now - min(_frames_waiting.copy().values(), default=now) > BEHIND_SECONDS
    return behind or (thread.is_alive() and now - began < LONGEST_TURN)


def wait_to_settle(stop_if_replaced: Callable[[], object]) -> None:
    """For the run after a release. Such runs go one at a time, because together they would starve the frames."""
    global _last_run
    deadline = time.monotonic() + LONGEST_DELAY
    while not _first_in_line.acquire(timeout=1):
        stop_if_replaced()
    try:
        while _busy() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        stop_if_replaced()
        _last_run = threading.current_thread(), time.monotonic()
    finally:
        _first_in_line.release()
