"""Where the recursion is stable: the paper's rule, and the exact local boundary (ours)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.mca.state import ROUNDING

SAFE_SHARE = 0.4  # of the largest stable step, which leaves room for a start far from the solution


def check_weights(d: ArrayLike) -> Floats:
    weights = checks.finite_array("d", d, 1).copy()
    if weights[0] <= 0 or (np.diff(weights) <= 0).any():
        raise InputError(f"d must be positive and strictly increasing, not {weights.tolist()}.")
    return weights


def delta_w(eta: ArrayLike, p: ArrayLike, lam: ArrayLike, d: ArrayLike) -> Floats:
    """The paper's δw = η λ d^(1−p) (remark 3)."""
    return np.multiply(eta, lam) * np.power(d, np.subtract(1.0, p))


def paper_eta(eigenvalues: Floats, d: Floats, p: Floats, limit: float) -> Floats:
    """For each p, the largest η with δw ≤ limit for every pair (λᵢ, dᵢ), both ascending as in the paper."""
    return limit / delta_w(1.0, p[:, None], eigenvalues[: d.size], d).max(axis=1)


def modes(eigenvalues: Floats, d: Floats, p: ArrayLike) -> NDArray[np.complex128]:
    """The Jacobian's eigenvalues at the fixed point, along the last axis, for ascending eigenvalues of R."""
    r = d.size
    own = eigenvalues[r - 1 :: -1]
    rate = d ** -np.asarray(p, float)[..., None]
    norm = -2 * own * d * rate
    leaving = ((own[:, None] - eigenvalues[r:]) * (d * rate)[..., None]).reshape(*rate.shape[:-1], -1)

    i, j = np.triu_indices(r, 1)
    first = rate[..., i] * ((own[i] - own[j]) * d[i] - own[j] * d[j])
    second = rate[..., j] * ((own[j] - own[i]) * d[j] - own[i] * d[i])
    coupling = rate[..., i] * rate[..., j] * d[i] * d[j] * (own[i] - 2 * own[j]) * (own[j] - 2 * own[i])
    middle, half_gap = (first + second) / 2, np.sqrt(((first - second) / 2) ** 2 + coupling + 0j)
    return np.concatenate([norm, leaving, middle + half_gap, middle - half_gap], axis=-1)


def _active(m: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Equal or zero eigenvalues of R give neutral modes, which no η affects."""
    return np.abs(m) > ROUNDING * np.abs(m).max(axis=-1, keepdims=True)


def eta_limit(m: NDArray[np.complex128]) -> Floats:
    """The largest η with |1 + η m| ≤ 1 for every mode."""
    limits = np.divide(-2 * m.real, np.abs(m) ** 2, out=np.full(m.shape, np.inf), where=_active(m))
    return np.maximum(limits.min(axis=-1), 0.0)


def contraction(m: NDArray[np.complex128], eta: ArrayLike) -> Floats:
    """For one p, the factor by which a small error shrinks in a step of each η."""
    return np.abs(1 + np.multiply.outer(eta, m[_active(m)])).max(axis=-1, initial=0.0)


def safe_rate(d: Floats, p: float) -> float:
    """An η·‖R‖ that is safe from any orthogonal start: a column's fastest mode is about 2‖R‖ d_max / dᵢ^p."""
    return float(SAFE_SHARE / (d[-1] * (d**-p).max()))


def max_stable_eta(eigenvalues: ArrayLike, d: ArrayLike, p: float) -> float:
    """The largest η at which the solution attracts nearby states, for a known R.

    `eigenvalues` are all n of R's, in any order. A far start, or an early running
    estimate of R, can diverge at a smaller η.

    >>> round(max_stable_eta([1, 2, 3, 5, 7, 10], d=[1, 2, 4], p=1.0), 5)
    0.22222
    """
    spectrum, weights = np.sort(checks.finite_array("eigenvalues", eigenvalues, 1)), check_weights(d)
    if spectrum[-1] <= 0 or spectrum[0] < -ROUNDING * spectrum[-1]:
        raise InputError("eigenvalues must not be negative, and not all zero.")
    if weights.size > spectrum.size:
        raise InputError(f"d has {weights.size} entries, but there are only {spectrum.size} eigenvalues.")
    scaled = np.maximum(spectrum / spectrum[-1], 0)
    return float(eta_limit(modes(scaled, weights, checks.number("p", p))) / spectrum[-1])
