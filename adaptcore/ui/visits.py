"""What the server holds for one visitor: their uploads, and the result on their screen."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

GRACE_SECONDS = 60  # long enough for a dropped connection to come back


@dataclass
class Visit:
    """`token` is the secret with which this visitor's browser asks its `boards` for frames."""

    session_id: str
    token: str = field(default_factory=secrets.token_urlsafe)
    last_seen: float = field(default_factory=time.monotonic)
    answer: Any = None
    boards: dict[str, Callable[[dict[str, Any]], str]] = field(default_factory=dict)
    uploads: dict[str, list[Any]] = field(default_factory=dict)
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def remember(self, slot: str, key: object, compute: Callable[[], Any]) -> Any:
        """The last value in this slot if its key is the same; otherwise a new one in its place."""
        kept = self._kept.get(slot)
        if kept is None or kept[0] != key:
            self._kept.pop(slot, None)
            kept = self._kept[slot] = key, compute()
        return kept[1]

    def forget(self) -> None:
        self._kept.clear()


_visits: dict[str, Visit] = {}


def session_id() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id


def current() -> Visit:
    visit = _visits.get(st.session_state.get("visit", ""))
    if visit is None:
        visit = Visit(session_id())
        _visits[visit.token], st.session_state["visit"] = visit, visit.token
    return visit


def find(token: str) -> Visit:
    return _visits[token]


def release_departed() -> None:
    """Streamlit drops a closed session only when a later one pushes it out; uploads must not wait for that."""
    now = time.monotonic()
    for token, visit in list(_visits.items()):
        if Runtime.instance().is_active_session(visit.session_id):
            visit.last_seen = now
        elif now - visit.last_seen > GRACE_SECONDS:
            Runtime.instance().close_session(visit.session_id)  # which holds the downloads
            visit.boards.clear()  # they refer back to the visit
            visit.forget()
            for held in visit.uploads.values():
                held.clear()  # the widgets' callbacks still refer to these lists
            del _visits[token]
