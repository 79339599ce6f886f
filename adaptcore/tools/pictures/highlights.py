"""Ours: restoring highlights that one shot clips, from the shot that holds them best.

An edge belongs to one scene, so its height in the clipped shot is its height in the guide times that scene's ratio.
The lost values are those that give most edges to a single scene, join their surroundings, and are at least white.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import scipy

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels
from adaptcore.tools.pictures import geometry, unmixing
from adaptcore.tools.pictures.shots import BURNT, Shots, burnt

NOTICED = 1e-3  # of the frame; less is a few sparkles
MOST_LOST, LARGEST_SIDE = 5000, 448  # pixels: the size at which lost values are solved for; finer detail is the guide's
NEARLY_BURNT = 0.9
LOST = 0.15  # of a pixel at that size; with less of it burnt, it is about right as it is
SURROUND = 4.0  # pixels: how far around the highlights each scene's usual edges are measured
SPARSITY = 0.5  # the exponent of an edge's cost; under 1, a whole edge in one scene costs less than half in each
FLAT = 0.002  # a lower edge is rounding
FAINT = 3e-4  # finer detail tells nothing of its scene
SLACK = 1e-9  # holds an area that touches no known pixel
ROUNDS = 14


@dataclass(frozen=True)
class Highlights:
    """Where shot `clipped` is burnt out, it is about `gain` times shot `guide`, plus `rest`. Both are small maps.

    `doubt` is the variance that this may be wrong by, at each of their pixels.
    """

    clipped: int
    guide: int
    share: float
    to_frame: Floats
    gain: Pixels
    rest: Pixels
    doubt: Pixels

    def apply(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        shot, warp = shots[self.clipped], np.linalg.inv(self.to_frame) @ to_frame
        gain, rest = (geometry.resample(one, warp, shot.shape, cv2.INTER_LINEAR) for one in (self.gain, self.rest))
        touched = cv2.dilate(shot, np.ones((3, 3), np.uint8)) > BURNT  # aligning has mixed clipped values into these
        restored = np.where(touched & (shot > NEARLY_BURNT), np.maximum(shot, gain * shots[self.guide] + rest), shot)
        return [restored if i == self.clipped else one for i, one in enumerate(shots)]


def find_highlights(shots: Shots, scenes: int, seed: int) -> list[Highlights]:
    """A repair for each shot that burns out where the darkest does not."""
    masks = list(map(burnt, shots.pixels))
    guide = int(np.argmin(list(map(np.count_nonzero, masks))))
    shares = {i: np.count_nonzero(mask & ~masks[guide]) / mask.size for i, mask in enumerate(masks)}
    if not (clipped := [i for i, share in shares.items() if share > NOTICED]):
        return []
    found = []
    W = unmixing.for_each_colour(shots, unmixing.learn(shots, scenes, "edges", seed).W)[0]
    for i in clipped:
        side = min(LARGEST_SIDE, (MOST_LOST / masks[i].mean()) ** 0.5)
        small, lost = shots.reduced(side), geometry.reduced(masks[i].astype(np.float32), side)
        colours = [
            _restored(planes[i], planes[guide], mask, small.seen > 0, unmixing.ratios(matrix, i, guide))
            for planes, mask, matrix in zip(small.colours(), cv2.split(lost), W, strict=True)
        ]
        maps = (np.asarray(cv2.merge(planes), np.float32) for planes in zip(*colours, strict=True))
        found.append(Highlights(i, guide, shares[i], small.to_frame, *maps))
    return found


class _Edges(NamedTuple):
    """The differences between neighbours of which one is lost: `of_lost` · lost values + `of_known`."""

    of_lost: "scipy.sparse.csr_array"
    of_known: Floats
    in_guide: Floats

    def solve(self, weights: Floats, heights: Floats, pull: Floats, towards: Floats | float) -> Floats:
        """The lost values whose edges are nearest to `heights`, each also drawn by `pull` towards a value."""
        weighted, pull = self.of_lost.T * weights, pull + SLACK
        normal = weighted @ self.of_lost + scipy.sparse.diags_array(pull)
        return scipy.sparse.linalg.spsolve(normal.tocsc(), weighted @ (heights - self.of_known) + pull * towards)


def _edges(shot: Pixels, guide: Pixels, lost: np.ndarray, seen: np.ndarray) -> _Edges:
    index = np.arange(lost.size).reshape(lost.shape)
    pairs = np.hstack([[index[:, 1:].ravel(), index[:, :-1].ravel()], [index[1:].ravel(), index[:-1].ravel()]])
    pairs = pairs[:, lost.ravel()[pairs].any(axis=0) & seen.ravel()[pairs].all(axis=0)]
    pixels = scipy.sparse.eye_array(lost.size, format="csr")
    difference = pixels[pairs[0]] - pixels[pairs[1]]
    return _Edges(difference[:, lost.ravel()], difference @ (shot * ~lost).ravel(), difference @ guide.ravel())


def _restored(shot: Pixels, guide: Pixels, mask: np.ndarray, seen: np.ndarray, ratios: Floats) -> list[Floats]:
    """One colour's gain, rest and doubt."""
    lost, whole, doubt = (mask > LOST) & seen, shot.astype(float), np.zeros(shot.shape)
    around = cv2.GaussianBlur(mask, (0, 0), SURROUND) * (seen & ~lost) + SLACK
    misfits = (np.hypot(*np.gradient(shot - ratio * guide)) + FLAT / 10 for ratio in ratios)
    odds = np.array([np.average(misfit**SPARSITY, weights=around) for misfit in misfits]) ** (-2 / SPARSITY)
    chances = odds / odds.sum()  # that an edge near the highlights is each scene's
    if lost.any():
        edges = _edges(shot, guide, lost, seen)
        whole[lost] = _sparsest(edges, ratios, chances, shot[lost])
        guide_alone = edges._replace(of_known=np.zeros_like(edges.of_known))
        detail = guide_alone.solve(np.ones_like(edges.in_guide), edges.in_guide, np.zeros(lost.sum()), 0.0)
        doubt[lost] = np.cov(ratios, aweights=chances, ddof=0) * detail**2
    # The maps go on past the rim of what all shots see, because the outputs' margin repeats that rim.
    nearest = tuple(scipy.ndimage.distance_transform_edt(~seen, return_distances=False, return_indices=True))
    whole, guide = whole[nearest], guide[nearest]
    own, guiding = (one - cv2.GaussianBlur(one, (0, 0), 1) for one in (whole, guide.astype(float)))
    shared, energy = (cv2.GaussianBlur(one * guiding, (0, 0), 1.5) for one in (own, guiding))
    gain = np.clip((shared + FAINT**2 * ratios @ chances) / (energy + FAINT**2), ratios.min(), ratios.max())
    return [gain, whole - gain * guide, doubt]


def _sparsest(edges: _Edges, ratios: Floats, chances: Floats, white: Floats) -> Floats:
    """The lost values, by iteratively reweighted least squares."""
    weights, pull = np.tile(chances[:, None], len(edges.in_guide)), np.zeros(len(white))
    for _ in range(ROUNDS):
        total = weights.sum(axis=0)
        values = edges.solve(total, ratios @ weights / total * edges.in_guide, pull, white)
        unexplained = edges.of_lost @ values + edges.of_known - ratios[:, None] * edges.in_guide
        weights = (unexplained**2 + FLAT**2) ** (SPARSITY / 2 - 1) * chances[:, None] ** (SPARSITY / 4)
        pull = (values < white) * weights.sum(axis=0).mean()
    return values
