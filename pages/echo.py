import streamlit as st

from adaptcore import catalog
from adaptcore.files import audio
from adaptcore.sparse import echo_experiment
from adaptcore.ui import sharing, uploads
from adaptcore.ui.workbench import Workbench

page = Workbench("echo", "Remove an echo", "Upload what was played, and what was recorded.")
controls = page.controls


def follow_uploads() -> None:
    controls.set({"own": bool(uploads.held("played") or uploads.held("recorded"))})


with page.side:
    sounds = uploads.uploader("played", "What was played", uploads.sound, 1, follow_uploads)
    sounds += uploads.uploader("recorded", "What was recorded", uploads.sound, 1, follow_uploads)
    controls.show("own", "echo_taps")

result = page.show(
    r"d = h * x + v",
    {"x, d": "what was played, and what was recorded.", "h, v": "the echo path, and all that is no echo."},
    sounds,
)

if isinstance(result, echo_experiment.Result):
    found = result.found
    with page.below:
        for column, (label, samples) in zip(
            st.columns(2), {"Recording": found.recorded, "Residual": found.residual}.items(), strict=True
        ):
            column.caption(f"{label} (up to the first minute)")
            column.audio(audio.excerpt(samples, found.rate or echo_experiment.RATE, found.recorded))
        with st.container(horizontal=True):
            for name, make in catalog.files(result).items():
                sharing.download(name, make, primary=True)
            for file in () if controls["own"] else echo_experiment.example():
                sharing.download(file.name, file.data)
        if not controls["own"]:
            st.caption(
                "A generated example: babble through five echoes, with noise and loud clicks. "
                "The clicks are no echo, so they stay."
            )
