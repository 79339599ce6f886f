"""The routes and background work that the app adds to Streamlit's server.

Nothing here imports the algorithms at once: they load while the browser starts.
"""

import asyncio
import gc
import socket
import threading
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, WebSocketRoute
from streamlit import net_util
from threadpoolctl import threadpool_limits

from adaptcore.files import memory
from adaptcore.ui import budget, downloads, machine, scheduler, shell, streaming, traffic, visits

DOWNLOADS_AT_ONCE = 128  # each has a thread, also while it waits; with asyncio's six, a few would hold up the rest
TIDY_SECONDS = 5
WORTH_RETURNING = 16 * 2**20  # bytes
TIDY_SHARE = 0.01  # of the time, at most: returning memory holds every visitor up, and longer in a full class

# Streamlit asks an outside service for this computer's address when it listens on 0.0.0.0,
# and when a foreign page connects. It has no setting against that.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]

# Pages wait for this: two threads that import numba together can see it half made.
loaded = threading.Event()


def _load() -> None:
    try:
        import cv2

        from adaptcore import catalog  # noqa: F401
        from adaptcore.core import simd

        simd.start_numba()

        # These libraries' own threads spin while they wait, which starves visitors of the cores.
        threadpool_limits(1)
        cv2.setNumThreads(1)
        budget.shared.idle = machine.memory_in_use()
        gc.freeze()  # the libraries stay for good, so no collection need look at them again
    finally:
        loaded.set()


def _start() -> None:
    _load()
    from adaptcore.ui import warmup

    with suppress(RuntimeError):  # the server was stopped meanwhile, and its thread pool with it
        for step in warmup.steps():
            scheduler.wait_until_idle()
            step()


def begin_run() -> None:
    """What every script run does before it draws a page."""
    loaded.wait()
    from adaptcore.ui import uploads

    visits.current().tell("")
    uploads.take_arrived()


def middleware() -> list[Middleware]:
    return [Middleware(traffic.watch)]


def routes() -> list[BaseRoute]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [WebSocketRoute(f"{base}/live/frames", streaming.answer_requests), *shell.routes(base)]


def _send_at_once() -> None:
    """Without uvloop, as on Windows, each reply would wait 40 ms for the last one's acknowledgement.

    Streamlit does not hand out the socket on which it listens. Connections inherit the option from it.
    """
    for listener in [thing for thing in gc.get_objects() if type(thing) is socket.socket]:
        with suppress(OSError):  # not a TCP socket
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _make_room(loop: asyncio.AbstractEventLoop) -> Iterator[None]:
    """First what nobody needs, then absent visitors' files, one visitor at a time."""

    async def release() -> bool:
        return visits.release_one_absent()

    while True:
        machine.return_memory()
        yield
        if not asyncio.run_coroutine_threadsafe(release(), loop).result():
            return


async def _tidy() -> None:
    level, owed, next_time = 0, False, 0.0
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        downloads.release_fetched()
        owed |= visits.release_departed() or abs(machine.memory_in_use() - level) > WORTH_RETURNING
        if owed and time.monotonic() > next_time:
            start = time.thread_time()
            machine.return_memory()
            level, owed = machine.memory_in_use(), False
            next_time = time.monotonic() + (time.thread_time() - start) / TIDY_SHARE


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    machine.use_one_heap()
    _send_at_once()
    machine.allow_many_connections()
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(DOWNLOADS_AT_ONCE))
    budget.shared.limit = machine.memory_limit()
    budget.shared.make_room = partial(_make_room, asyncio.get_running_loop())
    memory.admission = budget.shared.admit
    threading.Thread(target=_start, daemon=True).start()
    task = asyncio.create_task(_tidy())
    yield
    task.cancel()
