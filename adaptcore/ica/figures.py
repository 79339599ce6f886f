"""Figures of FastICA's search."""

import math

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.ica import one_update
from adaptcore.ica.experiment import ANGLES, DESCENT, NEWTON, SIDE, TABLE_1, THIRD, TOLERANCE, Result, Settings, run
from adaptcore.ica.lessons import CONVERGENCE
from adaptcore.lab import charts, intervals
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.lab.study import Table

STYLES = {NEWTON: (charts.PINK, "dash"), THIRD: (charts.ORANGE, "dashdot"), DESCENT: (charts.BLUE, "solid")}
SYMBOLS = {NEWTON: "square", THIRD: "diamond", DESCENT: "circle"}
LANE = 0.05  # each method is lifted this much above the last, so that none hides another
STEP_ROOM = 15  # the step axis grows by this at a time, so that it seldom moves
SMALLEST_CHANGE = 1e-11  # smaller ones are drawn here
CLOUD_STRIDE = 163  # about 400 pixels; a prime, so that they fall in every column


def board(result: Result, playhead: float = 1.0) -> Board:
    if result.restarts:
        return Board([_by_start(result), _table_1(result), _table_2(result)])
    step, frames = _step(result, playhead)
    if result.settings.view == "pictures":
        return Board(pictures(result, step), f"step {step}", frames)
    panels = [_landscape(result, step), _changes(result, step), _mixed_cloud(result), _white_cloud(result, step)]
    return Board(panels, f"step {step}", frames)


def _step(result: Result, playhead: float) -> tuple[int, int]:
    """The step that is shown, and how many there are to show, with the start."""
    frames = max(len(search.path) for search in result.searches.values())
    return charts.upto(frames, playhead), frames


def explain(result: Result, playhead: float) -> list[str]:
    return one_update.lines(result, _step(result, playhead)[0])


def _steps(x: Floats, y: Floats, name: str, size: int) -> Trace:
    colour, dash = STYLES[name]
    marker = {"size": size, "symbol": SYMBOLS[name]}
    return charts.line(x, y, name, colour, 1.8, dash, mode="lines+markers", marker=marker)


def _descents(x: Floats, y: Floats, size: int) -> Trace:
    return charts.dots(x, y, "descent step", STYLES[DESCENT][0], size, "circle-open", hoverinfo="skip")


def _landscape(result: Result, step: int) -> Panel:
    traces = [charts.guide(ANGLES, result.landscape, "", charts.GREY, "solid", 2.5)]
    for lane, (name, search) in enumerate(result.searches.items()):
        degrees, ringed = search.degrees[: step + 1], slice(1, search.descents + 1)
        heights = np.interp(degrees, ANGLES, result.landscape) + LANE * lane
        traces += [_steps(degrees, heights, name, 9), _descents(degrees[ringed], heights[ringed], 19)]
    traces.append(charts.guide([result.settings.angle] * 2, [-0.05, 1.2], "start"))
    figure = charts.plot(
        traces, charts.axis("direction of w (degrees)", 0, 180, dtick=30), charts.axis("negentropy, scaled", -0.05, 1.2)
    )
    return Panel("Each method's steps on the contrast. Its peaks are the sources", figure, height=290)


def _changes(result: Result, step: int) -> Panel:
    traces, last = [], STEP_ROOM * math.ceil(_step(result, 1)[0] / STEP_ROOM)
    for name, search in result.searches.items():
        changes = np.maximum(search.changes[:step], SMALLEST_CHANGE)
        steps, ringed = np.arange(1.0, changes.size + 1), slice(search.descents)
        traces += [_steps(steps, changes, name, 6), _descents(steps[ringed], changes[ringed], 14)]
    traces.append(charts.guide([0, last + 1], [TOLERANCE] * 2))
    x, y = (
        charts.axis("step; descents ringed", 0, last + 0.5),
        charts.axis("‖w⁺ ∓ w‖", SMALLEST_CHANGE / 2, 3, log=True),
    )
    return Panel("Change in each step", charts.plot(traces, x, y, showlegend=False), width=2, height=250)


def _some(result: Result) -> Floats:
    return result.mixture.rows[::CLOUD_STRIDE] - result.mixture.data.mean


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
        traces.append(charts.diameter(5 * search.path[: step + 1][-1], *STYLES[name], 2.5))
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
    counts, angle = result.over_starts("iterations"), result.settings.angle
    yours = [search.iterations for search in result.searches.values()]
    top = STEP_ROOM * math.ceil(max(*yours, *map(max, counts.values())) / STEP_ROOM) + 1
    traces = [charts.guide([angle] * 2, [0, top], "your start")]
    for (name, others), own in zip(counts.items(), yours, strict=True):
        x, y = np.r_[result.start_angles, angle], np.r_[others, own]
        traces.append(charts.dots(x, y, name, STYLES[name][0], 10, SYMBOLS[name], opacity=0.8, cliponaxis=False))
    figure = charts.plot(traces, charts.axis("start (degrees)", 0, 180, dtick=30), charts.axis("iterations", 0, top))
    return Panel("Iterations from each random start, and from yours", figure, height=260)


def _table_1(result: Result) -> Panel:
    means = {
        label: [str(intervals.mean(values)) for values in result.over_starts(quantity).values()]
        for label, quantity in TABLE_1.items()
    }
    table = {"method": list(result.restarts), **means, "ms": result.tables()["timing"]["ms"]}
    return Panel("Table 1: means over the random starts. PI = 0 is perfect", table=table, width=3)


def _table_2(result: Result) -> Panel:
    yours = [f"yours: {result.settings.angle:g}", *(search.iterations for search in result.searches.values())]
    table = result.tables()["table-2"]
    rows: Table = {name: [own, *others] for (name, others), own in zip(table.items(), yours, strict=True)}
    return Panel("Table 2: iterations", table=rows, width=3)


EXPERIMENT = Experiment(Settings, run, board, CONVERGENCE, explain=explain, styles=STYLES)
