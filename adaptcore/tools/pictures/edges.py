"""Ours: learning the unmixing matrix from edges.

Photographs are not independent pixel by pixel, but their edges nearly are, and come in patches.
FastICA on the edges gives a start. The refinement then decorrelates the outputs' edges patch
by patch, trusting most the patches where one output is flat and another is not.
"""

from dataclasses import dataclass
from functools import cache, partial
from operator import call
from typing import NamedTuple

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.threads import gather
from adaptcore.files.raster import Pixels, average
from adaptcore.tools.pictures.shots import WHOLE


class Scale(NamedTuple):
    reduction: int
    patch: int
    lagged: float  # share taken from neighbouring edges, whose noise is independent and so adds no bias
    caution: float  # the noise floor, in multiples of 8-bit rounding noise


# Fine detail is the most accurate, unless lossy compression has bent it. Coarse detail survives JPEG.
FINE = (Scale(2, 4, 1.0, 1.0),)
COARSE = (Scale(4, 2, 1.0, 32.0), Scale(8, 2, 0.3, 32.0), Scale(16, 2, 0.0, 32.0), Scale(32, 2, 0.0, 32.0))
TINY = (Scale(1, 2, 0.5, 4.0),)
FEWEST_PATCHES = 400  # with fewer, the errors of an estimate cannot be told
MOST_STEPS = 30
SURPRISING = 7.0  # squared standard scores between the fine and the coarse estimate
BOARD = 5  # squares a side, whose errors are taken as independent
LEVELS = 40  # a photograph's deviation is about this many of the 255 grey levels
LONGEST_STEP = 0.2  # of a leak; Newton's linearisation holds no further
SETTLED = 1e-4  # a leak 80 dB down
WELL_POSED = 1e-3  # keeps a pair's determinant from 0 when both outputs have their edges in the same places
OVERCONFIDENCE = 3.0  # the coarse scales share their pixels, so their errors are larger than they seem
BALANCE_SPREAD = 0.1  # by which a change of white balance typically scales a shot's colour
COLOUR_SPREAD = 0.02  # the leak in one colour that lights of different tints add to that


@dataclass(frozen=True)
class Patches:
    """Mean products of the pictures' edges, as (picture × picture, patch).

    `weight` is the edges that a patch holds, and `square` its place on a board laid over the picture.
    """

    energy: Floats
    products: Floats
    noise: Floats
    weight: Floats
    square: np.ndarray

    def __len__(self) -> int:
        return len(self.noise)


@dataclass(frozen=True)
class Edges:
    """`samples` has a row for each edge and a column for each picture."""

    samples: Floats
    fine: Patches
    coarse: Patches


def _differences(greys: list[Pixels], usable: Pixels, reduction: int) -> tuple[Pixels, Pixels, Pixels]:
    """Across and down, with a spare row and column for the lag; and where all their pixels are usable."""
    if reduction == 4:  # a plain box would let JPEG's ringing through
        greys = [np.asarray(cv2.GaussianBlur(grey, (7, 7), 1.2)) for grey in greys]
    small = np.stack([average(grey, reduction) for grey in greys])
    # Broad shading, such as two skies, is alike in unrelated scenes.
    small -= np.stack([cv2.GaussianBlur(one, (0, 0), 2.0, borderType=cv2.BORDER_REPLICATE) for one in small])
    corner = small[:, :-1, :-1]
    good = cv2.erode(average(usable, reduction), np.ones((3, 3), np.uint8), anchor=(0, 0))[:-2, :-2]
    return small[:, :-1, 1:] - corner, small[:, 1:, :-1] - corner, good.astype(np.float32)


class _Pyramid:
    """The pictures' differences at any reduction, each taken once."""

    def __init__(self, greys: list[Pixels], usable: Pixels) -> None:
        self.count, self.side, self.level = len(greys), min(usable.shape), grey_level(greys)
        self.differences = cache(partial(_differences, greys, usable))


def _patches(pyramid: _Pyramid, scales: tuple[Scale, ...]) -> Patches:
    n, parts = pyramid.count, []
    for scale in scales:
        if pyramid.side // scale.reduction < scale.patch + 2:
            continue
        across, down, good = pyramid.differences(scale.reduction)
        a, d, next_a, next_d = across[:, :-1, :-1], down[:, :-1, :-1], across[:, 1:, :-1], down[:, :-1, 1:]
        keep = average(good, scale.patch) > WHOLE
        energy, lagged = np.empty((2, n, n, keep.sum()))
        for i in range(n):
            for j in range(i + 1):
                energy[i, j] = energy[j, i] = average(a[i] * a[j] + d[i] * d[j], scale.patch)[keep]
                both_ways = a[i] * next_a[j] + a[j] * next_a[i] + d[i] * next_d[j] + d[j] * next_d[i]
                lagged[i, j] = lagged[j, i] = average(both_ways, scale.patch)[keep] / 2
        rows, columns = np.nonzero(keep)
        products = scale.lagged * lagged + (1 - scale.lagged) * energy
        noise = np.full(rows.size, scale.caution * (pyramid.level / scale.reduction) ** 2 / 3)
        square = rows * BOARD // keep.shape[0] * BOARD + columns * BOARD // keep.shape[1]
        parts.append(
            (energy.reshape(n * n, -1), products.reshape(n * n, -1), noise, np.full(rows.size, scale.patch**2), square)
        )
    empty = (np.empty((n * n, 0)), np.empty((n * n, 0)), np.empty(0), np.empty(0), np.empty(0, int))
    return Patches(*(np.concatenate(part, axis=-1) for part in zip(empty, *parts, strict=True)))


def grey_level(greys: list[Pixels]) -> float:
    return float(np.mean([cv2.meanStdDev(grey)[1] for grey in greys])) / LEVELS


def coarse_patches(greys: list[Pixels], usable: Pixels) -> Patches:
    """`usable` is 1 at the pixels to learn from, and 0 elsewhere."""
    return _coarse_patches(_Pyramid(greys, usable))


def _coarse_patches(pyramid: _Pyramid) -> Patches:
    coarse = _patches(pyramid, COARSE)
    return coarse if len(coarse) >= FEWEST_PATCHES else _patches(pyramid, TINY)


def find_edges(greys: list[Pixels], usable: Pixels) -> Edges:
    pyramid = _Pyramid(greys, usable)
    coarse, fine = gather(
        call, (partial(_coarse_patches, pyramid), partial(_patches, pyramid, FINE)), stage="Finding edges"
    )
    tiny = usable.sum() < FEWEST_PATCHES * (COARSE[0].reduction * COARSE[0].patch) ** 2
    across, down, good = pyramid.differences(1 if tiny else COARSE[0].reduction)
    both = np.concatenate([edges[:, :-1, :-1][:, good > WHOLE] for edges in (across, down)], axis=1)
    return Edges(np.ascontiguousarray(both.T, float), fine, coarse)


def _unit_rows(W: Floats) -> Floats:
    return W / np.linalg.norm(W, axis=1, keepdims=True)


def _outputs(patches: Patches, W: Floats) -> tuple[Floats, Floats]:
    """Each output's edge energy (output, patch), and their products (output, output, patch)."""
    n = len(W)
    both = (W[:, None, :, None] * W[None, :, None, :]).reshape(n * n, -1)  # np.kron, without its overhead
    return np.maximum(both[:: n + 1] @ patches.energy, 0), (both @ patches.products).reshape(n, n, -1)


def _decorrelate(patches: Patches, W: Floats) -> tuple[Floats, Floats, bool]:
    """Newton steps on the weighted products. Returns W, the variance of each leak, and whether it settled."""
    W, off_diagonal, damping, last = _unit_rows(W), 1 - np.eye(len(W)), 1.0, np.zeros(W.shape)
    for _ in range(MOST_STEPS):
        energy, products = _outputs(patches, W)
        flat, strong = patches.weight / (energy + patches.noise), energy / (energy + 4 * patches.noise)
        power = np.einsum("iip->ip", products)
        terms = flat[:, None] * strong * products
        residual, own, crossed = terms.sum(axis=2), flat @ (strong * power).T, (flat * power) @ strong.T
        determinant = np.maximum(own * own.T - crossed * crossed.T, WELL_POSED * np.abs(own * own.T) + 1e-30)
        leak = off_diagonal * (residual * own.T - crossed * residual.T) / determinant
        if np.vdot(leak, last) < -0.5 * np.vdot(last, last):  # it swings back and forth
            damping /= 2
        W, last = _unit_rows(W - damping * np.clip(leak, -LONGEST_STEP, LONGEST_STEP) @ W), leak
        if settled := bool(np.abs(leak).max() < SETTLED):
            break
    influence = terms * own.T[..., None] - terms.swapaxes(0, 1) * crossed[..., None]
    # Neighbouring patches share their errors along a long edge, so also sum them by squares first.
    by_square = influence @ np.eye(BOARD**2)[patches.square]
    variance = np.maximum((influence**2).sum(axis=2), (by_square**2).sum(axis=2))
    return W, variance / determinant**2 + 1e-16, settled


def refine(fine: Patches, coarse: Patches, start: Floats) -> tuple[Floats, bool]:
    """The coarse estimate, moved to the fine one as far as chance explains the gap between them."""
    W, variance, settled = _decorrelate(coarse, start)
    if len(fine) < FEWEST_PATCHES:
        return W, settled
    finer, fine_variance, fine_settled = _decorrelate(fine, W)
    gap = _gap(finer, W)
    surprise = (gap**2 / (variance + fine_variance)).sum() / (gap.size - len(W))
    trust = fine_settled * variance / (variance + fine_variance / OVERCONFIDENCE) / (1 + (surprise / SURPRISING) ** 2)
    return W + (trust * gap) @ W, settled or bool(fine_settled and surprise < SURPRISING)


def adjust(patches: Patches, W: Floats, basis: Floats) -> tuple[Floats, float]:
    """W moved to suit one colour's patches, of `basis` · shots; and the log odds that it had to move.

    A scene may have no blue in it. But a change of white balance moves all leaks together, so the others tell its own.
    """
    W, leaks, gap = _unit_rows(W), ~np.eye(len(W), dtype=bool), np.zeros((len(W), len(W)))
    own, variance, _ = _decorrelate(patches, W @ basis.T)
    seen, noise = _gap(own @ basis, W)[leaks], np.diag(OVERCONFIDENCE * variance[leaks])
    by_shot = (W[:, None] * np.linalg.pinv(W).T)[leaks]
    prior = BALANCE_SPREAD**2 * by_shot @ by_shot.T + COLOUR_SPREAD**2 * np.eye(len(seen))
    gap[leaks] = prior @ np.linalg.solve(prior + noise, seen)
    odds = seen @ (gap[leaks] / noise.diagonal()) - np.linalg.slogdet(prior + noise)[1] + np.log(noise.diagonal()).sum()
    return W + gap @ W, float(odds / 2)


def _gap(other: Floats, W: Floats) -> Floats:
    """How much of each of W's outputs must be added to each, to give the other's."""
    gap = other @ np.linalg.pinv(W)
    return gap / gap.diagonal()[:, None] - np.eye(len(W))
