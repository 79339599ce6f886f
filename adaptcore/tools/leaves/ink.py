"""A side of a leaf as density, log(paper / intensity), in which its own ink and the ghost of the other's add up.

Lengths here, and in the other modules, are pixels of a working copy.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from adaptcore.files.raster import Pixels, resize

FLARE = 0.02  # added to intensities, so that black has a finite density
WIDEST_STROKE = 44
WIDEST_AREA = 0.4  # of the page's length, for a printed picture or a block of ink
DARKEST_STAIN = 0.25  # a density: a wide area this dark is paper, and one twice as dark is ink
INK_SHARE = 0.005  # the darkest share of a page, whose density stands for that of full ink
SURE_INK = 0.45  # of full ink: before any fit, darker marks are taken for a side's own
FAINTEST_INK = 0.1  # a density; the darkest grain of a blank page is not ink
PAPER_REACH = 8.0  # over which the paper between strokes is taken to be even


def blur(pixels: np.ndarray, sigma: float) -> Pixels:
    """A Gaussian blur. A wide one works on a reduced copy, so that it costs no more than a narrow one."""
    (height, width), step = pixels.shape[:2], int(sigma / 1.5)
    if step < 2:
        return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), np.float32)
    padded = cv2.copyMakeBorder(pixels, 0, -height % step, 0, -width % step, cv2.BORDER_REFLECT)
    small = cv2.resize(padded, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    return resize(blur(small, sigma / step), padded.shape[1], padded.shape[0])[:height, :width]


def widen(pixels: np.ndarray, reach: int) -> np.ndarray:
    """The largest value within `reach` of each pixel."""
    grown = cv2.dilate(pixels.view(np.uint8) if pixels.dtype == bool else pixels, np.ones((2 * reach + 1,) * 2))
    return grown.view(pixels.dtype)


def mean_of(colours: list[Pixels]) -> Pixels:
    return np.divide(sum(colours[1:], colours[0]), len(colours), dtype=np.float32)


class Bare:
    """The pixels of a side that hold none of its own ink: there, and only there, the ghost can be seen."""

    def __init__(self, mask: np.ndarray) -> None:
        self.mask = mask.astype(np.float32)
        self._share = blur(self.mask, PAPER_REACH) + 1e-9

    def mean(self, density: Pixels) -> Pixels:
        """Of the bare pixels around each pixel."""
        return blur(density * self.mask, PAPER_REACH) / self._share

    def marks(self, density: Pixels) -> Pixels:
        """How much darker each bare pixel is than the bare ones around it; 0 on the ink."""
        return (density - self.mean(density)) * self.mask


@dataclass(frozen=True)
class Side:
    """`colours` holds −log(intensity) for each colour, and `density` their mean above the paper's."""

    colours: list[Pixels]
    density: Pixels

    @classmethod
    def of(cls, pixels: Pixels) -> "Side":
        colours = [-np.log(plane + FLARE, dtype=np.float32) for plane in cv2.split(pixels)]
        return cls(colours, above_paper(mean_of(colours)))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.density.shape

    @property
    def middle(self) -> tuple[slice, slice]:
        """Away from the frame, where the edge of the sheet and the binding lie."""
        height, width = self.shape
        return np.s_[height // 10 : height - height // 10, width // 10 : width - width // 10]

    @cached_property
    def full_ink(self) -> float:
        return max(FAINTEST_INK, float(np.quantile(self.density[self.middle][::2, ::2], 1 - INK_SHARE)))


def above_paper(darkness: Pixels) -> Pixels:
    """The paper is what is left without the strokes; but an area much darker than the paper around it is ink too."""
    (height, width), step = darkness.shape, 4
    small = resize(darkness, width // step, height // step)
    near, far = (
        cv2.morphologyEx(small, cv2.MORPH_OPEN, np.ones((side // step | 1,) * 2))
        for side in (WIDEST_STROKE, int(WIDEST_AREA * max(height, width)))
    )
    inked = widen(np.clip((near - far) / DARKEST_STAIN - 1, 0, 1), 2)
    return darkness - resize(blur(near + inked * (far - near), 1), width, height)
