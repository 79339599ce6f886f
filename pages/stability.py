import streamlit as st

from adaptcore.mca.notation import RULE, SIMULATION_SYMBOLS, SYMBOLS
from adaptcore.mca.stability_experiment import MAP_STEPS, MAP_TRIALS, fastest
from adaptcore.ui import model_controls
from adaptcore.ui.workbench import Workbench

page = Workbench("stability", "Stability", "Drag **η** across the solid line, or click anywhere on the map.")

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
    model_controls.show(page.controls)
    page.fold("More settings", "known", "steps", "trials", "seed")

page.show(
    RULE,
    SYMBOLS
    | SIMULATION_SYMBOLS
    | {
        "δw": "η·λ·d^(1−p), the relative size of a step. The paper's rule keeps it below a limit for each pair (λ, d).",
        "Exact boundary": "the exact limit, at each p.",
        "Shading": f"the share of {MAP_TRIALS} trials that blow up within {MAP_STEPS} steps.",
    },
)
