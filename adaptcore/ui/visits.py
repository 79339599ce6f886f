"""What the server holds for one visitor, and for how long: their uploads, and the results on their screen."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

BREAK_SECONDS = 16 * 60  # a sleeping laptop or a lost network: a quarter of an hour, and time to reconnect
CLOSED_SECONDS = 20  # a closed tab: long enough for a download that it began to start


@dataclass
class Visit:
    """`token` is the secret with which this visitor's browser asks its `boards` for frames."""

    session_id: str
    token: str = field(default_factory=secrets.token_urlsafe)
    last_seen: float = field(default_factory=time.monotonic)
    closed: bool = False  # the tab said goodbye
    follows_lost_visit: bool = False
    notice: str = ""  # about work outside a script run; the board asks for it with every ping
    boards: dict[str, Callable[[dict[str, Any]], str]] = field(default_factory=dict)
    uploads: dict[str, Any] = field(default_factory=dict)
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def remember(self, slot: str, key: object, compute: Callable[[], Any]) -> Any:
        """The last value in this slot if its key is the same; otherwise a new one in its place."""
        kept = self._kept.get(slot)
        if kept is None or kept[0] != key:
            del kept  # so that the old value and the new are never in memory together
            self._kept.pop(slot, None)
            kept = self._kept[slot] = key, compute()
        return kept[1]

    def tell(self, notice: str) -> None:
        self.notice = notice

    def forget(self) -> None:
        self._kept.clear()


_visits: dict[str, Visit] = {}


def current() -> Visit:
    visit = _visits.get(st.session_state.get("visit", ""))
    if visit is None:
        visit = _begin()
        _visits[visit.token], st.session_state["visit"] = visit, visit.token
    return visit


def _begin() -> Visit:
    """A tab that reconnects names its last session. If Streamlit has dropped that, its uploads may still be here."""
    context = get_script_run_ctx()
    assert context is not None
    named = [name.strip() for name in st.context.headers.get("Sec-WebSocket-Protocol", "").split(",")[2:]]
    visit = Visit(context.session_id, follows_lost_visit=bool(named))
    for former in list(_visits.values()):
        if former.session_id in named:
            visit.uploads, visit.follows_lost_visit, former.uploads = former.uploads, former.follows_lost_visit, {}
    return visit


def find(token: str) -> Visit:
    return _visits[token]


# The rest runs on the server's event loop, as Streamlit's sessions require.


def note_closed(socket_key: str) -> None:
    """The tab at the other end of this socket is closing."""
    for visit in list(_visits.values()):
        client = Runtime.instance().get_client(visit.session_id)
        if client and client.client_context and ("sec-websocket-key", socket_key) in client.client_context.headers:
            visit.closed = True


def _absent() -> list[Visit]:
    """Those who are least likely to return come first."""
    absent = []
    for visit in list(_visits.values()):
        if Runtime.instance().is_active_session(visit.session_id):
            visit.last_seen, visit.closed = time.monotonic(), False
        else:
            absent.append(visit)
    return sorted(absent, key=lambda visit: (not visit.closed, visit.last_seen))


def _release(visit: Visit) -> None:
    """Streamlit drops a closed session only when a later one pushes it out; memory must not wait for that."""
    del _visits[visit.token]
    Runtime.instance().close_session(visit.session_id)
    Runtime.instance().media_file_mgr.remove_orphaned_files()  # closing only marks the session's downloads


def release_departed() -> bool:
    now = time.monotonic()
    gone = [visit for visit in _absent() if now - visit.last_seen > (CLOSED_SECONDS if visit.closed else BREAK_SECONDS)]
    for visit in gone:
        _release(visit)
    return bool(gone)


def release_one_absent() -> bool:
    """For when the budget needs the room. Those with no uploads hold little, and keep their place."""
    visit = next((visit for visit in _absent() if any(one.held for one in visit.uploads.values())), None)
    if visit:
        _release(visit)
    return visit is not None
