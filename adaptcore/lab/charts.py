"""The pieces that figures are made of. Figures are plain Plotly dicts, which cost a fifth of go.Figure."""

import base64
import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.files import images, raster
from adaptcore.lab.study import Table

Trace = dict[str, Any]

# Okabe and Ito's colours for colour-blind viewers, and a grey that shows on light and dark.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#1b86c9", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
GREY = "#858b96"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, GREY)
DASHES = ("solid", "dash", "dashdot", "longdash", "dot", "longdashdot")  # so that a series also reads in grey

_AXIS = {"zeroline": False, "showline": True, "ticks": "outside", "ticklen": 3, "title": {"standoff": 6}}
TEMPLATE = {
    "margin": {"l": 58, "r": 16, "t": 30, "b": 42, "autoexpand": False},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)", "tracegroupgap": 0},
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}


@dataclass(frozen=True)
class Panel:
    """A figure, a table or lines of text. `width` is in sixths of the board.

    `detail` answers a zoom into pictures with sharper ones.
    """

    title: str
    figure: dict[str, Any] | None = None
    table: Table | None = None
    width: int = 6
    height: int = 330
    lines: Sequence[str] | None = None
    detail: Callable[[Any], Any] | None = None


@dataclass(frozen=True)
class Board:
    """`clock` names the step shown, of `frames` in all, for a view that can be played.

    An `unfinished` board is asked for again and again, until it is whole or the viewer stops it.
    """

    panels: list[Panel]
    clock: str | None = None
    frames: int = 201
    unfinished: bool = False

    def with_panels(self, panels: list[Panel]) -> "Board":
        return replace(self, panels=panels)


def upto(count: int, playhead: float) -> int:
    """The index that a playhead in [0, 1] selects among `count` frames."""
    return round(playhead * (count - 1))


def packed(values: ArrayLike) -> dict[str, str]:
    """Plotly's binary array. NaN leaves a gap."""
    array = np.clip(np.asarray(values, float), -1e30, 1e30).astype("<f4")
    shape = {"shape": ",".join(map(str, array.shape))} if array.ndim > 1 else {}
    return {"dtype": "f4", "bdata": base64.b64encode(array.tobytes()).decode()} | shape


def unpacked(array: dict[str, str]) -> np.ndarray:
    return np.frombuffer(base64.b64decode(array["bdata"]), "<f4")


def tint(colour: str, opacity: float) -> str:
    return f"rgba({int(colour[1:3], 16)},{int(colour[3:5], 16)},{int(colour[5:], 16)},{opacity})"


def _scatter(x: ArrayLike, y: ArrayLike, name: str, mode: str, **style: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": mode,
        "x": packed(x),
        "y": packed(y),
        "name": name,
        "showlegend": bool(name),
    } | style


def line(
    x: ArrayLike, y: ArrayLike, name: str, colour: str, width: float = 2.5, dash: str = "solid", **style: Any
) -> Trace:
    """A result curve: the kind that can be pinned."""
    return _scatter(x, y, name, "lines", line={"color": colour, "width": width, "dash": dash}, meta="curve") | style


def guide(
    x: ArrayLike, y: ArrayLike, name: str = "", colour: str = GREY, dash: str = "dot", width: float = 1.5
) -> Trace:
    return _scatter(x, y, name, "lines", line={"color": colour, "width": width, "dash": dash}, hoverinfo="skip")


def diameter(w: np.ndarray, colour: str = GREY, dash: str = "dot", width: float = 1.5) -> Trace:
    """The line from −w to w."""
    return guide([-w[0], w[0]], [-w[1], w[1]], "", colour, dash, width)


def dots(
    x: ArrayLike, y: ArrayLike, name: str, colour: str, size: float = 8, symbol: str = "circle", **style: Any
) -> Trace:
    return _scatter(x, y, name, "markers", marker={"color": colour, "size": size, "symbol": symbol}) | style


def cloud(points: np.ndarray) -> Trace:
    return dots(points[:, 0], points[:, 1], "", tint(GREY, 0.5), 4, hoverinfo="skip")


def band(x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str, group: str = "") -> Trace:
    """The spread over trials, for one curve or several rows. At 40 points: a filled outline is slow to draw."""
    some, outline = np.unique(np.linspace(0, len(x) - 1, 40).round().astype(int)), np.empty((2, 0))
    for lower, upper in zip(np.atleast_2d(low), np.atleast_2d(high), strict=True):
        if (keep := some[np.isfinite(lower[some] + upper[some])]).size:
            ring = np.r_[x[keep], x[keep][::-1], np.nan], np.r_[lower[keep], upper[keep][::-1], np.nan]
            outline = np.hstack([outline, ring])
    return _scatter(
        outline[0],
        outline[1],
        "",
        "lines",
        fill="toself",
        fillcolor=tint(colour, 0.13),
        line={"width": 0},
        hoverinfo="skip",
        legendgroup=group,
    )


def bars(x: np.ndarray, low: np.ndarray, high: np.ndarray, name: str, colour: str, width: float = 1.5) -> Trace:
    """An upright line from low to high at each x. Plotly's own error bars cannot be redrawn quickly."""
    ends = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    return guide(x.repeat(3), ends, name, colour, "solid", width)


def axis(title: str, low: float, high: float, log: bool = False, **style: Any) -> dict[str, Any]:
    """Always with a range, so that it holds still during a drag."""
    limits = [float(np.log10(low)), float(np.log10(high))] if log else [float(low), float(high)]
    kind = (
        {"type": "log", "dtick": max(1, round((limits[1] - limits[0]) / 5)), "exponentformat": "power"}
        if log
        else {"type": "linear"}
    )
    return {"title": {"text": title}, "range": limits} | kind | style


def plot(traces: list[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> dict[str, Any]:
    drawn = [
        trace for trace in traces if trace["type"] != "scatter" or trace["x"]["bdata"]
    ]  # an empty one costs as much
    return {"data": drawn, "layout": {"xaxis": x, "yaxis": y} | layout}


def square_plot(traces: list[Trace], x: str, y: str, reach: float) -> dict[str, Any]:
    """Equal scales, so that angles are true."""
    return plot(traces, axis(x, -reach, reach), axis(y, -reach, reach, scaleanchor="x"))


def scene(
    traces: list[Trace],
    x: dict[str, Any],
    y: dict[str, Any],
    z: dict[str, Any],
    eye: tuple[float, float, float],
    **style: Any,
) -> dict[str, Any]:
    view = {
        "xaxis": x,
        "yaxis": y,
        "zaxis": z,
        "aspectmode": "cube",
        "camera": {"eye": dict(zip("xyz", eye, strict=True))},
    }
    return {"data": traces, "layout": {"scene": view | style, "margin": {"l": 0, "r": 0, "t": 28, "b": 0}}}


def line_3d(points: ArrayLike, name: str, colour: str, width: float = 6, **style: Any) -> Trace:
    coordinates = {key: packed(values) for key, values in zip("xyz", np.asarray(points).T, strict=True)}
    return (
        {
            "type": "scatter3d",
            "mode": "lines",
            "name": name,
            "showlegend": bool(name),
            "line": {"color": colour, "width": width},
        }
        | coordinates
        | style
    )


class Encoded(NamedTuple):
    """A picture ready for a gallery. One that no slider changes is worth keeping."""

    source: str
    height: int
    width: int


def encoded(picture: np.ndarray, longest: int = 512, crisp: bool = False) -> Encoded:
    """`crisp` keeps hard pixel edges."""
    suffix, kind = (".png", "png") if crisp else (".jpg", "jpeg")
    pixels = picture if picture.dtype == np.uint8 else raster.to_float(picture)
    data = images.encode(raster.shrink_to(pixels, longest), suffix)
    return Encoded(f"data:image/{kind};base64,{base64.b64encode(data).decode()}", *picture.shape[:2])


def gallery(pictures: Iterable[Encoded], captions: Sequence[str]) -> dict[str, Any]:
    """Pictures of one shape in a row, to zoom into."""
    sources, (height, *_), (width, *_) = zip(*pictures, strict=True)
    lefts = np.arange(len(sources)) * (width + 0.03 * max(width, height))
    frame = {"xref": "x", "yref": "y", "y": height, "sizex": width, "sizey": height, "sizing": "stretch"}
    labels = _scatter(
        lefts + width / 2,
        0 * lefts,
        "",
        "markers+text",
        marker={"size": 4, "opacity": 0},  # keeps the text off the pictures
        text=list(map(html.escape, captions)),
        textposition="bottom center",
        cliponaxis=False,
        hoverinfo="skip",
    )
    right = float(lefts[-1] + width)
    return plot(
        [labels],
        axis("", 0, right, visible=False),
        axis("", 0, height, visible=False, scaleanchor="x"),
        images=[frame | {"source": source, "x": left} for source, left in zip(sources, lefts.tolist(), strict=True)],
        margin={"l": 0, "r": 0, "t": 2, "b": 24},
        meta={"aspect": right / height},
    )


def cell(value: Any) -> str:
    """A table entry for display."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value:.0f}" if 1000 <= abs(float(value)) < 1e7 else f"{value:.3g}"
    return str(value)
