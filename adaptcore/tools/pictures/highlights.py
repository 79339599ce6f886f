"""Ours: restoring highlights that one shot clips, from the shots that still hold them."""

from dataclasses import dataclass

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.pictures import geometry
from adaptcore.tools.pictures.shots import BURNT, Shots, burnt

NOTICED = 1e-3  # of the frame; less is a few sparkles
SURROUND = 6.0  # pixels of the small shots: how far around a highlight its detail is learnt


@dataclass(frozen=True)
class Highlights:
    """Where shot `clipped` is burnt out, it is about `gain` times shot `guide`, plus a smooth `rest`."""

    clipped: int
    guide: int
    gain: float
    rest: Pixels
    to_frame: Floats
    share: float

    def reach(self, to_frame: Floats) -> int:
        return 0

    def apply(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        shot = shots[self.clipped]
        rest = geometry.resample(self.rest, np.linalg.inv(self.to_frame) @ to_frame, shot.shape, cv2.INTER_LINEAR)
        restored = np.where(shot > BURNT, np.maximum(shot, self.gain * shots[self.guide] + rest), shot)
        return [restored if i == self.clipped else one for i, one in enumerate(shots)]


def find_highlights(shots: Shots) -> list[Highlights]:
    """A repair for each shot that burns out where the darkest does not."""
    small = shots.small
    masks = [np.float32(geometry.reduced(burnt(one).astype(np.float32), small.seen.size**0.5)) for one in shots.pixels]
    guide = int(np.argmin([mask.sum() for mask in masks]))
    found = []
    for i, mask in enumerate(masks):
        if (share := float(np.maximum(mask - masks[guide], 0).mean())) > NOTICED:
            known = np.float32(mask < 0.5) * small.seen.reshape(mask.shape[:2] + (1,) * (mask.ndim - 2))
            near = cv2.GaussianBlur(np.asarray(mask), (0, 0), SURROUND) * cv2.erode(known, np.ones((5, 5), np.uint8))
            own, guiding = (cv2.Laplacian(small.pixels[j], -1) for j in (i, guide))
            gain = float((near * own * guiding).sum() / ((near * guiding * guiding).sum() + 1e-20))
            rest = _filled(small.pixels[i] - gain * small.pixels[guide], known)
            found.append(Highlights(i, guide, gain, rest, small.to_frame, share))
    return found


def _filled(values: Pixels, known: Pixels) -> Pixels:
    """The values where known, and a smooth continuation of them elsewhere."""
    height, width = values.shape[:2]
    if max(height, width) <= 2:
        return values
    weight = cv2.pyrDown(known)
    coarse = _filled(cv2.pyrDown(values * known) / (weight + 1e-12), np.minimum(4 * weight, 1))
    return known * values + (1 - known) * resize(cv2.pyrUp(coarse), width, height)
