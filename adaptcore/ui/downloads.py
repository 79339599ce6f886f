"""Downloads that are made when their button is pressed, outside any script run."""

import secrets
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from adaptcore.ui import scheduler

FETCH_SECONDS = 15  # from a file being ready to its browser asking for it, on a slow network
KIND = "application/octet-stream"

_held: deque[tuple[float, str]] = deque()  # since when, and in which place


def button(name: str, make: Callable[[], bytes] | bytes, **look: Any) -> None:
    st.download_button(name, partial(_make, make, name) if callable(make) else make, name, KIND, **look)


def _make(make: Callable[[], bytes], name: str) -> bytes:
    """Streamlit deletes such a file once any two script runs have ended, which in a class is before it is fetched.

    So the same file is also given a place, as one on a page has.
    """
    with scheduler.request():
        data, place = make(), secrets.token_hex(4)
    Runtime.instance().media_file_mgr.add(data, KIND, place, name, is_for_static_download=True)
    _held.append((time.monotonic(), place))
    return data


def release_fetched() -> None:
    while _held and time.monotonic() - _held[0][0] > FETCH_SECONDS:
        Runtime.instance().media_file_mgr.add(b"", KIND, _held.popleft()[1])
    Runtime.instance().media_file_mgr.remove_orphaned_files()
