"""The mixed and the separated pictures."""

import numpy as np

from adaptcore.files import raster
from adaptcore.files.raster import Pixels
from adaptcore.ica.photo_experiment import Result, Settings, files, run
from adaptcore.ica.photo_lessons import SEPARATE
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.experiment import Experiment
from adaptcore.tools.pictures import stack, unmixing

TITLES = {"edges": "Separated", "pixels": "Separated by the paper's method, on pixels"}


def board(result: Result, playhead: float = 1.0) -> Board:
    count, (height, width) = len(result.inputs), result.inputs[0].pixels.shape[:2]
    span = 3 if count * width <= 2.8 * height else 6
    tall = 330 if span == 3 else 215 if result.settings.compare else 260
    step, last = charts.upto(len(result.on_edges.steps), playhead), len(result.on_edges.steps) - 1
    shown = [charts.encoded(raster.cover(picture.pixels, width, height)) for picture in result.inputs]
    panels = [
        Panel("Mixed", charts.gallery(shown, [picture.name[:30] for picture in result.inputs]), width=span, height=tall)
    ]
    for method, found in result.separations.items():
        sources = found.sources if step == last or method != "edges" else _part_way(result, step)
        flag = "" if found.converged else " (not converged)"
        panels.append(
            Panel(
                TITLES[method] + flag,
                charts.gallery(map(charts.encoded, sources), [f"Source {i + 1}" for i in range(count)]),
                width=span,
                height=tall,
            )
        )
    if result.settings.compare:
        panels = panels[1:] + panels[:1]  # the two methods side by side
    return Board(panels, "the mixtures" if step == 0 else "the result" if step == last else f"step {step} of {last}")


def _part_way(result: Result, step: int) -> list[Pixels]:
    layers, (height, width) = result.on_edges.layers, result.on_edges.layers[0].shape
    greys = [raster.to_grey(layer.strip(0, height, width)) for layer in layers]
    return stack.combine(
        layers, *unmixing.presentable(result.on_edges.steps[step], unmixing.pixel_rows(greys, np.ones_like(greys[0])))
    )


EXPERIMENT = Experiment(Settings, run, board, SEPARATE, files)
