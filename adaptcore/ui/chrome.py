"""What surrounds every page: style, notices and progress."""

import html
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from adaptcore import overview, progress, samples

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text('utf-8')}</style>"
_LOGO = str(samples.APP_FOLDER / "assets" / "logo.svg")
QUIET_SECONDS = 0.3


def dress() -> None:
    st.set_page_config(page_icon=_LOGO, layout="wide")
    st.logo(_LOGO)
    st.html(_STYLE)


def notice(text: str, warning: bool = True) -> None:
    """Text that stays text. st.error would read a file's name as Markdown."""
    kind, role = ("ac-warning", "alert") if warning else ("", "note")
    st.html(f'<p class="ac-notice {kind}" role="{role}">{html.escape(text)}</p>')


@contextmanager
def working(name: str = "run") -> Iterator[None]:
    """Show the progress of slow work. Each update also lets Streamlit stop a run that nobody waits for."""
    bar, due = st.container(key=f"progress-{name}").empty(), time.monotonic() + QUIET_SECONDS
    if not overview.is_ready():
        bar.progress(
            0.0, "Preparing the algorithms. The very first start compiles them, which takes about ten seconds."
        )

    def update(fraction: float, stage: str) -> None:
        nonlocal due
        if time.monotonic() > due:
            bar.progress(fraction, f"{stage}…")
            due = time.monotonic() + QUIET_SECONDS / 2

    try:
        with progress.watch(update):
            yield
    finally:
        bar.empty()
