"""The pictures that are separated: uploads, held as previews, and mixtures that we make of clean pictures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.files import File, images, raster
from adaptcore.files.images import Picture
from adaptcore.tools.leaves.separation import WORKING_SIDE
from adaptcore.tools.pictures import geometry
from adaptcore.tools.pictures.mixture import Mixture
from adaptcore.tools.pictures.outputs import strips
from adaptcore.tools.pictures.shots import BLANK
from adaptcore.tools.pictures.stack import WORKING_PIXELS, Layer

MIXED_SIDE = 384  # pictures that are mixed here have this area, so that they can follow a slider


@dataclass(frozen=True, eq=False)
class Upload:
    """A file, and its pages or channels at the size that a fit needs."""

    file: File
    previews: list[Picture]

    @cached_property
    def to_mix(self) -> list[Picture]:
        return [smaller(one, MIXED_SIDE) for one in self.previews]


def read(file: File) -> Upload:
    previews = images.decode_all(file, WORKING_SIDE)
    height, width = previews[0].pixels.shape[:2]
    if previews[0].scale > 1 and height * width < WORKING_PIXELS / 2:  # a panorama, which that has made too thin
        previews = images.decode_all(file, round(WORKING_SIDE * math.sqrt(2 * WORKING_PIXELS / (height * width))))
    return Upload(file, previews)


def previews(uploads: Sequence[Upload | Picture]) -> list[Picture]:
    return [one for upload in uploads for one in (upload.previews if isinstance(upload, Upload) else [upload])]


def to_mix(uploads: Sequence[Upload | Picture]) -> list[Picture]:
    return [one for up in uploads for one in (up.to_mix if isinstance(up, Upload) else [smaller(up, MIXED_SIDE)])]


def originals(uploads: Sequence[Upload | Picture]) -> list[Picture]:
    """At full size, decoded one at a time to spare memory."""
    return [one for up in uploads for one in (images.decode_all(up.file) if isinstance(up, Upload) else [up])]


def smaller(picture: Picture, side: int) -> Picture:
    pixels = geometry.reduced(picture.pixels, side)
    return replace(picture, pixels=pixels, scale=picture.scale * math.sqrt(picture.pixels.size / pixels.size))


def alike(pictures: Sequence[Picture]) -> list[Picture]:
    """Cropped and resized to the first one's shape, and all in colour if one is."""
    height, width = pictures[0].pixels.shape[:2]
    covered = [raster.cover(picture.pixels, width, height) for picture in pictures]
    covered = list(map(raster.to_colour, covered)) if any(one.ndim == 3 for one in covered) else covered
    return [replace(picture, pixels=pixels) for picture, pixels in zip(pictures, covered, strict=True)]


def deviation(picture: Picture) -> float:
    found = float(raster.to_grey(raster.to_float(picture.pixels)).std())
    if found < BLANK:
        raise InputError(f"{picture.name} is blank.")
    return found


def matrix(mixing: tuple[float, ...], count: int) -> Floats:
    """With rows that sum to 1."""
    if count**2 != len(mixing):
        raise InputError(f"The mixing matrix has {len(mixing)} entries, but there are {count} pictures.")
    rows = np.reshape(mixing, (count, count))
    if np.linalg.matrix_rank(rows) < count:
        raise InputError("The mixing matrix is singular: some mixture adds nothing to the others. Move a slider.")
    return rows / rows.sum(axis=1, keepdims=True)


def mixed(clean: Sequence[Picture], rows: Floats, linear: bool) -> list[Picture]:
    """Mixtures of pictures that are alike, rounded as a file would be."""
    shape, deep = clean[0].pixels.shape, any(picture.deep for picture in clean)
    colours = math.prod(shape[2:])
    mixture = Mixture(np.tile(rows, (colours, 1, 1)), np.zeros((colours, len(rows))), linear)
    levels = np.empty((len(rows), *shape), np.uint16 if deep else np.uint8)
    for strip in strips(shape):
        summed = mixture.summed([Layer(picture).read(strip, slice(None)) for picture in clean], np.eye(3))
        for i, one in enumerate(levels):
            one[strip] = raster.to_levels(mixture.scene(i, summed), deep)
    return [Picture(one, f"Mixture {i + 1}", deep) for i, one in enumerate(levels)]
