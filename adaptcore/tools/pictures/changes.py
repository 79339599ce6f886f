"""Ours: finding where something changed between the shots, as when a shadow fell or someone walked by.

What only one shot holds goes into every output. So there, and not elsewhere, one output's edges follow another's.
"""

from itertools import permutations
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.pictures.flaws import Flaws
from adaptcore.tools.pictures.ghosts import ghost_weight, shares
from adaptcore.tools.pictures.shots import WHOLE

CELL = 4  # pixels a side
REACH = 3.0  # cells: the deviation of the bell over which evidence is pooled
SHADING = 2.0  # pixels; broader shapes are alike in unrelated scenes
LAG = np.array([0.33, 0.34, 0.33], np.float32)  # along an edge: the neighbours' noise is independent, and adds no bias
FLAT = 0.08**2  # of an output's power: a weaker edge is mostly rounding
STRONG = 16.0  # an edge under this many flat levels may be noise
CROSS = 0.055  # under this share of the host's, it may be the host's ghost
COARSE_WORTH = 0.25  # of a cell at half the size, which has a quarter of the pixels
SURE = 4.0  # standard errors
LEAST_ERROR, DAMPING = 0.02, 0.07  # of a cell's evidence
GREY_AND_HUES = np.array([[0.299, 0.587, 0.114], [0.7, -0.7, 0], [0.35, 0.35, -0.7]], np.float32)


class _Slopes(NamedTuple):
    """One plane's differences across and down, without and with the lag; their energy; and what each pixel is worth."""

    plain: np.ndarray
    lagged: np.ndarray
    energy: Pixels
    worth: Pixels


def added(flaws: Flaws, outputs: list[Pixels], seen: Pixels, mixing: Floats) -> Flaws:
    """With the "local" kind. It counts by the hole that a ghost leaves in its own output, as in `ghosts.KINDS`."""
    planes = [_planes(output / float(own**0.5), seen) for output, own in zip(outputs, flaws.own, strict=True)]
    shown = shares(mixing) ** 2 * flaws.own
    holes = np.zeros((len(outputs), *flaws.places.shape))
    for i, j in permutations(range(len(outputs)), 2):
        hole = shown[i] / shown[j] * resize(_local_ghost(planes[i], planes[j]), *flaws.places.shape[::-1])
        holes[j] = max(holes[j], hole, key=np.sum)
    return flaws.plus_mapped("local", holes)


def _planes(output: Pixels, seen: Pixels) -> list[_Slopes]:
    """Of an output at unit contrast: its grey, and at half the size its grey and hues, which JPEG keeps only there."""
    planes = cv2.split(cv2.transform(output, GREY_AND_HUES)) if output.ndim == 3 else [output]
    half = seen.shape[1] // 2, seen.shape[0] // 2
    fine, coarse = _inside(seen), COARSE_WORTH * _inside(resize(seen, *half))
    return [_slopes(planes[0], fine), *(_slopes(resize(plane, *half), coarse) for plane in planes)]


def _local_ghost(host: list[_Slopes], other: list[_Slopes]) -> np.ndarray:
    """For each cell, the squared strength of the other's edges in the host, beyond chance and the frame's mean."""
    size = host[0].energy.shape[1] // CELL, host[0].energy.shape[0] // CELL
    shared, evidence = np.zeros((2, *size[::-1]), np.float32)
    for own, theirs in zip(host, other, strict=True):
        weight = own.worth * ghost_weight(own.energy, theirs.energy, FLAT, STRONG * FLAT, CROSS)
        shared += resize(weight * (own.plain * theirs.lagged).sum(axis=0), *size)
        evidence += resize(weight * (theirs.plain * theirs.lagged).sum(axis=0), *size)
    shared -= evidence * (shared.sum() / (evidence.sum() + DAMPING))
    chance = _pooled(shared**2 + LEAST_ERROR**2, REACH / 2**0.5) / (4 * np.pi * REACH**2)  # the bell, squared
    beyond = np.maximum(_pooled(shared, REACH) ** 2 - SURE**2 * chance, 0)
    return beyond / (np.maximum(_pooled(evidence, REACH), 0) + DAMPING) ** 2


def _inside(seen: Pixels) -> np.ndarray:
    return cv2.erode((seen > WHOLE).astype(np.float32), np.ones((5, 5), np.uint8), borderValue=(0,))


def _slopes(plane: np.ndarray, worth: Pixels) -> _Slopes:
    detail = plane - cv2.GaussianBlur(plane, (0, 0), SHADING)
    step, same = np.array([0, -1, 1], np.float32), np.ones(1, np.float32)
    plain, lagged = (
        np.array([cv2.sepFilter2D(detail, -1, step, along), cv2.sepFilter2D(detail, -1, along, step)])
        for along in (same, LAG)
    )
    return _Slopes(plain, lagged, (plain * plain).sum(axis=0), worth)


def _pooled(cells: Pixels, reach: float) -> np.ndarray:
    return cv2.GaussianBlur(cells, (0, 0), reach, borderType=cv2.BORDER_CONSTANT)
