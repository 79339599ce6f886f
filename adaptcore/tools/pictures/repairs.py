"""Ours: making shots a plain sum of their scenes, where they are not, so that one matrix unmixes them.

A repair holds no sizes in pixels: `to_frame` places any window of shots, at any size, in frame coordinates.
For a pair, write the first shot as P + Q and the second as αP + βQ, with α < β.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.pictures import alignment, geometry
from adaptcore.tools.pictures.ghosts import ghost_weight
from adaptcore.tools.pictures.shots import Shots

SIDE = 384  # repairs are learnt at this size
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
TYPICAL_FADE = np.array([10, 0.2, 0.2, 0.005, 0.005, 0.005])  # of a ratio: its level, slopes and curvatures
SLIGHTEST_FADE = 0.06  # of β, from the centre to an edge; chance gives less
SQUARES, SCATTER_WEIGHT = 6, 4.0  # a side, whose disagreement is a fade's error; the fit has absorbed most of it
CROSS = 0.1  # less than in judging, because the steps take the opposite ghost away too
STILL = 0.1  # pixels; scenes that moved less against each other leave no ghost that shows


class Repair(Protocol):
    def reach(self, to_frame: Floats) -> int:
        """How many pixels around a window the repair reads."""

    def apply(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]: ...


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


@dataclass(frozen=True)
class Fade:
    """The mixture varies across the frame: α and β are quadratics in x and y, with these coefficients.

    `evidence` is the squared standard score of the surer of their two slopes.
    """

    ratios: Floats
    evidence: float = 0.0

    def reach(self, to_frame: Floats) -> int:
        return 0

    def apply(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        alpha, beta = map(float, self.ratios[:, 0])
        return [shots[0], alpha * shots[0] + (beta - alpha) * self.second_scene(shots, to_frame)]

    def fields(self, shape: tuple[int, ...], to_frame: Floats) -> tuple[Pixels, Pixels]:
        terms = _quadratic(*geometry.places(shape, to_frame))
        alpha, beta = (sum(map(np.multiply, row.astype(np.float32), terms)) for row in self.ratios)
        upright = (*shape[:2], 1)[: len(shape)]  # so that they multiply every colour
        return np.reshape(alpha, upright), np.reshape(beta, upright)

    def second_scene(self, shots: list[Pixels], to_frame: Floats) -> Pixels:
        alpha, beta = self.fields(shots[0].shape, to_frame)
        least = (1 - LARGEST_RATIO) * float(self.ratios[1, 0] - self.ratios[0, 0])
        return (shots[1] - alpha * shots[0]) / np.maximum(beta - alpha, least)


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
            system = _regression(rest, scene, partial(_motion_terms, ratio), levels)
            normal[np.ix_(own, own)] += system[0]
            right[own] += system[1][:, 0]
        step = _step(normal + np.eye(12), right)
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


def find_fades(shots: Shots, ratios: Floats) -> Iterator[Fade]:
    """How a pair's mixture varies, starting from the α and β of one matrix."""
    shots = shots.reduced(SIDE / 2)
    (first, second), to_frame, levels = shots.greys, shots.to_frame, _levels(shots)
    fade = Fade(np.sort(ratios)[:, None] * np.eye(len(TYPICAL_FADE))[0])
    for _ in range(STEPS):
        q, steps, evidence = fade.second_scene([first, second], to_frame), [], 0.0
        for row, field, scene in zip(fade.ratios, fade.fields(first.shape, to_frame), (first - q, q), strict=True):
            normal, by_square = _regression(second - field * first, scene, _fade_terms, levels, SQUARES)
            prior = (TYPICAL_FADE * max(row[0], FAINT)) ** -2.0
            steps.append(_step(normal + np.diag(prior), by_square.sum(axis=1) - prior * row))
            evidence = max(evidence, _slope_evidence(row, normal + np.diag(prior), by_square))
        fade = Fade(fade.ratios + steps, evidence)
        if np.abs(steps).max() < SETTLED:
            break
    alpha, beta = fade.ratios[:, 0]
    if beta > alpha and np.linalg.norm(fade.ratios[:, 1:]) > SLIGHTEST_FADE * beta:
        yield fade


def _slope_evidence(row: Floats, normal: Floats, by_square: Floats) -> float:
    """A real fade shows in every square. One that a few chance edges made is contradicted by the rest."""
    inverse = np.linalg.inv(normal)
    scatter = inverse[1:3] @ by_square
    return float(row[1:3] @ np.linalg.solve(inverse[1:3, 1:3] + SCATTER_WEIGHT * scatter @ scatter.T, row[1:3]))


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


def _fade_terms(detail: Pixels, to_frame: Floats) -> list[Pixels]:
    return [detail * term for term in _quadratic(*geometry.places(detail.shape, to_frame))]


def _regression(
    rest: Pixels, scene: Pixels, terms: Callable[[Pixels, Floats], list[Pixels]], levels: list[_Level], squares: int = 1
) -> tuple[Floats, Floats]:
    """The normal equations for the ghost of a scene in `rest`, trusting most where only that scene has detail.

    The right side has a column for each square of a board laid over the frame.
    """
    normal, right = np.zeros(()), np.zeros(())
    for usable, to_frame, floor in levels:
        target, source = (_detail(resize(one, *usable.shape[::-1])) for one in (rest, scene))
        clutter, strength = (np.asarray(cv2.blur(one * one, (5, 5)), np.float32) for one in (target, source))
        weight = usable * ghost_weight(clutter, strength, floor, CROSS)
        rows = np.reshape(terms(source, to_frame), (-1, weight.size))
        weighted = rows * weight.ravel()
        down, across = (np.eye(squares, dtype=np.float32)[np.arange(side) * squares // side] for side in usable.shape)
        sums = down.T @ (weighted.reshape(-1, *usable.shape) * target) @ across
        normal, right = normal + weighted @ rows.T, right + sums.reshape(len(rows), -1)
    return normal / OVERSAMPLING, right / OVERSAMPLING


def _step(normal: Floats, right: Floats) -> Floats:
    step = np.linalg.solve(normal, right)
    return step * min(1, LONGEST_STEP / (np.abs(step).max() + 1e-30))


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


def _quadratic(x: Pixels, y: Pixels) -> list[Pixels]:
    return [np.ones_like(x), x, y, x * x, x * y, y * y]
