"""From aligned grey pictures to an unmixing matrix with a fixed order, sign and brightness."""

from dataclasses import dataclass
from itertools import combinations, permutations

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica.estimator import FastICA
from adaptcore.core.ica.scores import sir_db
from adaptcore.core.ica.whitening import Whitened
from adaptcore.files.raster import Pixels, shrink_to
from adaptcore.tools.pictures import edges
from adaptcore.tools.pictures.alignment import RELATED, detail, likeness


@dataclass(frozen=True)
class Unmixing:
    """outputs = W·inputs + offsets. `steps` are the matrices on the way to W, from the identity on."""

    W: Floats
    offsets: Floats
    steps: list[Floats]
    converged: bool
    agreement_db: float
    dependence: float
    unrelated: list[int]


def learn(greys: list[Pixels], usable: Pixels, names: list[str], method: str, seed: int) -> Unmixing:
    pixels = pixel_rows(greys, usable)
    _refuse_copies(greys, pixels, names)
    found, n = edges.find_edges(greys, usable), len(greys)
    if len(found.coarse) < 16:
        raise InputError("The pictures are too small, or overlap too little, to separate.")
    details = [detail(shrink_to(grey, 384)) * shrink_to(usable, 384) for grey in greys]
    linked = {i for pair in combinations(range(n), 2) if likeness(*(details[i] for i in pair)) > RELATED for i in pair}
    unrelated = [i for i in range(n) if i not in linked]

    try:
        data = Whitened(found.samples if method == "edges" else np.ascontiguousarray(pixel_rows(greys, usable, 512)), n)
    except InputError:
        raise InputError(f"{', '.join(names)} have too few edges of their own to be separated.") from None
    fits = [
        FastICA(
            polish=method == "edges", tol=1e-4 if method == "edges" else 1e-6, max_iter=100, random_state=start
        ).fit_whitened(data)
        for start in np.random.default_rng(seed).spawn(3)
    ]
    W, converged = fits[0].components_, fits[0].converged_
    if method == "edges":
        W, converged = edges.refine(found.fine, found.coarse, W)
        restarts = [
            edges.refine(found.fine.half(colour), found.coarse.half(colour), fit.components_)[0]
            for colour, fit in enumerate(fits[1:])
        ]
    else:
        restarts = [fit.components_ for fit in fits[1:]]
    mixing = np.linalg.pinv(W / (W @ pixels.T).std(axis=1)[:, None])
    first, second = (_arranged(restart, pixels) @ mixing for restart in restarts)
    agreement = float(
        sir_db(
            first
            / np.abs(first).max(axis=1, keepdims=True)
            @ np.linalg.pinv(second / np.abs(second).max(axis=1, keepdims=True))
        ).min()
    )

    W, offsets = presentable(W, pixels)
    steps = [np.eye(n), *_search_steps(fits[0], data), W]
    left_over = max(edges.dependence(found.coarse, W), _displaced_ghost(greys, usable, W))
    return Unmixing(W, offsets, steps, converged, agreement, left_over, unrelated)


def _displaced_ghost(greys: list[Pixels], usable: Pixels, W: Floats) -> float:
    """The outputs' largest correlation at any shift beyond chance. A scene that moved between shots leaves one."""
    small, keep = np.stack([shrink_to(grey, 160) for grey in greys]), shrink_to(usable, 160)
    details = [detail(output) * keep for output in np.tensordot(W.astype(np.float32), small, 1)]
    spectra = [np.fft.rfft2(one / (np.linalg.norm(one) + 1e-30)) for one in details]
    surfaces = (np.fft.irfft2(a * b.conj(), keep.shape) for a, b in combinations(spectra, 2))
    return max(float(np.abs(surface).max() - 2 * surface.std()) for surface in surfaces)


def pixel_rows(greys: list[Pixels], usable: Pixels, longest: int = 128) -> Floats:
    keep = shrink_to(usable, longest) > 0.999
    if keep.sum() < 4 * len(greys):
        keep[:] = True
    return np.array([shrink_to(grey, longest)[keep] for grey in greys], float).T  # whole columns sum faster


def _refuse_copies(greys: list[Pixels], pixels: Floats, names: list[str]) -> None:
    correlation = np.asarray(np.corrcoef(pixels.T))
    for i, j in combinations(range(len(greys)), 2):
        unexplained = 1 - correlation[i, j] ** 2
        if unexplained < 1e-3:
            # What differs in a re-saved copy is noise, which fades under reduction as a second scene would not.
            slope = correlation[i, j] * pixels[:, j].std() / pixels[:, i].std()
            difference = greys[j] - np.float32(slope) * greys[i]
            if (
                unexplained < 1e-9
                or unexplained * pixels[:, j].var() < (0.3 * cv2.meanStdDev(difference)[1].item()) ** 2
            ):
                raise InputError(f"{names[i]} and {names[j]} carry the same picture, so there is nothing to separate.")
    if np.linalg.eigvalsh(correlation)[0] < 1e-9:
        raise InputError(f"One of {', '.join(names)} is a mixture of the others: leave one out.")


def _arranged(W: Floats, pixels: Floats) -> Floats:
    """Light adds, so the mixing matrix is positive. Output i is the source that input i shows most of."""
    mixing, n = np.linalg.pinv(W) / pixels.std(axis=0)[:, None], len(W)
    orders = np.array(list(permutations(range(n))))
    order = orders[np.abs(mixing)[np.arange(n), orders].prod(axis=1).argmax()]
    return (W * np.where(mixing.sum(axis=0) < 0, -1, 1)[:, None])[order]


def presentable(W: Floats, pixels: Floats) -> tuple[Floats, Floats]:
    """W arranged, and its offsets. White stays white, unless that leaves [0, 1] or is faint: then it is stretched."""
    W = _arranged(W, pixels)
    outputs = W @ pixels.T
    low, high, white = outputs.min(axis=1), outputs.max(axis=1), W.sum(axis=1)
    natural = (low > -0.02 * white) & (high < 1.02 * white) & (high - low > 0.25 * white)
    gain = np.where(natural, 1, 0.84) / np.where(natural, white, high - low)  # full size reaches further than `pixels`
    return W * gain[:, None], np.where(natural, 0, 0.08 - gain * low)


def _search_steps(fit: FastICA, data: Whitened) -> list[Floats]:
    """An unmixing matrix for each step that FastICA took."""
    rows, steps = np.array([extraction.path[0] for extraction in fit.extractions_]), []
    for i, extraction in enumerate(fit.extractions_[:-1]):
        for w in extraction.path[:12]:
            rows[i] = w
            steps.append(np.linalg.qr(rows.T)[0].T @ data.K)
        rows[i] = extraction.path[-1]
    return steps
