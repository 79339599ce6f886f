"""Uploads, kept with the visit so that they survive a change of page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from adaptcore.core.errors import InputError
from adaptcore.files import File, audio, images, read_file
from adaptcore.ui import chrome, visits

PREVIEW_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Upload:
    """`content` is what an experiment takes: a picture at preview size, or a sound's file."""

    file: File
    content: Any


def preview(file: File) -> images.Picture:
    return images.decode(file, PREVIEW_SIDE)


def sound(file: File) -> File:
    audio.as_sound(file, file.name)
    return file


def held(name: str) -> list[Upload]:
    return visits.current().uploads.setdefault(name, [])


def uploader(name: str, label: str, read: Callable[[File], Any], most: int, on_change: Callable[[], None]) -> list[Any]:
    """An uploader and its files. A refusal leaves the others. With room for one, a new file replaces it."""
    key, uploads = f"{name}-uploader-{st.session_state.get(f'{name}-turn', 0)}", held(name)

    def changed() -> None:
        visits.current().forget()
        on_change()

    def take() -> None:
        arrived, refusals, context = st.session_state[key], [], get_script_run_ctx()
        for upload in arrived if most > 1 else filter(None, [arrived]):
            try:
                file = read_file(File(upload.name, upload.getvalue()))
                if 1 < most == len(uploads):
                    raise InputError(f"{file.name} is one too many: the limit is {most}.")
                uploads[most - 1 :] = [Upload(file, read(file))]
            except InputError as error:
                refusals.append(str(error))
            if context:  # Streamlit would keep its own copy
                context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]
        st.session_state[f"{name}-turn"] = st.session_state.get(f"{name}-turn", 0) + 1  # empties the widget
        st.session_state[f"{name}-refusals"] = refusals
        changed()

    def drop(index: int) -> None:
        del uploads[index : index + 1]
        changed()

    st.file_uploader(label, accept_multiple_files=most > 1, key=key, on_change=take)
    for refusal in st.session_state.pop(f"{name}-refusals", []):
        chrome.notice(refusal)
    for i, upload in enumerate(uploads):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(upload.file.name, width="stretch")
            st.button("Remove", key=f"{name}-remove-{i}", type="tertiary", on_click=drop, args=(i,))
    return [upload.content for upload in uploads]
