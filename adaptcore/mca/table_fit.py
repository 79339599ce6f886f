"""The view "Fit a table" of /minor-components: its result and its figures."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.files import tables
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Score, Table
from adaptcore.mca import plane
from adaptcore.mca.plane import Plane

MOST_TILT = 10.0  # degrees. A round cloud, which has no best plane, seldom comes below it by chance
MOST_WRITTEN = 4  # columns in an equation that is written out
MOST_POINTS = 1500  # that are drawn
FAR = 1e4  # times a column's range
TOTAL, ORDINARY = "total least squares", "ordinary least squares"


@dataclass(frozen=True)
class Result:
    """`points` are some of the rows, to draw."""

    settings: BaseSettings
    names: list[str]
    plane: Plane
    points: Floats
    notes: Sequence[str]

    @property
    def ok(self) -> bool:
        return self.plane.tilt < MOST_TILT

    @property
    def scatter(self) -> float:
        return float(np.sqrt(np.mean(self.plane.distances**2)))

    @property
    def summary(self) -> str:
        fitted, shape = self.plane, {2: "line", 3: "plane"}.get(len(self.names), "hyperplane")
        rows = f"{fitted.distances.size:,} rows"
        if not self.ok:
            text = (
                f"No {shape} is clearly the best for these {rows}: its direction is uncertain by "
                f"{fitted.tilt:.0f}°. They are about as thin in another direction, or too few."
            )
        else:
            unit = "" if (fitted.units == 1).all() else " standard deviations"
            text = (
                f"The best {shape} through {rows} {self._equation}. They lie {self.scatter:.3g}{unit} from it (RMS), "
                f"and its direction is known to {fitted.tilt:.2g}°."
            )
        return " ".join([text, *self.notes])

    @property
    def _equation(self) -> str:
        *others, last = self.names
        if self.plane.upright:
            return f"may be parallel to the axis of {last}, so it has no slopes; its normal is in the table"
        if len(self.names) > MOST_WRITTEN:
            return "is in the table"
        *slopes, intercept = (coefficient.value for coefficient in self.plane.coefficients)
        terms = [f"{slope:.3g}·{name}" for slope, name in zip(np.abs(slopes), others, strict=True)]
        signs = [" − " if slope < 0 else " + " for slope in slopes]
        return f"is {last} = {Estimate(intercept)}" + "".join(map(str.__add__, signs, terms))

    def scores(self) -> dict[str, Score]:
        return {"scatter": Score("RMS distance from the fit", Estimate(self.scatter))}

    def tables(self) -> dict[str, Table]:
        fitted, ends = self.plane, ("", "_low", "_high")
        normal: Table = {"column": self.names, "mean": fitted.mean, "unit": fitted.units}
        normal |= zip((f"normal{end}" for end in ends), zip(*fitted.normal, strict=True), strict=True)
        equation: Table = {"term": [*self.names[:-1], "intercept"]}
        equation |= zip((f"total{end}" for end in ends), zip(*fitted.coefficients, strict=True), strict=True)
        return {
            "normal": normal,
            **({} if fitted.upright else {"equation": equation | {"ordinary": fitted.ordinary}}),
            "distances": {"row": np.arange(1, fitted.distances.size + 1), "distance": fitted.distances},
        }


def run(settings: Any, uploads: Sequence[tables.Table]) -> Result:
    if settings.own and not uploads:
        raise InputError("own: upload a table, or use the example.")
    table = uploads[-1] if settings.own else plane.example()
    chosen = [position - 1 for position in dict.fromkeys(settings.columns)]
    rows, columns = table.select(chosen or None), chosen or list(table.signals)
    plane.check(table, columns, rows)
    left_out = [] if chosen or table.axis is None else [f"{table.names[table.axis]} counts the rows, and is left out."]
    some = np.random.default_rng(0).choice(len(rows), min(len(rows), MOST_POINTS), replace=False)
    names = [table.names[i] for i in columns]
    return Result(settings, names, plane.fit(rows, settings.scaled), rows[some], [*table.notes, *left_out])


def board(result: Result) -> Board:
    drawn = {2: [_line], 3: [_space, _edge_on]}.get(len(result.names), [_edge_on])
    return Board([*(draw(result) for draw in drawn), _numbers(result)])


def _origin(result: Result) -> Floats:
    """Where the drawing starts. A chart holds seven digits, too few for map coordinates or clock times."""
    mean, span = result.plane.mean, np.ptp(result.points, axis=0)
    return np.where(np.abs(mean) > FAR * span, [float(f"{value:.10g}") for value in mean], 0)


def _axes(result: Result) -> list[dict[str, Any]]:
    origin = _origin(result)
    low, high = result.points.min(axis=0) - origin, result.points.max(axis=0) - origin
    titles = [
        html.escape(name) + (f" {'−' if start > 0 else '+'} {abs(start):.10g}" if start else "")
        for name, start in zip(result.names, origin, strict=True)
    ]
    return list(map(charts.axis, titles, low - 0.05 * (high - low), high + 0.05 * (high - low)))


def _along(result: Result, directions: Floats) -> Floats:
    """The points' coordinates along these rows."""
    return (result.points - result.plane.mean) / result.plane.units @ directions.T


def _line(result: Result) -> Panel:
    fitted, (x, y), origin = result.plane, _axes(result), _origin(result)
    centre, ends = fitted.mean - origin, np.array([-2, 2]) * np.abs(_along(result, fitted.widest)).max()
    total = centre + np.outer(ends, fitted.widest * fitted.units)
    ordinary = centre + np.outer(x["range"] - centre[0], [1, fitted.ordinary[0]])
    traces = [
        charts.cloud(result.points - origin),
        charts.line(total[:, 0], total[:, 1], TOTAL, charts.BLUE),
        charts.line(ordinary[:, 0], ordinary[:, 1], ORDINARY, charts.ORANGE, dash="dash"),
    ]
    return Panel("The line nearest to the rows", charts.plot(traces, x, y))


def _space(result: Result) -> Panel:
    fitted, (x, y, z), origin = result.plane, _axes(result), _origin(result)
    within = np.array([fitted.widest, np.cross(fitted.widest, fitted.direction)])
    corners = [[-1, -1], [-1, 1], [1, 1], [1, -1]] * np.abs(_along(result, within)).max(axis=0)
    sheet = {"type": "mesh3d", "i": [0, 0], "j": [1, 2], "k": [2, 3], "color": charts.BLUE, "opacity": 0.3}
    sheet |= zip("xyz", (fitted.mean - origin + corners @ within * fitted.units).T.tolist(), strict=True)
    dots = charts.line_3d(result.points - origin, "", "", mode="markers", marker={"size": 2, "color": charts.GREY})
    figure = charts.scene([dots, sheet | {"hoverinfo": "skip"}], x, y, z, eye=(1.1, -1.5, 0.5))
    return Panel("The plane nearest to the rows. Drag to rotate", figure, width=3)


def _edge_on(result: Result) -> Panel:
    points = _along(result, np.array([result.plane.widest, result.plane.direction]))
    wide, far = 1.05 * np.abs(points).max(axis=0)
    traces = [charts.cloud(points), charts.line([-wide, wide], [0, 0], TOTAL, charts.BLUE)]
    x, y = charts.axis("along the widest direction", -wide, wide), charts.axis("distance", -far or -1, far or 1)
    return Panel("Seen edge on", charts.plot(traces, x, y), width=3 if len(result.names) == 3 else 6)


def _numbers(result: Result) -> Panel:
    fitted, (*others, last) = result.plane, result.names
    if fitted.upright:
        return Panel("The normal", table={"column": result.names, "normal": list(map(str, fitted.normal))})
    table: Table = {
        "term": [*others, "intercept"],
        TOTAL: list(map(str, fitted.coefficients)),
        ORDINARY: [str(Estimate(value)) for value in fitted.ordinary],
    }
    return Panel(f"The equation for {last}. Ordinary least squares blames all the error on that column", table=table)
