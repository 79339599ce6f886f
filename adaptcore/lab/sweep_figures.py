"""A sweep as curves over one setting, or as a map over two."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.sweep import Sweep
from adaptcore.lab.sweep_settings import numeric

Styles = Mapping[str, tuple[str, str]]  # a method's colour and dash

MOST_TICKS = 10
MOST_NUMBERED = 100  # cells of a map that has room for their values
ASIDE = 0.38  # of a cell: where its mark goes, beside the value
WIDE_RATIO = 100  # scores that span more than this get a logarithmic scale
DODGE = 0.08  # of the gap between two choices, so that the methods' bars do not hide each other


def board(sweep: Sweep, styles: Styles | None = None) -> Board:
    scores, shown = sweep.offered, sweep.shown
    if not shown:
        return Board([], unfinished=not sweep.finished)
    if len(sweep.axes) == 2:
        return Board([_map(sweep, shown)], unfinished=not sweep.finished)
    main, *others = dict.fromkeys([scores[shown].quantity, *(score.quantity for score in scores.values())])
    panels = [Panel(f"{_sentence(main)}. Click a point to run it", _curves(sweep, main, styles or {}), height=330)]
    panels += [Panel(_sentence(other), _curves(sweep, other, styles or {}), width=3, height=260) for other in others]
    return Board(panels, unfinished=not sweep.finished)


def _sentence(text: str) -> str:
    """With a capital, unless it starts with a Greek symbol."""
    return text[0].upper() + text[1:] if text[0].isascii() else text


def positions(sweep_axes: Mapping[str, tuple[Any, ...]], name: str) -> Floats:
    """Where an axis's values are drawn: numbers along a curve at their value, all else at 0, 1, 2, …"""
    values = sweep_axes[name]
    counted = len(sweep_axes) == 2 or isinstance(values[0], str | bool)
    return np.arange(len(values), dtype=float) if counted else np.array(values, float)


def _yours(sweep: Sweep, name: str) -> float:
    """The position of the present setting; NaN outside the sweep."""
    now, values = sweep.settings.value(name), sweep.axes[name]
    if numeric(sweep.settings.swept_spec(name)):
        return float(np.interp(now, values, positions(sweep.axes, name), np.nan, np.nan))
    return values.index(now) if now in values else np.nan


def _counted_axis(sweep: Sweep, name: str) -> dict[str, Any]:
    values = sweep.axes[name]
    ticks = list(range(0, len(values), math.ceil(len(values) / MOST_TICKS)))
    labels = [sweep.label(name, values[tick], digits=3) for tick in ticks]
    title = sweep.settings.swept_spec(name).label
    return charts.axis(title, -0.5, len(values) - 0.5, tickvals=ticks, ticktext=labels, showgrid=False)


def _padded_axis(title: str, low: float, high: float, log: bool) -> dict[str, Any]:
    if log:
        axis = charts.axis(title, low / 1.15, high * 1.15, log=True)
        return axis | {"dtick": "D2", "tickformat": "~g"} if high / low < WIDE_RATIO else axis
    room = 0.04 * (high - low) or 0.5
    return charts.axis(title, low - room, high + room)


def _setting_axis(sweep: Sweep, name: str) -> dict[str, Any]:
    spec, x = sweep.settings.swept_spec(name), positions(sweep.axes, name)
    if not numeric(spec):
        return _counted_axis(sweep, name)
    # Logarithmic if that spreads the values more evenly.
    log = len(x) > 2 and x[0] > 0 and np.diff(np.log(x)).max() / np.log(x[-1] / x[0]) < np.diff(x).max() / np.ptp(x)
    return _padded_axis(spec.label, x[0], x[-1], bool(log))


def _wide(values: Floats) -> bool:
    return bool(values.size and values.min() > 0 and values.max() > WIDE_RATIO * values.min())


def _score_axis(title: str, estimates: Floats) -> dict[str, Any]:
    """Out to round numbers, so that it seldom moves while the sweep fills."""
    values, everything = (part[np.isfinite(part)] for part in (estimates[:, 0], estimates))
    if _wide(values):
        return _padded_axis(title, 10 ** np.floor(np.log10(values.min())), 10 ** np.ceil(np.log10(values.max())), True)
    low, high = (everything.min(), everything.max()) if everything.size else (0, 1)
    unit = 10 ** math.floor(math.log10(high - low)) / 2 if high > low else 1
    return _padded_axis(title, unit * math.floor(low / unit), unit * math.ceil(high / unit), False)


def _hover(sweep: Sweep, estimates: Floats) -> list[str]:
    texts = [""] * sweep.size
    for place, cell in sweep.known():
        found = "could not be run" if cell.refusal else Estimate(*estimates[:, place])
        texts[place] = f"{sweep.describe(place)}<br>{found}"
    return texts


def _marks(sweep: Sweep, x: Floats, y: Floats, colour: str, with_best: bool) -> list[Trace]:
    doubtful, best = sweep.doubtful, [sweep.best] if with_best and sweep.best is not None else []
    cross = {"symbol": "x-thin", "size": 7, "line": {"color": colour, "width": 1.5}}
    star = {"symbol": "star", "size": 15, "color": "#fff", "line": {"color": "#000", "width": 1}}
    return [
        charts.dots(
            x[doubtful], y[doubtful], "failed or doubtful", colour, marker=cross, hoverinfo="skip", cliponaxis=False
        ),
        charts.dots(x[best], y[best], "best", colour, marker=star, hoverinfo="skip"),
    ]


def _curves(sweep: Sweep, quantity: str, styles: Styles) -> dict[str, Any]:
    (name,) = sweep.axes
    methods = {key: score.method for key, score in sweep.offered.items() if score.quantity == quantity}
    x, joined = positions(sweep.axes, name), numeric(sweep.settings.swept_spec(name))
    estimates = np.array([sweep.estimates(key) for key in methods])
    y_axis, traces = _score_axis(quantity, estimates), []
    ends = np.power(10.0, y_axis["range"]) if y_axis["type"] == "log" else np.array(y_axis["range"])
    for i, (method, spare) in enumerate(zip(methods.values(), cycle(zip(charts.SERIES, charts.DASHES, strict=True)))):
        (colour, dash), (value, low, high) = styles.get(method, spare), estimates[i]
        places = x if joined else x + DODGE * (i - (len(methods) - 1) / 2)
        traces.append(charts.bars(places, np.maximum(low, ends[0]), high, "", colour) | {"legendgroup": method})
        traces.append(
            charts.line(
                places,
                value,
                method,
                colour,
                2,
                dash,
                mode="lines+markers" if joined else "markers",
                marker={"color": colour, "size": 6 if joined else 10, "symbol": i},
                legendgroup=method,
                text=_hover(sweep, estimates[i]),
                hoverinfo="text+name",
            )
        )
    traces.append(charts.guide([_yours(sweep, name)] * 2, ends, "your setting"))
    traces += _marks(sweep, x, np.full(x.size, ends[1]), charts.RED, with_best=False)
    return charts.plot(traces, _setting_axis(sweep, name), y_axis, meta={"pick": [name]}, hovermode="closest")


def _decimals(values: Floats) -> int:
    """For three digits in the largest."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    return max(0, 2 - math.floor(math.log10(largest)))


def _map(sweep: Sweep, shown: str) -> Panel:
    score, estimates, (across, up) = sweep.offered[shown], sweep.estimates(shown), sweep.axes
    x, y = np.meshgrid(*(positions(sweep.axes, name) for name in (across, up)), indexing="ij")
    z, bar = estimates[0], {"title": {"text": score.quantity, "side": "right"}, "thickness": 12, "outlinewidth": 0}
    numbered = sweep.size <= MOST_NUMBERED and not _wide(z[np.isfinite(z)])
    if _wide(z[np.isfinite(z)]):
        z = np.log10(z)
        powers = range(math.floor(np.nanmin(z)), math.ceil(np.nanmax(z)) + 1)
        bar |= {"tickvals": list(powers), "ticktext": [f"{10.0**power:g}" for power in powers]}
    shading = {
        "type": "heatmap",
        "z": charts.packed(z.reshape(x.shape).T),
        "text": np.reshape(_hover(sweep, estimates), x.shape).T.tolist(),
        "hoverinfo": "text",
        "colorscale": "Viridis",  # lighter is better, in greyscale too
        "reversescale": score.better == "lower",
        "colorbar": bar,
        "texttemplate": f"%{{z:.{_decimals(z)}f}}" if numbered else "",
    }
    here = {"symbol": "circle-open", "size": 32 if numbered else 16, "color": charts.RED, "line": {"width": 3}}
    traces = [
        shading,
        *_marks(sweep, x.ravel() + ASIDE * numbered, y.ravel(), charts.RED, with_best=True),
        charts.dots([_yours(sweep, across)], [_yours(sweep, up)], "your setting", "", marker=here, hoverinfo="skip"),
    ]
    longest = max(len(sweep.label(up, value, digits=3)) for value in sweep.axes[up])
    figure = charts.plot(
        traces,
        _counted_axis(sweep, across),
        _counted_axis(sweep, up),
        meta={"pick": [across, up]},
        hovermode="closest",
        margin={"l": 40 + 7 * longest, "r": 90},
    )
    return Panel(f"{_sentence(score.title)}. Click a cell to run it", figure, height=380)
