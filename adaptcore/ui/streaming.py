"""The socket over which the board asks for frames, without a script run."""

import json
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from adaptcore.ui import visits

LONGEST_WISH = 10_000  # characters


async def answer_wishes(socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        async for text in socket.iter_text():
            try:
                wish = json.loads(text[:LONGEST_WISH])
                visit, values, moment = visits.find(wish["token"]), dict(wish["values"]), wish["moment"]
            except (ValueError, KeyError, TypeError, RecursionError):
                visit = None
            if visit is None or visit.answer is None:
                return await socket.close(code=1008)
            await socket.send_text(await run_in_threadpool(visit.answer, values, moment))
