"""Watching Streamlit's own connections for two things that it does not report."""

from starlette import status
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adaptcore.ui import budget, visits

GOODBYES = (status.WS_1000_NORMAL_CLOSURE, status.WS_1001_GOING_AWAY)  # a lost connection has another code


def watch(app: ASGIApp) -> ASGIApp:
    """Middleware that tells a closed tab from a sleeping one, and turns away an upload that would overflow memory."""

    async def watched(scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_watched() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if message["type"] == "websocket.disconnect" and message.get("code") in GOODBYES:
                visits.note_closed(Headers(scope=scope).get("sec-websocket-key", ""))
            # An upload is spooled to disk, and comes into memory with its last part.
            elif received and not message.get("more_body") and budget.shared.overflows(received):
                raise HTTPException(status.HTTP_507_INSUFFICIENT_STORAGE, "The server's memory is full.")
            return message

        await app(scope, receive_watched, send)

    return watched
