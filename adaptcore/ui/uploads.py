"""Uploads, kept with the visit so that they survive a change of page and a break.

Streamlit keeps the callback of every widget that a session has ever drawn. So the callbacks here
refer to names and numbers only: one that closed over a page would keep its files for good.
"""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException, StopException, get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from adaptcore.core.errors import InputError
from adaptcore.files import File, images, read_file
from adaptcore.ui import budget, chrome, machine, visits

PREVIEW_SIDE = 1024  # pixels; more than a chart shows, and few enough to follow a slider
DOUBLE_CLICK_SECONDS = 2.0  # a slow one, on a slow network
ROW_PIXELS = 38  # a button's height
LOST = (
    "Any files that you had uploaded are gone: the server was restarted, or could not keep them "
    "while you were away. Please upload them again."
)


@dataclass(frozen=True, eq=False)
class Upload:
    """`content` is what the uploader's `read` made of the file, for an experiment to take."""

    file: File
    content: Any
    id: str = field(default_factory=secrets.token_hex)


@dataclass
class _Uploader:
    """One uploader's files. A run can be cut short at any point, so what it has still to do is recorded here."""

    read: Callable[[File], Any]
    most: int
    on_change: Callable[[], None]
    rows: list[Upload | None] = field(default_factory=list)  # None keeps a removed file's place
    arrived: list[File] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    changed: bool = False
    turn: int = 0  # a new one empties the widget
    removed_at: float = 0.0
    reading: threading.Lock = field(default_factory=threading.Lock)

    @property
    def held(self) -> list[Upload]:
        return [upload for upload in self.rows if upload]

    def take_first(self) -> None:
        file = self.arrived.pop(0)
        try:
            if 1 < self.most == len(self.held):
                raise InputError(f"{file.name} is one too many: the limit is {self.most}.")
            budget.shared.check_room()
            upload = Upload(file, self.read(read_file(file)))
        except InputError as error:
            self.refusals.append(str(error))
        except (RerunException, StopException):  # the next run takes over
            self.arrived.insert(0, file)
            raise
        else:
            self.rows, self.changed = [*self.held[: self.most - 1], upload], True


def preview(file: File) -> images.Picture:
    return images.decode(file, PREVIEW_SIDE)


def held(name: str) -> list[Upload]:
    state = visits.current().uploads.get(name)
    return state.held if state else []


def uploader(name: str, label: str, read: Callable[[File], Any], most: int, on_change: Callable[[], None]) -> list[Any]:
    """An uploader and its files. A refusal changes nothing. With room for one, a new file replaces it."""
    visit = visits.current()
    state = visit.uploads.setdefault(name, _Uploader(read, most, on_change))
    state.read, state.most, state.on_change = read, most, on_change
    key = f"{name}-uploader-{state.turn}"
    st.file_uploader(label, accept_multiple_files=most > 1, key=key, on_change=_receive, args=(name, key))
    with st.container(gap="xxsmall"):
        for notice in [LOST] if visit.follows_lost_visit and not state.turn else state.refusals:
            chrome.notice(notice)
        _show_rows(name, state)
    return [upload.content for upload in state.held]


def _show_rows(name: str, state: _Uploader) -> None:
    """A removed file leaves a gap for a moment, or a double-click's second half would land on the next one."""
    if time.monotonic() - state.removed_at > DOUBLE_CLICK_SECONDS:
        state.rows = list(state.held)
    for upload in state.rows:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, height=ROW_PIXELS, border=False):
            if upload:
                st.text(upload.file.name, width="stretch")
                st.button("Remove", key=upload.id, type="tertiary", on_click=_remove, args=(name, upload.id))
            else:
                st.caption("Removed.")


def _receive(name: str, key: str) -> None:
    state, sent, context = visits.current().uploads[name], st.session_state[key], get_script_run_ctx()
    # Until a run ends, every click sends the former widget's files again. Those that were taken come as `DeletedFile`.
    new = [one for one in (sent if isinstance(sent, list) else [sent]) if isinstance(one, UploadedFile)]
    if new:
        state.turn, state.refusals = state.turn + 1, []
    for upload in new:
        state.arrived.append(File(upload.name, upload.getvalue()))
        # Streamlit would keep its own copy.
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[union-attr]


def _remove(name: str, id: str) -> None:
    state = visits.current().uploads[name]
    state.rows = [None if upload and upload.id == id else upload for upload in state.rows]
    state.changed, state.removed_at, state.refusals = True, time.monotonic(), []


def take_arrived() -> None:
    """Read new files and let their page follow, before any widget is drawn."""
    visit = visits.current()
    for state in list(visit.uploads.values()):
        with state.reading:  # the run before this one may still be at it
            while state.arrived:
                state.take_first()
        if state.changed:
            visit.forget()
            state.on_change()
            state.changed = False
            machine.return_memory()
