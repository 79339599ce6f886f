"""Finding which point of the back lies behind each point of the front.

The two sides' inks have nothing in common, so each side's ink is matched with its ghost on the other.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.leaves.ink import PAPER_REACH, SURE_INK, Bare, Side, blur, widen

DARK_GHOSTS = 0.5  # the weight of dark marks in the search for ghosts, which can be as dark as ink
SEARCH_SIDE = 320
TURN_STEP, TURNS = 1.0, 6  # degrees, and steps each way; half a step moves the corners by about a pixel of the search
ZOOM_STEP, ZOOMS = 1.02, 8
SURE_MATCH = 30.0  # a score that ends the search
TURNED_OVER = ((-1, 1), (1, -1))  # the signs of x and y: about the upright axis like a book, or like a calendar
WAVE_TILES = 2.0  # the sheet bends over no fewer tiles than this
GOOD_LIKENESS = 0.3  # a tile that correlates this well is right to about a pixel
BENDS = ((4, 40, 6), (2, 56, 4), (1, 64, 3))  # for each pass: the reduction, then the tile and the reach in its pixels


@dataclass(frozen=True)
class Pose:
    """`matrix` takes the front's (x, y, 1) to the back's (x, y); `score` says how far its match stands above chance."""

    matrix: Floats
    score: float


def traces(front: Side, back: Side) -> tuple[Pixels, Pixels]:
    """Two channels a side: the front's (ghost, ink) and the back's (ink, ghost), which should be alike."""
    darkest = SURE_INK * max(front.full_ink, back.full_ink)
    (front_ghost, front_ink), (back_ghost, back_ink) = (_ghost_and_ink(side, darkest) for side in (front, back))
    return np.dstack([front_ghost, front_ink]), np.dstack([back_ink, back_ghost])


def _ghost_and_ink(side: Side, darkest: float) -> tuple[Pixels, Pixels]:
    ghost = Bare(~widen(side.density > darkest, 2)).marks(side.density)
    ink = blur(np.clip(side.density, darkest / 2, 2 * darkest), 1)
    ink = _evened(ink - blur(ink, PAPER_REACH))
    return _evened(blur(ghost, 1)) + DARK_GHOSTS * ink, ink


def _evened(marks: Pixels) -> Pixels:
    """At even strength, so that no stain or edge of the sheet outweighs the writing."""
    energy = blur(marks * marks, 2 * PAPER_REACH)
    return marks / np.sqrt(energy + 0.3 * energy.mean() + 1e-8)


def search(front: Pixels, back: Pixels, zooms: Sequence[float], flips: Sequence[tuple[int, int]] = TURNED_OVER) -> Pose:
    """The best flip, turn, zoom and shift between two sides' traces. `zooms` are the likely ones."""
    factor = max(1.0, max(front.shape) / SEARCH_SIDE)
    small, other = (
        cv2.resize(one, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA) for one in (front, back)
    )
    height, width = (cv2.getOptimalDFTSize(length) for length in small.shape[:2])
    reference = _whitened_spectrum(small, height, width)
    centre, other_centre = ((np.array(one.shape[1::-1]) - 1) / 2 for one in (small, other))
    best = Pose(np.eye(2, 3), 0.0)
    for linear in _poses(zooms, flips):
        matrix = np.column_stack([linear, other_centre - linear @ centre])
        moved = cv2.warpAffine(other, matrix, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        surface = cv2.idft(cv2.mulSpectrums(cv2.dft(moved), reference, 0, conjB=True))[..., 0].copy()
        _, peak, _, at = cv2.minMaxLoc(surface)
        score = peak / (cv2.norm(surface) / math.sqrt(surface.size) + 1e-20)
        if score > best.score:
            half = np.array([width, height]) // 2
            shift = matrix[:, 2] + linear @ ((at + half) % [width, height] - half)
            corner = np.full(2, (factor - 1) / 2)  # the centre of a reduced copy's first pixel
            best = Pose(np.column_stack([linear, factor * shift + corner - linear @ corner]), score)
        if best.score > SURE_MATCH:
            break
    return best


def _poses(zooms: Sequence[float], flips: Sequence[tuple[int, int]]) -> list[np.ndarray]:
    """The likeliest first."""
    likely = [round(math.log(zoom, ZOOM_STEP)) for zoom in zooms]
    steps = product(range(-TURNS, TURNS + 1), {at + step for at in likely for step in range(-ZOOMS, ZOOMS + 1)})
    return [
        cv2.getRotationMatrix2D((0, 0), turn * TURN_STEP, ZOOM_STEP**zoom)[:, :2] * flip
        for turn, zoom in sorted(steps, key=lambda step: min(math.hypot(step[0], step[1] - at) for at in likely))
        for flip in flips
    ]


def _whitened_spectrum(trace: np.ndarray, height: int, width: int) -> Pixels:
    """Any two pages' lines of text correlate; without their strong frequencies, only the words do."""
    rows, columns = trace.shape[:2]
    window = np.outer(np.hanning(rows), np.hanning(columns)) ** 0.5
    spectrum = np.fft.fft2((trace[..., 0] + 1j * trace[..., 1]) * window, (height, width))
    power = np.fft.ifftshift(blur(np.fft.fftshift(np.abs(spectrum) ** 2).astype(np.float32), 1.5))
    spectrum /= power + power.mean() + 1e-20
    return np.dstack([spectrum.real, spectrum.imag]).astype(np.float32)


def behind(front: Pixels, back: Pixels, pose: Pose) -> tuple[Pixels, Pixels]:
    """For each pixel of the front the (x, y) behind it on the back, and the same for the back. The sheet may bend."""
    matrix, here = pose.matrix, grid(front.shape)
    bend = np.zeros_like(here)
    for index, (reduction, tile, reach) in enumerate(BENDS):
        progress.report(index / len(BENDS), "Aligning")
        moved = fetch(back, np.asarray(cv2.transform(here + bend, matrix)))
        size = front.shape[1] // reduction, front.shape[0] // reduction
        bend += reduction * resize(
            _shifts(resize(front, *size), resize(moved, *size), tile, reach), *front.shape[1::-1]
        )
    flat = there = np.asarray(cv2.transform(grid(back.shape), cv2.invertAffineTransform(matrix)), np.float32)
    for _ in range(3):  # the bend is gentle, so its inverse is a fixed point that is soon reached
        there = flat - fetch(bend, there, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.transform(here + bend, matrix)), there


def fetch(pixels: Pixels, places: Pixels, border: int = cv2.BORDER_CONSTANT) -> Pixels:
    """The values at these (x, y); 0 beyond the frame."""
    return np.asarray(cv2.remap(pixels, places, None, cv2.INTER_LINEAR, borderMode=border))


def grid(shape: tuple[int, ...]) -> Pixels:
    return np.dstack(np.meshgrid(np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)))


def _shifts(front: Pixels, moved: Pixels, tile: int, reach: int) -> Pixels:
    """A smooth field of what shift is left, with a value for each tile."""
    height, width = front.shape[:2]
    rows, columns = max(1, round(height / tile)), max(1, round(width / tile))
    padded = cv2.copyMakeBorder(moved, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    found = []
    for row, column in product(range(rows), range(columns)):
        top, bottom = row * height // rows, (row + 1) * height // rows
        left, right = column * width // columns, (column + 1) * width // columns
        around = padded[top : bottom + 2 * reach, left : right + 2 * reach]
        found.append(_peak(cv2.matchTemplate(around, front[top:bottom, left:right], cv2.TM_CCORR_NORMED)))
    votes = np.array(found)
    return _smoothed(grid((rows, columns)).reshape(-1, 2), votes[:, :2], votes[:, 2], reach).reshape(rows, columns, 2)


def _peak(surface: np.ndarray) -> tuple[float, float, float]:
    """The peak's offset from the centre, to a fraction of a pixel, and its height: 0 if it lies on the rim."""
    (_, top, _, (x, y)), reach = cv2.minMaxLoc(surface), len(surface) // 2
    if top <= 0 or reach in (abs(x - reach), abs(y - reach)):
        return 0, 0, 0
    dx, dy = (
        (after - before) / (2 * (2 * top - before - after) + 1e-9)
        for before, _, after in (surface[y, x - 1 : x + 2], surface[y - 1 : y + 2, x])
    )
    return x - reach + dx, y - reach + dy, top


def _smoothed(places: Pixels, shifts: Floats, likeness: Floats, reach: int) -> Pixels:
    """Gaussian-process regression on a plane plus gentle waves. Tiles that match weakly, or disagree, count less."""
    centred = (places - places.mean(axis=0)) / max(1, places.max())
    waves = np.exp(-((places[:, None] - places) ** 2).sum(axis=2) / (2 * WAVE_TILES**2))
    kernel = (reach / 3) ** 2 * (waves + 4 * (1 + 4 * centred @ centred.T))
    trust = weight = (likeness / GOOD_LIKENESS) ** 4 + 1e-6
    for _ in range(5):
        fitted = kernel @ np.linalg.solve(kernel + np.diag(1 / weight), shifts)
        weight = trust / (1 + ((shifts - fitted) ** 2).sum(axis=1)) ** 2
    return fitted.astype(np.float32)
