"""The GRKRSL-SPC recursion. Equation numbers are the paper's."""

import math
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.simd import WIDTH, exp, inlined, kernel, load, splat, store, total

SMALLEST_ERROR = 1e-8  # for α < 2, M is infinite at e = 0
P_CEILING = 1e6  # times p0
WIND_UP = 8.0  # P this far above its lowest level has run out of excitation
CENTRE, LOWEST_P, ACCEPTED, SILENT_RUN = range(4)  # the places in `memory`


class Rule(NamedTuple):
    lam: float
    alpha: float
    beta: float
    forgetting: float
    rho: float
    sigma: float
    p0: float
    centre_rate: float


@kernel
def error_weight(error: float, lam: float, alpha: float, beta: float) -> tuple[float, float]:
    """M(e) of eq. 15, and the kernel value κ."""
    size = max(abs(error), SMALLEST_ERROR)
    power = 1.0 if alpha == 2 else size * size if alpha == 4 else size ** (alpha - 2)
    exponent = beta * power * size * size
    if exponent > 600:
        return 0.0, 0.0
    kappa = math.exp(-exponent)
    return math.exp(lam * (1 - kappa)) * kappa * power, kappa


@inlined
def _sweep(P: Floats, taps: int, grow: float, g: Floats, X: Floats, h: Floats, PX: Floats, Ph: Floats) -> None:
    """P ← grow·P − g gᵀ, forming P X and P h on the way.

    P is held as panels of eight columns, so the sweep reads memory once, in order.
    g[i]·g[j] commutes, so a symmetric P stays symmetric.
    """
    at = 0
    for j in range(0, taps, WIDTH):
        gj = load(g, j)
        by_x = by_h = splat(0.0)
        for i in range(taps):
            entry = load(P, at) * grow - gj * g[i]
            store(P, at, entry)
            by_x += entry * X[i]
            by_h += entry * h[i]
            at += WIDTH
        store(PX, j, by_x)
        store(Ph, j, by_h)


@kernel
def advance(
    rule: Rule,
    weights: Floats,
    P: Floats,
    memory: Floats,
    past: Floats,
    desired: Floats,
    output: Floats,
    every: int,
    path: Floats,
    scratch: Floats,
) -> None:
    """Update the weights, P and memory once a sample, and fill `output`.

    `past` is the input in reverse, after one spare zero and before WIDTH more, so that X(i) is a
    slice of it. Row k of `path` receives the weights after (k + 1)·every samples.
    """
    taps, count = P.shape[1], desired.size
    mu = rule.forgetting
    grow = 1 / mu
    pull = rule.rho * (1 - mu) / (taps * rule.sigma**3 * math.sqrt(2 * math.pi))
    sharpness = -0.5 / rule.sigma**2
    reach = 2 * rule.beta ** (-1 / rule.alpha) if rule.beta > 0 else math.inf
    g, h, PX, Ph = scratch[0], scratch[1], scratch[2], scratch[3]
    stale, until_record, recorded = True, every, 0

    for i in range(count):
        at = count - i
        memory[SILENT_RUN] = memory[SILENT_RUN] + 1 if past[at] == 0 else 0
        # Ours: an all-zero X carries no information, so nothing is learnt or forgotten.
        if memory[SILENT_RUN] >= taps:
            output[i] = 0.0
            stale = True
        else:
            if stale:
                g[:] = 0.0
                _sweep(P, taps, 1.0, g, past[at:], h, PX, Ph)
                stale = False
            predicted = spread = splat(0.0)
            for j in range(0, taps, WIDTH):
                X, w = load(past, at + j), load(weights, j)
                predicted += w * X
                spread += load(PX, j) * X
                if pull > 0:
                    store(h, j, w * exp(w * w * sharpness))  # eq. 13; its constant is in `pull`
            output[i] = total(predicted)
            XPX = total(spread)

            error = desired[i] - output[i] - memory[CENTRE]
            memory[CENTRE] += rule.centre_rate * min(max(error, -reach), reach)
            M, kappa = error_weight(error, rule.lam, rule.alpha, rule.beta)
            memory[ACCEPTED] += 0.01 * ((kappa > 1e-3) - memory[ACCEPTED])

            gain = M / (mu + M * max(XPX, 0.0))  # G M = gain · P X
            root = math.sqrt(gain * grow)
            for j in range(0, taps, WIDTH):
                store(g, j, load(PX, j) * root)
                store(weights, j, load(weights, j) + load(PX, j) * (gain * error))
            _sweep(P, taps, grow, g, past[at - 1 :], h, PX, Ph)  # eq. 21, and the next sample's P X

            trace = 0.0
            for j in range(taps):
                trace += P[j >> 3, j, j & 7]
            memory[LOWEST_P] = min(memory[LOWEST_P], trace)
            if pull > 0:
                # Ours: once P has wound up, the printed step would fling small weights far out.
                wound_up = trace > WIND_UP * memory[LOWEST_P] and pull * trace > 2 * taps
                step = 1 / trace if wound_up else pull
                for j in range(0, taps, WIDTH):
                    store(weights, j, load(weights, j) - load(Ph, j) * step)  # eq. 24
            if XPX < 0 or trace > P_CEILING * rule.p0 * taps:
                # Ours: restart P when it passes the ceiling, or rounding has made it indefinite.
                P[:] = 0.0
                for j in range(taps):
                    P[j >> 3, j, j & 7] = rule.p0
                stale = True

        until_record -= 1
        if until_record == 0:
            for j in range(taps):
                path[recorded, j] = weights[j]
            until_record, recorded = every, recorded + 1


def loss(errors: Floats, lam: float, alpha: float, beta: float) -> Floats:
    """J(e) of fig. 1 less its minimum 1/λ, so that λ = 0 gives the correntropy loss."""
    similarity_lost = -np.expm1(-beta * np.abs(errors) ** alpha)
    return np.expm1(lam * similarity_lost) / lam if lam else similarity_lost
