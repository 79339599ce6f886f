"""Separated pictures that are computed on demand, a strip at a time, so that memory stays near the inputs' size."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from adaptcore.core import checks
from adaptcore.core.threads import gather
from adaptcore.files import images, memory, raster
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels

STRIP_PIXELS = 2**18  # small enough to stay in the processor's cache
FEWEST_ROWS = 64  # a strip reads a few rows beyond its own
MAP_SIDE = 512
ORANGE = np.array([1, 0.45, 0], np.float32)
ENCODING_COPIES = 3  # the levels, the encoder's copy of them, and the file


@dataclass(frozen=True, kw_only=True, eq=False)
class Outputs(ABC):
    """What every separation of pictures gives.

    Attributes:
        reliable: the verdict, as one bool.
        verdict: the same in a sentence, with the likely cause and what to try.
        notes: what was done to the inputs.
        deep: some input had more than 8 bits, so the files have 16.
        ghost_map: a coarse map of the frame, from 0 where it is clean to 1 where a ghost is plain to see.
    """

    reliable: bool
    verdict: str
    notes: list[str]
    deep: bool
    ghost_map: Pixels | None = field(default=None, repr=False)

    @property
    @abstractmethod
    def shapes(self) -> list[tuple[int, ...]]:
        """Each source's (height, width), or (height, width, 3)."""

    @abstractmethod
    def region(self, index: int, rows: slice, columns: slice) -> Pixels:
        """A window of a source, as floats in [0, 1]. The slices have both ends, inside the picture."""

    @abstractmethod
    def shot(self, index: int, rows: slice, columns: slice) -> Pixels:
        """The same window of its nearest input."""

    @abstractmethod
    def applied_to(self, pictures: Sequence[Picture]) -> Self:
        """The same fit, for the same files decoded at another size."""

    def nearest(self, index: int) -> int:
        """The input that shows most of a source."""
        return index

    @cached_property
    def sources(self) -> list[Pixels]:
        """The separated pictures, as floats in [0, 1]."""
        return [self._whole(index, np.float32, lambda part: part) for index in range(len(self.shapes))]

    @property
    def flag(self) -> str:
        """The warning that file names carry."""
        return "" if self.reliable else "-doubtful"

    def file_name(self, index: int, stem: str = "source", suffix: str = ".png") -> str:
        return f"{stem}-{index + 1}{self.flag}{suffix}"

    def encoded(self, index: int, suffix: str = ".png") -> bytes:
        """A source as a ".png" or ".tif" file."""
        checks.one_of("suffix", suffix, (".png", ".tif"))
        kind = np.dtype(np.uint16 if self.deep else np.uint8)
        with memory.reserve(ENCODING_COPIES * kind.itemsize * math.prod(self.shapes[index])):
            levels = self._whole(index, kind, lambda part: raster.to_levels(part, self.deep))
            return images.encode_tiff([levels]) if suffix == ".tif" else images.encode(levels)

    def png(self, index: int) -> bytes:
        return self.encoded(index)

    def ghost_picture(self) -> Pixels:
        """The first input, small and pale, with the ghost map over it in orange."""
        (height, width, *_), shrink = self.shapes[0], min(1, MAP_SIDE / max(self.shapes[0]))
        size = math.ceil(width * shrink), math.ceil(height * shrink)
        bands = (raster.to_grey(self.shot(0, rows, slice(0, width))) for rows in strips(self.shapes[0]))
        grey = raster.resize(np.concatenate([raster.resize(band, size[0], len(band)) for band in bands]), *size)
        strength = cv2.resize(np.asarray(self.ghost_map), size)[..., None]
        return (0.5 + 0.5 * np.clip(grey, 0, 1))[..., None] * (1 - strength * (1 - ORANGE))

    def _whole(self, index: int, kind: np.typing.DTypeLike, convert: Callable[[Pixels], np.ndarray]) -> np.ndarray:
        whole = np.empty(self.shapes[index], kind)

        def fill(rows: slice) -> None:
            whole[rows] = convert(self.region(index, rows, slice(0, whole.shape[1])))

        gather(fill, strips(whole.shape), stage="Unmixing")
        return whole


def strips(shape: tuple[int, ...]) -> list[slice]:
    step = max(FEWEST_ROWS, STRIP_PIXELS // shape[1])
    return [slice(top, min(top + step, shape[0])) for top in range(0, shape[0], step)]
