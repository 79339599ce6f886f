"""The paper's three methods, which find one component at a time. Equation numbers are the paper's."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from adaptcore.core import checks, progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica.kernels import LEVEL, SLOPE
from adaptcore.core.ica.theory import GAUSSIAN_LEVEL
from adaptcore.core.ica.whitening import Samples

FIRST_TURN = math.pi / 8
FLATTEST = 1e-12  # stands in for a J of exactly 0
SMALLEST_LAM = 1e-4  # this already fails to converge; a smaller one would seem to, its step being lost in rounding
COVERED = 1e-6  # a start with less than this share of its length outside the earlier components is no start


class Rule(NamedTuple):
    contrast: int
    third_order: bool
    lam: float
    descent_steps: int
    tol: float
    max_iter: int


@dataclass(frozen=True)
class Extraction:
    """One component. `path` is the start, then w after each descent step and each iteration."""

    path: Floats
    iterations: int
    passes: int
    converged: bool


def checked_lam(lam: object) -> float:
    if (value := checks.number("lam", lam, -1 / SMALLEST_LAM, 1 / SMALLEST_LAM)) == 0:
        raise InputError("lam must not be 0: the third-order step divides by λ².")
    return math.copysign(max(abs(value), SMALLEST_LAM), value)


def extract_all(data: Samples, starts: Floats, rule: Rule) -> tuple[Floats, list[Extraction]]:
    """The orthogonal W, and how each of its rows was found."""
    found: list[Extraction] = []
    free = np.eye(len(starts))  # projects off the components found so far
    for start in starts:
        with progress.part(len(found), len(starts), "Extracting components"):
            if len(found) == len(starts) - 1:  # only one direction is left
                found.append(Extraction(_free_start(start, free)[None], 0, 0, True))
            else:
                found.append(_extract(data, _free_start(start, free), free, rule))
        free = free - np.outer(found[-1].path[-1], found[-1].path[-1])
    return np.array([one.path[-1] for one in found]), found


def _extract(data: Samples, start: Floats, free: Floats, rule: Rule) -> Extraction:
    path, iterations, converged = [start], 0, False
    for k in range(rule.descent_steps):
        path.append(_unit(free @ _descend(data, path[-1], free, rule, k)))
    while iterations < rule.max_iter and not converged:
        progress.report(iterations / rule.max_iter, "Iterating")
        w = path[-1]
        path.append(new := _unit(free @ _iterate(data, w, free, rule)))  # eq. 9
        change = new - w if new @ w > 0 else new + w
        iterations, converged = iterations + 1, bool(change @ change < rule.tol**2)
    return Extraction(np.array(path), iterations, rule.descent_steps + iterations * (1 + rule.third_order), converged)


def _descend(data: Samples, w: Floats, free: Floats, rule: Rule, k: int) -> Floats:
    """Eq. 14."""
    means = data.expect(w[None], rule.contrast)[0]
    F = free @ (means[:SLOPE] - (w @ means[:SLOPE]) * w)
    angle = math.copysign(FIRST_TURN / 2**k, means[LEVEL] - GAUSSIAN_LEVEL[rule.contrast])
    return math.cos(angle) * w + math.sin(angle) * _unit(F)


def _iterate(data: Samples, w: Floats, free: Floats, rule: Rule) -> Floats:
    """Eq. 7, or eq. 12 and 13."""
    means, lam = data.expect(w[None], rule.contrast)[0], rule.lam
    beta = w @ means[:SLOPE]
    F, J = free @ (means[:SLOPE] - beta * w), (means[SLOPE] - beta) or FLATTEST
    if not rule.third_order:
        return w - F / J
    v = w - lam / J * F
    F_at_v = data.expect(v[None], rule.contrast)[0, :SLOPE] - beta * v
    return w - (F_at_v + (lam**2 + lam - 1) * F) / (lam**2 * J)


def _free_start(start: Floats, free: Floats) -> Floats:
    left = free @ start
    return _unit(left if left @ left > COVERED**2 * (start @ start) else free[free.diagonal().argmax()])


def _unit(v: Floats) -> Floats:
    return v / (math.sqrt(v @ v) or 1.0)
