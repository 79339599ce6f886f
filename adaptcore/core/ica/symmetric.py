"""Ours: all components at once, so that none inherits an earlier one's error.

It minimises Σ sign(Jᵢ) E[G(yᵢ)] over rotations, and so has the fixed points of symmetric FastICA. Each pair of rows
turns by its own angle. Newton's step for a pair is exact only if the sources are independent; on real data it swings
or creeps. So L-BFGS corrects it from the last few steps, and a step that loses ground is shortened.
This is the scheme of Picard-O (Ablin, Cardoso and Gramfort, 2018).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.ica import theory
from adaptcore.core.ica.kernels import LEVEL, SLOPE
from adaptcore.core.ica.whitening import Samples
from adaptcore.core.simd import kernel

REMEMBERED = 7  # steps; more saved no passes on real recordings
WIDEST_TURN = 0.5  # radians; beyond π/4 a pair only swaps its rows
SHORTENINGS = 6
LOSS_ROUNDING = 1e-6  # in float32, a relative rise this small may be none
SAMPLES_PER_ROW, FEWEST_SAMPLES = 128, 1024  # enough to tell the components roughly apart
GROWTH = 32  # the most by which one sample outnumbers the last
ROUGH_MAX_ITER = 50


class Point(NamedTuple):
    """What a pass tells about W. The arrays of pairs run over j < i."""

    W: Floats
    J: Floats
    signs: Floats
    levels: Floats
    gradient: Floats
    curvature: Floats


class Outcome(NamedTuple):
    """`settled` says of each row that it has stopped moving."""

    W: Floats
    J: Floats
    settled: NDArray[np.bool_]
    iterations: int
    passes: int


def search(data: Samples, W: Floats, contrast: int, tol: float, max_iter: int) -> Outcome:
    """`solve` from a random W.

    A sign confirms itself, so one taken by chance ends in a poor optimum. Real recordings do best if doubtful rows
    at first follow the majority. That can hide sources of the other kind, which then look Gaussian: so try without.
    """

    def gaussians(J: Floats) -> int:
        return int(theory.look_gaussian(J, data.count, contrast).sum())

    with progress.part(0, 10, "Finding a start"):
        start = _rough_start(data, W, contrast, follow=True)
    with progress.part(1, 10, "Separating", length=7):
        found = solve(data, start, contrast, tol, max_iter)
    if gaussians(found.J) < 2:
        return found
    with progress.part(8, 10, "Trying another start"):
        other = solve(data, _rough_start(data, W, contrast, follow=False), contrast, tol, 1)
    with progress.part(9, 10, "Separating"):
        return solve(data, other.W, contrast, tol, max_iter) if gaussians(other.J) < gaussians(found.J) else found


def _rough_start(data: Samples, W: Floats, contrast: int, follow: bool) -> Floats:
    """W improved on ever larger samples of the data, each only as far as its own sampling error."""
    smallest = max(FEWEST_SAMPLES, SAMPLES_PER_ROW * len(W))
    stages = max(1, math.ceil(math.log(data.count / smallest, GROWTH)))
    for stage in range(stages):
        sample = data.thinned(round(smallest * (data.count / smallest) ** (stage / stages)))
        with progress.part(stage, stages, "Finding a start"):
            W = solve(sample, W, contrast, sample.count**-0.5, ROUGH_MAX_ITER, follow and stage == 0).W
    return W


def solve(data: Samples, W: Floats, contrast: int, tol: float, max_iter: int, follow: bool = False) -> Outcome:
    """Turn the orthogonal W until no pair's step reaches `tol`. With `follow`, doubtful rows take the others' sign."""
    chance = theory.chance(len(W), data.count, contrast)

    def look(W: Floats) -> Point:
        return Point(W, *_slopes(W, data.expect(W, contrast), chance, follow))

    here, passes, done = look(W), 1, 0.0
    steps, changes = np.zeros((2, REMEMBERED, here.gradient.size))  # newest first; zeros are empty places
    for iteration in range(1, max_iter + 1):
        step, largest = _propose(here.gradient, here.curvature, steps, changes)
        if largest < tol or iteration == max_iter:
            break
        done = max(done, iteration / max_iter, math.log(largest) / math.log(min(tol, WIDEST_TURN)))
        progress.report(done, "Separating")
        for _ in range(SHORTENINGS):
            there, passes = look(_turned(here.W, step)[0]), passes + 1
            if gained := here.signs @ (there.levels - here.levels) < LOSS_ROUNDING * here.levels.max():
                break
            step /= 2
        if gained and (there.signs == here.signs).all():
            _remember(steps, changes, step, there.gradient - here.gradient)
        else:  # the past steps misled, or belong to another loss
            steps[:] = changes[:] = 0
        here = there
    W, turns = _turned(here.W, step)
    return Outcome(W, here.J, turns < tol, iteration, passes)


@kernel
def _slopes(W: Floats, means: Floats, chance: float, follow: bool) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """The rest of a `Point`, from `Samples.expect`."""
    m = len(W)
    M, J, signs, levels = np.zeros((m, m)), np.empty(m), np.empty(m), np.empty(m)
    majority = 0.0
    for i in range(m):
        for j in range(m):
            M[i, j] = _dot(W[j], means[i])  # E[g(yᵢ) yⱼ]
        J[i], levels[i] = means[i, SLOPE] - M[i, i], means[i, LEVEL]
        majority += J[i]
    gradient, curvature, pair = np.empty(m * (m - 1) // 2), np.empty(m * (m - 1) // 2), 0
    for i in range(m):
        signs[i] = math.copysign(1.0, majority if follow and abs(J[i]) < chance else J[i])
        for j in range(i):
            gradient[pair] = signs[i] * M[i, j] - signs[j] * M[j, i]
            curvature[pair] = max(abs(J[i]) + abs(J[j]), chance)
            pair += 1
    return J, signs, levels, gradient, curvature


@kernel
def _propose(gradient: Floats, curvature: Floats, steps: Floats, changes: Floats) -> tuple[Floats, float]:
    """Each pair's angle by the two loops of L-BFGS, and the largest."""
    step, shares, largest = np.zeros(gradient.size), np.zeros(len(steps)), 0.0
    _add(step, -1.0, gradient)
    for k in range(len(steps)):
        shares[k] = _dot(steps[k], step)
        _add(step, -shares[k], changes[k])
    for pair in range(step.size):
        step[pair] /= curvature[pair]
    for k in range(len(steps) - 1, -1, -1):
        _add(step, shares[k] - _dot(changes[k], step), steps[k])
    for angle in step:
        largest = max(largest, abs(angle))
    if largest > WIDEST_TURN:
        _add(step, WIDEST_TURN / largest - 1, step)
    return step, min(largest, WIDEST_TURN)


@kernel
def _remember(steps: Floats, changes: Floats, step: Floats, change: Floats) -> None:
    """Keep a step along which the loss curved upwards, scaled so that step · change = 1."""
    bend = _dot(step, change)
    for pair in range(step.size if bend > 0 else 0):
        for k in range(len(steps) - 1, 0, -1):
            steps[k, pair], changes[k, pair] = steps[k - 1, pair], changes[k - 1, pair]
        steps[0, pair], changes[0, pair] = step[pair] / math.sqrt(bend), change[pair] / math.sqrt(bend)


@kernel
def _turned(W: Floats, step: Floats) -> tuple[Floats, Floats]:
    """W with each pair of rows turned by its angle, and each row's largest angle."""
    W, turns, pair = W.copy(), np.zeros(len(W)), 0
    for i in range(len(W)):
        for j in range(i):
            cos, sin = math.cos(step[pair]), math.sin(step[pair])
            for k in range(len(W)):
                W[i, k], W[j, k] = cos * W[i, k] + sin * W[j, k], cos * W[j, k] - sin * W[i, k]
            turns[i], turns[j] = max(turns[i], abs(step[pair])), max(turns[j], abs(step[pair]))
            pair += 1
    return W, turns


@kernel
def _dot(a: Floats, b: Floats) -> float:
    """Over a's length: b may be a row of `expect`, which is longer."""
    result = 0.0
    for k in range(a.size):
        result += a[k] * b[k]
    return result


@kernel
def _add(v: Floats, times: float, other: Floats) -> None:
    for k in range(v.size):
        v[k] += times * other[k]
