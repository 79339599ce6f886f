"""The weighted Möller rule in plain NumPy, in the paper's symbols. The kernels are tested against it.

W is n×r, R is n×n, and d holds the diagonal of D = diag(d₁ < … < d_r).
"""

from collections.abc import Iterator

import numpy as np

from adaptcore.core.checks import Floats


def direction(W: Floats, R: Floats, d: Floats, p: float) -> Floats:
    """ΔW. It is zero when column i is an eigenvector of R, of length √dᵢ."""
    D = np.diag(d)
    # Eq. 5, printed. Eq. 4 has +D inside the bracket, a misprint with which W collapses to 0.
    return (W @ W.T @ R @ W - R @ W @ (2 * W.T @ W - D)) @ np.diag(np.float_power(d, -p))


def update(W: Floats, R: Floats, k: float, x: Floats, d: Floats, p: float, eta: float) -> tuple[Floats, Floats]:
    """W and R̂ after the sample x, when R̂ holds k samples so far."""
    # Eq. 3, printed
    R = k / (k + 1) * R + np.outer(x, x) / (k + 1)
    # Eq. 1, printed
    W = W + eta * direction(W, R, d, p)
    return W, R


def run(
    X: Floats, W: Floats, d: Floats, p: float, eta: float, forgetting: float = 1.0
) -> Iterator[tuple[Floats, Floats]]:
    """W and R̂ after each row of X."""
    R, k = np.zeros((len(W), len(W))), 0.0
    for x in X:
        W, R = update(W, R, k, x, d, p, eta)
        yield W, R
        # Ours: below 1, the samples so far count for less, so that R̂ tracks a change
        k = forgetting * (k + 1)
