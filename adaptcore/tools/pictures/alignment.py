"""Registering grey pictures that show the same scenes in different proportions."""

import math
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.pictures.geometry import corners, coverage, project, reduced, scaling, shift, view

SEARCH_SIDE = 192
TURNS = (0, -3, 3, -6, 6, -10, 10)  # degrees
ZOOMS = (1, 0.95, 1.05)
SMALLEST_LEVEL = 110  # pixels a side; fewer cannot hold eight parameters still
SURE_MATCH = 20.0  # standard scores of the phase correlation's peak; chance reaches about 6
CLOSE_MATCH = 60.0  # a pose within about half a degree reaches this
NUDGES = np.array([(0, 1.5), (0.025, 0), (0, 0.75), (0.0125, 0)])  # of the zoom and the turn, to halve their steps
PASSBAND = 0.3  # cycles a pixel; finer detail is mostly noise and aliasing
RELATED = 6.0  # standard scores of `likeness`
LIKENESS_TILES = 24  # a side
CHANCE_GAIN = 600.0  # what eight free parameters gain by chance, at most, in pixels' worth of misfit
SETTLED = 1e-4  # a gain in correlation that is not worth another step
SHARES = (0.7, 0.3, 0.1)  # of a step; the whole of it overshoots more often than not
KEPT_OVERLAP = 0.7  # a step that loses more of the overlap has run away

_peak = attrgetter("peak")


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


def register(first: Pixels, other: Pixels, same_scale: Floats) -> Floats | None:
    """The warp, or None if the pictures share nothing. `same_scale` is the warp if the two have equal pixels."""
    guesses, side = [same_scale], math.sqrt(first.size)
    if not np.allclose(stretch := scaling(first.shape, other.shape), same_scale):
        guesses.append(stretch)
    match = _Search(first, other, SEARCH_SIDE).best(guesses)
    sides = [level for level in (side / 4, side / 2) if level >= SMALLEST_LEVEL]
    if match.peak < SURE_MATCH:  # a faint ghost may show only in the finest detail
        fine = max(map(_Search(first, other, side).at, guesses), key=_peak)
        if fine.peak > match.peak:
            match, sides = fine, []
    warp = match.warp
    for level_side in sides:
        level = _Level(reduced(first, level_side), first, other)
        warp = level.refine(level.fit(warp), cv2.MOTION_HOMOGRAPHY, 10).warp
    level = _Level(first, first, other)
    best = level.simplest(match.guess, level.refine(level.fit(warp), cv2.MOTION_HOMOGRAPHY, 4 if sides else 15))
    return best.warp if likeness(level.reference * best.inside, best.moved) > RELATED else None


def detail(pixels: Pixels) -> Pixels:
    """Fine detail at even strength. Broad shading and single strong edges correlate by chance; this does not."""
    band = cv2.GaussianBlur(pixels, (0, 0), 0.9) - cv2.GaussianBlur(pixels, (0, 0), 1.6)
    strength = cv2.blur(np.abs(band), (9, 9))
    return np.asarray(band / (strength + 0.1 * strength.mean() + 1e-12), np.float32)


def likeness(first: Pixels, other: Pixels) -> float:
    """The standard score of two details' correlation, over tiles. Unrelated pictures give about ±2."""
    side = max(2, int(math.sqrt(first.size) / LIKENESS_TILES))
    tiles = resize(first * other, max(1, first.shape[1] // side), max(1, first.shape[0] // side))
    return float(tiles.sum() / (np.linalg.norm(tiles) + 1e-30))


def best_shift(first: Pixels, other: Pixels) -> tuple[float, Floats]:
    """By phase correlation of two details: the peak's standard score, and the warp from the first to the other."""
    height, width = first.shape
    window = np.sqrt(np.outer(np.hanning(height), np.hanning(width))).astype(np.float32)
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)).astype(np.float32)
    cross = np.fft.rfft2(other * window) * np.fft.rfft2(first * window).conj()
    surface = np.fft.irfft2(cross * np.exp(-((frequency / PASSBAND) ** 2)) / (np.abs(cross) + 1e-9), first.shape)
    y, x = np.unravel_index(np.fft.fftshift(surface).argmax(), surface.shape)
    return float(surface.max() / (surface.std() + 1e-12)), shift(int(x) - width // 2, int(y) - height // 2)


class _Match(NamedTuple):
    peak: float
    guess: Floats
    pose: tuple[float, float]  # zoom and turn
    warp: Floats


class _Search:
    """Phase correlation at one size, with the other picture zoomed and turned."""

    def __init__(self, first: Pixels, other: Pixels, side: float) -> None:
        self.reference, self.other = detail(reduced(first, side)), other
        self.to_first = scaling(self.reference.shape, first.shape)

    def at(self, guess: Floats, zoom: float = 1, turn: float = 0) -> _Match:
        height, width = shape = self.reference.shape
        turned = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom), [0, 0, 1]])
        warp = guess @ self.to_first @ turned
        peak, moved = best_shift(self.reference, detail(view(self.other, warp, shape, cv2.INTER_CUBIC)))
        peak += zoom == 1 and turn == 0  # the likeliest gets a start
        return _Match(peak, guess, (zoom, turn), warp @ moved @ np.linalg.inv(self.to_first))

    def best(self, guesses: list[Floats]) -> _Match:
        matches = []
        for zoom, turn, guess in product(ZOOMS, TURNS, guesses):
            matches.append(self.at(guess, zoom, turn))
            if matches[-1].peak > SURE_MATCH:
                break
        best = max(matches, key=_peak)
        # A repeating pattern also matches some way from the true pose, where ECC would be a stripe off and stay so.
        for step in NUDGES:
            if best.peak < CLOSE_MATCH:
                best = max(best, *(self.at(best.guess, *np.add(best.pose, way * step)) for way in (1, -1)), key=_peak)
        return best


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
        """Maximise the details' correlation (ECC), until a step gains next to nothing."""
        for _ in range(steps):
            before, start = start.misfit, self._step(start, motion)
            if before - start.misfit < SETTLED:
                break
        return start

    def _step(self, start: _Fit, motion: int) -> _Fit:
        """ECC overshoots on stripes, and can run away on a faint ghost. So shorten its step until it gains."""
        rows, step = 3 if motion == cv2.MOTION_HOMOGRAPHY else 2, np.eye(3, dtype=np.float32)
        try:
            _, step[:rows] = cv2.findTransformECC(
                self.reference, start.moved, step[:rows], motion, (cv2.TERM_CRITERIA_COUNT, 1, 0), start.inside, 1
            )
        except cv2.error:
            return start
        for share in SHARES:
            warp = start.warp @ self.to_first @ (share * step + (1 - share) * np.eye(3)) @ np.linalg.inv(self.to_first)
            tried = self.fit(warp / warp[2, 2])
            if tried.misfit < start.misfit and tried.inside.sum() > KEPT_OVERLAP * start.inside.sum():
                return tried
        return start

    def simplest(self, guess: Floats, free: _Fit) -> _Fit:
        """The guess, a shift of it, or the free warp. More parameters always fit a little better, by chance."""
        enough = free.misfit * (1 + CHANCE_GAIN / self.reference.size) + SETTLED
        best = self.fit(guess)
        if best.misfit > enough:
            centre = corners(self.reference.shape).mean(axis=0, keepdims=True)
            x, y = (project(np.linalg.inv(guess) @ free.warp, centre) - centre)[0]
            best = self.refine(self.fit(guess @ shift(x, y)), cv2.MOTION_TRANSLATION, 3)
        return free if best.misfit > enough else best
