"""The Share menu: the link, the downloads, the Python, and opening a settings file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab import links
from adaptcore.lab.study import Result
from adaptcore.reports import export, slides
from adaptcore.ui import board, chrome, downloads
from adaptcore.ui.controls import Controls


def download(name: str, make: Callable[[], bytes] | bytes, primary: bool = False) -> None:
    """The file is made only when the button is pressed."""
    kind = "primary" if primary else "secondary"
    downloads.button(name, make, icon=":material/download:", on_click="ignore", type=kind)


def base_address() -> str:
    """The app's address as this visitor reaches it."""
    return (st.context.url or "/").rpartition("/")[0]


def show(result: Result | None, pins: Sequence[links.Pin], uploads: Sequence[Any]) -> None:
    if result is not None:
        settings, viewing = result.settings, board.viewing(result.settings.page)
        held = "This link holds every setting" + (", and the pins." if pins else ".")
        st.caption(held + (" Your uploads are not part of it." if settings.needs_uploads else ""))
        st.code(links.to_link(settings, base_address(), pins), None)
        with st.container(horizontal=True, gap="xsmall"):
            download("settings.json", links.to_json(settings).encode())
            for name in result.tables():
                download(f"{name}.csv", partial(_csv, result, name))
            download("figures.html", lambda: slides.of_result(result, playhead=viewing.playhead))
        _for_class(result, uploads)
        st.caption("For a vector figure, press SVG above any chart. This Python gives the same numbers:")
        st.code(export.to_python(settings))
    st.file_uploader("Open a settings.json", "json", key=_uploader(), on_change=_open, max_upload_size=1)
    if refusal := st.session_state.pop("settings-file-refusal", None):
        chrome.notice(refusal)


def _csv(result: Result, name: str) -> bytes:
    return export.to_csv(result.tables()[name])


def _for_class(result: Result, uploads: Sequence[Any]) -> None:
    if options := slides.sliders(result):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label = "One file for class, which works offline, with this slider"
            chosen = st.selectbox(label, options, format_func=options.__getitem__)
            download("slides.html", partial(slides.with_slider, result, chosen, uploads))


def _uploader() -> str:
    return f"settings-file-{st.session_state.get('settings-files-opened', 0)}"


def _open() -> None:
    file = st.session_state[_uploader()]
    st.session_state["settings-files-opened"] = st.session_state.get("settings-files-opened", 0) + 1
    try:
        settings = links.from_json(file.getvalue() if file else b"", catalog.KINDS)
    except InputError as error:
        st.session_state["settings-file-refusal"] = f"This settings file was refused: {error}"
    else:
        Controls(type(settings)).set(settings.values())
        st.session_state["go to"] = settings.page
