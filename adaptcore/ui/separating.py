"""Full-size downloads of pictures that the page shows as previews."""

from collections.abc import Callable, Mapping

import streamlit as st

from adaptcore import catalog
from adaptcore.core import progress
from adaptcore.core.errors import InputError
from adaptcore.core.threads import gather
from adaptcore.files import images
from adaptcore.lab.study import Result
from adaptcore.ui import chrome, sharing, visits
from adaptcore.ui.uploads import Upload


def _full_size(preview: Result, uploads: list[Upload]) -> dict[str, bytes]:
    with progress.part(0, 3, "Reading the pictures at full size"):
        pictures = gather(lambda upload: images.decode(upload.file), uploads)
    with progress.part(1, 3, "Separating at full size"):
        files = catalog.files(catalog.run(preview.settings, pictures))
    with progress.part(2, 3, "Encoding"):
        return dict(zip(files, gather(lambda make: make(), list(files.values())), strict=True))


def downloads(result: Result, uploads: list[Upload]) -> None:
    files: Mapping[str, Callable[[], bytes] | bytes] = catalog.files(result)
    if result.settings.needs_uploads and any(upload.content.scale > 1 for upload in uploads):
        st.caption("The pictures above, and their figures, are a preview. The downloads are separated at full size.")
        try:
            with chrome.working("full-size"):
                files = visits.current().remember(
                    "full size", (result.settings, *uploads), lambda: _full_size(result, uploads)
                )
        except InputError as error:
            return chrome.notice(str(error))
    with st.container(horizontal=True):
        for name, make in files.items():
            sharing.download(name, make, primary=name.startswith("source"))
