"""Figures of the learning curves."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.mca.experiment import Result, Settings, run
from adaptcore.mca.lessons import CURVES
from adaptcore.mca.measures import COSINE, EIGENVALUE, NORM, NORM_RATIO, ORTHOGONALITY, RAYLEIGH
from adaptcore.mca.simulation import Model

SUBSCRIPTS = "₁₂₃₄₅₆"
TITLES = (
    "Direction cosine: 1 means that the column has found its minor component",
    "Norm: settles at √d",
    "Eigenvalue as printed (eq. 20): settles at d·λ",
    "Rayleigh quotient: settles at the eigenvalue λ",
    "Orthogonality: largest overlap with another column",
    "Norm ratio: change in one step",
)
LABELS = ("|wᵀu| / ‖w‖", "‖w‖", "wᵀR̂w", "wᵀR̂w / ‖w‖²", "max |wⱼᵀwᵢ|", "‖w(k)‖ / ‖w(k−1)‖")


def board(result: Result, playhead: float = 1.0) -> Board:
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
    return Board(panels, f"step {steps[shown - 1]:,}")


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
    mean, low, high = curves.measures[:, measure, :, :shown]
    names = [f"w{SUBSCRIPTS[i]} → λ = {model.eigenvalues[model.r - 1 - i]:.3g}" for i in range(model.r)]
    series = list(zip(range(model.r), names, charts.SERIES, strict=False))
    if width == 3:  # every trace slows a drag, so the small charts share one band and one legend
        traces: list[Trace] = [charts.band(steps, low, high, charts.GREY)]
    else:
        traces = [charts.band(steps, low[i], high[i], colour, name) for i, name, colour in series]
    traces += [charts.line(steps, mean[i], name, colour, legendgroup=name) for i, name, colour in series]
    traces.append(charts.guide(np.tile([1, model.steps, np.nan], model.r), np.repeat(limits, 3), "theory"))

    # Diverged trials are drawn one by one, for the column with the largest steps, up to a cross where each blew up.
    lost = np.clip(curves.lost[:, measure, int((model.d ** (1 - model.p)).argmax()), :shown], *y["range"])
    last = np.isfinite(lost).sum(axis=1) - 1
    ended = np.flatnonzero((last >= 0) & (last < shown - 1))
    gaps = np.column_stack([lost, np.full(len(lost), np.nan)]).ravel()
    traces.append(charts.guide(np.tile(np.r_[steps, np.nan], len(lost)), gaps, "", charts.RED, "solid", 1))
    traces.append(
        charts.dots(steps[last[ended]], lost[ended, last[ended]], "diverged", charts.RED, 9, "x", cliponaxis=False)
    )
    return Panel(title or TITLES[measure], charts.plot(traces, x, y, showlegend=width != 3), width=width, height=height)


def _several(result: Result, measure: int, title: str, shown: int, width: int) -> Panel:
    model, steps = result.model, result.curves.steps[:shown]
    traces = [
        charts.line(steps, curves.mean(measure)[:shown], f"p = {p:g}", colour)
        for (p, curves), colour in zip(result.by_p.items(), charts.SERIES, strict=False)
    ]
    traces.append(charts.guide(steps, result.curves.mean(measure)[:shown], "your p", charts.GREY, "dash", 2.5))
    traces.append(charts.guide([1, model.steps], [_limits(model)[measure].mean()] * 2, "theory"))
    figure = charts.plot(traces, *_axes(model, measure, title[:2]), showlegend=width == 6)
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
        goal = np.outer([-reach, reach], np.eye(3)[model.r - 1 - i])
        traces += [
            charts.line_3d(goal, "", colour, 2),
            charts.line_3d(tips, "", colour, 4),
            charts.line_3d(np.vstack([np.zeros(3), tips[-1:]]), f"w{SUBSCRIPTS[i]}", colour, 10),
        ]
    axes = (charts.axis(f"λ = {value:.3g}", -reach, reach, showticklabels=False) for value in model.eigenvalues)
    figure = charts.scene(traces, *axes, eye=(1.6, 1.3, 0.6))  # type: ignore[misc, arg-type]
    return Panel(
        "One trial: the columns of W turn to the thin axes of the cloud. Drag to rotate", figure, width=4, height=440
    )


EXPERIMENT = Experiment(Settings, run, board, CURVES)
