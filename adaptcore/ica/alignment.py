"""Registering grey pictures that show the same scenes in different proportions.

A warp is a 3×3 matrix from the first picture's pixel (x, y, 1) to the other's.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from adaptcore.checks import Floats
from adaptcore.images import Pixels, resize, shrink_to

SEARCH_SIZE = 192
TURNS = (0, -3, 3, -6, 6, -10, 10)  # degrees
ZOOMS = (1, 0.95, 1.05)
MATCH = 7.0  # standard scores of the phase correlation's peak; chance reaches about 5
SURE_MATCH = 25.0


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


def resample(pixels: Pixels, warp: Floats, shape: tuple[int, ...], quality: int = cv2.INTER_CUBIC) -> Pixels:
    flags = quality | cv2.WARP_INVERSE_MAP
    moved = cv2.warpPerspective(pixels, warp, (shape[1], shape[0]), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.float32)


def coverage(warp: Floats, shape: tuple[int, ...], other_shape: tuple[int, ...]) -> np.ndarray:
    """1 at the first picture's pixels that the other one sees, else 0."""
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(np.ones(other_shape[:2], np.uint8), warp, (shape[1], shape[0]), flags=flags)


def register(first: Pixels, other: Pixels, same_scale: Floats) -> Floats | None:
    """The warp, or None if the pictures share nothing. `same_scale` is the warp if the two have equal pixels."""
    warp = _search(first, other, same_scale)
    if warp is None:
        return None
    longest = max(first.shape)
    for size in [longest // 2**level for level in (2, 1) if longest // 2**level >= 128] + [longest]:
        warp = _refine(first, other, warp, size)
    return warp


def simplest(warp: Floats, shape: tuple[int, ...], precision: float) -> Floats:
    """A shift, or a whole-pixel shift, if the warp is within `precision` pixels of one. Resampling blurs."""
    moves = project(warp, corners(shape)) - corners(shape)
    shift = moves.mean(axis=0)
    if np.abs(moves - shift).max() > 4 * precision:
        return warp
    x, y = np.where(np.abs(shift - shift.round()) < precision, shift.round(), shift)
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _detail(pixels: Pixels) -> Pixels:
    """Fine detail at even strength. Broad shading and single strong edges correlate by chance; this does not."""
    band = cv2.GaussianBlur(pixels, (0, 0), 1.0) - cv2.GaussianBlur(pixels, (0, 0), 2.0)
    strength = cv2.blur(np.abs(band), (15, 15))
    return np.asarray(band / (strength + 0.5 * strength.mean() + 1e-12), np.float32)


def _search(first: Pixels, other: Pixels, same_scale: Floats) -> Floats | None:
    """The best phase correlation over a few turns and zooms, for a cropped and for a resized picture."""
    small = shrink_to(first, SEARCH_SIZE)
    height, width = small.shape
    to_first = scaling(small.shape, first.shape)
    window = np.sqrt(np.outer(np.hanning(height), np.hanning(width))).astype(np.float32)
    reference = np.fft.rfft2(_detail(small) * window)
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width))
    passband = np.exp(-((frequency / 0.3) ** 2)).astype(np.float32)

    guesses = [same_scale]
    if not np.allclose(stretch := scaling(first.shape, other.shape), same_scale):
        guesses.append(stretch)
    best_score, best = MATCH, None
    for zoom in ZOOMS:
        for turn in TURNS:
            for guess in guesses:
                turned = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom), [0, 0, 1]])
                warp = guess @ to_first @ turned
                cross = np.fft.rfft2(_detail(view(other, warp, small.shape)) * window) * reference.conj()
                surface = np.fft.irfft2(cross * passband / (np.abs(cross) + 1e-9), small.shape)
                score = surface.max() / (surface.std() + 1e-12)
                if score > best_score:
                    y, x = np.unravel_index(surface.argmax(), surface.shape)
                    shift = [[1, 0, (x + width // 2) % width - width // 2], [0, 1, (y + height // 2) % height - height // 2], [0, 0, 1]]
                    best_score, best = score, warp @ shift @ np.linalg.inv(to_first)
            if best_score > SURE_MATCH:
                return best
    return best


def view(other: Pixels, warp: Floats, shape: tuple[int, ...]) -> Pixels:
    """`resample` for a warp that shrinks: average first, so that nothing aliases."""
    zoom = math.sqrt(abs(np.linalg.det(warp[:2, :2])))
    small = other if zoom < 1.3 else resize(other, round(other.shape[1] / zoom), round(other.shape[0] / zoom))
    return resample(small, np.linalg.inv(scaling(small.shape, other.shape)) @ warp, shape)


def _refine(first: Pixels, other: Pixels, warp: Floats, size: int) -> Floats:
    """Maximise the correlation of the detail (ECC) at this size. Keeps `warp` if that fails."""
    small = shrink_to(first, size)
    to_first = scaling(small.shape, first.shape)
    moved = view(other, warp @ to_first, small.shape)
    inside = cv2.erode(coverage(warp @ to_first, small.shape, other.shape), np.ones((7, 7), np.uint8), borderValue=(0,))
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30 if size < max(first.shape) else 6, 1e-4)
    start = np.eye(3, dtype=np.float32)
    try:
        _, step = cv2.findTransformECC(_detail(small), _detail(moved), start, cv2.MOTION_HOMOGRAPHY, stop, inside, 1)
    except cv2.error:
        return warp
    refined = warp @ to_first @ step @ np.linalg.inv(to_first)
    return refined / refined[2, 2]
