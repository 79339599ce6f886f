"""The feasibility map, the δw surface, and the run at the current point."""

import numpy as np

from adaptcore.core.mca.theory import delta_w
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.experiment import Experiment
from adaptcore.mca.figures import STYLES, distance, explain_model
from adaptcore.mca.lessons import STABILITY
from adaptcore.mca.simulation import ETA_RANGE, P_RANGE
from adaptcore.mca.stability_experiment import FINE_P, MAP_ETA, MAP_P, Result, Settings, run


def board(result: Result, playhead: float = 1.0) -> Board:
    steps = result.point.steps
    shown = charts.upto(len(steps), playhead) + 1
    panels = [_map(result), _surface(result), distance(result.settings, result.point, shown)]
    return Board(panels, f"step {steps[shown - 1]:,}", len(steps))


def _map(result: Result) -> Panel:
    shading = {
        "type": "heatmap",
        "x": MAP_P.round(6).tolist(),
        "y": MAP_ETA.round(6).tolist(),
        "z": charts.packed(100 * result.diverging),
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, charts.tint(charts.RED, 0)], [1, charts.tint(charts.RED, 0.55)]],
        "colorbar": {
            "title": {"text": "trials that diverge", "side": "right"},
            "ticksuffix": "%",
            "thickness": 10,
            "outlinewidth": 0,
        },
        "hovertemplate": "p = %{x}, η = %{y}: %{z:.0f}% diverge<extra></extra>",
    }
    traces = [
        shading,
        charts.line(FINE_P, result.paper_eta(FINE_P), "paper's rule", charts.GREEN, dash="dash", hoverinfo="skip"),
        charts.line(FINE_P, result.exact_eta(FINE_P), "exact boundary", charts.BLUE, 3, hoverinfo="skip"),
        charts.dots(
            [result.settings.p],
            [result.settings.eta],
            "you",
            charts.ORANGE,
            14,
            "diamond",
            hoverinfo="skip",
            cliponaxis=False,
        ),
    ]
    x, y = charts.axis("p · weighting exponent", *P_RANGE), charts.axis("η · learning rate", 0, ETA_RANGE[1])
    figure = charts.plot(traces, x, y, meta={"pick": ["p", "eta"]}, hovermode="closest", margin={"r": 80})
    return Panel("Stable below the solid line. Click a point to run it", figure, width=3)


def _surface(result: Result) -> Panel:
    s = result.settings
    p, eta = np.linspace(*P_RANGE, 21), np.linspace(0, ETA_RANGE[1], 9)
    top = max(2.0, 1.2 * s.limit, 1.05 * float(delta_w(ETA_RANGE[1], 1.0, s.lam, s.weight)))
    hover = "p = %{x:.2f}, η = %{y:.3f}: δw = %{z:.3g}<extra></extra>"
    height = charts.packed(delta_w(eta[:, None], p, s.lam, s.weight))
    sheet = {"type": "surface", "showscale": False, "x": charts.packed(p), "y": charts.packed(eta)}
    contour = s.limit / delta_w(1.0, FINE_P, s.lam, s.weight)
    here = [[s.p, s.eta, float(delta_w(s.eta, s.p, s.lam, s.weight))]]
    traces = [
        sheet
        | {
            "z": height,
            "cmin": 0,
            "cmax": top,
            "colorscale": [[0, "#bfe0f5"], [1, charts.BLUE]],
            "hovertemplate": hover,
        },
        charts.line_3d(
            np.column_stack([FINE_P, contour, np.full_like(FINE_P, s.limit)]), f"δw = {s.limit:g}", charts.GREEN, 8
        ),
        charts.line_3d(
            np.column_stack([np.ones_like(eta), eta, delta_w(eta, 1.0, s.lam, s.weight)]), "p = 1", charts.PINK, 4
        ),
        charts.line_3d(
            here, "you", charts.ORANGE, mode="markers", marker={"size": 7, "color": charts.ORANGE, "symbol": "diamond"}
        ),
    ]
    figure = charts.scene(
        traces,
        charts.axis("p", *P_RANGE),
        charts.axis("η", 0, ETA_RANGE[1]),
        charts.axis("δw", 0, top),
        (1.35, -1.55, 0.45),
        aspectmode="manual",
        aspectratio={"x": 1.1, "y": 1.1, "z": 0.8},
    )
    return Panel("δw = η·λ·d^(1−p). Drag to rotate", figure, width=3)


def explain(result: Result, playhead: float) -> list[str]:
    return explain_model(result.settings, result.point, playhead)


EXPERIMENT = Experiment(Settings, run, board, STABILITY, explain=explain, styles=STYLES)
