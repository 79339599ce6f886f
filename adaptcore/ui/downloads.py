"""Downloads that are made when their button is pressed, outside any script run."""

import logging
import secrets
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from adaptcore.core import progress
from adaptcore.core.errors import InputError
from adaptcore.ui import budget, scheduler, visits

FETCH_SECONDS = 15  # from a file being ready to its browser asking for it, on a slow network
PATIENCE_SECONDS = 180  # after which Streamlit's page no longer waits for the file
KIND = "application/octet-stream"

_held: deque[tuple[float, str]] = deque()  # since when, and in which place


# Streamlit warns of every file that is added outside a script run.
logging.getLogger(get_script_run_ctx.__module__).addFilter(lambda record: "missing" not in str(record.msg))


def button(name: str, make: Callable[[], bytes] | bytes, **look: Any) -> None:
    data = partial(_download, make, name, visits.current()) if callable(make) else make
    st.download_button(name, data, name, KIND, **look)


def _download(make: Callable[[], bytes], name: str, visit: visits.Visit) -> bytes:
    """The button itself can only spin, or say that it failed. So the queue and a refusal go to the board."""
    deadline = time.monotonic() + PATIENCE_SECONDS

    def give_up_late(fraction: float, stage: str) -> None:
        if time.monotonic() > deadline:
            raise InputError("The server is too busy for it now. Please try again.")

    visit.tell("")
    budget.listener.set(visit.tell)  # the context is this download's own
    try:
        with scheduler.request(), progress.watch(give_up_late):
            data = make()
    except InputError as error:
        visit.tell(f"{name} was not made. {error}")
        raise
    _hold(data, name)
    return data


def _hold(data: bytes, name: str) -> None:
    """Streamlit deletes such a file once any two script runs have ended, which in a class is before it is fetched.

    So the same file is also given a place, as one on a page has.
    """
    place = secrets.token_hex(4)
    Runtime.instance().media_file_mgr.add(data, KIND, place, name, is_for_static_download=True)
    _held.append((time.monotonic(), place))


def release_fetched() -> None:
    while _held and time.monotonic() - _held[0][0] > FETCH_SECONDS:
        Runtime.instance().media_file_mgr.add(b"", KIND, _held.popleft()[1])
    Runtime.instance().media_file_mgr.remove_orphaned_files()
