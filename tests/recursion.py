"""The sparse filter's equations, applied to a whole signal."""

import numpy as np

from adaptcore.core.sparse import equations


def grkrsl(x, d, D, lam, alpha, beta, forgetting, rho, sigma, p0, centre_rate=0.0):
    """The last weights, and every output."""
    omega, P, X, c, outputs = np.zeros(D), p0 * np.eye(D), np.zeros(D), 0.0, []
    for sample, desired in zip(x, d, strict=True):
        X = np.r_[sample, X[:-1]]
        outputs.append(omega @ X)
        step = equations.grkrsl(omega, P, X, desired - c, lam, alpha, beta, forgetting, rho, sigma)
        omega, P, c = step.omega, step.P, equations.centre(c, step.e, centre_rate, alpha, beta)
    return omega, np.array(outputs)
