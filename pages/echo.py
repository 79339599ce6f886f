import streamlit as st

from adaptcore.files import audio, tables
from adaptcore.sparse import echo_examples, echo_experiment
from adaptcore.tools.echo import inputs
from adaptcore.ui import sharing, uploads
from adaptcore.ui.workbench import Workbench

page = Workbench("echo", "Remove an echo", "Upload what was played, and what was recorded.")
controls = page.controls


def follow_uploads() -> None:
    controls.set({"own": bool(uploads.held("played") or uploads.held("recorded"))})


if not controls["own"]:  # neither a link nor Reset may put the example in place of the visitor's files
    follow_uploads()

with page.side:
    given = uploads.uploader("played", "What was played, or one file with both", inputs.read, 1, follow_uploads)
    given += uploads.uploader("recorded", "What was recorded", inputs.read, 1, follow_uploads)
    if not given:
        controls.show("own" if controls["own"] else "example")
    elif len(given) == 2:
        controls.show("swap")
    elif isinstance(given[0], tables.Table):
        controls.pick("columns", dict(enumerate(given[0].names, 1)), "In the table's order")
    else:
        controls.pick("columns", {i + 1: f"channel {i + 1}" for i in range(given[0].channels.shape[1])}, "1, then 2")
    controls.show("echo_taps")

result = page.show(
    r"d = h * x + v",
    {
        "x, d": "what was played, and what was recorded.",
        "h": "the echo path. In a room, the paper's recursion follows it in each band of frequencies.",
        "v": "the residual: a talker, clicks and noise. The paper's weight M keeps them from disturbing h.",
    },
    given,
)

if isinstance(result, echo_experiment.Result):
    found = result.found
    if found.rate:
        cut = " (the first minute)" * (found.recorded.size > audio.EXCERPT_SECONDS * found.rate)
        sounds = {"Before": found.recorded, "After": found.residual}
        for column, (label, samples) in zip(page.below.columns(2), sounds.items(), strict=True):
            with column.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(label + cut)
                st.audio(audio.excerpt(samples, found.rate, found.recorded))
    page.downloads(primary=True)
    if not controls["own"]:
        with page.below.container(horizontal=True, vertical_alignment="center"):
            st.caption(echo_examples.EXAMPLES[controls["example"]][1])
            for file in echo_examples.example(controls["example"]):
                sharing.download(f"example-{file.name}", file.data)
