"""How shots are unmixed, once that has been learnt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels
from adaptcore.tools.pictures import exposure
from adaptcore.tools.pictures.drifts import Drift
from adaptcore.tools.pictures.fades import Fade
from adaptcore.tools.pictures.highlights import Highlights
from adaptcore.tools.pictures.shots import Shots
from adaptcore.tools.pictures.stack import to_linear, to_srgb


@dataclass(frozen=True)
class Mixture:
    """How to unmix, at any size: restore highlights, undo sRGB if `linear`, repair, then W·shots + offsets.

    W is (colour, scene, shot) and `offsets` is (colour, scene). A repair makes a pair a plain sum of its scenes.
    Nothing here is in pixels: `to_frame` places any window of the shots, at any size, in frame coordinates.
    """

    W: Floats
    offsets: Floats
    linear: bool = False
    highlights: Sequence[Highlights] = ()
    repair: Drift | Fade | None = None

    @property
    def mixing(self) -> Floats:
        return np.linalg.pinv(self.W.mean(axis=0))

    @property
    def by_colour(self) -> bool:
        return not np.allclose(self.W, self.W[0])

    def exposed(self, W: Floats, small: Shots, deep: bool) -> Self:
        """With this matrix, or one for each colour, at natural brightness."""
        samples = np.array([small.samples(planes) for planes in small.colours()])
        W, offsets = exposure.natural(np.broadcast_to(W, (len(samples), *W.shape[-2:])), samples, self.linear, deep)
        return replace(self, W=W, offsets=offsets)

    def summed(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        """The shots as plain sums of the scenes."""
        for highlight in self.highlights:
            shots = highlight.apply(shots, to_frame)
        shots = list(map(to_linear, shots)) if self.linear else shots
        return self.repair.apply(shots, to_frame) if self.repair else shots

    def scene(self, index: int, summed: list[Pixels]) -> Pixels:
        weights, offsets = self.W[:, index].T, self.offsets[:, index]
        total: Any  # OpenCV's stubs lose the type
        if len(offsets) == 1:  # grey takes one pass
            total = cv2.addWeighted(summed[0], weights[0, 0], summed[1], weights[1, 0], offsets[0])
        else:
            total = cv2.transform(summed[0], np.column_stack([np.diag(weights[0]), offsets]))
            total += cv2.transform(summed[1], np.diag(weights[1]))
        for shot, by_colour in zip(summed[2:], weights[2:], strict=True):
            total += cv2.transform(shot, np.diag(by_colour))
        np.clip(total, 0, 1, out=total)
        return to_srgb(total) if self.linear else total
