from adaptcore.mca.notation import CURVE_SYMBOLS, RULE, SIMULATION_SYMBOLS, SYMBOLS
from adaptcore.ui import model_controls
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "minor-components",
    "Minor components",
    "Drag **p** to change the pace. Then raise **η** until trials start to diverge.",
)

with page.side:
    page.controls.show("p", "eta", "known")
    page.lessons()
    model_controls.show(page.controls)
    page.fold("More settings", "start", "steps", "trials", "seed")

page.show(RULE, SYMBOLS | CURVE_SYMBOLS | SIMULATION_SYMBOLS)
