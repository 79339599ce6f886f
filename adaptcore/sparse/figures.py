"""Figures of the sparse filters."""

import math

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.sparse import equations
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.sparse import methods, one_update
from adaptcore.sparse.experiment import Result, Settings, run
from adaptcore.sparse.lessons import FILTER
from adaptcore.sparse.methods import GRKRSL_SPC, STYLES

MSD_RANGE, MSD_STEP = (-30, 20), 10  # dB: the axis grows by whole steps, so that it seldom moves during a drag
STRIP = 150  # samples


def board(result: Result, playhead: float = 1.0) -> Board:
    s, samples = result.settings, result.curves[GRKRSL_SPC].samples
    if s.view == "loss":
        return Board([_weight(result), _loss(result), learning_curves(result, len(samples), 3, 240)])
    if s.view == "cost":
        tables = result.tables()
        accuracy = {name: tables["steady"][name] for name in ("filter", "steady MSD (dB)", "trials with a lost tap")}
        return Board(
            [
                Panel(f"Table 2: operations a sample at {s.taps} taps (our count, α = 4)", table=tables["operations"]),
                Panel("Table 3: accuracy, and time as measured now", table=accuracy | tables["timing"]),
            ]
        )
    seen = one_update.sample_at(result, playhead)
    shown = int((samples <= seen).sum())
    panels = [learning_curves(result, shown, 6, 275), taps(result, shown - 1, 3, 190), strip(result, seen, 3, 190)]
    return Board(panels, f"sample {seen:,}", frames=s.samples + 1)


def _line(x: Floats, y: Floats, name: str) -> Trace:
    colour, dash = STYLES[name]
    return charts.line(x, y, name, colour, 3 if name == GRKRSL_SPC else 2, dash, legendgroup=name)


def _msd_axis(result: Result) -> dict[str, object]:
    levels = [curve.typical[0] for curve in result.curves.values()]
    levels += [] if result.theory.msd is None else [result.theory.msd]
    low, high = MSD_STEP * math.floor(np.min(levels) / MSD_STEP), MSD_STEP * math.ceil(np.max(levels) / MSD_STEP)
    return charts.axis("MSD (dB)", min(low, MSD_RANGE[0]), max(high, MSD_RANGE[1]))


def learning_curves(result: Result, shown: int, width: int, height: int) -> Panel:
    x = result.curves[GRKRSL_SPC].samples[:shown].astype(float)
    rows = {name: curve.typical[:, :shown] for name, curve in result.curves.items()}
    bands = [charts.band(x, low, high, STYLES[name][0], name) for name, (_, low, high) in rows.items()]
    lines = [_line(x, mean, name) for name, (mean, _, _) in rows.items()]
    if result.theory.msd is not None:
        lines.insert(1, charts.guide(x, result.theory.msd[:shown], "its theory", charts.GREY, "solid", 1.5))
    axes = charts.axis("sample", 0, result.settings.samples), _msd_axis(result)
    figure = charts.plot(bands + lines[::-1], *axes, showlegend=width == 6, legend={"traceorder": "reversed"})
    return Panel("Mean square deviation (MSD) from the true taps: lower is better", figure, width=width, height=height)


def stems(heights: Floats, name: str, colour: str, width: float, first: int = 0) -> Trace:
    return charts.bars(first + np.arange(heights.size), np.zeros(heights.size), heights, name, colour, width)


def taps(result: Result, index: int, width: int = 6, height: int = 230) -> Panel:
    """At the curves' sample with this index."""
    settings, position = result.settings, np.arange(result.settings.taps)
    truth = result.signals.systems[int(result.curves[GRKRSL_SPC].samples[index] > settings.switch_at)]
    traces = [stems(truth, "true", charts.tint(charts.GREY, 0.6), 8 if settings.taps < 40 else 3)]
    for name, symbol in ((GRKRSL_SPC, "circle"), ("RLS", "x")):
        if name in result.curves:
            weights = result.first_runs[name].path[index - 1] if index else np.zeros(settings.taps)
            traces.append(charts.dots(position, weights, name, STYLES[name][0], 7, symbol))
    figure = charts.plot(traces, charts.axis("tap", -0.5, settings.taps - 0.5), charts.axis("weight", -1.3, 1.3))
    return Panel("One trial: true and estimated taps", figure, width=width, height=height)


def strip(result: Result, seen: int, width: int, height: int) -> Panel:
    """The latest samples of d. Those beyond the axis are drawn at its edge."""
    s, first = result.settings, max(0, seen - STRIP)
    reach = 4 + math.ceil(2 * s.noise_size + abs(s.offset))
    samples, d = np.arange(first, seen) + 1, result.signals.d[first:seen].clip(-reach, reach)
    skipped = one_update.ignored(methods.robust(s), result.first_runs[GRKRSL_SPC].error[first:seen])
    traces = [
        charts.guide(samples, d, "d", charts.GREY, "solid", 1),
        charts.dots(samples[skipped], d[skipped], f"ignored by {GRKRSL_SPC}", charts.RED, 9, "x"),
    ]
    axes = charts.axis("sample", first, first + STRIP + 2), charts.axis("d, cut at the edges", -reach - 1, reach + 1)
    return Panel(
        "Its signal, and the ignored samples", charts.plot(traces, *axes, showlegend=True), width=width, height=height
    )


def _weight(result: Result) -> Panel:
    errors = np.linspace(-5, 5, 400)
    counts, edges = np.histogram(np.clip(result.signals.noise, -4.95, 4.95), np.linspace(-5.1, 5.1, 52))
    outline = np.repeat(edges, 2), np.r_[0, np.repeat(counts / counts.max(), 2), 0]
    traces = [
        charts.guide(*outline, "noise (outliers piled at ±5)", charts.GREY, "solid", 0)
        | {"fill": "tozeroy", "fillcolor": charts.tint(charts.GREY, 0.35)}
    ]
    for name, rule in result.settings.rules().items():
        M = rule.weight(errors)
        traces.append(_line(errors, M / (M.max() or 1), name))
    axes = charts.axis("error e, from the kernel's centre", -5.1, 5.1), charts.axis("M(e), scaled to its peak", 0, 1.05)
    return Panel(
        "The weight that an error gets: where it is zero, the sample is ignored", charts.plot(traces, *axes), height=300
    )


def _loss(result: Result) -> Panel:
    s, errors = result.settings, np.linspace(-3, 3, 200)
    ceiling = equations.loss(np.array([np.inf]), s.lam, 2.0, 1.0)
    traces = [
        charts.guide(errors, equations.loss(errors, s.lam, alpha, s.beta) / ceiling, f"α = {alpha}", dash=dash)
        for alpha, dash in ((2, "dot"), (4, "dash"), (6, "longdash"))
    ]
    traces.append(charts.line(errors, equations.loss(errors, s.lam, s.alpha, s.beta) / ceiling, "your α", charts.BLUE))
    figure = charts.plot(traces, charts.axis("error e", -3, 3), charts.axis("J(e), scaled", -0.02, 1.05))
    return Panel("The loss (fig. 1) levels off", figure, width=3, height=240)


EXPERIMENT = Experiment(Settings, run, board, FILTER, explain=one_update.explain, styles=STYLES)
