"""The socket over which the board asks for frames, without a script run."""

import asyncio
import json
from collections.abc import Awaitable
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from adaptcore.core.threads import WORKERS
from adaptcore.ui import visits

LONGEST_REQUEST = 10_000  # characters
LONGEST_TURN = 0.15  # seconds

_turns = asyncio.Semaphore(max(1, WORKERS // 2))


async def _in_turn(work: Awaitable[str]) -> str:
    """Drags ask without pause, so they queue for half the cores. A slow frame goes on, but lets the next one start."""
    async with _turns:
        working = asyncio.ensure_future(work)
        await asyncio.wait([working], timeout=LONGEST_TURN)
    return await working


async def answer_requests(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        async for text in socket.iter_text():
            try:
                request = json.loads(text[:LONGEST_REQUEST])
                answer = visits.find(request["token"]).boards[request["board"]]
            except (ValueError, LookupError, TypeError, RecursionError):
                return await socket.close(code=1008)
            await socket.send_text(await _in_turn(run_in_threadpool(answer, request)))
