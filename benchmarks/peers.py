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

from adaptcore import FastICA, MollerMCA, separate_images
from adaptcore.core.ica.equations import CONTRASTS, gaussian_mean
from adaptcore.core.ica.scores import performance_index
from benchmarks.mixtures import load_photograph, photograph_paths, sir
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


def streamed_minor_components(n: int, r: int) -> None:
    X, d, eta = rng.standard_normal((20, 3000, n)) * np.linspace(1, 2, n), np.linspace(1, 4, r), 0.003
    starts = np.linalg.qr(rng.standard_normal((len(X), n, r)))[0]

    def ours() -> np.ndarray:
        return np.array([MollerMCA(eta=eta, d=d, w_init=W).partial_fit(x).W_ for W, x in zip(starts, X, strict=True)])

    def batched() -> np.ndarray:
        W, R, D = starts.copy(), np.zeros((len(X), n, n)), np.diag(d)
        for k, x in enumerate(X.swapaxes(0, 1)[..., None], 1):
            R += (x * x.mT - R) / k
            RW = R @ W
            W += (W @ (W.mT @ RW) - RW @ (2 * W.mT @ W - D)) * (eta / d)
        return W

    remark, times = f"W differs by {np.abs(ours() - batched()).max():.0e}", race(ours, batched)
    report(f"MollerMCA, 20 streams × 3,000 rows, n = {n}, r = {r}", times[0], {"batched NumPy": times[1]}, remark)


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


def grey_pair() -> None:
    """Both get the same 8-bit pixels, and give both pictures at full size."""
    scenes = np.array([load_photograph(path, "L", (3056, 2292)) for path in photograph_paths()[:2]])
    shots = np.rint(255 * np.tensordot([[0.7, 0.3], [0.35, 0.65]], scenes, 1)).astype(np.uint8)
    rows, theirs = np.ascontiguousarray(shots.reshape(2, -1).T), SEPARATORS["scikit-learn"]
    times = race(lambda: separate_images(list(shots), align=False).sources, lambda: theirs(rows, 0))
    found = separate_images(list(shots), align=False)
    remark = f"SIR {sir(np.array(found.sources), scenes):.0f} and {sir(theirs(rows, 0).T, scenes):.0f} dB"
    report("7-megapixel grey pair, with the verdict", times[0], {"scikit-learn": times[1]}, remark)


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
    for n, r in ((6, 3), (12, 4)):
        streamed_minor_components(n, r)
    for size in (10**4, 10**5, 10**6):
        three_channels(size)
    grey_pair()
    if path := os.environ.get("EEG"):
        X = next(iter(np.load(path).values())).astype(float)
        separate(f"FastICA, EEG, {X.shape[1]} × {len(X):,}", X, 9, "Σ|Δ| and ΣΔ²", contrasts)
    else:
        row("FastICA, EEG", "skipped: set EEG")
