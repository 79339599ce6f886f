"""The Share menu: the link, the downloads, the Python, and opening a settings file."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab import links
from adaptcore.lab.study import Result
from adaptcore.reports import export
from adaptcore.ui.controls import Controls


def download(name: str, make: Callable[[], bytes] | bytes, primary: bool = False) -> None:
    """The file is made only when the button is pressed."""
    st.download_button(
        name, make, name, icon=":material/download:", on_click="ignore", type="primary" if primary else "secondary"
    )


def show(result: Result | None) -> None:
    if result is not None:
        settings = result.settings
        st.caption(
            "This link holds every setting." + (" Your uploads are not part of it." if settings.needs_uploads else "")
        )
        st.code(links.to_link(settings, (st.context.url or "/").rpartition("/")[0]), None)
        with st.container(horizontal=True, gap="xsmall"):
            download("settings.json", links.to_json(settings).encode())
            for name, table in result.tables().items():
                download(f"{name}.csv", partial(export.to_csv, table))
            download("figures.html", partial(export.to_html, result))
        st.caption("For a vector figure, press SVG above any chart. This Python gives the same numbers:")
        st.code(export.to_python(settings))
    st.file_uploader("Open a settings.json", "json", key=_uploader(), on_change=_open, max_upload_size=1)


def _uploader() -> str:
    return f"settings-file-{st.session_state.get('settings-files-opened', 0)}"


def _open() -> None:
    file = st.session_state[_uploader()]
    st.session_state["settings-files-opened"] = st.session_state.get("settings-files-opened", 0) + 1
    try:
        settings = links.from_json(file.getvalue() if file else b"", catalog.KINDS)
    except InputError as error:
        st.session_state["problems"] = [f"This settings file was refused: {error}"]
    else:
        Controls(type(settings)).set(settings.values())
        st.session_state["go to"] = settings.page
