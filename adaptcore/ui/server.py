"""The routes and background work that the app adds to Streamlit's server."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from adaptcore import checks, export, overview, progress
from adaptcore.errors import InputError
from adaptcore.ui import frames, visits

FRAME_SECONDS = 2.0
LONGEST_REQUEST = 10_000  # bytes


def _paint(paint: visits.Painter, values: dict[str, float], moment: float) -> str:
    deadline = time.monotonic() + FRAME_SECONDS

    def give_up_late(fraction: float, stage: str) -> None:
        if time.monotonic() > deadline:
            raise InputError("This is too much work to follow the slider. Let go to compute it.")

    try:
        with progress.watch(give_up_late):
            return frames.to_json(paint(values, moment))
    except InputError as error:
        return frames.to_json(frames.refusal(error))


async def _frame(request: Request) -> Response:
    """A frame for a drag or for playback. It skips the script run, which is most of Streamlit's delay."""
    try:
        checks.integer("content-length", int(request.headers["content-length"]), 1, LONGEST_REQUEST)
        asked = await request.json()
        visit, values, moment = visits.find(asked["token"]), dict(asked["values"]), checks.number("moment", asked["moment"], 0, 1)
    except (ValueError, KeyError, TypeError):
        return Response(status_code=400)
    if visit is None or visit.paint is None:
        return Response(status_code=404)
    body = await run_in_threadpool(_paint, visit.paint, values, moment)
    # "identity" keeps the gzip middleware off: compressing a frame takes longer than sending it.
    return Response(body, media_type="application/json", headers={"Content-Encoding": "identity"})


async def _plotly(request: Request) -> Response:
    return FileResponse(export.plotly_script(), media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})


def routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [Route(f"{base}/live/frame", _frame, methods=["POST"]), Route(f"{base}/live/plotly.js", _plotly)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async def tidy() -> None:
        while True:
            await asyncio.sleep(5)
            visits.release_departed()

    threading.Thread(target=overview.board, daemon=True).start()  # loads or compiles the kernels while the browser opens
    task = asyncio.create_task(tidy())
    yield
    task.cancel()
