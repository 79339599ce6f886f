import streamlit as st

from adaptcore.mca.notation import RULE, SYMBOLS
from adaptcore.ui import uploads
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "image-mca",
    "Minor components of a picture",
    "Raise **η** or the **steps**: once the components are right, removing them hardly shows.",
)
controls = page.controls


def follow_upload() -> None:
    controls.set({"image": "upload" if uploads.held("picture") else "camera"})


with page.side:
    controls.show("p", "eta", "r", "steps", "image")
    pictures = uploads.uploader("picture", "Or your own", uploads.preview, 1, follow_upload)
    page.lessons()
    page.fold("More settings", "seed")

page.show(
    RULE,
    SYMBOLS
    | {
        "Data": "the picture's 8×8 blocks, less their mean, scaled to unit length.",
        "Error": "1 − ‖reconstruction‖/‖original‖, on those unit-length blocks and not on the picture's own pixels.",
        "Exact": "the same with R's true eigenvectors in place of the learnt W.",
    },
    pictures,
)
page.downloads()
with page.below:
    if controls["image"] == "lenna":
        st.caption(
            "Lenna is here because the paper uses it. "
            "It has no free licence, and its subject has asked that it be retired."
        )
