"""Warps and windows. A warp is a 3×3 matrix from one picture's pixel (x, y, 1) to another's."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize

THINNEST = 32  # a reduced panorama keeps this many pixels across, so that it still has edges
LONGEST = 2**14  # OpenCV's warps stop at 32,767 pixels a side, so wider windows are worked in pieces
DIGITS = 9  # warps are rounded to this many, so that no motion is exactly no motion
ALIASING_ZOOM = 1.3  # shrinking by more than this needs averaging first


def project(warp: np.ndarray, points: np.ndarray) -> Floats:
    mapped = points @ warp[:, :2].T + warp[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def scaling(small: tuple[float, ...], large: tuple[float, ...]) -> Floats:
    """The warp from a resized picture's pixels to the original's."""
    x, y = large[1] / small[1], large[0] / small[0]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def to_frame(shape: tuple[int, ...]) -> Floats:
    """The warp from a picture's pixels to frame coordinates, which run from −1 to 1 at any size."""
    return shift(-0.5, -0.5) @ scaling(shape, (2, 2))


def places(shape: tuple[int, ...], to_frame: Floats) -> tuple[Pixels, Pixels]:
    """The frame coordinates of the columns, as a row, and of the rows, as a column."""
    x, y = (to_frame[i, i] * np.arange(shape[1 - i]) + to_frame[i, 2] for i in (0, 1))
    return x.astype(np.float32)[None], y.astype(np.float32)[:, None]


def corners(shape: tuple[int, ...]) -> Floats:
    return np.array([[0, 0], [1, 0], [0, 1], [1, 1]], float) * [shape[1] - 1, shape[0] - 1]


def holds(shape: tuple[int, ...], points: Floats) -> bool:
    return bool(((points > -0.5) & (points < np.subtract(shape[1::-1], 0.5))).all())


def origin(rows: slice, columns: slice) -> Floats:
    """The warp from a window's pixels to the picture's."""
    return shift(columns.start, rows.start)


def extent(rows: slice, columns: slice) -> tuple[int, int]:
    return rows.stop - rows.start, columns.stop - columns.start


def around(points: np.ndarray, reach: int, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The window of a picture that holds these points and `reach` pixels around them."""
    last = np.subtract(shape[1::-1], 1)
    left, top = np.clip(np.floor(points.min(axis=0)) - reach, 0, last).astype(int)
    right, bottom = np.clip(np.ceil(points.max(axis=0)) + reach, 0, last).astype(int)
    return slice(top, bottom + 1), slice(left, right + 1)


def reduced(pixels: np.ndarray, side: float) -> np.ndarray:
    """At most the area of a square of this side, unless that is too thin."""
    height, width = pixels.shape[:2]
    factor = min(1, max(side / math.sqrt(height * width), THINNEST / min(height, width)))
    return resize(pixels, round(width * factor), round(height * factor))


def resample(pixels: Pixels, warp: np.ndarray, shape: tuple[int, ...], quality: int = cv2.INTER_LANCZOS4) -> Pixels:
    flags = quality | cv2.WARP_INVERSE_MAP
    moved = cv2.warpPerspective(pixels, warp, (shape[1], shape[0]), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.float32)


def view(other: Pixels, warp: Floats, shape: tuple[int, ...], quality: int = cv2.INTER_LANCZOS4) -> Pixels:
    """`resample` for a warp that may shrink: average first, so that nothing aliases."""
    zoom = math.sqrt(abs(np.linalg.det(warp[:2, :2])))
    small = other if zoom < ALIASING_ZOOM else reduced(other, math.sqrt(other.shape[0] * other.shape[1]) / zoom)
    return resample(small, np.linalg.inv(scaling(small.shape, other.shape)) @ warp, shape, quality)


def coverage(warp: Floats, shape: tuple[int, ...], other_shape: tuple[int, ...]) -> np.ndarray:
    """1 at the first picture's pixels that the other one sees, else 0."""
    reached = around(project(warp, corners(shape)), 1, other_shape)
    local, flags = np.linalg.inv(origin(*reached)) @ warp, cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(np.ones(extent(*reached), np.uint8), local, (shape[1], shape[0]), flags=flags)


def in_pieces(render: Callable[[slice, slice], Pixels], rows: slice, columns: slice) -> Pixels:
    """render(rows, columns), for a window that may be too wide to warp at once."""
    lefts = range(columns.start, columns.stop, LONGEST)
    pieces = [render(rows, slice(left, min(left + LONGEST, columns.stop))) for left in lefts]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)
