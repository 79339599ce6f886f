"""The papers' equations, transcribed line by line into NumPy. The tests hold the kernels to these."""

import numpy as np

CONTRASTS = {
    "logcosh": (lambda y: np.log(np.cosh(y)), np.tanh, lambda y: 1 - np.tanh(y) ** 2),
    "gauss": (
        lambda y: -np.exp(-(y**2) / 2),
        lambda y: y * np.exp(-(y**2) / 2),
        lambda y: (1 - y**2) * np.exp(-(y**2) / 2),
    ),
    "kurtosis": (lambda y: y**4 / 4, lambda y: y**3, lambda y: 3 * y**2),
}


def moller_direction(W, R, d, p):
    return (W @ W.T @ R @ W - R @ W @ (2 * W.T @ W - np.diag(d))) @ np.diag(np.asarray(d, float) ** -p)


def moller(X, W, d, p, eta, forgetting=1.0):
    """W and R̂ after each row."""
    total, weight = 0.0, 0.0
    for x in X:
        total, weight = forgetting * total + np.outer(x, x), forgetting * weight + 1
        W = W + eta * moller_direction(W, total / weight, d, p)
        yield W, total / weight


def fastica_path(z, w, earlier, method, contrast, lam, descents, iterations):
    G, g, slope = CONTRASTS[contrast]
    nodes, weights = np.polynomial.hermite_e.hermegauss(120)
    gaussian_level = weights @ G(nodes) / weights.sum()
    project = np.eye(len(w)) - earlier.T @ earlier

    def unit(v):
        return v / np.linalg.norm(v)

    def F(v, beta):
        return project @ (z.T @ g(z @ v) / len(z) - beta * v)

    path = [unit(project @ w)]
    for step in range(descents + iterations):
        w = path[-1]
        y = z @ w
        beta = np.mean(y * g(y))
        J = np.mean(slope(y)) - beta
        if step < descents:
            angle = np.pi / 8 / 2**step
            new = np.cos(angle) * w + np.sin(angle) * np.sign(np.mean(G(y)) - gaussian_level) * unit(F(w, beta))
        elif method == "newton":
            new = w - F(w, beta) / J
        else:
            v = w - lam * F(w, beta) / J
            new = w - (F(v, beta) + (lam**2 + lam - 1) * F(w, beta)) / (lam**2 * J)
        path.append(unit(project @ new))
    return np.array(path)


def grkrsl(x, d, D, lam, alpha, beta, forgetting, rho, sigma, p0, centre_rate=0.0):
    mu, omega, P, X, c, outputs = forgetting, np.zeros(D), p0 * np.eye(D), np.zeros(D), 0.0, []
    for sample, desired in zip(x, d, strict=True):
        X = np.r_[sample, X[:-1]]
        outputs.append(omega @ X)
        e = desired - omega @ X - c
        if centre_rate:
            c += centre_rate * np.clip(e, -2 * beta ** (-1 / alpha), 2 * beta ** (-1 / alpha))
        kappa = np.exp(-beta * abs(e) ** alpha)
        M = np.exp(lam * (1 - kappa)) * kappa * abs(e) ** (alpha - 2)
        G = P @ X / (mu + M * X @ P @ X)
        P = (P - M * np.outer(G, X @ P)) / mu
        h = omega * np.exp(-(omega**2) / (2 * sigma**2)) / (D * sigma**3 * np.sqrt(2 * np.pi))
        omega = omega + G * M * e - rho * (1 - mu) * P @ h
    return omega, np.array(outputs)
