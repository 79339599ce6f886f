"""Ours: a pair whose scenes moved against each other.

The first shot is P + Q and the second αP + βQ, with α < β and each scene through a warp of its own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.pictures import alignment, geometry
from adaptcore.tools.pictures.ghosts import STRONG, ghost_weight
from adaptcore.tools.pictures.shots import Shots

SIDE = 384  # motions are learnt at this size
STEPS = 12
SETTLED = 5e-3  # in ratios or MOTION_UNITs: a step that changes no ghost above 45 dB
LONGEST_STEP = 0.3  # in the same units; the linearisation holds no further
FLAT = 0.01  # of the shots' contrast: weaker detail is mostly rounding
FAINT = 0.01  # a copy of a scene this weak is not worth another pass
LARGEST_RATIO = 0.85  # of α to β; closer shots would need dozens of passes, and come out as noise
SECOND_PEAK = 8.0  # standard scores; chance reaches about 6
NEAR = 3.0  # pixels; the steps find a smaller motion by themselves
MOTION_UNIT = 0.03  # of half the frame; puts motions on the scale of ratios
LEVELS = 3  # halvings of the size; smooth scenes have detail only in the last
OVERSAMPLING = 8.0  # pixels that share one error
CROSS = 0.1  # less than in judging, because the steps take the opposite ghost away too
STILL = 0.1  # pixels; scenes that moved less against each other leave no ghost that shows


@dataclass(frozen=True)
class Drift:
    """The scenes moved apart: the second shot shows P through the first warp, and Q through the second."""

    ratios: Floats
    warps: Floats

    def reach(self, to_frame: Floats) -> int:
        ends, ratio = 2 * geometry.corners((2, 2)) - 1, self.ratios[0] / self.ratios[1]
        moved = [np.abs((geometry.project(warp, ends) - ends) / to_frame.diagonal()[:2]).max() for warp in self.warps]
        return math.ceil((2 * math.log(FAINT) / math.log(max(ratio, FAINT)) + 1) * (sum(moved) + 2))

    def apply(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        alpha, beta = map(float, self.ratios)
        return [shots[0], alpha * shots[0] + (beta - alpha) * self.second_scene(shots, to_frame)]

    def second_scene(self, shots: list[Pixels], to_frame: Floats) -> Pixels:
        """Cancelling P leaves Q less a weaker, displaced copy of Q. A geometric series of copies takes that away."""
        (alpha, beta), shape = map(float, self.ratios), shots[0].shape
        on_p, on_q = np.linalg.inv(to_frame) @ self.warps @ to_frame
        step, ratio = np.linalg.inv(on_p) @ on_q, alpha / beta
        scene = _moved(shots[1], on_q, shape) / beta - ratio * _moved(shots[0], step, shape)
        while abs(ratio) > FAINT:
            scene, step, ratio = scene + ratio * _moved(scene, step, shape), step @ step, ratio * ratio
        return np.asarray(scene / (1 - ratio), np.float32)


def find_drifts(shots: Shots, ratios: Floats) -> Iterator[Drift]:
    """The two motions, starting from the α and β of one matrix and no motion; then from two distant matches."""
    shots = shots.reduced(SIDE)
    if start := _drift(np.sort(ratios), np.array([np.eye(3)] * 2)):
        yield from _follow(shots, start)
    if start := _two_peaks(shots):
        yield from _follow(shots, start)


def _follow(shots: Shots, drift: Drift) -> Iterator[Drift]:
    """Gauss-Newton steps. The scenes share the camera's turn, zoom and tilt, and each has its own shift."""
    (first, second), to_frame, levels = shots.greys, shots.to_frame, _levels(shots)
    for _ in range(STEPS):
        q = drift.second_scene([first, second], to_frame)
        normal, right = np.zeros((12, 12)), np.zeros(12)
        for i, scene in enumerate((first - q, q)):
            ratio, own = float(drift.ratios[i]), [3 * i, 3 * i + 1, 3 * i + 2, *range(6, 12)]
            rest = _moved(second, np.linalg.inv(to_frame) @ drift.warps[i] @ to_frame, first.shape) - ratio * first
            system = _regression(rest, scene, ratio, levels)
            normal[np.ix_(own, own)] += system[0]
            right[own] += system[1]
        step = np.linalg.solve(normal + np.eye(12), right)
        step *= min(1, LONGEST_STEP / (np.abs(step).max() + 1e-30))
        a, b, c, d, e, f = MOTION_UNIT * step[6:]
        changes = [np.eye(3) - [[a, b, x], [c, d, y], [-e, -f, 0]] for x, y in MOTION_UNIT * step[[[1, 2], [4, 5]]]]
        if not (moved := _drift(drift.ratios + step[[0, 3]], drift.warps @ changes)):
            return
        drift = moved
        if abs(step).max() < SETTLED:
            break
    if np.abs(np.diff(drift.warps[:, :2, 2], axis=0) / to_frame.diagonal()[:2]).max() > STILL:
        yield drift


def _two_peaks(shots: Shots) -> Drift | None:
    """Phase correlation finds one scene. Cancel that one, and it finds the other."""
    first, second = shots.greys
    reference = alignment.detail(first) * shots.seen
    near = alignment.best_shift(reference, alignment.detail(second))[1]
    moved = _moved(second, near, first.shape)
    ratio = _ratio(first, moved, shots.usable)
    peak, further = alignment.best_shift(reference, alignment.detail(moved - ratio * first))
    if peak < SECOND_PEAK or np.hypot(*further[:2, 2]) < NEAR:
        return None
    ratios = np.array([ratio, _ratio(first, _moved(moved, further, first.shape), shots.usable)])
    warps = shots.to_frame @ np.array([near, near @ further]) @ np.linalg.inv(shots.to_frame)
    return _drift(np.sort(ratios), warps[ratios.argsort()])


def _drift(ratios: Floats, warps: Floats) -> Drift | None:
    alpha, beta = ratios
    return Drift(np.array([np.clip(alpha, 0, LARGEST_RATIO * beta), beta]), warps) if beta > 0 else None


class _Level(NamedTuple):
    usable: Pixels
    to_frame: Floats
    floor: float


def _levels(shots: Shots) -> list[_Level]:
    levels, contrast = [], float(shots.greys[0].std())
    for side in math.sqrt(shots.seen.size) / 2 ** np.arange(LEVELS):
        small = shots.reduced(side)
        usable: np.ndarray = cv2.erode(small.usable, np.ones((5, 5), np.uint8), borderValue=(0,))
        levels.append(_Level(usable, small.to_frame, float(FLAT * contrast * side / SIDE) ** 2))
    return levels


def _motion_terms(ratio: float, detail: Pixels, to_frame: Floats) -> list[Pixels]:
    """How a ghost changes with its strength, its shift, and the six other parameters of a homography."""
    (x, y), (wide, tall) = geometry.places(detail.shape, to_frame), ratio * MOTION_UNIT / 2 / to_frame.diagonal()[:2]
    across, down = cv2.Sobel(detail, -1, 1, 0, ksize=1, scale=wide), cv2.Sobel(detail, -1, 0, 1, ksize=1, scale=tall)
    outward = across * x + down * y
    return [detail, across, down, across * x, across * y, down * x, down * y, outward * x, outward * y]  # type: ignore[list-item]


def _regression(rest: Pixels, scene: Pixels, ratio: float, levels: list[_Level]) -> tuple[Floats, Floats]:
    """The normal equations for the ghost of a scene in `rest`, trusting most where only that scene has detail."""
    normal, right = np.zeros(()), np.zeros(())
    for usable, to_frame, floor in levels:
        target, source = (_detail(resize(one, *usable.shape[::-1])) for one in (rest, scene))
        clutter, strength = (np.asarray(cv2.blur(one * one, (5, 5)), np.float32) for one in (target, source))
        rows = np.reshape(_motion_terms(ratio, source, to_frame), (-1, usable.size))
        weighted = rows * (usable * ghost_weight(clutter, strength, floor, STRONG * floor, CROSS)).ravel()
        normal, right = normal + weighted @ rows.T, right + weighted @ target.ravel()
    return normal / OVERSAMPLING, right / OVERSAMPLING


def _ratio(first: Pixels, second: Pixels, usable: Pixels) -> float:
    """The second's detail over the first's, where the two are most alike."""
    a, b = _detail(first), _detail(second)
    own, shared, others = (cv2.blur(one * usable, (7, 7))[::4, ::4].ravel() for one in (a * a, a * b, b * b))
    floor = (FLAT * first.std()) ** 2
    alike = shared / np.sqrt((own + floor) * (others + floor))
    best = alike >= np.percentile(alike, 95)
    return float(np.median(shared[best] / (own[best] + 1e-20)))


def _detail(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), 0.8) - cv2.GaussianBlur(pixels, (0, 0), 2.0))


def _moved(pixels: Pixels, warp: np.ndarray, shape: tuple[int, ...]) -> Pixels:
    return geometry.resample(pixels, warp, shape, cv2.INTER_CUBIC)
