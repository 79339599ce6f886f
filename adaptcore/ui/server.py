"""The routes and background work that the app adds to Streamlit's server."""

import asyncio
import gzip
import json
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache

import cv2
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect
from streamlit import net_util
from threadpoolctl import threadpool_limits

from adaptcore import MollerMCA, checks, export, progress
from adaptcore.errors import InputError
from adaptcore.ui import frames, visits

FRAME_SECONDS = 2.0
LONGEST_WISH = 10_000  # characters

# Streamlit asks an outside service for this computer's address when it listens on 0.0.0.0,
# and when a foreign page connects. It has no setting against that.
net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def _paint(paint: visits.Painter, painting: threading.Lock, values: dict[str, float], moment: float) -> str:
    deadline = time.monotonic() + FRAME_SECONDS

    def give_up_late(fraction: float, stage: str) -> None:
        if time.monotonic() > deadline:
            raise InputError("This is too much work to follow the slider. Let go to compute it.")

    try:
        with painting, progress.watch(give_up_late):
            return frames.to_json(paint(values, moment))
    except InputError as error:
        return frames.to_json(frames.refusal(error))


async def _frames(socket: WebSocket) -> None:
    """Answer each wish with a frame, without a script run.

    A socket, because Streamlit's HTTP responses wait 40 ms for a delayed acknowledgement.
    """
    await socket.accept()
    with suppress(WebSocketDisconnect):
        async for text in socket.iter_text():
            try:
                wish = json.loads(text[:LONGEST_WISH])
                visit, values, moment = (
                    visits.find(wish["token"]),
                    dict(wish["values"]),
                    checks.number("moment", wish["moment"], 0, 1),
                )
            except (ValueError, KeyError, TypeError, RecursionError):
                visit = None
            if visit is None or visit.paint is None:
                return await socket.close(code=1008)
            await socket.send_text(await run_in_threadpool(_paint, visit.paint, visit.painting, values, moment))


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(export.plotly_script().read_bytes(), 4)


def _plotly(request: Request) -> Response:
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "gzip"}
    return Response(_packed_plotly(), media_type="text/javascript", headers=headers)


def _warm_up() -> None:
    """Slow first steps, taken while the browser opens."""
    _packed_plotly()
    MollerMCA().partial_fit([[1.0, 2.0]])  # starts numba


def routes() -> list[BaseRoute]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [WebSocketRoute(f"{base}/live/frames", _frames), Route(f"{base}/live/plotly.js", _plotly)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async def tidy() -> None:
        while True:
            await asyncio.sleep(5)
            visits.release_departed()

    # These libraries' own threads spin while they wait, which starves visitors of the cores.
    threadpool_limits(1)
    cv2.setNumThreads(1)
    threading.Thread(target=_warm_up, daemon=True).start()
    task = asyncio.create_task(tidy())
    yield
    task.cancel()
