"""Pictures with their minor components removed, and the patterns that were learnt."""

import math
from functools import cache, partial

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.mca.kernels import Rule
from adaptcore.files import raster
from adaptcore.lab import charts, viewer
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.experiment import Experiment
from adaptcore.mca import one_update
from adaptcore.mca.experiment import PAPER_P
from adaptcore.mca.image_experiment import SIDE, TABLE_1, Result, Settings, files, run, trial
from adaptcore.mca.lessons import IMAGE

GAIN = 3  # what is removed is too faint to see without it
PREVIEW_SIDE = 400  # pixels: three share a row, and a zoom fetches the rest
STYLES = {"learnt": (charts.BLUE, "solid"), "exact": (charts.GREY, "dot")}


def board(result: Result, playhead: float = 1.0) -> Board:
    blocks, learning = result.blocks, result.learning
    if result.by_p:
        return Board(_strip(result))
    index = charts.upto(len(learning.steps), playhead)
    basis, clock = learning.basis(index), f"step {learning.steps[index]:,}"
    sides = blocks.original.shape[:2]
    views = _views(result, basis, 2 if max(sides) >= 2 * PREVIEW_SIDE and min(sides) >= SIDE else 1)
    full = cache(partial(_views, result, basis))
    panels = [viewer.panel("The picture without its minor components", views, full=full, side=PREVIEW_SIDE)]
    if result.settings.view == "patterns":
        sheets = [_sheet(learning.path[index][::-1]), _sheet(result.exact_basis.T)]
        patterns = charts.gallery(
            [charts.encoded(sheet, 1024, crisp=True) for sheet in sheets], ["learnt: the columns of W", "exact"]
        )
        panels.insert(0, Panel("The 8×8 patterns that are removed, weakest first", patterns))
    return Board(panels, clock, len(learning.steps))


def explain(result: Result, playhead: float) -> list[str]:
    settings, steps = result.settings, result.learning.steps
    step = int(steps[charts.upto(len(steps), playhead)])
    return one_update.lines(trial(result.blocks, settings), Rule(settings.eta, settings.p), step, "One block")


def _views(result: Result, basis: Floats, reduction: int = 1) -> list[viewer.View]:
    blocks = result.blocks
    removed, exact = (blocks.removed(one, reduction) for one in (basis, result.exact_basis))
    height, width = removed.shape[:2]
    original = raster.resize(blocks.original[: height * reduction, : width * reduction], width, height)
    return [
        viewer.View(f"learnt: error {blocks.error(basis):.1f}%", original - removed, original, "original"),
        viewer.View(f"what was removed, ×{GAIN}", 0.5 + GAIN * removed),
        viewer.View(f"exact: error {blocks.error(result.exact_basis):.1f}%", original - exact),
    ]


def _strip(result: Result) -> list[Panel]:
    blocks = result.blocks
    pictures = [blocks.without(learning.basis()) for learning in result.by_p.values()]
    captions = [f"p = {p:g}" + (": diverged" if learning.diverged_at else "") for p, learning in result.by_p.items()]
    traces = [
        charts.line(PAPER_P, result.errors_by_p, "ours", charts.BLUE, mode="lines+markers"),
        charts.dots(PAPER_P, TABLE_1, "Table 1", charts.GREY, 10, "square"),
        charts.dots([result.settings.p], [result.error], "your p", charts.ORANGE, 13, "diamond"),
    ]
    return [
        Panel(
            "The paper's fig. 11",
            charts.gallery([charts.encoded(one, 384) for one in (blocks.original, *pictures)], ["original", *captions]),
            height=200,
        ),
        Panel(
            "Error on unit-length blocks",
            charts.plot(traces, charts.axis("p", -0.05, 2.05), charts.axis("error (%)", 0, 60)),
            width=3,
            height=260,
        ),
        Panel("Beside Table 1", table=result.tables()["table-1"], width=3),
    ]


def _sheet(patterns: Floats, zoom: int = 6) -> Floats:
    across = math.ceil(math.sqrt(1.3 * len(patterns)))
    tiles = np.full((math.ceil(len(patterns) / across) * across, SIDE + 1, SIDE + 1), 1.0)
    tiles[: len(patterns), :SIDE, :SIDE] = 0.45 + 0.4 * (
        patterns / np.abs(patterns).max(axis=1, keepdims=True)
    ).reshape(-1, SIDE, SIDE)
    sheet = tiles.reshape(-1, across, SIDE + 1, SIDE + 1).swapaxes(1, 2).reshape(-1, across * (SIDE + 1))
    return sheet.repeat(zoom, axis=0).repeat(zoom, axis=1)


EXPERIMENT = Experiment(Settings, run, board, IMAGE, files, explain=explain, styles=STYLES)
