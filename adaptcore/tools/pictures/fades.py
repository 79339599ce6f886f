"""Ours: a pair whose mixture varies across the frame, as when a reflection fades.

The first shot is P + Q and the second αP + βQ, with α < β. So the second less α times the first holds no P, and less β
times the first no Q. Where the detail of these two is alike, α or β is wrong there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.threads import gather
from adaptcore.files.raster import Pixels, average
from adaptcore.tools.pictures import edges, geometry, ghosts
from adaptcore.tools.pictures.shots import WHOLE, Shots

REDUCTIONS = (1, 2, 4, 8, 16)  # fine texture leaves gaps only at the first, and smooth scenes have detail at the last
PATCH = 4  # pixels a side
NOISE = 0.4  # grey levels in a difference, after the blur
GRAIN = 3.5  # or this many times the shots' own grain, if that is more
STRONG = 30.0  # detail under this many noise powers may be noise
CROSS = 0.3  # under this share of the other's, it may be its ghost
TYPICAL = np.array([10, 0.2, 0.2, 0.02, 0.02, 0.02])  # of a ratio: its level, slopes and curvatures
SMALLEST_RATIO = 0.01
NARROWEST = 0.15  # of β − α at the centre; where a fade would bring the two closer, all that comes out is noise
FADE_EVIDENCE = 20.0  # chance seldom gives half of this
DISAGREEMENT = 0.25  # of a fade's power: without the finest detail, real ones change by less, and JPEG's by more
STEPS, LONGEST_STEP = 8, 0.3
SETTLED = 5e-3  # a step in the ratios that changes no ghost above 45 dB


@dataclass(frozen=True)
class Fade:
    """α and β are quadratics in x and y, with the coefficients `ratios`. Of all but their first, `noise` holds the
    covariances that noise gives, and `misfit` those from parts of the frame that disagree.
    """

    ratios: Floats
    noise: Floats
    misfit: Floats

    @property
    def evidence(self) -> float:
        """The squared standard score of the ratio that more surely varies."""
        shapes = self.ratios[:, 1:, None]
        return float((shapes.mT @ np.linalg.solve(self.noise + self.misfit, shapes)).max())

    def reach(self, to_frame: Floats) -> int:
        return 0

    def apply(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        """The pair as it would be with the centre's ratios everywhere."""
        first, second = shots
        terms, upright = _quadratic(*geometry.places(first.shape, to_frame)), (*first.shape[:2], 1)[: first.ndim]
        alphas, betas = (np.reshape(sum(map(np.multiply, row, terms)), upright) for row in self.ratios.astype("f4"))
        alpha, beta = map(float, self.ratios[:, 0])
        return [
            first,
            alpha * first + (second - alphas * first) / np.maximum((betas - alphas) / (beta - alpha), NARROWEST),
        ]

    def effects(self, shots: Shots) -> list[float]:
        """The power that the fade, and each of its errors, moves between P and Q; over the fainter one's."""
        (first, second), (alpha, beta) = shots.samples(shots.greys), self.ratios[:, 0]
        scenes = np.array([beta * first - second, second - alpha * first])
        terms = shots.samples(np.broadcast_arrays(*_quadratic(*geometry.places(shots.seen.shape, shots.to_frame))[1:]))
        moved = np.array([np.cov(terms * scene) for scene in scenes]) / scenes.var(axis=1).min() / (beta - alpha) ** 2
        shapes = self.ratios[:, 1:, None]
        return [float(np.vdot(moved, one)) for one in (shapes * shapes.mT, self.noise, self.misfit)]


class _Patches(NamedTuple):
    """For each patch and direction, the means of first², first · second and second² of the shots' differences."""

    products: Pixels
    noise: Pixels
    places: Pixels


def find_fade(shots: Shots, ratios: Floats) -> Fade | None:
    """JPEG drops a faint scene's finest detail in some places only, which passes for a fade. Coarser detail tells."""
    patches = list(_patches(shots))
    fade, coarser = _fitted(patches, ratios), patches[2:]  # without the finest, across and down
    if not (fade and fade.evidence > FADE_EVIDENCE and coarser):
        return fade
    if coarse := _fitted(coarser, ratios):
        apart = replace(fade, ratios=np.hstack([fade.ratios[:, :1], (fade.ratios - coarse.ratios)[:, 1:]]))
        if apart.effects(shots.small)[0] < DISAGREEMENT * fade.effects(shots.small)[0]:
            return fade
    return coarse


def _fitted(patches: list[_Patches], ratios: Floats) -> Fade | None:
    """By Newton steps from the α and β of one matrix. None if the two ratios cross."""
    (first, shared, second), noise, places = map(np.hstack, zip(*patches, strict=True))
    terms = np.array(_quadratic(*places))
    square = np.minimum((places + 1) / 2 * edges.BOARD, edges.BOARD - 1).astype(int).T @ [1, edges.BOARD]
    rows = np.sort(ratios)[:, None] * np.eye(len(TYPICAL))[0]
    for _ in range(STEPS):
        fields = rows.astype(np.float32) @ terms
        own, floor = np.maximum(second - 2 * fields * shared + fields**2 * first, 0), noise * (1 + fields**2)
        other, gap = own[::-1], np.maximum(fields[1] - fields[0], SMALLEST_RATIO)
        weights = ghosts.ghost_weight(own, other, floor, STRONG * floor[::-1], CROSS)
        alike = (second - fields.sum(axis=0) * shared + fields.prod(axis=0) * first) / gap
        pulls = terms * (weights * alike * np.array([[-1], [1]], np.float32))[:, None]
        prior = (TYPICAL * np.maximum(rows[:, :1], SMALLEST_RATIO)) ** -2.0
        normal = (terms * (weights * other / gap**2)[:, None]) @ terms.T + prior[:, None] * np.eye(len(TYPICAL))
        steps = np.linalg.solve(normal, (pulls.sum(axis=2) - prior * rows)[..., None])[..., 0]
        rows = rows + steps * LONGEST_STEP / np.maximum(np.abs(steps).max(axis=1, keepdims=True), LONGEST_STEP)
        if np.abs(steps).max() < SETTLED:
            break
    # A real fade shows in every square. One that a few chance edges made is contradicted by the rest.
    inverse = np.linalg.inv(normal)[:, 1:]
    scatter = inverse @ np.array([[np.bincount(square, pull) for pull in one] for one in pulls])
    return Fade(rows, inverse[..., 1:], scatter @ scatter.mT) if rows[1, 0] > rows[0, 0] else None


def _patches(shots: Shots) -> Iterator[_Patches]:
    reductions = [reduction for reduction in REDUCTIONS if min(shots.usable.shape) // reduction > PATCH]

    def measured(grey: Pixels) -> tuple[float, list[list[Pixels]]]:
        return ghosts.grain_power(grey, shots.seen), [_slopes(average(grey, reduction)) for reduction in reductions]

    grains, slopes = zip(*gather(measured, shots.greys), strict=True)
    noise = max((NOISE * edges.grey_level(shots.greys)) ** 2, GRAIN * min(grains))
    for reduction, *both in zip(reductions, *slopes, strict=True):
        usable = cv2.erode(average(shots.usable, reduction), np.ones((3, 3), np.uint8))
        keep = average(usable[:-1, :-1], PATCH) > WHOLE
        to_frame = shots.to_frame @ geometry.scaling((1, 1), (reduction * PATCH,) * 2)
        places = np.array([one[keep] for one in np.broadcast_arrays(*geometry.places(keep.shape, to_frame))])
        for first, second in zip(*both, strict=True):  # each direction apart, since an edge hides only one
            products = [average(a * b, PATCH)[keep] for a, b in ((first, first), (first, second), (second, second))]
            yield _Patches(np.array(products), np.full(keep.sum(), noise / reduction**2, np.float32), places)


def _slopes(grey: Pixels) -> list[Pixels]:
    """Across and down, without grain or shading."""
    smooth = cv2.GaussianBlur(grey, (7, 7), 1)
    detail: np.ndarray = smooth - cv2.GaussianBlur(smooth, (13, 13), 2)
    return [beside - detail[:-1, :-1] for beside in (detail[:-1, 1:], detail[1:, :-1])]


def _quadratic(x: Pixels, y: Pixels) -> list[Pixels]:
    return [np.ones_like(x), x, y, x * x, x * y, y * y]
