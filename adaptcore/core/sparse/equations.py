"""One update of GRKRSL-SPC in plain NumPy, in the paper's symbols. The kernels are tested against it.

Ω (`omega`) holds the D taps, X the last D inputs with the newest first, and d the desired output.
Start from Ω = 0 and P = p₀I. A line is printed in the paper, reconstructed from its text, or ours.
"""

from typing import Any, NamedTuple

import numpy as np

from adaptcore.core.checks import Floats

SMALLEST_ERROR = 1e-8  # ours: for α < 2, M is infinite at e = 0
NLMS_EPSILON = 1.0  # the energy of one input sample of unit power


class Update(NamedTuple):
    """Every quantity of one update. `omega` and `P` are the new ones, and `pull` was subtracted from `omega`."""

    e: float
    M: float
    G: Floats
    P: Floats
    pull: Floats
    omega: Floats


def kappa(e: Any, alpha: float, beta: float) -> Any:
    """κ: 1 at e = 0, and near 0 for errors far beyond β^(−1/α)."""
    # eq. 3 without its constant, printed within M
    return np.exp(-beta * np.abs(e) ** alpha)


def loss(e: Any, lam: float, alpha: float, beta: float) -> Any:
    """J(e) of fig. 1 less its minimum 1/λ, so that λ = 0 gives the correntropy loss."""
    # eq. 10, reconstructed: J = exp(λ(1 − κ)) / λ
    return np.expm1(lam * (1 - kappa(e, alpha, beta))) / lam if lam else 1 - kappa(e, alpha, beta)


def weight(e: Any, lam: float, alpha: float, beta: float) -> Any:
    """M(e): how much a sample with this error counts."""
    k = kappa(e, alpha, beta)
    # under eq. 15, printed
    return np.exp(lam * (1 - k)) * k * np.maximum(np.abs(e), SMALLEST_ERROR) ** (alpha - 2)


def penalty_gradient(omega: Floats, sigma: float) -> Floats:
    """h′(Ω), where h is the correntropy-induced metric: a smooth count of the taps that are not zero."""
    # eq. 13, reconstructed
    return omega * np.exp(-(omega**2) / (2 * sigma**2)) / (len(omega) * sigma**3 * np.sqrt(2 * np.pi))


def update(omega: Floats, P: Floats, X: Floats, e: float, M: float, mu: float, rho: float, sigma: float) -> Update:
    """The recursion for any weight M. RLS has M = 1 and ρ = 0."""
    # eq. 20, reconstructed from the inversion lemma
    G = P @ X / (mu + M * X @ P @ X)
    # eq. 21, printed
    P = (P - M * np.outer(G, X @ P)) / mu
    # eq. 24, printed; its [I − M G Xᵀ] P / μ is the new P
    pull = rho * (1 - mu) * P @ penalty_gradient(omega, sigma)
    omega = omega + G * M * e - pull
    return Update(e, M, G, P, pull, omega)


def grkrsl(
    omega: Floats,
    P: Floats,
    X: Floats,
    d: float,
    lam: float,
    alpha: float,
    beta: float,
    mu: float,
    rho: float,
    sigma: float,
) -> Update:
    """Table 1. RGMCC-SPC has λ = 0, and RGMCCVC-SPC also takes d − c for d (both reconstructed)."""
    # eq. 9, reconstructed
    e = d - float(omega @ X)
    return update(omega, P, X, e, weight(e, lam, alpha, beta), mu, rho, sigma)


def centre(c: float, e: float, rate: float, alpha: float, beta: float) -> float:
    """RGMCCVC-SPC's next centre, where e is already measured from c."""
    # reconstructed, as a running Huber mean of the errors
    reach = 2 * beta ** (-1 / alpha) if beta else np.inf
    return c + rate * np.clip(e, -reach, reach)


def lms(omega: Floats, X: Floats, d: float, eta: float) -> Floats:
    """Least mean squares: a step of size η down the gradient of e²/2."""
    # the textbook's; not in the paper
    return omega + eta * (d - omega @ X) * X


def nlms(omega: Floats, X: Floats, d: float, eta: float) -> Floats:
    """Normalised LMS: the step is divided by the input's energy, and ε keeps it finite."""
    # the textbook's; not in the paper
    return lms(omega, X, d, eta / (NLMS_EPSILON + float(X @ X)))
