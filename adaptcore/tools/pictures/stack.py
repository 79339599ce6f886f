"""Several pictures in the first one's frame, processed in strips so that memory stays near the outputs' size."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.threads import gather
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels, resize, to_float, to_grey
from adaptcore.tools.pictures import alignment

STRIP_PIXELS = 2**18
WORKING_PIXELS = 700**2


def to_linear(pixels: Pixels) -> Pixels:
    curve = cv2.pow((np.maximum(pixels, 0) + 0.055) / 1.055, 2.4)
    return np.where(pixels <= 0.04045, pixels / 12.92, curve)


def to_srgb(pixels: Pixels) -> Pixels:
    return np.where(pixels <= 0.0031308, pixels * 12.92, 1.055 * cv2.pow(pixels, 1 / 2.4) - 0.055)


class WorkingCopy(NamedTuple):
    """A box-reduced grey copy, where it is burnt out, and the warp from its pixels to the picture's."""

    grey: Pixels
    burnt: Pixels
    to_full: Floats


@dataclass
class Layer:
    """One input. `warp` maps the first picture's pixels to this one's."""

    picture: Picture
    mirrored: bool
    linear: bool
    grey: bool
    warp: Floats = field(default_factory=lambda: np.eye(3))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.picture.pixels.shape[:2]

    def region(self, rows: slice, columns: slice = slice(None)) -> Pixels:
        pixels = self.picture.pixels[:, ::-1] if self.mirrored else self.picture.pixels
        part = to_float(pixels[rows, columns])
        part = to_linear(part) if self.linear else part
        return to_grey(part) if self.grey else part

    def working_copy(self) -> WorkingCopy:
        height, width = self.shape
        factor = max(1, min(int((height * width / WORKING_PIXELS) ** 0.5 + 0.5), min(height, width) // 32))
        rows, columns = height // factor, width // factor
        step = max(1, STRIP_PIXELS // (width * factor))

        def reduce(top: int) -> Pixels:
            count = min(step, rows - top)
            return resize(
                self.region(slice(top * factor, (top + count) * factor), slice(columns * factor)), columns, count
            )

        small = np.concatenate(gather(reduce, range(0, rows, step), stage="Reading the pictures"))
        if not np.isfinite(small).all():
            raise InputError(f"{self.picture.name} contains NaN or infinity.")
        brightest = small if small.ndim == 2 else np.maximum(np.maximum(small[..., 0], small[..., 1]), small[..., 2])
        burnt = (np.abs(brightest - 1) < 0.002).astype(np.float32)
        return WorkingCopy(to_grey(small), burnt, alignment.scaling((1, 1), (factor, factor)))

    def strip(self, top: int, height: int, width: int) -> Pixels:
        """Rows of this picture as seen in the first one's frame."""
        warp = self.warp @ [[1, 0, 0], [0, 1, top], [0, 0, 1]]
        reach = alignment.project(warp, alignment.corners((height, width)))[:, 1]
        first, last = np.clip([int(reach.min()) - 5, int(reach.max()) + 6], 0, self.shape[0] - 1)
        if np.array_equal(self.warp, np.eye(3)) and self.shape[1] == width and top + height <= self.shape[0]:
            return self.region(slice(top, top + height))
        warp = np.array([[1, 0, 0], [0, 1, -first], [0, 0, 1]]) @ warp
        return alignment.resample(self.region(slice(first, last + 1)), warp, (height, width))


def combine(layers: list[Layer], W: Floats, offsets: Floats) -> list[Pixels]:
    """W·inputs + offsets at full size, clipped to [0, 1]."""
    height, width = layers[0].shape
    shape = (height, width) if layers[0].grey else (height, width, 3)
    outputs = [np.empty(shape, np.float32) for _ in W]
    step = max(64, STRIP_PIXELS // width)

    def work(top: int) -> None:
        strips = [layer.strip(top, min(step, height - top), width) for layer in layers]
        for output, weights, offset in zip(outputs, W, offsets, strict=True):
            part = output[top : top + step]
            cv2.addWeighted(strips[0], weights[0], strips[1], weights[1], offset, dst=part)
            for strip, weight in zip(strips[2:], weights[2:], strict=True):
                cv2.scaleAdd(strip, weight, part, dst=part)
            np.clip(part, 0, 1, out=part)
            if layers[0].linear:
                part[:] = to_srgb(part)

    gather(work, range(0, height, step), stage="Unmixing")
    return outputs


def fill_margin(layers: list[Layer], outputs: list[Pixels]) -> float:
    """Where some input does not reach, nothing can be unmixed: repeat the nearest pixel that all of them see.

    Returns the margin's share of the frame.
    """
    shape = layers[0].shape
    moved = [layer for layer in layers if layer.shape != shape or not np.array_equal(layer.warp, np.eye(3))]
    if not moved:
        return 0.0
    seen = np.minimum.reduce([alignment.coverage(layer.warp, shape, layer.shape) for layer in moved])
    margin = np.flatnonzero(seen == 0)
    for start in range(0, margin.size, STRIP_PIXELS):
        rows, columns = np.divmod(margin[start : start + STRIP_PIXELS], shape[1])
        points: np.ndarray = np.column_stack([columns, rows])
        for layer in moved * 2:
            inside = np.clip(alignment.project(layer.warp, points), 1, np.subtract(layer.shape[::-1], 2))
            back = np.linalg.inv(layer.warp).astype(np.float64)
            points = np.clip(alignment.project(back, inside), 0, np.subtract(shape[::-1], 1))
        x, y = points.round().astype(int).T
        for output in outputs:
            output[rows, columns] = output[y, x]
    return margin.size / seen.size
