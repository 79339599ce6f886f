"""From aligned shots to an unmixing matrix: how many scenes there are, their order and their signs."""

from dataclasses import dataclass
from itertools import permutations

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica.estimator import FastICA
from adaptcore.core.ica.whitening import Whitened
from adaptcore.files.raster import Pixels
from adaptcore.tools.pictures import edges, geometry
from adaptcore.tools.pictures.shots import Shots

FEWEST_PATCHES = 16
PIXELS_SIDE = 512  # the paper's pictures
BROAD_SIDE = 32  # grain averages out at this size, and a scene does not
FADES_TO = 0.12  # a difference that keeps less of its contrast at BROAD_SIDE is grain
ROUNDING = 0.005  # of the shots' contrast: a broad difference this faint is JPEG's doing
STRONGEST_RATIO = 20.0  # of a scene's strength in two shots; beyond it, one shot has none of the scene
STEPS_SHOWN = 12  # of each component's search


@dataclass(frozen=True)
class Unmixing:
    """W has a row for each scene, of no particular length. `steps` are the matrices on the way to it."""

    W: Floats
    steps: list[Floats]
    converged: bool


def count_scenes(shots: Shots) -> int:
    """The principal components of the shots that hold more than grain."""
    small = shots.small
    weight = geometry.reduced(small.usable, BROAD_SIDE)
    broad = [
        geometry.reduced(grey * small.usable, BROAD_SIDE).ravel() / (weight.ravel() + 1e-12) for grey in small.greys
    ]
    powers, directions = np.linalg.eigh(np.cov(broad, aweights=weight.ravel()))
    rows = np.s_[:: max(1, len(shots.usable) // len(small.usable))]  # spaced rows keep the grain
    mask, greys = shots.usable[rows].astype(np.uint8), [grey[rows] for grey in shots.greys]
    contrast = np.array([cv2.meanStdDev(one, mask=mask)[1].item() for one in _combined(directions.T, greys)])
    return int(np.count_nonzero(powers > np.maximum(FADES_TO * contrast, ROUNDING * contrast[-1]) ** 2))


def learn(shots: Shots, scenes: int, method: str, seed: int) -> Unmixing:
    basis = _basis(shots, shots.small.greys, scenes)
    greys = shots.greys if scenes == len(shots.greys) else _combined(basis, shots.greys)
    found = edges.find_edges(greys, shots.usable)
    if len(found.coarse) < FEWEST_PATCHES:
        raise InputError("The pictures are too small, or overlap too little, to separate.")
    if on_edges := method == "edges":
        samples = found.samples
    else:
        small = shots.reduced(PIXELS_SIDE)
        samples = np.ascontiguousarray((basis @ small.samples(small.greys)).T)
    try:
        data = Whitened(samples, scenes)
    except InputError:
        raise InputError(f"These pictures have too few edges of their own to give {scenes} scenes.") from None
    tolerance = edges.SETTLED if on_edges else 1e-6  # the refinement finishes ours; the paper's is its own
    ica = FastICA(method="third-order-descent", polish=on_edges, tol=tolerance, max_iter=100, random_state=seed)
    W, converged = ica.fit_whitened(data).components_, ica.converged_
    if on_edges:
        W, converged = edges.refine(found.fine, found.coarse, W)
    *steps, W = (arranged(one @ basis, shots) for one in (*_search_steps(ica, data), W))
    return Unmixing(W, steps, converged)


def for_each_colour(shots: Shots, W: Floats) -> tuple[Floats, float]:
    """A matrix for each colour, starting from the one for grey; and the log odds that they differ."""
    found = []
    for planes, small in zip(shots.colours(), shots.small.colours(), strict=True):
        basis = _basis(shots, small, len(W))
        patches = edges.coarse_patches(_combined(basis, planes), shots.usable)
        found.append(edges.adjust(patches, W @ basis.T @ basis, basis))
    matrices, odds = zip(*found, strict=True)
    return np.array(matrices), sum(odds)


def arranged(W: Floats, shots: Shots) -> Floats:
    """Light adds, so the mixing matrix is positive. Scenes come in the order of the shots that show most of them."""
    mixing, scenes = np.linalg.pinv(W) / shots.contrasts[:, None], np.arange(len(W))
    homes = np.array(list(permutations(range(len(mixing)), len(W))))
    order = homes[np.abs(mixing)[homes, scenes].prod(axis=1).argmax()].argsort()
    return (W * np.where(mixing.sum(axis=0) < 0, -1, 1)[:, None])[order]


def ratios(W: Floats, shot: int = 1, other: int = 0) -> Floats:
    """Each scene's strength in one shot over that in another."""
    mixing = np.linalg.pinv(W)
    return mixing[shot] / np.maximum(mixing[other], np.abs(mixing[shot]) / STRONGEST_RATIO)


def _basis(shots: Shots, small: list[Pixels], scenes: int) -> Floats:
    """Orthonormal combinations of the shots that keep the scenes, and average out the grain of any spare shots."""
    if scenes == len(small):
        return np.eye(scenes)
    return np.linalg.eigh(np.cov(shots.small.samples(small)))[1][:, -scenes:].T


def _combined(weights: Floats, planes: list[Pixels]) -> list[Pixels]:
    return list(np.tensordot(weights.astype(np.float32), planes, 1))


def _search_steps(fit: FastICA, data: Whitened) -> list[Floats]:
    """An unmixing matrix for each step that FastICA took."""
    rows, steps = np.array([extraction.path[0] for extraction in fit.extractions_]), []
    for i, extraction in enumerate(fit.extractions_[:-1]):
        for w in extraction.path[:STEPS_SHOWN]:
            rows[i] = w
            steps.append(np.linalg.qr(rows.T)[0].T @ data.K)
        rows[i] = extraction.path[-1]
    return steps
