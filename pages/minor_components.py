from adaptcore.mca.notation import RULE, SYMBOLS
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "minor-components",
    "Minor components",
    "Drag **p** to change the pace. Then raise **η** until trials start to diverge.",
)

with page.side:
    page.controls.show("p", "eta", "known")
    page.lessons()
    page.fold("More settings", "spectrum", "n", "r", "weights", "start", "steps", "trials", "seed")

page.show(
    RULE,
    SYMBOLS | {"Bands": "hold the middle 80% of the trials. Red lines are diverged trials."},
)
