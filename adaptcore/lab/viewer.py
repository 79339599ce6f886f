"""A panel for looking at pictures: they fill the page, with one before/after wipe and one zoom for all.

The figure is an ordinary gallery, which is what an export shows. On the board, ui/viewer.js lays it out anew.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.files import raster
from adaptcore.lab import charts

PREVIEW_SIDE = 800
LONGEST_DETAIL = 2048  # pixels a side of a sharper crop
BAND_PIXELS = 2**20  # read at once from a large picture


class Windowed(Protocol):
    """An array, or anything that computes a window [rows, columns] of one on demand."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, window: tuple[slice, slice], /) -> np.ndarray: ...


class View(NamedTuple):
    """A picture, and what it was before, in the same frame. The captions are plain text."""

    caption: str
    after: Windowed
    before: Windowed | None = None
    before_caption: str = "the input"


def panel(
    title: str,
    views: Sequence[View],
    doubtful: bool = False,
    full: Callable[[], Sequence[View]] | None = None,
    side: int = PREVIEW_SIDE,
) -> charts.Panel:
    """`full` gives the same views at full size. It is called for each zoom, so it should remember its answer."""
    shown = [_pieces(view, (0, 0, 1, 1), side) for view in views]
    described = [
        {"caption": view.caption, "beforeCaption": view.before_caption, "before": pieces["before"]}
        | {"aspect": view.after.shape[1] / view.after.shape[0]}
        for view, pieces in zip(views, shown, strict=True)
    ]
    height, width = views[0].after.shape[:2]
    figure = charts.gallery(
        [charts.Encoded(pieces["after"], height, width) for pieces in shown],
        [view.caption + " (doubtful)" * doubtful for view in views],
    )
    for image, view in zip(figure["layout"]["images"], described, strict=True):
        scale = min(1, view["aspect"] * height / width), min(1, width / height / view["aspect"])
        image |= {"sizex": width * scale[0], "sizey": height * scale[1]}  # each keeps its own shape
    figure["layout"]["meta"] |= {"viewer": {"views": described, "doubtful": doubtful}}
    return charts.Panel(title, figure, detail=partial(_detail, full or (lambda: views)))


def _detail(full: Callable[[], Sequence[View]], wanted: Any) -> list[dict[str, Any]]:
    """`wanted` is [left, top, right, bottom] as shares of the frame, then the pixels that the screen has for it."""
    if not isinstance(wanted, list) or len(wanted) != 5:
        raise InputError("A zoom is four edges and a size.")
    left, top, right, bottom = (checks.number("edge", edge, 0, 1) for edge in wanted[:4])
    longest = min(LONGEST_DETAIL, checks.integer("size", wanted[4], 1))
    return [_pieces(view, (left, top, right, bottom), longest, sharp=True) for view in full()]


def _pieces(view: View, box: tuple[float, float, float, float], longest: int, sharp: bool = False) -> dict[str, Any]:
    """The whole pixels that cover the box, and the box that they fill."""
    height, width = view.after.shape[:2]
    rows, columns = _covering(box[1], box[3], height), _covering(box[0], box[2], width)
    exact = sharp and max(rows.stop - rows.start, columns.stop - columns.start) <= longest  # JPEG would add ghosts

    def source(picture: Windowed) -> str:
        return charts.encoded(_reduced(picture, rows, columns, longest), longest, crisp=exact).source

    return {
        "box": [columns.start / width, rows.start / height, columns.stop / width, rows.stop / height],
        "after": source(view.after),
        "before": None if view.before is None else source(view.before),
    }


def _covering(start: float, stop: float, length: int) -> slice:
    first = min(math.floor(start * length), length - 1)
    return slice(first, max(first + 1, math.ceil(stop * length)))


def _reduced(picture: Windowed, rows: slice, columns: slice, longest: int) -> np.ndarray:
    """The window, narrowed a band at a time so that a large one is never held whole."""
    height, width = rows.stop - rows.start, columns.stop - columns.start
    scale, step = min(1, longest / max(height, width)), max(1, BAND_PIXELS // width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    bands = (picture[top : min(top + step, rows.stop), columns] for top in range(rows.start, rows.stop, step))
    narrow = np.concatenate([raster.resize(band, size[0], len(band)) for band in bands])
    return narrow if scale == 1 else cv2.resize(narrow, size, interpolation=cv2.INTER_AREA)
