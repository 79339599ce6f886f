"""The inputs at working size, aligned: all that a fit ever sees of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.threads import gather
from adaptcore.files.raster import Pixels, to_grey
from adaptcore.tools.pictures import alignment, geometry
from adaptcore.tools.pictures.stack import Layer, WorkingCopy

SMALLEST_SIDE = 16
BLANK = 1e-6  # of the brightest pixel: a range within float32's rounding
BURNT = 0.99  # JPEG's ringing leaves a clipped area a level or two under white
OVERSHOOT = 1.25  # resampling lifts a clipped edge no higher than this
UNBURNT_SHARE = 0.25  # with less of the frame left, learning from burnt highlights beats learning from nothing
WHOLE = 0.999  # a reduced mask is this high only where all its pixels were set
SMALL_SIDE = 192  # JPEG's blocks and grain have averaged out at this size, and ghosts have not
SLIDE = 3  # pixels at SMALL_SIDE: enough to part the same detail from itself


@dataclass(frozen=True, eq=False)
class Shots:
    """`seen` is 1 where every shot reaches, and `usable` where they are also a sum of the scenes.

    `to_frame` maps these pixels to frame coordinates.
    """

    pixels: list[Pixels]
    seen: Pixels
    usable: Pixels
    to_frame: Floats

    @cached_property
    def greys(self) -> list[Pixels]:
        return list(map(to_grey, self.pixels))

    @cached_property
    def contrasts(self) -> Floats:
        return self.small.samples(self.small.greys).std(axis=1)

    @cached_property
    def small(self) -> "Shots":
        return self.reduced(SMALL_SIDE)

    def reduced(self, side: float) -> "Shots":
        seen, usable = (np.float32(geometry.reduced(mask, side) > WHOLE) for mask in (self.seen, self.usable))
        to_frame = self.to_frame @ geometry.scaling(seen.shape, self.seen.shape)
        return Shots([geometry.reduced(one, side) for one in self.pixels], seen, usable, to_frame)  # type: ignore[arg-type]

    def colours(self) -> list[list[Pixels]]:
        """For each colour, every shot's plane."""
        return [list(planes) for planes in zip(*map(cv2.split, self.pixels), strict=True)]

    def samples(self, planes: Iterable[np.ndarray]) -> Floats:
        """The usable pixels, with a row for each plane."""
        keep = self.usable > 0
        return np.array([plane[keep] for plane in planes], float)

    def unrelated(self) -> list[int]:
        """The shots that share no detail with any other."""
        details = [alignment.detail(grey) * self.small.seen for grey in self.small.greys]
        pairs = combinations(range(len(details)), 2)
        linked = {i for pair in pairs if _share_detail(*(details[i] for i in pair)) for i in pair}
        return [i for i in range(len(details)) if i not in linked]


def _share_detail(first: Pixels, other: Pixels) -> bool:
    """Lines of text match those of any other page, but match as well when slid along; shared detail does not."""
    slid = (np.roll(other, SLIDE, axis) + np.roll(other, -SLIDE, axis) for axis in (0, 1))
    match = alignment.likeness(first, other)
    return match > alignment.RELATED and all(alignment.likeness(first, other - two / 2) > match / 2 for two in slid)


def line_up(layers: list[Layer], align: bool) -> tuple[list[Layer], Shots]:
    """The layers with their warps, and the shots in the first one's frame."""
    copies = list(map(_working_copy, layers))
    first, shape = copies[0], copies[0].pixels.shape[:2]

    def place(index: int) -> tuple[Layer, Pixels, np.ndarray]:
        layer, copy = layers[index], copies[index]
        if align:
            layer = replace(layer, warp=_warp(layers[0], first, layer, copy))
        elif layer.shape != layers[0].shape:
            raise InputError(f"{layer.picture.name} and {layers[0].picture.name} differ in size; turn alignment on.")
        warp = np.linalg.inv(copy.to_full) @ layer.warp @ first.to_full
        if copy.pixels.shape[:2] == shape and np.allclose(warp, np.eye(3)):
            return layer, copy.pixels, np.ones(shape, np.uint8)
        seen = cv2.erode(geometry.coverage(warp, shape, copy.pixels.shape), np.ones((5, 5), np.uint8))
        return layer, geometry.view(copy.pixels, warp, shape), seen

    others, moved, reaches = zip(*gather(place, range(1, len(layers))), strict=True)
    pixels, seen = [first.pixels, *moved], np.minimum.reduce(reaches).astype(np.float32)
    to_frame = geometry.to_frame(layers[0].shape) @ first.to_full
    return [layers[0], *others], Shots(pixels, seen, _unburnt(pixels, seen), to_frame)


def _working_copy(layer: Layer) -> WorkingCopy:
    name, (height, width) = layer.picture.name, layer.shape
    if min(height, width) < SMALLEST_SIDE:
        raise InputError(f"{name} is {width}×{height}; separation needs at least {SMALLEST_SIDE} pixels a side.")
    copy = layer.working_copy()
    darkest, brightest, *_ = cv2.minMaxLoc(to_grey(copy.pixels))
    if brightest - darkest <= BLANK * max(brightest, -darkest):
        raise InputError(f"{name} is blank.")
    return copy


def _warp(first: Layer, first_copy: WorkingCopy, layer: Layer, copy: WorkingCopy) -> Floats:
    zoom = first.picture.scale / layer.picture.scale
    same_scale = np.linalg.inv(copy.to_full) @ geometry.scaling((1, 1), (zoom, zoom)) @ first_copy.to_full
    found = alignment.register(to_grey(first_copy.pixels), to_grey(copy.pixels), same_scale)
    if found is None:
        return geometry.scaling(first.shape, layer.shape)
    return (copy.to_full @ found @ np.linalg.inv(first_copy.to_full)).round(geometry.DIGITS)


def burnt(pixels: Pixels) -> np.ndarray:
    """Where a value is clipped at white. Data that go far past 1 were not clipped there."""
    return pixels > BURNT if pixels.max() < OVERSHOOT else np.zeros(pixels.shape, bool)


def _unburnt(pixels: list[Pixels], seen: Pixels) -> Pixels:
    """A highlight that only some shots clip is no longer a sum of the scenes."""
    clipped = list(map(burnt, pixels))
    uneven = (np.logical_or.reduce(clipped) != np.logical_and.reduce(clipped)).view(np.uint8)
    usable = seen * (np.maximum.reduce(cv2.split(uneven)) == 0)
    return usable if usable.sum() > UNBURNT_SHARE * seen.sum() else seen
