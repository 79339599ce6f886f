"""Registering grey pictures that show the same scenes in different proportions.

A warp is a 3×3 matrix from the first picture's pixel (x, y, 1) to the other's.
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize, shrink_to

SEARCH_SIZE = 192
TURNS = (0, -3, 3, -6, 6, -10, 10)  # degrees
ZOOMS = (1, 0.95, 1.05)
SURE_MATCH = 20.0  # standard scores of the phase correlation's peak; chance reaches about 6
RELATED = 6.0  # standard scores of `likeness`
CHANCE_GAIN = 600.0  # what eight free parameters gain by chance, at most, in pixels' worth of misfit


@dataclass(frozen=True)
class Motion:
    """A warp in plain terms, at the picture's centre."""

    right: float
    down: float
    degrees: float
    zoom: float


def describe(warp: Floats, shape: tuple[int, ...], other_shape: tuple[int, ...]) -> Motion:
    x, y = (shape[1] - 1) / 2, (shape[0] - 1) / 2
    centre, beside = project(warp, np.array([[x, y], [x + 1, y]]))
    right, down = centre - [(other_shape[1] - 1) / 2, (other_shape[0] - 1) / 2]
    along = beside - centre
    return Motion(right, down, math.degrees(math.atan2(along[1], along[0])), math.hypot(*along))


def project(warp: Floats, points: Floats) -> Floats:
    mapped = points @ warp[:, :2].T + warp[:, 2]
    return mapped[:, :2] / mapped[:, 2:]


def scaling(small: tuple[float, ...], large: tuple[float, ...]) -> Floats:
    """The warp from a resized picture's pixels to the original's."""
    x, y = large[1] / small[1], large[0] / small[0]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def corners(shape: tuple[int, ...]) -> Floats:
    return np.array([[0, 0], [1, 0], [0, 1], [1, 1]], float) * [shape[1] - 1, shape[0] - 1]


def resample(pixels: Pixels, warp: Floats, shape: tuple[int, ...], quality: int = cv2.INTER_LANCZOS4) -> Pixels:
    flags = quality | cv2.WARP_INVERSE_MAP
    moved = cv2.warpPerspective(pixels, warp, (shape[1], shape[0]), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.float32)


def coverage(warp: Floats, shape: tuple[int, ...], other_shape: tuple[int, ...]) -> np.ndarray:
    """1 at the first picture's pixels that the other one sees, else 0."""
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(np.ones(other_shape[:2], np.uint8), warp, (shape[1], shape[0]), flags=flags)


def register(first: Pixels, other: Pixels, same_scale: Floats) -> Floats | None:
    """The warp, or None if the pictures share nothing. `same_scale` is the warp if the two have equal pixels."""
    guesses = [same_scale]
    if not np.allclose(stretch := scaling(first.shape, other.shape), same_scale):
        guesses.append(stretch)
    peak, guess, warp = _search(first, other, guesses, SEARCH_SIZE, list(product(ZOOMS, TURNS)))
    sizes = [size for size in (max(first.shape) // 4, max(first.shape) // 2) if size >= 128]
    if peak < SURE_MATCH:  # a faint ghost may show only in the finest detail
        fine = _search(first, other, guesses, max(first.shape), [(1, 0)])
        if fine[0] > peak:
            (_, guess, warp), sizes = fine, []
    for size in sizes:
        level = _Level(shrink_to(first, size), first, other)
        warp = level.refine(level.fit(warp), cv2.MOTION_HOMOGRAPHY, 10).warp
    level = _Level(first, first, other)
    free = level.refine(level.fit(warp), cv2.MOTION_HOMOGRAPHY, 4 if sizes else 15)

    # Free parameters always fit a little better by chance, and resampling blurs: prefer a simpler warp.
    enough = free.misfit * (1 + CHANCE_GAIN / first.size) + 1e-5
    best = level.fit(guess)
    if best.misfit > enough:
        centre = corners(first.shape).mean(axis=0, keepdims=True)
        x, y = (project(np.linalg.inv(guess) @ free.warp, centre) - centre)[0]
        best = level.refine(level.fit(guess @ [[1, 0, x], [0, 1, y], [0, 0, 1]]), cv2.MOTION_TRANSLATION, 3)
    if best.misfit > enough:
        best = free
    return best.warp if likeness(level.reference * best.inside, best.moved) > RELATED else None


def detail(pixels: Pixels) -> Pixels:
    """Fine detail at even strength. Broad shading and single strong edges correlate by chance; this does not."""
    band = cv2.GaussianBlur(pixels, (0, 0), 0.9) - cv2.GaussianBlur(pixels, (0, 0), 1.6)
    strength = cv2.blur(np.abs(band), (9, 9))
    return np.asarray(band / (strength + 0.1 * strength.mean() + 1e-12), np.float32)


def likeness(first: Pixels, other: Pixels) -> float:
    """The standard score of two details' correlation, over tiles. Unrelated pictures give about ±2."""
    side = max(2, int(math.sqrt(first.size) / 24))
    tiles = resize(first * other, max(1, first.shape[1] // side), max(1, first.shape[0] // side))
    return float(tiles.sum() / (np.linalg.norm(tiles) + 1e-30))


def _search(
    first: Pixels, other: Pixels, guesses: list[Floats], size: int, poses: list[tuple[float, float]]
) -> tuple[float, Floats, Floats]:
    """The best phase correlation over these (zoom, turn) of each guess: its score, the guess and the warp."""
    small = shrink_to(first, size)
    height, width = small.shape
    to_first = scaling(small.shape, first.shape)
    window = np.sqrt(np.outer(np.hanning(height), np.hanning(width))).astype(np.float32)
    reference = np.fft.rfft2(detail(small) * window).conj()
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width))
    passband = np.exp(-((frequency / 0.3) ** 2)).astype(np.float32)

    best = (0.0, guesses[0], guesses[0])
    for (zoom, turn), guess in product(poses, guesses):
        turned = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom), [0, 0, 1]])
        warp = guess @ to_first @ turned
        cross = np.fft.rfft2(detail(view(other, warp, small.shape, cv2.INTER_CUBIC)) * window) * reference
        surface = np.fft.irfft2(cross * passband / (np.abs(cross) + 1e-9), small.shape)
        score = surface.max() / (surface.std() + 1e-12) + (zoom == 1 and turn == 0)  # the likeliest gets a start
        if score > best[0]:
            y, x = np.unravel_index(np.fft.fftshift(surface).argmax(), surface.shape)
            shift = [[1, 0, x - width // 2], [0, 1, y - height // 2], [0, 0, 1]]
            best = (score, guess, warp @ shift @ np.linalg.inv(to_first))
        if best[0] > SURE_MATCH:
            break
    return best


def view(other: Pixels, warp: Floats, shape: tuple[int, ...], quality: int = cv2.INTER_LANCZOS4) -> Pixels:
    """`resample` for a warp that may shrink: average first, so that nothing aliases."""
    zoom = math.sqrt(abs(np.linalg.det(warp[:2, :2])))
    small = other if zoom < 1.3 else shrink_to(other, max(2, round(max(other.shape) / zoom)))
    return resample(small, np.linalg.inv(scaling(small.shape, other.shape)) @ warp, shape, quality)


class _Fit(NamedTuple):
    warp: Floats
    moved: Pixels  # the other picture's detail under this warp
    inside: np.ndarray
    misfit: float  # 1 − the squared correlation of the details


class _Level:
    """The first picture at one size, against the other."""

    def __init__(self, small: Pixels, first: Pixels, other: Pixels) -> None:
        self.reference, self.other, self.to_first = detail(small), other, scaling(small.shape, first.shape)

    def fit(self, warp: Floats) -> _Fit:
        local, shape = warp @ self.to_first, self.reference.shape
        inside = cv2.erode(coverage(local, shape, self.other.shape), np.ones((7, 7), np.uint8), borderValue=(0,))
        a, b = self.reference, detail(view(self.other, local, shape, cv2.INTER_CUBIC))
        shared, own, others = (cv2.mean(values, inside)[0] for values in (a * b, a * a, b * b))
        return _Fit(warp, b, inside, 1 - max(shared, 0) ** 2 / (own * others + 1e-30))

    def refine(self, start: _Fit, motion: int, steps: int) -> _Fit:
        """Maximise the details' correlation (ECC). It can run away on a faint ghost, so keep only a gain."""
        rows = 3 if motion == cv2.MOTION_HOMOGRAPHY else 2
        stop, step = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 1e-5), np.eye(3, dtype=np.float32)
        try:
            step[:rows] = cv2.findTransformECC(self.reference, start.moved, step[:rows], motion, stop, start.inside, 1)[
                1
            ]
        except cv2.error:
            return start
        warp = start.warp @ self.to_first @ step @ np.linalg.inv(self.to_first)
        refined = self.fit(warp / warp[2, 2])
        return refined if refined.misfit < start.misfit and refined.inside.sum() > 0.7 * start.inside.sum() else start
