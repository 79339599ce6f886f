"""Figures of the learning curves."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.tables import read_table
from adaptcore.lab import charts, intervals, montecarlo
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.mca import one_update, table_fit
from adaptcore.mca.curves import FLOOR, Curves, predicted_distance
from adaptcore.mca.experiment import Result, Settings, run
from adaptcore.mca.lessons import CURVES
from adaptcore.mca.measures import COSINE, EIGENVALUE, NORM, NORM_RATIO, ORTHOGONALITY, RAYLEIGH
from adaptcore.mca.notation import subscript
from adaptcore.mca.simulation import Model

STYLES = {"simulated": (charts.BLUE, "solid"), "theory": (charts.GREY, "dot")}
TITLES = (
    "Direction cosine: 1 means that the column has found its minor component",
    "Norm: settles at √d",
    "Eigenvalue as printed (eq. 20): settles at d·λ",
    "Rayleigh quotient: settles at the eigenvalue λ",
    "Orthogonality: largest overlap with another column",
    "Norm ratio: change in one step",
)
LABELS = ("|wᵀu| / ‖w‖", "‖w‖", "wᵀR̂w", "wᵀR̂w / ‖w‖²", "max |wⱼᵀwᵢ|", "‖w(k)‖ / ‖w(k−1)‖")


def board(result: Result | table_fit.Result, playhead: float = 1.0) -> Board:
    if isinstance(result, table_fit.Result):
        return table_fit.board(result)
    steps, view = result.curves.steps, result.settings.view
    shown = charts.upto(len(steps), playhead) + 1
    if view == "several":
        panels = [
            _several(result, COSINE, "DM: mean direction cosine", shown, 6),
            _several(result, NORM, "NM: mean norm", shown, 3),
            _several(result, EIGENVALUE, "EM: mean eigenvalue (eq. 20)", shown, 3),
        ]
    elif view == "space":
        panels = [
            _space(result, shown),
            _measure(result, COSINE, shown, 2, 440, "Direction cosine, over all trials"),
        ]
    else:
        learning = (COSINE, NORM, ORTHOGONALITY)
        main, *others = learning if view == "learning" else (RAYLEIGH, EIGENVALUE, NORM_RATIO)
        panels = [_measure(result, main, shown, 6, 290), *(_measure(result, other, shown, 3, 230) for other in others)]
        if view == "learning":
            panels.append(distance(result.model, result.curves, shown))
    return Board(panels, f"step {steps[shown - 1]:,}", len(steps))


def explain_model(model: Model, curves: Curves, playhead: float) -> list[str]:
    trial, step = montecarlo.drawn(model.problem, 0), int(curves.steps[charts.upto(len(curves.steps), playhead)])
    return one_update.lines(trial, model.rule, step, "First trial")


def explain(result: Result | table_fit.Result, playhead: float) -> list[str]:
    return explain_model(result.model, result.curves, playhead) if isinstance(result, Result) else []


def _curve(x: np.ndarray, y: Floats, name: str, index: int) -> Trace:
    """The `index`-th of several, told apart by its dashes as well as its colour."""
    return charts.line(x, y, name, charts.SERIES[index], dash=charts.DASHES[index], legendgroup=name)


def _lost(steps: np.ndarray, curves: Floats, name: str = "") -> Trace:
    """Diverged trials, one by one."""
    gaps = np.column_stack([curves, np.full(len(curves), np.nan)]).ravel()
    return charts.guide(np.tile(np.r_[steps, np.nan], len(curves)), gaps, name, charts.RED, "solid", 1)


def distance(model: Model, curves: Curves, shown: int) -> Panel:
    steps, mean = curves.steps[:shown], curves.distance.spread[0, :shown]
    predicted, remark = predicted_distance(model, curves)
    traces = [
        charts.band(steps, *intervals.ratio_bounds(mean, curves.distance.margin[:shown]), charts.BLUE),
        charts.line(steps, mean, "mean over trials", charts.BLUE),
        _lost(steps, curves.distance.lost[:, :shown], "diverged"),
    ]
    notes = []
    if np.isnan(predicted).all():
        notes.append({"text": remark, "xref": "paper", "yref": "paper", "x": 0.01, "y": 0.03, "showarrow": False})
    else:
        traces.append(charts.guide(curves.steps, predicted, remark, *STYLES["theory"], 2.5))
    x = charts.axis("step", 1, model.steps, log=True)
    low, high = (FLOOR / 3, 1e3) if model.known else (1e-3, 10)
    y = charts.axis("‖W − W*‖ / ‖W*‖", low, high, log=True)
    return Panel("Distance from the solution W*", charts.plot(traces, x, y, annotations=notes), height=240)


def _limits(model: Model) -> Floats:
    """Each measure's value at the solution, by column."""
    own, ones = model.eigenvalues[model.r - 1 :: -1], np.ones(model.r)
    return np.array([ones, np.sqrt(model.d), model.d * own, own, 0 * ones, ones])


def _axes(model: Model, measure: int, label: str) -> tuple[dict, dict]:
    top = float(_limits(model)[measure].max())
    span = {
        COSINE: (0, 1.04),
        NORM: (0, 1.5 * top),
        EIGENVALUE: (0, 2 * max(top, model.eigenvalues.mean())),
        RAYLEIGH: (0, 1.05 * model.eigenvalues[-1]),
        ORTHOGONALITY: (-0.01, 0.12 * model.d[-1]),
        NORM_RATIO: (0.95, 1.15),
    }[measure]
    return charts.axis("step", 1, model.steps, log=True), charts.axis(label, *span)


def _measure(result: Result, measure: int, shown: int, width: int, height: int, title: str = "") -> Panel:
    model, curves = result.model, result.curves
    steps, limits = curves.steps[:shown], _limits(model)[measure]
    x, y = _axes(model, measure, LABELS[measure])
    mean, low, high = curves.by_column.interval[:, measure, :, :shown]
    names = [f"w{subscript(i + 1)} → λ = {model.eigenvalues[model.r - 1 - i]:.3g}" for i in range(model.r)]
    series = list(zip(range(model.r), names, charts.SERIES, strict=False))
    if width == 3:  # every trace slows a drag, so the small charts share one band and one legend
        traces: list[Trace] = [charts.band(steps, low, high, charts.GREY)]
    else:
        traces = [charts.band(steps, low[i], high[i], colour, name) for i, name, colour in series]
    traces += [_curve(steps, mean[i], name, i) for i, name in enumerate(names)]
    traces.append(charts.guide(np.tile([1, model.steps, np.nan], model.r), np.repeat(limits, 3), "at the solution"))

    # Diverged trials are drawn one by one, for the column with the largest steps, up to a cross where each blew up.
    lost = np.clip(curves.by_column.lost[:, measure, int((model.d ** (1 - model.p)).argmax()), :shown], *y["range"])
    last = np.isfinite(lost).sum(axis=1) - 1
    ended = np.flatnonzero((last >= 0) & (last < shown - 1))
    traces.append(_lost(steps, lost))
    traces.append(
        charts.dots(steps[last[ended]], lost[ended, last[ended]], "diverged", charts.RED, 9, "x", cliponaxis=False)
    )
    return Panel(title or TITLES[measure], charts.plot(traces, x, y, showlegend=width != 3), width=width, height=height)


def _several(result: Result, measure: int, title: str, shown: int, width: int) -> Panel:
    model, steps = result.model, result.curves.steps[:shown]
    x, y = _axes(model, measure, title[:2])
    traces = []
    for i, (p, curves) in enumerate(result.by_p.items()):
        name, (mean, low, high) = f"p = {p:g}", curves.overall.interval[:, measure, :shown]
        if width == 6:
            traces.append(charts.band(steps, low, high, charts.SERIES[i], name))
        traces.append(_curve(steps, mean, name, i))
    traces.append(charts.line(steps, result.curves.mean(measure)[:shown], "your p", charts.GREY, 5, opacity=0.55))
    lost = np.clip(result.curves.overall.lost[:, measure, :shown], *y["range"])
    traces.append(_lost(steps, lost, "diverged at your p"))
    traces.append(charts.guide([1, model.steps], [_limits(model)[measure].mean()] * 2, "at the solution"))
    figure = charts.plot(traces, x, y, showlegend=width == 6)
    return Panel(title, figure, width=width, height=290 if width == 6 else 230)


def _space(result: Result, shown: int) -> Panel:
    model, path = result.model, np.asarray(result.path)[:shown]
    points = np.random.default_rng(0).standard_normal((300, 3)) * np.sqrt(model.eigenvalues)
    reach = 2.3 * float(np.sqrt(model.eigenvalues[-1]))
    traces = [
        charts.line_3d(
            points, "data", charts.GREY, mode="markers", marker={"size": 2, "color": charts.GREY, "opacity": 0.5}
        )
    ]
    for i, colour in enumerate(charts.SERIES[: model.r]):
        tips = path[np.isfinite(path[:, i, 0]), i]
        tips = 0.8 * reach * tips / np.linalg.norm(tips, axis=1, keepdims=True)
        name = f"w{subscript(i + 1)}"
        goal = np.outer([-reach, reach], np.eye(3)[model.r - 1 - i])
        traces += [
            charts.line_3d(goal, "", colour, 2),
            charts.line_3d(tips, "", colour, 4),
            charts.line_3d(np.vstack([np.zeros(3), tips[-1:]]), name, colour, 10, mode="lines+text", text=["", name]),
        ]
    axes = (charts.axis(f"λ = {value:.3g}", -reach, reach, showticklabels=False) for value in model.eigenvalues)
    figure = charts.scene(traces, *axes, eye=(1.6, 1.3, 0.6))  # type: ignore[misc, arg-type]
    return Panel(
        "One trial: the columns of W turn to the thin axes of the cloud. Drag to rotate", figure, width=4, height=440
    )


EXPERIMENT = Experiment(Settings, run, board, CURVES, read=read_table, explain=explain, styles=STYLES)
