"""Figures of FastICA's search."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.ica.experiment import ANGLES, NAMES, SIDE, Result, Settings, run
from adaptcore.ica.lessons import CONVERGENCE
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.experiment import Experiment

COLOURS = dict(zip(NAMES.values(), (charts.PINK, charts.ORANGE, charts.BLUE), strict=True))
SYMBOLS = dict(zip(NAMES.values(), ("square", "diamond", "circle"), strict=True))


def board(result: Result, playhead: float = 1.0) -> Board:
    if result.restarts:
        tables = result.tables()
        first = Panel(
            "Table 1: means over the starts. PI = 0 is a perfect separation", table=tables["table-1"] | tables["timing"]
        )
        return Board([first, _by_start(result), Panel("Table 2: iterations", table=tables["table-2"], width=3)])
    step = charts.upto(max(len(search.path) for search in result.searches.values()), playhead)
    if result.settings.view == "pictures":
        return Board(pictures(result, step), f"step {step}")
    return Board(
        [_landscape(result, step), _changes(result, step), _mixed_cloud(result), _white_cloud(result, step)],
        f"step {step}",
    )


def _landscape(result: Result, step: int) -> Panel:
    traces = [charts.guide(ANGLES, result.landscape, "", charts.GREY, "solid", 2.5)]
    for lane, (name, search) in enumerate(result.searches.items()):
        degrees = search.degrees[: step + 1]
        heights = (
            np.interp(degrees, ANGLES, result.landscape) + 0.05 * lane
        )  # lifted a little, so that none hides another
        marker = {"size": 9, "symbol": SYMBOLS[name]}
        traces.append(charts.line(degrees, heights, name, COLOURS[name], 1.5, mode="lines+markers", marker=marker))
    traces.append(charts.guide([result.settings.angle] * 2, [-0.05, 1.2], "start"))
    figure = charts.plot(
        traces, charts.axis("direction of w (degrees)", 0, 180, dtick=30), charts.axis("negentropy, scaled", -0.05, 1.2)
    )
    return Panel("Each method's steps on the contrast. Its peaks are the sources", figure, height=290)


def _changes(result: Result, step: int) -> Panel:
    traces = []
    for name, search in result.searches.items():
        changes = np.maximum(search.changes[:step], 1e-11)
        traces.append(
            charts.line(
                np.arange(1, changes.size + 1),
                changes,
                name,
                COLOURS[name],
                2,
                mode="lines+markers",
                marker={"symbol": SYMBOLS[name]},
            )
        )
    traces.append(charts.guide([0, 60], [1e-6, 1e-6]))
    figure = charts.plot(
        traces,
        charts.axis("step, with descent", 0.5, 14.5),
        charts.axis("‖w⁺ ∓ w‖", 5e-12, 3, log=True),
        showlegend=False,
    )
    return Panel("Convergence", figure, width=2, height=250)


def _some(result: Result) -> Floats:
    return result.mixture.rows[::163] - result.mixture.data.mean


def _mixed_cloud(result: Result) -> Panel:
    return Panel(
        "Pixels as mixed",
        charts.square_plot([charts.cloud(_some(result))], "mixture 1", "mixture 2", 0.5),
        width=2,
        height=250,
    )


def _white_cloud(result: Result, step: int) -> Panel:
    traces = [charts.cloud(_some(result) @ result.mixture.data.K.T)]
    for name, search in result.searches.items():
        traces.append(charts.diameter(5 * search.path[: step + 1][-1], COLOURS[name], "solid", 2.5))
    traces.append(charts.diameter(5 * search.path[0]))
    return Panel("Whitened: only a turn is left", charts.square_plot(traces, "z₁", "z₂", 3.5), width=2, height=250)


def outputs(result: Result, name: str, step: int) -> Floats:
    """A method's two pictures after this step, in the sources' order and sign, which the experiment knows."""
    mixture = result.mixture
    w = result.searches[name].path[: step + 1][-1]
    W, C = mixture.unmixing(w), mixture.global_matrix(w)
    order = [0, 1] if abs(C[0, 0]) >= abs(C[0, 1]) else [1, 0]
    y = (W[order] * np.copysign(1, C[order].diagonal())[:, None]) @ (mixture.rows - mixture.data.mean).T
    return (0.5 + 0.2 * y).reshape(2, SIDE, SIDE)


def pictures(result: Result, step: int) -> list[Panel]:
    def pair(title: str, both: Floats, caption: str) -> Panel:
        return Panel(title, charts.gallery(map(charts.encoded, both), [f"{caption} 1", f"{caption} 2"]), width=3)

    mixed = pair("Mixed", result.mixture.rows.T.reshape(2, SIDE, SIDE), "mixture")
    return [mixed, *(pair(name, outputs(result, name, step), "output") for name in result.searches)]


def _by_start(result: Result) -> Panel:
    counts = result.over_starts("iterations")
    traces = [
        charts.dots(result.start_angles, counts[name], name, COLOURS[name], 10, SYMBOLS[name], opacity=0.8)
        for name in counts
    ]
    top = max(12, max(values.max() for values in counts.values()) + 1)
    figure = charts.plot(traces, charts.axis("start (degrees)", 0, 180, dtick=30), charts.axis("iterations", 0, top))
    return Panel("Iterations by start", figure, width=3, height=320)


EXPERIMENT = Experiment(Settings, run, board, CONVERGENCE)
