"""The socket over which a board asks for frames, without a script run."""

import json
from contextlib import suppress
from urllib.parse import urlsplit

from starlette import status
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect
from streamlit.web.server.server_util import is_url_from_allowed_origins
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from adaptcore.ui import budget, turns, visits

LONGEST_REQUEST = 10_000  # characters; a page's settings take a few hundred


def _may_connect(socket: WebSocket) -> bool:
    """The rule of Streamlit's own socket, with its settings: no page of another site."""
    origin, host = socket.headers.get("origin"), socket.headers.get("host")
    try:
        return is_host_allowed(host) and (
            origin is None or urlsplit(origin).netloc == host or is_url_from_allowed_origins(origin)
        )
    except ValueError:
        return False


async def answer_requests(socket: WebSocket) -> None:
    if not _may_connect(socket):
        return await socket.close(status.WS_1008_POLICY_VIOLATION)
    await socket.accept()
    with suppress(WebSocketDisconnect):
        while (message := await socket.receive())["type"] == "websocket.receive":
            if (text := message.get("text")) is None:
                return await socket.close(status.WS_1003_UNSUPPORTED_DATA)
            if len(text) > LONGEST_REQUEST:
                return await socket.close(status.WS_1009_MESSAGE_TOO_BIG)
            try:
                request = json.loads(text)
                visit = visits.find(request["token"])
                answer = run_in_threadpool(visit.boards[request["board"]], request)
            except (ValueError, LookupError, TypeError, RecursionError):
                return await socket.close(status.WS_1008_POLICY_VIOLATION)
            budget.listener.set(visit.tell)
            await socket.send_text(await (answer if request.get("ping") else turns.frame(answer)))
