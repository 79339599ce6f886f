"""Ours: the paper's recursion in every band of a short-time Fourier transform.

For one band, with X the last frames of what was played and v the power of all that is no echo:

    P ← P + q·diag(prior)                    the path wanders; this takes the place of forgetting
    e = d − wᵀX,    s = XᵀP X*
    M = M(|e| / √(v + s))                    the paper's weight, with λ = 0 and α = 2
    G = P X* / (v + M s)                     eq. 20
    P ← P − M G XᵀP,    w ← w + G M e        eqs. 21 and 24, with μ = 1

Eight bands advance together, one in each lane. A complex number is eight real parts, then eight imaginary ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from adaptcore.core import simd
from adaptcore.core.checks import Floats
from adaptcore.core.simd import WIDTH, inlined, kernel, load, splat, store
from adaptcore.core.sparse import equations

BETA = 0.15  # errors fade out beyond about three deviations
STEPS, FARTHEST = 256, 10  # entries of the table of M for each deviation, and the deviations at which it ends
# A table, because numba's cache would miss a change to a function compiled in from another file.
WEIGHTS = np.r_[equations.weight((np.arange(FARTHEST * STEPS) + 0.5) / STEPS, 0.0, 2.0, BETA), 0.0]

Complex = tuple[Any, Any]


@inlined
def _get(array: Floats, index: int) -> Complex:
    return load(array, 2 * WIDTH * index), load(array, 2 * WIDTH * index + WIDTH)


@inlined
def _put(array: Floats, index: int, value: Complex) -> None:
    store(array, 2 * WIDTH * index, value[0])
    store(array, 2 * WIDTH * index + WIDTH, value[1])


@inlined
def _plus(c: Complex, a: Complex, b: Complex) -> Complex:
    """c + a·b"""
    return c[0] + a[0] * b[0] - a[1] * b[1], c[1] + a[0] * b[1] + a[1] * b[0]


@inlined
def _conjugate(a: Complex) -> Complex:
    return a[0], a[1] * -1.0


@inlined
def _sweep(P: Floats, step: Floats, last: Floats, X: Floats, wander: Floats, PX: Floats) -> None:
    """P ← P + step·lastᴴ + diag(wander), forming P X* on the way. P is Hermitian: only its lower triangle is held."""
    at = 0
    for i in range(len(PX)):
        step_i, X_i, row = _get(step, i), _get(X, i), (splat(0.0), splat(0.0))
        for j in range(i):
            entry = _plus(_get(P, at), step_i, _conjugate(_get(last, j)))
            _put(P, at, entry)
            row = _plus(row, entry, _conjugate(_get(X, j)))
            _put(PX, j, _plus(_get(PX, j), _conjugate(entry), _conjugate(X_i)))
            at += 1
        entry = _plus(_get(P, at), step_i, _conjugate(_get(last, i)))[0] + load(wander, WIDTH * i), splat(0.0)
        _put(P, at, entry)
        _put(PX, i, _plus(row, entry, _conjugate(X_i)))
        at += 1


@kernel
def _advance(
    played: Floats,
    d: Floats,
    v: Floats,
    prior: Floats,
    q: Floats,
    M: Floats,
    channels: int,
    P: Floats,
    scratch: Floats,
    echo: Floats,
    variance: Floats,
    w: Floats,
    size: Floats,
) -> None:
    """One group of bands through every frame. `echo` and `variance` receive wᵀX and s, before the update."""
    taps, PX, last, step = len(prior), scratch[0], scratch[1], scratch[2]
    wander, gain = np.empty_like(prior), np.empty(WIDTH)
    for t in range(len(d)):
        X = played[t * channels : t * channels + taps]
        for i in range(taps):
            store(wander, WIDTH * i, load(prior, WIDTH * i) * (q[t] + (t == 0)))
        _sweep(P, step, last, X, wander, PX)
        y = s = splat(0.0), splat(0.0)
        for i in range(taps):
            y, s = _plus(y, _get(w, i), _get(X, i)), _plus(s, _get(PX, i), _get(X, i))
        _put(echo, t, y)
        store(variance, WIDTH * t, s[0])
        for b in range(WIDTH):
            variance[t, 0, b] = spread = max(variance[t, 0, b], 0.0)
            squared = (d[t, 0, b] - echo[t, 0, b]) ** 2 + (d[t, 1, b] - echo[t, 1, b]) ** 2
            deviations = math.sqrt(squared / (v[t, 0, b] + spread))
            weight = M[int(deviations * STEPS) if deviations < FARTHEST else -1]
            gain[b] = weight / (v[t, 0, b] + weight * spread)
        by, wanted = load(gain, 0), _get(d, t)
        e = (wanted[0] - y[0]) * by, (wanted[1] - y[1]) * by
        for i in range(taps):
            PX_i = _get(PX, i)
            w_i = _plus(_get(w, i), PX_i, e)
            _put(w, i, w_i)
            _put(last, i, PX_i)
            _put(step, i, (PX_i[0] * by * -1.0, PX_i[1] * by * -1.0))
            store(size, WIDTH * i, load(size, WIDTH * i) + w_i[0] * w_i[0] + w_i[1] * w_i[1])


class Pass(NamedTuple):
    """By frame and band: the echo foreseen, and its variance. By tap and band: the last w, and the mean |w|²."""

    echo: np.ndarray
    variance: np.ndarray
    weights: np.ndarray
    size: np.ndarray


@kernel
def _to_lanes(parts: np.ndarray, first: int, lanes: Floats) -> None:
    """Eight bands from `first` on. The last band fills the lanes beyond it."""
    for row in range(len(parts)):
        for part in range(parts.shape[2]):
            for b in range(WIDTH):
                lanes[row, part, b] = parts[row, min(first + b, parts.shape[1] - 1), part]


@kernel
def _from_lanes(lanes: Floats, first: int, parts: np.ndarray) -> None:
    for row in range(len(parts)):
        for b in range(min(WIDTH, parts.shape[1] - first)):
            for part in range(parts.shape[2]):
                parts[row, first + b, part] = lanes[row, part, b]


def _parts(values: np.ndarray) -> np.ndarray:
    """(rows, bands, 1 or 2) in single precision. It is a view if it can be."""
    single = np.ascontiguousarray(values, np.complex64 if np.iscomplexobj(values) else np.float32)
    return single.view(np.float32).reshape(-1, values.shape[-1], single.itemsize // 4)


def follow(played: np.ndarray, d: np.ndarray, v: np.ndarray, prior: np.ndarray, q: Floats) -> Pass:
    """Run from w = 0 and P = diag(prior). Every array but q has the bands last, and v is positive.

    `played` is (frames + taps − 1, channels, bands) and `prior` (taps, channels, bands).
    X at frame t is played[t : t + taps].
    """
    (taps, channels, bands), frames = prior.shape, len(d)
    assert played.shape == (frames + taps - 1, channels, bands) and d.shape == v.shape == (len(q), bands)
    assert np.iscomplexobj(played) and np.iscomplexobj(d)
    found = Pass(*(np.empty(like.shape, kind) for like in (d, prior) for kind in (np.complex64, np.float32)))
    given, results = [_parts(one) for one in (played, d, v, prior)], [_parts(one) for one in found]
    inputs, outputs = ([simd.zeros(len(one), one.shape[2], WIDTH) for one in some] for some in (given, results))
    count, q = taps * channels, np.ascontiguousarray(q, float)
    state = simd.zeros(count * (count + 1) // 2, 2, WIDTH), simd.zeros(3, count, 2, WIDTH)
    for first in range(0, bands, WIDTH):
        for parts, lanes in zip(given, inputs, strict=True):
            _to_lanes(parts, first, lanes)
        for lanes in (*state, *outputs[2:]):
            lanes.fill(0)
        _advance(*inputs, q, WEIGHTS, channels, *state, *outputs)
        for parts, lanes in zip(results, outputs, strict=True):
            _from_lanes(lanes, first, parts)
    return found._replace(size=found.size / frames)
