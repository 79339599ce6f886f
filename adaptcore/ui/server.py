"""The routes and background work that the app adds to Streamlit's server.

Nothing here imports the algorithms at once: they load while the browser starts.
"""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, WebSocketRoute
from streamlit import net_util
from threadpoolctl import threadpool_limits

from adaptcore.ui import shell, streaming, visits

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
    finally:
        loaded.set()


def begin_run() -> None:
    """What every script run does before it draws a page."""
    loaded.wait()


def middleware() -> list[Middleware]:
    return []


def routes() -> list[BaseRoute]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [WebSocketRoute(f"{base}/live/frames", streaming.answer_requests), *shell.routes(base)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async def tidy() -> None:
        while True:
            await asyncio.sleep(5)
            visits.release_departed()

    threading.Thread(target=_load, daemon=True).start()
    task = asyncio.create_task(tidy())
    yield
    task.cancel()
