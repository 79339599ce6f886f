"""MollerMCA and FastICA beside what a capable user would call or write, through the public interface.

Set EEG to an .npz file whose first array has a column for each channel, such as EEGLAB's sample data.
"""

import os
import warnings
from collections.abc import Callable
from itertools import count

import numpy as np
from picard import picard
from sklearn.decomposition import FastICA as SklearnICA

from adaptcore import FastICA, MollerMCA
from adaptcore.core.ica.equations import CONTRASTS, gaussian_mean
from adaptcore.core.ica.scores import performance_index
from adaptcore.core.simd import kernel
from benchmarks.timing import duration, race, row

rng = np.random.default_rng()

SEPARATORS: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
    "adaptcore": lambda X, seed: FastICA(random_state=seed).fit_transform(X),
    "scikit-learn": lambda X, seed: SklearnICA(whiten_solver="eigh", random_state=seed).fit_transform(X),
    "picard": lambda X, seed: picard(X.T, tol=1e-4, random_state=seed)[2].T,
}


def report(work: str, ours: float, peers: dict[str, float], remark: str) -> None:
    name = min(peers, key=peers.__getitem__)
    row(work, duration(ours), f"{name}: {duration(peers[name])}", f"{peers[name] / ours:.1f}×", remark)


def batch_minor_components(decades: int) -> None:
    X = rng.standard_normal((200_000, 24)) * np.logspace(0, decades, 24) @ np.linalg.qr(rng.normal(size=(24, 24)))[0]
    cosine = abs(MollerMCA().fit(X).components_[0] @ np.linalg.svd(X, full_matrices=False)[2][-1])
    ours, svd = race(lambda: MollerMCA().fit(X), lambda: np.linalg.svd(X, full_matrices=False))
    report(
        f"MollerMCA.fit, 200,000 × 24, condition 1e{decades}", ours, {"SVD": svd}, f"1 − cosine {abs(1 - cosine):.0e}"
    )


@kernel
def plain_moller(X: np.ndarray, W: np.ndarray, d: np.ndarray, eta: float) -> np.ndarray:
    """The rule at p = 1 in ordinary loops, on Wᵀ. The hand-written vector lanes must stay twice as fast as this."""
    r, n = W.shape
    R, RW, new = np.zeros((n, n)), np.empty((r, n)), np.empty((r, n))
    for step in range(len(X)):
        share = 1 / (step + 1)
        for k in range(n):
            xk = X[step, k] * share
            for c in range(n):
                R[k, c] = R[k, c] * (1 - share) + xk * X[step, c]
        for i in range(r):
            for k in range(n):
                product = 0.0
                for c in range(n):
                    product += R[k, c] * W[i, c]
                RW[i, k], new[i, k] = product, W[i, k] + eta * product
        for i in range(r):
            rate = eta / d[i]
            for j in range(r):
                through_R = direct = 0.0
                for c in range(n):
                    through_R += W[j, c] * RW[i, c]
                    direct += W[j, c] * W[i, c]
                for c in range(n):
                    new[i, c] += rate * (W[j, c] * through_R - 2 * RW[j, c] * direct)
        for i in range(r):
            for c in range(n):
                W[i, c] = new[i, c]
    return W


def streamed_minor_components(n: int, r: int) -> None:
    X, d = rng.standard_normal((100_000, n)) * np.linspace(1, 2, n), np.linspace(1, 4, r)
    start = np.linalg.qr(rng.standard_normal((n, r)))[0]
    contestants = (
        lambda: MollerMCA(eta=0.001, d=d, w_init=start).partial_fit(X).W_,
        lambda: plain_moller(X, start.T.copy(), d, 0.001).T,
    )
    gap = np.abs(contestants[0]() - contestants[1]()).max()
    ours, plain = np.divide(race(*contestants), len(X))
    report(f"MollerMCA.partial_fit, n = {n}, r = {r}, a row", ours, {"plain numba": plain}, f"W differs by {gap:.0e}")


def separate(work: str, X: np.ndarray, rounds: int, name: str, score: Callable[[np.ndarray], object]) -> None:
    """Each round has a new seed. The remark gives each contestant's median score."""
    outputs: dict[str, list[np.ndarray]] = {who: [] for who in SEPARATORS}

    def contestant(who: str) -> Callable[[], object]:
        seeds = count()
        return lambda: SEPARATORS[who](X, next(seeds))

    for who, separator in SEPARATORS.items():
        outputs[who] = [np.asarray(score(separator(X, seed))) for seed in range(rounds)]
    ours, *peers = race(*map(contestant, SEPARATORS), rounds=rounds)
    medians = ", ".join(f"{who} {np.median(found, axis=0).round(5)}" for who, found in outputs.items())
    report(work, ours, dict(zip(list(SEPARATORS)[1:], peers, strict=True)), f"{name}: {medians}")


def three_channels(size: int) -> None:
    sources = np.column_stack([rng.laplace(size=size), rng.uniform(-2.45, 2.45, size), rng.laplace(size=size)])
    X, rounds = sources @ rng.standard_normal((3, 3)), 9 if size < 10**6 else 5
    separate(
        f"FastICA, 3 × {size:,}", X, rounds, "PI", lambda Y: performance_index(np.corrcoef(Y.T, sources.T)[:3, 3:])
    )


def contrasts(Y: np.ndarray) -> tuple[float, float]:
    """Σ|Δ|, which all three maximise, and the negentropy ΣΔ², for Δ = E[G(y)] − E[G(ν)]. Higher is better."""
    G = CONTRASTS["logcosh"].G
    gaps = G(Y / Y.std(axis=0)).mean(axis=0) - gaussian_mean(G)
    return np.abs(gaps).sum(), gaps @ gaps


def main() -> None:
    warnings.simplefilter("ignore")
    row("work", "adaptcore", "fastest peer", "ratio", "")
    for decades in (1, 9):
        batch_minor_components(decades)
    for n, r in ((6, 3), (12, 4), (24, 6)):
        streamed_minor_components(n, r)
    for size in (10**4, 10**5, 10**6):
        three_channels(size)
    if path := os.environ.get("EEG"):
        X = next(iter(np.load(path).values())).astype(float)
        separate(f"FastICA, EEG, {X.shape[1]} × {len(X):,}", X, 9, "Σ|Δ| and ΣΔ²", contrasts)
    else:
        row("FastICA, EEG", "skipped: set EEG")
