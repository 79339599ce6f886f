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
MOST_LOST, LARGEST_SIDE = 7500, 448  # values, and pixels: the size that is solved for; finer detail is the guide's
NEARLY_BURNT = 0.9
SUSPECT = 0.98  # JPEG's coarse colours leave much of a clipped area this far under white
LOST = 0.03  # of a pixel at that size; with less of it burnt, it is about right as it is
SURROUND = 4.0  # pixels: how far around the highlights each scene's usual edges are measured
SPARSITY = 0.5  # the exponent of an edge's cost; under 1, a whole edge in one scene costs less than half in each
FLAT = 0.004  # a lower edge is rounding
FAINT = 3e-4  # finer detail tells nothing of its scene
SLACK = 1e-9  # holds an area that touches no known pixel
LEAST_DOUBT = 0.028  # a variance: a blank area can be wrong too, by an edge at its rim
ROUNDS = 10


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
        mask = (shots.pixels[i] > SUSPECT).astype(np.float32)
        side = min(LARGEST_SIDE, (MOST_LOST / sum(cv2.mean(mask))) ** 0.5)
        small = shots.reduced(side)
        pictures = small.pixels[i], small.pixels[guide], geometry.reduced(mask, side)
        shot, guiding, lost = (np.array(cv2.split(one), float) for one in pictures)
        ratios = np.array([unmixing.ratios(matrix, i, guide) for matrix in W]).T[..., None]
        maps = _restored(shot, guiding, lost, small.seen > 0, ratios)
        gain, rest, doubt = (np.asarray(cv2.merge(list(one)), np.float32) for one in maps)
        found.append(Highlights(i, guide, shares[i], small.to_frame, gain, rest, doubt))
    return found


class _Edges(NamedTuple):
    """The differences between neighbours of which one is lost in some colour: `of_lost` · lost values + `of_known`.

    They are (colour, edge), flat in `of_lost`. `beside` averages, for each edge, those that share a pixel with it.
    """

    of_lost: "scipy.sparse.csr_array"
    of_known: Floats
    in_guide: Floats
    beside: "scipy.sparse.csr_array"

    def solve(self, weights: Floats, heights: Floats, pull: Floats, towards: Floats | float) -> Floats:
        """The lost values whose edges are nearest to `heights`, each also drawn by `pull` towards a value."""
        weighted, pull = self.of_lost.T * np.tile(weights, len(heights)), pull + SLACK
        normal = weighted @ self.of_lost + scipy.sparse.diags_array(pull)
        wanted = weighted @ (heights - self.of_known).ravel() + pull * towards
        return scipy.sparse.linalg.spsolve(normal.tocsc(), wanted, permc_spec="MMD_AT_PLUS_A")  # suits a symmetric one


def _edges(shot: Floats, guide: Floats, lost: np.ndarray, seen: np.ndarray) -> _Edges:
    index = np.arange(seen.size).reshape(seen.shape)
    pairs = np.hstack([[index[:, 1:].ravel(), index[:, :-1].ravel()], [index[1:].ravel(), index[:-1].ravel()]])
    pairs = pairs[:, lost.any(axis=0).ravel()[pairs].any(axis=0) & seen.ravel()[pairs].all(axis=0)]
    pixels = scipy.sparse.eye_array(seen.size, format="csr")
    difference = pixels[pairs[0]] - pixels[pairs[1]]
    of_lost = scipy.sparse.block_diag([difference[:, plane.ravel()] for plane in lost], format="csr")
    of_known, in_guide = (one.reshape(len(one), -1) @ difference.T for one in (shot * ~lost, guide))
    ends = abs(difference)
    return _Edges(of_lost, of_known, in_guide, ends / (2 * np.maximum(ends.sum(axis=0), 1)) @ ends.T)


def _restored(shot: Floats, guide: Floats, mask: np.ndarray, seen: np.ndarray, ratios: Floats) -> list[Floats]:
    """Gain, rest and doubt. Pictures are (colour, row, column), and `ratios` is (scene, colour, 1)."""
    lost, whole, doubt = (mask > LOST) & seen, shot.copy(), np.zeros(shot.shape)
    around = cv2.GaussianBlur(mask.mean(axis=0), (0, 0), SURROUND) * (seen & ~lost) + SLACK
    misfits = (np.hypot(*np.gradient(shot - ratio[..., None] * guide, axis=(1, 2))) + FAINT for ratio in ratios)
    odds = np.array([np.average(misfit**SPARSITY, weights=around) for misfit in misfits]) ** (-2 / SPARSITY)
    chances = odds / odds.sum()  # that an edge near the highlights is each scene's
    usual = np.tensordot(chances, ratios, 1)
    if lost.any():
        edges = _edges(shot, guide, lost, seen)
        whole[lost] = _sparsest(edges, ratios, chances, shot[lost])
        guide_alone = edges._replace(of_known=np.zeros_like(edges.of_known))
        detail = guide_alone.solve(np.ones_like(edges.in_guide[0]), edges.in_guide, np.zeros(lost.sum()), 0.0)
        doubt[lost] = np.tensordot(chances, (ratios - usual) ** 2, 1).mean() * detail**2 + LEAST_DOUBT
    # The maps go on past the rim of what all shots see, because the outputs' margin repeats that rim.
    rows, columns = scipy.ndimage.distance_transform_edt(~seen, return_distances=False, return_indices=True)
    whole, guide = whole[:, rows, columns], guide[:, rows, columns]
    own, guiding = (one - _blurred(one, 1) for one in (whole, guide))
    shared, energy = (_blurred(one * guiding, 1.5) for one in (own, guiding))
    gain = np.clip((shared + FAINT**2 * usual[..., None]) / (energy + FAINT**2), ratios.min(), ratios.max())
    return [gain, whole - gain * guide, doubt]


def _blurred(planes: Floats, sigma: float) -> Floats:
    return np.array([cv2.GaussianBlur(plane, (0, 0), sigma) for plane in planes])


def _sparsest(edges: _Edges, ratios: Floats, chances: Floats, white: Floats) -> Floats:
    """The lost values, by iteratively reweighted least squares.

    All colours share an edge's weights, so one that is not burnt out tells the others whose edge it is.
    """
    weights, pull = np.tile(chances[:, None], edges.in_guide.shape[1]), np.zeros(len(white))
    for _ in range(ROUNDS):
        total = weights.sum(axis=0)
        values = edges.solve(total, ratios[..., 0].T @ weights / total * edges.in_guide, pull, white)
        heights = (edges.of_lost @ values).reshape(edges.of_known.shape) + edges.of_known
        unexplained = ((heights - ratios * edges.in_guide) ** 2).mean(axis=1)
        weights = ((unexplained + unexplained @ edges.beside.T) / 2 + FLAT**2) ** (SPARSITY / 2 - 1)
        pull = (values < white) * weights.sum(axis=0).mean()
    return values
