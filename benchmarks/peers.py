"""Each computation beside its fastest peer, through the public interface, on fresh random data."""

import warnings
from itertools import count, product

import numpy as np
import padasip
import pyroomacoustics
from picard import picard
from sklearn.decomposition import FastICA as SklearnICA

from adaptcore import GRKRSL, FastICA, MollerMCA, samples, separate_images
from adaptcore.core.ica.scores import performance_index
from adaptcore.files import raster
from adaptcore.mca import experiment as mca
from adaptcore.sparse import experiment as sparse
from adaptcore.sparse.scenario import Scenario
from adaptcore.sparse.simulation import learning_curve
from benchmarks.timing import duration, race, row

rng = np.random.default_rng()
seeds = count(int(rng.integers(2**31)))  # never the same twice, so that no cache answers


def report(work: str, ours: float, peers: dict[str, float], remark: str = "") -> None:
    name = min(peers, key=peers.__getitem__)
    row(work, duration(ours), f"{name}: {duration(peers[name])}", f"{peers[name] / ours:.1f}×", remark)


def room_rls(x: np.ndarray, d: np.ndarray, taps: int, dtype: type) -> np.ndarray:
    rls = pyroomacoustics.adaptive.RLS(taps, lmbd=0.995, dtype=dtype)
    for sample, desired in zip(x.tolist(), d.tolist(), strict=True):
        rls.update(sample, desired)
    return rls.w


def one_stream(taps: int) -> None:
    size = 600_000 // taps
    x = rng.standard_normal(size)
    d = np.roll(x, 3) + rng.choice([-1, 1], size)
    history = np.lib.stride_tricks.sliding_window_view(np.r_[np.zeros(taps - 1), x], taps)[: size // 20, ::-1].copy()
    GRKRSL(taps).advance(x, d)
    ours, single, double, pada = race(
        lambda: GRKRSL(taps).run(x, d),
        lambda: room_rls(x, d, taps, np.float32),
        lambda: room_rls(x, d, taps, np.float64),
        lambda: padasip.filters.FilterRLS(taps, mu=0.995).run(d[: len(history)], history),
    )
    report(
        f"GRKRSL-SPC, {taps} taps, a sample",
        ours / size,
        {"pyroomacoustics": min(single, double) / size, "padasip": pada / len(history)},
    )


def many_trials() -> None:
    settings = sparse.Settings(trials=100, samples=3000, taps=30, sparsity=5)
    signals = settings.draw(rng)
    one, four, peer = race(
        lambda: learning_curve(Scenario.part_of(settings, seed=next(seeds)), settings.rules()[sparse.GRKRSL_SPC]),
        lambda: sparse.run(settings.but(seed=next(seeds))),
        lambda: [room_rls(signals.x, signals.d, 30, np.float64) for _ in range(100)],
        rounds=3,
    )
    report(
        "100 trials × 3,000 samples × 30 taps", one, {"pyroomacoustics": peer}, f"all four filters: {duration(four)}"
    )


def mca_data(settings: mca.Settings) -> tuple[np.ndarray, np.ndarray]:
    """The samples by step and trial, and each trial's start."""
    X = rng.standard_normal((settings.steps, settings.trials, settings.n, 1)) * np.sqrt(settings.eigenvalues)[:, None]
    return X, np.linalg.qr(rng.standard_normal((settings.trials, settings.n, settings.r)))[0]


def batched_numpy_mca(settings: mca.Settings, X: np.ndarray, starts: np.ndarray) -> np.ndarray:
    W = starts.copy()
    R, D, rates = (
        np.zeros((settings.trials, settings.n, settings.n)),
        np.diag(settings.d),
        settings.eta * settings.d**-settings.p,
    )
    for k, x in enumerate(X, 1):
        R += (x * x.mT - R) / k
        RW = R @ W
        W += (W @ (W.mT @ RW) - RW @ (2 * W.mT @ W - D)) * rates
    return W


def minor_components(n: int, r: int) -> None:
    settings = mca.Settings(n=n, r=r, eta=0.015 if n == 6 else 0.003)
    title, (X, starts) = f"MCA, 20 trials × 3,000 steps, n = {n}, r = {r}", mca_data(settings)
    streams = np.ascontiguousarray(X[..., 0].swapaxes(0, 1))

    def estimators() -> np.ndarray:
        made = (MollerMCA(r, p=settings.p, eta=settings.eta, d=settings.d, w_init=start) for start in starts)
        return np.array([one.partial_fit(stream).W_ for one, stream in zip(made, streams, strict=True)])

    gap = np.abs(estimators() - batched_numpy_mca(settings, X, starts)).max()
    ours, peer = race(estimators, lambda: batched_numpy_mca(settings, X, starts), rounds=9)
    report(f"{title}: MollerMCA on the same data", ours, {"batched NumPy": peer}, f"W differs by {gap:.0e}")
    mca.run(settings)
    ours, peer = race(
        lambda: mca.run(settings.but(seed=next(seeds))),
        lambda: batched_numpy_mca(settings, *mca_data(settings)),
        rounds=9,
    )
    report(f"{title}: the experiment", ours, {"batched NumPy": peer}, "both draw data; only ours takes the measures")


def independent_components(n: int, size: int) -> None:
    mixing = rng.standard_normal((n, n))
    X = (
        np.column_stack([rng.laplace(size=size) if i % 2 else rng.uniform(-2.45, 2.45, size) for i in range(n)])
        @ mixing.T
    )
    ours, theirs = FastICA(), SklearnICA(whiten_solver="eigh", random_state=0)
    ours.fit(X[:5000])
    rounds = 9 if size < 10**6 else 3 if size < 10**7 else 1
    times = race(
        lambda: ours.fit_transform(X),
        lambda: theirs.fit_transform(X),
        lambda: picard(X.T, tol=1e-4, random_state=0),
        rounds=rounds,
    )
    indices = [performance_index(fit.components_ @ mixing) for fit in (ours, theirs)]
    report(
        f"FastICA, {n} sources, {size:,} samples",
        times[0],
        {"scikit-learn": times[1], "picard": times[2]},
        "PI {:.4f} and {:.4f}".format(*indices),
    )


def twelve_megapixels(colour: bool) -> None:
    first, second = (
        raster.cover(raster.to_float(samples.sample(name).pixels), 4000, 3000) for name in ("astronaut", "coffee")
    )
    if not colour:
        first, second = raster.to_grey(first), raster.to_grey(second)
    pair = [0.7 * first + 0.3 * second, 0.35 * first + 0.65 * second]
    X = np.column_stack([picture.ravel() for picture in pair])
    ours, peer = race(
        lambda: separate_images(pair, align=False),
        lambda: SklearnICA(whiten_solver="eigh", random_state=0).fit_transform(X),
        rounds=3,
    )
    report(f"separate_images, 12 megapixels, {'colour' if colour else 'grey'}", ours, {"scikit-learn": peer})


def main() -> None:
    warnings.simplefilter("ignore")
    row("work", "adaptcore", "fastest peer", "ratio", "")
    for taps in (16, 30, 128, 512):
        one_stream(taps)
    many_trials()
    minor_components(6, 3)
    minor_components(12, 4)
    for size, n in product((10**4, 10**5, 10**6, 10**7), (2, 4, 8)):
        independent_components(n, size)
    twelve_megapixels(colour=False)
    twelve_megapixels(colour=True)
