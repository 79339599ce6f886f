import streamlit as st

from adaptcore.mca.notation import RULE, SYMBOLS
from adaptcore.mca.stability_experiment import MAP_STEPS, MAP_TRIALS, fastest
from adaptcore.ui.workbench import Workbench

page = Workbench("stability", "Stability", "Drag **η** across the blue line, or click anywhere on the map.")

with page.side:
    page.controls.show("p", "eta", "start")
    st.button(
        "Jump to the fastest stable point",
        icon=":material/bolt:",
        on_click=page.change,
        args=(fastest,),
        width="stretch",
    )
    page.lessons()
    page.fold("The δw surface", "lam", "weight", "limit")
    page.fold("More settings", "known", "spectrum", "n", "r", "weights", "steps", "trials", "seed")

page.show(
    RULE,
    SYMBOLS
    | {
        "δw": "η·λ·d^(1−p), the relative size of a step. The paper's rule keeps it below a limit for each pair (λ, d).",
        "Exact boundary": (
            "ours, not the paper's: the largest η at which the solution attracts nearby W, for a known R."
        ),
        "Shading": f"the share of {MAP_TRIALS} trials that blow up within {MAP_STEPS} steps.",
    },
)
