"""What surrounds every page: the logo, notices and progress."""

import html
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from adaptcore.core import progress
from adaptcore.files.locations import APP_FOLDER
from adaptcore.ui.components import component

_LOGO = str(APP_FOLDER / "assets" / "logo.svg")
QUIET_SECONDS = 0.3

_present = component("present", "present.js")
_done_before: set[str] = set()


def set_logo_and_layout() -> None:
    st.set_page_config(page_icon=_LOGO, layout="wide")
    st.logo(_LOGO)


def notice(text: str, warning: bool = True) -> None:
    """Text that stays text. st.error would read a file's name as Markdown."""
    kind, role = ("ac-warning", "alert") if warning else ("", "note")
    st.html(f'<p class="ac-notice {kind}" role="{role}">{html.escape(text)}</p>')


def report(*problems: str) -> None:
    """For a callback: keep messages until the page has a place for them."""
    st.session_state.setdefault("problems", []).extend(problems)


def show_reports() -> None:
    for problem in dict.fromkeys(st.session_state.pop("problems", [])):
        notice(problem)


def present_button() -> None:
    _present(key="present", width="content")


@contextmanager
def working(name: str) -> Iterator[None]:
    """Show the progress of slow work. Each update also lets Streamlit stop a run that nobody waits for."""
    bar, due = st.empty(), time.monotonic() + QUIET_SECONDS
    if name not in _done_before:
        bar.progress(0.0, "Preparing. The very first time, the algorithms are compiled: up to ten seconds.")

    def update(fraction: float, stage: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            bar.progress(fraction, f"{stage}…")
            due = time.monotonic() + QUIET_SECONDS / 2

    try:
        with progress.watch(update):
            yield
        _done_before.add(name)
    finally:
        bar.empty()
