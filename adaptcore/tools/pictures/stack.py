"""Reading the inputs: any window of one in the first one's frame, or a small copy to learn from."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.threads import gather
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels, average, to_float, to_grey
from adaptcore.tools.pictures import geometry
from adaptcore.tools.pictures.outputs import STRIP_PIXELS

WORKING_PIXELS = 700**2  # more adds time, and no accuracy that shows
KERNEL_REACH = 5  # pixels that Lanczos resampling reads to each side, and one to spare


def to_linear(pixels: Pixels) -> Pixels:
    curve = cv2.pow((np.maximum(pixels, 0) + 0.055) / 1.055, 2.4)
    return np.where(pixels <= 0.04045, pixels / 12.92, curve)


def to_srgb(pixels: Pixels) -> Pixels:
    return np.where(pixels <= 0.0031308, pixels * 12.92, 1.055 * cv2.pow(pixels, 1 / 2.4) - 0.055)


class WorkingCopy(NamedTuple):
    """A box-reduced copy, and the warp from its pixels to the picture's."""

    pixels: Pixels
    to_full: Floats


@dataclass(frozen=True)
class Layer:
    """One input. `warp` maps the first picture's pixels to this one's."""

    picture: Picture
    mirrored: bool = False
    grey: bool = False
    warp: Floats = field(default_factory=lambda: np.eye(3))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.picture.pixels.shape[:2]

    def read(self, rows: slice, columns: slice) -> Pixels:
        """A window in this picture's own frame."""
        pixels = self.picture.pixels[:, ::-1] if self.mirrored else self.picture.pixels
        part = to_float(pixels[rows, columns])
        if black := self.picture.black:
            part = (part - black) / np.float32(1 - black)
        return to_grey(part) if self.grey else part

    def fills(self, shape: tuple[int, ...]) -> bool:
        """Whether this picture is a frame of this shape as it stands."""
        return self.shape == shape and np.array_equal(self.warp, np.eye(3))

    def seen(self, rows: slice, columns: slice) -> Pixels:
        """A window in the first picture's frame."""
        if np.array_equal(self.warp, np.eye(3)) and rows.stop <= self.shape[0] and columns.stop <= self.shape[1]:
            return self.read(rows, columns)
        warp, shape = self.warp @ geometry.origin(rows, columns), geometry.extent(rows, columns)
        own = geometry.around(geometry.project(warp, geometry.corners(shape)), KERNEL_REACH, self.shape)
        return geometry.resample(self.read(*own), np.linalg.inv(geometry.origin(*own)) @ warp, shape)

    def working_copy(self) -> WorkingCopy:
        height, width = self.shape
        factor = max(1, min(round((height * width / WORKING_PIXELS) ** 0.5), min(self.shape) // geometry.THINNEST))
        rows, step = height // factor, max(1, STRIP_PIXELS // (width * factor))

        def reduce(top: int) -> Pixels:
            count = min(step, rows - top)
            return average(self.read(slice(top * factor, (top + count) * factor), slice(width)), factor)

        small = np.concatenate(gather(reduce, range(0, rows, step), stage="Reading the pictures"))
        if not np.isfinite(small).all():
            raise InputError(f"{self.picture.name} contains NaN or infinity.")
        return WorkingCopy(small, geometry.scaling((1, 1), (factor, factor)))


def resized(layers: list[Layer], pictures: list[Picture]) -> list[Layer]:
    """The same layers, for their pictures at another size."""
    to_old = geometry.scaling(pictures[0].pixels.shape, layers[0].shape)
    return [
        replace(
            layer,
            picture=picture,
            warp=(geometry.scaling(layer.shape, picture.pixels.shape) @ layer.warp @ to_old).round(geometry.DIGITS),
        )
        for layer, picture in zip(layers, pictures, strict=True)
    ]


def margin(layers: list[Layer], rows: slice, columns: slice) -> tuple[np.ndarray, np.ndarray]:
    """The window's pixels that some input misses, and for each the nearest that all of them see; both as (x, y)."""
    shape, to_frame = geometry.extent(rows, columns), geometry.origin(rows, columns)
    ends = geometry.project(to_frame, geometry.corners(shape))
    short = [layer for layer in layers if not geometry.holds(layer.shape, geometry.project(layer.warp, ends))]
    seen = [geometry.coverage(layer.warp @ to_frame, shape, layer.shape) for layer in short]
    missed = np.argwhere(np.minimum.reduce(seen) == 0)[:, ::-1] if short else np.empty((0, 2), int)
    points = missed = missed + [columns.start, rows.start]
    for layer in short * 2:  # moving into one picture can leave another
        inside = np.clip(geometry.project(layer.warp, points), 1, np.subtract(layer.shape[::-1], 2))
        points = np.clip(geometry.project(np.linalg.inv(layer.warp), inside), 0, np.subtract(layers[0].shape[::-1], 1))
    return missed, points.round().astype(int)
