"""Third-order FastICA in plain NumPy, in the paper's symbols. The kernels are tested against it.

z holds a whitened sample in each row, w is a unit vector, and the rows of B are the vectors found earlier.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats


class Contrast(NamedTuple):
    """G, its derivative g, and g′."""

    G: Callable[[Floats], Floats]
    g: Callable[[Floats], Floats]
    dg: Callable[[Floats], Floats]


CONTRASTS = {
    "logcosh": Contrast(lambda y: np.logaddexp(y, -y) - np.log(2), np.tanh, lambda y: 1 - np.tanh(y) ** 2),
    "gauss": Contrast(
        lambda y: 1 - np.exp(-(y**2) / 2), lambda y: y * np.exp(-(y**2) / 2), lambda y: (1 - y**2) * np.exp(-(y**2) / 2)
    ),
    "kurtosis": Contrast(lambda y: y**4 / 4, lambda y: y**3, lambda y: 3 * y**2),
}


def gaussian_mean(f: Callable[[Floats], Floats]) -> float:
    """E[f(ν)] for standard normal ν, by quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(120)
    return float(weights @ f(nodes) / weights.sum())


def unit(v: Floats, B: Floats) -> Floats:
    """v decorrelated from the earlier vectors, and normalised."""
    # Eq. 9, reconstructed
    v = v - B.T @ B @ v
    return v / np.linalg.norm(v)


def terms(w: Floats, z: Floats, B: Floats, contrast: Contrast) -> tuple[float, float, Callable[[Floats], Floats]]:
    """β, J and the function F, at w."""
    _, g, dg = contrast
    y = z @ w
    beta = float(np.mean(y * g(y)))

    def F(v: Floats) -> Floats:
        # Eq. 4, reconstructed: the gradient, which is zero at a solution
        gradient = z.T @ g(z @ v) / len(z) - beta * v
        return gradient - B.T @ B @ gradient

    # Eq. 5 and 6, reconstructed: F's slope
    J = float(np.mean(dg(y))) - beta
    return beta, J, F


def update(w: Floats, z: Floats, B: Floats, contrast: Contrast, lam: float | None = None) -> Floats:
    """One iteration: Newton's, which is standard FastICA, or with λ the third-order one."""
    _, J, F = terms(w, z, B, contrast)
    if lam is None:
        # Eq. 7, reconstructed
        return unit(w - F(w) / J, B)
    # Eq. 12 and 13, reconstructed: β and J stay as they are at w, and v is not normalised
    v = w - lam * F(w) / J
    return unit(w - (F(v) + (lam**2 + lam - 1) * F(w)) / (lam**2 * J), B)


def descend(w: Floats, z: Floats, B: Floats, contrast: Contrast, k: int) -> Floats:
    """Step k = 0, 1, … of the steepest-descent start."""
    G, g, _ = contrast
    y = z @ w
    # Eq. 14, reconstructed: the direction in which the negentropy (E[G(y)] − E[G(ν)])² of eq. 1 rises
    uphill = np.sign(np.mean(G(y)) - gaussian_mean(G)) * unit(z.T @ g(y) / len(z) - np.mean(y * g(y)) * w, B)
    # Ours: the gradient itself is too small to matter, so w turns along it by π/8, π/16, …
    angle = np.pi / 8 / 2**k
    return unit(np.cos(angle) * w + np.sin(angle) * uphill, B)


def run(
    w: Floats, z: Floats, B: Floats, contrast: Contrast, lam: float | None, descents: int, iterations: int
) -> Floats:
    """The start, then w after each descent step and each iteration."""
    path = [unit(w, B)]
    for k in range(descents):
        path.append(descend(path[-1], z, B, contrast, k))
    for _ in range(iterations):
        path.append(update(path[-1], z, B, contrast, lam))
    return np.array(path)
