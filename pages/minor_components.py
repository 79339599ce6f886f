from adaptcore.files.tables import read_table
from adaptcore.mca import plane
from adaptcore.mca.notation import CURVE_SYMBOLS, RULE, SIMULATION_SYMBOLS, SYMBOLS, TABLE_SYMBOLS
from adaptcore.ui import model_controls, uploads
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "minor-components",
    "Minor components",
    "Drag **p** to change the pace, raise **η** until trials diverge, or fit your own table.",
)
controls = page.controls
fitting = controls["view"] == "table"


def follow_upload() -> None:
    """The first table keeps the columns of a link that asked for one; they mean nothing in any other."""
    own = bool(uploads.held("table"))
    controls.set({"view": "table", "own": own} | ({} if own and awaited else {"columns": ()}))


awaited = controls["own"] and not uploads.held("table")

with page.side:
    if not fitting:
        controls.show("p", "eta", "known")
        page.lessons()
        model_controls.show(controls)
        page.fold("More settings", "start", "steps", "trials", "seed")
    tables = uploads.uploader("table", "Fit a plane to your own table", read_table, 1, follow_upload)
    if fitting:
        if tables or controls["own"]:
            controls.show("own")
        table = tables[0] if tables and controls["own"] else plane.example()
        controls.pick("columns", dict(enumerate(table.names, 1)), "All measurements")
        controls.show("scaled")

page.show(RULE, SYMBOLS | (TABLE_SYMBOLS if fitting else CURVE_SYMBOLS | SIMULATION_SYMBOLS), tables if fitting else ())
