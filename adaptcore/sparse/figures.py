"""Figures of the sparse filters."""

from collections.abc import Iterable

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.sparse import equations
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.sparse.experiment import GRKRSL_SPC, SWEEP_ALPHA, SWEEP_LAM, Result, Settings, run
from adaptcore.sparse.lessons import FILTER

MSD_RANGE = (-40, 15)


def board(result: Result, playhead: float = 1.0) -> Board:
    samples, view = result.curves[GRKRSL_SPC].samples, result.settings.view
    if view == "loss":
        return Board([_weight(result), _loss(result), learning_curves(result, len(samples), 3, 240)])
    if view == "shape":
        return Board([_shape_sweep(result), learning_curves(result, len(samples), 6, 240)])
    if view == "sparsity":
        return Board([_sparsity_sweep(result)])
    if view == "cost":
        tables = result.tables()
        return Board(
            [
                Panel(
                    f"Table 2: operations a sample at {result.settings.taps} taps (our count, α = 4)",
                    table=tables["operations"],
                ),
                Panel("Table 3: accuracy, and time as measured now", table=tables["steady"] | tables["timing"]),
            ]
        )
    shown = charts.upto(len(samples), playhead) + 1
    return Board([learning_curves(result, shown, 6, 310), taps(result, shown - 1)], f"sample {samples[shown - 1]:,}")


def _coloured(names: Iterable[str]) -> Iterable[tuple[str, str]]:
    return zip(names, charts.SERIES, strict=False)


def learning_curves(result: Result, shown: int, width: int, height: int) -> Panel:
    bands: list[Trace] = []
    lines: list[Trace] = []
    for name, colour in _coloured(result.curves):
        curve = result.curves[name]
        x, (mean, low, high) = curve.samples[:shown], curve.msd[:, :shown]
        bands.append(charts.band(x, low, high, colour, name))
        lines.append(charts.line(x, mean, name, colour, 3 if name == GRKRSL_SPC else 2, legendgroup=name))
    axes = charts.axis("sample", 0, result.settings.samples), charts.axis("MSD (dB)", *MSD_RANGE)
    figure = charts.plot(bands + lines[::-1], *axes, showlegend=width == 6, legend={"traceorder": "reversed"})
    return Panel("Mean square deviation from the true taps: lower is better", figure, width=width, height=height)


def stems(heights: Floats, name: str, colour: str, width: float, first: int = 0) -> Trace:
    ends = np.column_stack([np.zeros(heights.size), heights, np.full(heights.size, np.nan)])
    return charts.guide(np.repeat(first + np.arange(heights.size), 3), ends.ravel(), name, colour, "solid", width)


def taps(result: Result, index: int, width: int = 6, height: int = 230) -> Panel:
    settings, position = result.settings, np.arange(result.settings.taps)
    truth = result.signals.systems[int(result.curves[GRKRSL_SPC].samples[index] > settings.switch_at)]
    traces = [stems(truth, "true", charts.tint(charts.GREY, 0.6), 8 if settings.taps < 40 else 3)]
    for name, colour in _coloured(result.curves):
        if name in (GRKRSL_SPC, "RLS"):
            traces.append(
                charts.dots(
                    position, result.curves[name].path[index], name, colour, 8, "circle" if name == GRKRSL_SPC else "x"
                )
            )
    figure = charts.plot(traces, charts.axis("tap", -0.5, settings.taps - 0.5), charts.axis("weight", -1.3, 1.3))
    return Panel("One trial: true and estimated taps", figure, width=width, height=height)


def _weight(result: Result) -> Panel:
    errors = np.linspace(-5, 5, 400)
    counts, edges = np.histogram(np.clip(result.signals.noise, -4.95, 4.95), np.linspace(-5.1, 5.1, 52))
    outline = np.repeat(edges, 2), np.r_[0, np.repeat(counts / counts.max(), 2), 0]
    traces = [
        charts.guide(*outline, "noise (outliers piled at ±5)", charts.GREY, "solid", 0)
        | {"fill": "tozeroy", "fillcolor": charts.tint(charts.GREY, 0.35)}
    ]
    rules = result.settings.rules()
    for name, colour in _coloured(rules):
        rule = rules[name]
        if not rule.centre_rate:
            M = np.array([equations.weight(error, rule.lam, rule.alpha, rule.beta) for error in errors])
            traces.append(charts.line(errors, M / M.max(), name, colour))
    figure = charts.plot(traces, charts.axis("error e", -5.1, 5.1), charts.axis("M(e), scaled to its peak", 0, 1.05))
    return Panel("The weight that an error gets: where it is zero, the sample is ignored", figure, height=300)


def _loss(result: Result) -> Panel:
    s, errors = result.settings, np.linspace(-3, 3, 200)
    ceiling = equations.loss(np.array([np.inf]), s.lam, 2.0, 1.0)
    traces = [
        charts.guide(errors, equations.loss(errors, s.lam, alpha, s.beta) / ceiling, f"α = {alpha}", dash=dash)
        for alpha, dash in ((2, "dot"), (4, "dash"), (6, "longdash"))
    ]
    traces.append(charts.line(errors, equations.loss(errors, s.lam, s.alpha, s.beta) / ceiling, "yours", charts.BLUE))
    figure = charts.plot(traces, charts.axis("error e", -3, 3), charts.axis("J(e), scaled", -0.02, 1.05))
    return Panel("The loss (fig. 1) levels off", figure, width=3, height=240)


def _shape_sweep(result: Result) -> Panel:
    levels = {
        "type": "heatmap",
        "x": SWEEP_LAM,
        "y": SWEEP_ALPHA,
        "z": charts.packed(np.reshape(result.sweep["steady_msd_db"], (len(SWEEP_ALPHA), -1))),
        "zmin": -35,
        "zmax": 0,
        "colorscale": "Viridis",
        "reversescale": True,
        "texttemplate": "%{z:.0f}",
        "colorbar": {"title": {"text": "dB"}, "thickness": 10, "outlinewidth": 0},
        "hovertemplate": "λ = %{x}, α = %{y}: %{z:.1f} dB<extra></extra>",
    }
    here = charts.dots(
        [result.settings.lam], [result.settings.alpha], "", charts.RED, 28, "circle-open", hoverinfo="skip"
    )
    here["marker"]["line"] = {"width": 3}
    figure = charts.plot(
        [levels, here],
        charts.axis("λ", -0.5, 8.5),
        charts.axis("α", 0.5, 8.5),
        meta={"pick": ["lam", "alpha"]},
        margin={"r": 70, "t": 8},
    )
    return Panel(f"Steady MSD of {GRKRSL_SPC}, at the same β and ρ. Click a cell to run it", figure)


def _sparsity_sweep(result: Result) -> Panel:
    counts = result.sweep["sparsity"]
    traces = [
        charts.line(counts, result.sweep[name], name, colour, mode="lines+markers")
        for name, colour in _coloured(result.curves)
    ]
    traces.append(charts.guide([result.settings.sparsity] * 2, MSD_RANGE))
    figure = charts.plot(
        traces,
        charts.axis("non-zero taps", 0.5, result.settings.taps + 0.5),
        charts.axis("steady MSD (dB)", *MSD_RANGE),
    )
    return Panel("The pull towards zero helps only while most taps are zero", figure, height=380)


EXPERIMENT = Experiment(Settings, run, board, FILTER)
