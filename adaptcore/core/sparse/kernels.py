"""The compiled recursion of equations.py, with our guards. Call it through `State.advance`, which checks the shapes."""

import math
from typing import Any, NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.simd import WIDTH, exp, inlined, kernel, load, splat, store, total
from adaptcore.core.sparse.equations import SMALLEST_ERROR

PANEL = 2 * WIDTH  # P is held as panels of this many columns, so that a sweep reads memory in order
UNDERFLOW = 600.0  # exp(−600) is as good as 0, and smaller numbers are slow
LARGEST_SCALE = 2.0  # the running trace's rounding error grows with the scale
P_CEILING = 1e6  # times p₀: beyond it, rounding soon makes P indefinite
WIND_UP = 8.0  # P this far above its lowest level has run out of excitation
DISMISSED = 1e-3  # an error whose κ is below this was taken for an outlier
STALL_RATE = 0.01  # the share of accepted errors is averaged over about 100 samples
LISTENING = 16  # a self-scaling filter first measures the signals for this many samples, or its length if more
NOISE_RATE = 0.02  # its noise level follows about 50 errors: quick enough for a syllable
NOISE_CLIP = 3.0  # in noise levels: an outlier raises the level no more than this error does
PAUSE = 0.25  # of the input's recent peak power; steady noise stays above it
PEAK_FADES = 2e-4  # a sample: slowly enough to outlast a pause in speech
NOISE_FLOOR = 1e-6  # of the signal: a level of 0 would make M infinite

_FIELDS = [
    ("centre", float),  # c
    ("noise", float),  # the unit of e: 1, unless self-scaling
    ("p0", float),  # what P starts, and restarts, from
    ("lowest_trace", float),  # of P
    ("accepted", float),  # the share of recent errors
    ("silent", np.int64),  # zeros in a row at the end of the input
    ("power", float),  # of the input, and its recent peak
    ("peak", float),
    ("heard", np.int64),  # samples listened to, and the sums of their |x| and |d|
    ("heard_x", float),
    ("heard_d", float),
]
MEMORY = np.dtype((np.record, _FIELDS))


class Rule(NamedTuple):
    """If `self_scaling`, β is in units of the noise level, σ and ρ in those of ‖Ω‖, and p₀ in those of (d/x)²."""

    lam: float
    alpha: float
    beta: float
    forgetting: float
    rho: float
    sigma: float
    p0: float
    centre_rate: float = 0.0
    self_scaling: bool = False


@inlined
def _weight(error: float, rule: Rule, table: Floats) -> tuple[float, bool]:
    """M(e), and whether the error was accepted. A `table` holds another M, evenly spaced in e/(1 + |e|)."""
    if table.size:
        place = (error / (1 + abs(error)) + 1) / 2 * (table.size - 1)
        below = int(place) if place < table.size - 1 else table.size - 2  # also for NaN
        M = table[below] + (place - below) * (table[below + 1] - table[below])
        return M, M > 0
    size = max(abs(error), SMALLEST_ERROR)
    power = 1.0 if rule.alpha == 2 else size * size if rule.alpha == 4 else size ** (rule.alpha - 2)
    exponent = rule.beta * power * size * size
    if exponent > UNDERFLOW:
        return 0.0, False
    kappa = math.exp(-exponent)
    return (math.exp(rule.lam * (1 - kappa)) if rule.lam else 1.0) * kappa * power, kappa > DISMISSED


@inlined
def _dot(a: Floats, b: Floats, start: int) -> float:
    """a · b[start:], for a padded `a`."""
    sums = splat(0.0)
    for j in range(0, a.size, WIDTH):
        sums = sums + load(a, j) * load(b, start + j)
    return total(sums)


@inlined
def _sweep(P: Floats, g: Floats, past: Floats, at: int, h: Floats, PX: Floats, Ph: Floats) -> None:
    """P ← P − g gᵀ, forming P X and P h on the way. g[i]·g[j] commutes, so P stays symmetric."""
    panels, taps, _ = P.shape
    for turn in range(panels):
        panel = panels - 1 - turn if at % 2 else turn  # to and fro, to begin with what is still in the cache
        left, right, place = panel * PANEL, panel * PANEL + WIDTH, panel * PANEL * taps
        g_left, g_right = load(g, left), load(g, right)
        PX_left = PX_right = Ph_left = Ph_right = splat(0.0)
        for i in range(taps):
            X_i, g_i, h_i = past[np.uint64(at + i)], g[np.uint64(i)], h[np.uint64(i)]  # unsigned: no test for i < 0
            P_left, P_right = load(P, place) - g_left * g_i, load(P, place + WIDTH) - g_right * g_i
            store(P, place, P_left)
            store(P, place + WIDTH, P_right)
            PX_left, PX_right = PX_left + P_left * X_i, PX_right + P_right * X_i
            Ph_left, Ph_right = Ph_left + P_left * h_i, Ph_right + P_right * h_i
            place += PANEL
        store(PX, left, PX_left)
        store(PX, right, PX_right)
        store(Ph, left, Ph_left)
        store(Ph, right, Ph_right)


@kernel
def _settle(P: Floats, scale: float, g: Floats) -> float:
    """P ← scale·(P − g gᵀ), the update that was waiting. Returns the trace."""
    for panel in range(len(P)):
        for i in range(P.shape[1]):
            for j in range(panel * PANEL, (panel + 1) * PANEL, WIDTH):
                place = (panel * P.shape[1] + i) * PANEL + j % PANEL
                store(P, place, (load(P, place) - load(g, j) * g[i]) * scale)
    g[:], trace = 0.0, 0.0
    for j in range(P.shape[1]):
        trace += P[j // PANEL, j, j % PANEL]
    return trace


@kernel
def _restart(P: Floats, p0: float) -> float:
    """P ← p₀I. Returns the trace."""
    P[:] = 0.0
    for j in range(P.shape[1]):
        P[j // PANEL, j, j % PANEL] = p0
    return p0 * P.shape[1]


@kernel
def start(P: Floats, memories: Any, p0: float) -> None:
    memory = memories[0]
    memory.noise, memory.accepted, memory.silent = 1.0, 1.0, P.shape[1]
    memory.p0, memory.lowest_trace = p0, _restart(P, p0)


@inlined
def _listen(memory: Any, rule: Rule, x: float, d: float) -> None:
    """Ours: the first samples in which both signals sound set the noise level and p₀."""
    if x != 0 or memory.heard:
        memory.heard_x += abs(x)
        memory.heard_d += abs(d)
        if memory.heard_d:
            memory.heard += 1
            memory.noise = memory.heard_d / memory.heard
            memory.p0 = rule.p0 * (memory.heard_d / memory.heard_x) ** 2


@inlined
def _follow_noise(memory: Any, error: float, d: float) -> None:
    """Ours: a running mean of |e|, which outliers hardly move."""
    floor = NOISE_FLOOR * max(abs(d), memory.heard_d / memory.heard)
    memory.noise += NOISE_RATE * (min(abs(error) + floor, NOISE_CLIP * memory.noise) - memory.noise)


@inlined
def _loudness(memory: Any, x: float) -> float:
    """Ours: 1, but less in a pause, which teaches too little to replace what would be forgotten."""
    memory.power += NOISE_RATE * (x * x - memory.power)
    memory.peak = max(memory.power, (1 - PEAK_FADES) * memory.peak)
    return memory.power / (PAUSE * memory.peak) if memory.power < PAUSE * memory.peak else 1.0


@inlined
def _safe_pull(pull: float, trace: float, taps: int, memory: Any, rule: Rule) -> float:
    """Ours: once P has wound up, the printed step would fling small weights far out."""
    memory.lowest_trace = min(memory.lowest_trace, trace)
    wound_up = trace > WIND_UP * memory.lowest_trace and pull * trace > 2 * taps
    return 1 / trace if wound_up or (rule.self_scaling and pull * trace > 1) else pull


@kernel
def advance(
    rule: Rule,
    table: Floats,
    weights: Floats,
    P: Floats,
    memories: Any,
    past: Floats,
    desired: Floats,
    output: Floats,
    every: int,
    path: Floats,
    scratch: Floats,
) -> None:
    """Update the weights, P and memory once a sample, and fill `output`.

    `past` is the input in reverse and then padding, so that X is a slice of it.
    Row k of `path` receives the weights after (k + 1)·every samples.
    On the way the paper's P is scale·(P − g gᵀ): its update waits for the next sweep, so P is read once a sample.
    """
    taps, count, memory, mu = P.shape[1], desired.size, memories[0], rule.forgetting
    strength = rule.rho / (taps * rule.sigma**3 * math.sqrt(2 * math.pi))  # eq. 13's constant, too
    reach = 2 * rule.beta ** (-1 / rule.alpha) if rule.beta > 0 else math.inf
    scale, g, h, PX, Ph = 1.0, scratch[0], scratch[1], scratch[2], scratch[3]
    trace, until_record, recorded = _settle(P, scale, g), every, 0

    for i in range(count):
        at = count - 1 - i
        output[i] = _dot(weights, past, at)
        memory.silent = memory.silent + 1 if past[at] == 0 else 0
        if rule.self_scaling and memory.heard < max(LISTENING, taps):
            _listen(memory, rule, past[at], desired[i])
            if memory.heard == max(LISTENING, taps):
                memory.lowest_trace = trace = _restart(P, memory.p0)
        elif memory.silent < taps:  # ours: an all-zero X tells nothing, so nothing is learnt or forgotten
            energy = _dot(weights, weights, 0) if rule.self_scaling else 1.0
            per_energy = 1 / energy if energy > 0 else 0.0
            if strength > 0:
                for j in range(0, taps, WIDTH):
                    w = load(weights, j)
                    store(h, j, w * exp(w * w * (-0.5 * per_energy / rule.sigma**2)))  # eq. 13

            error, per_noise = desired[i] - output[i] - memory.centre, 1 / memory.noise
            M, accepted = _weight(error * per_noise, rule, table)
            M *= per_noise**2
            memory.accepted += STALL_RATE * (accepted - memory.accepted)
            memory.centre += rule.centre_rate * min(max(error, -reach * memory.noise), reach * memory.noise)
            if rule.self_scaling:
                _follow_noise(memory, error, desired[i])
                mu = 1 - (1 - rule.forgetting) * _loudness(memory, past[at])

            _sweep(P, g, past, at, h, PX, Ph)
            XPX = scale * _dot(PX, past, at)
            gain = scale * M / (mu + M * max(XPX, 0.0))  # eq. 20: G M = gain · PX
            trace, scale = (trace - gain * scale * _dot(PX, PX, 0)) / mu, scale / mu  # eq. 21
            pull = scale * _safe_pull(strength * (1 - mu) * per_energy, trace, taps, memory, rule)
            along, root = gain * (error + pull * _dot(PX, h, 0)), math.sqrt(gain)
            for j in range(0, taps, WIDTH):
                store(g, j, load(PX, j) * root)
                store(weights, j, load(weights, j) + load(PX, j) * along - load(Ph, j) * pull)  # eq. 24, in the old P

            if XPX < 0 or trace > P_CEILING * memory.p0 * taps:  # ours; XPX < 0 comes from rounding
                trace, scale, g[:] = _restart(P, memory.p0), 1.0, 0.0
            elif scale > LARGEST_SCALE:
                trace, scale = _settle(P, scale, g), 1.0

        until_record -= 1
        if until_record == 0:
            for j in range(taps):
                path[recorded, j] = weights[j]
            until_record, recorded = every, recorded + 1
    _settle(P, scale, g)
