"""GRKRSL against the RLS that a capable user would write in numba. python -m benchmarks.filters"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit

from adaptcore import GRKRSL
from adaptcore.sparse.scenario import Scenario

FORGETTING = 0.999  # a memory longer than the longest filter
TURNS = 15


@njit(fastmath=True)
def plain_rls(x: np.ndarray, d: np.ndarray, taps: int, mu: float) -> np.ndarray:
    w, P, X, PX, grow = np.zeros(taps), np.eye(taps), np.zeros(taps), np.zeros(taps), 1 / mu
    for t in range(x.size):
        for i in range(taps - 1, 0, -1):
            X[i] = X[i - 1]
        X[0], denominator, error = x[t], mu, d[t]
        for i in range(taps):
            row = 0.0
            for j in range(taps):
                row += P[i, j] * X[j]
            PX[i] = row
            denominator += row * X[i]
            error -= w[i] * X[i]
        for i in range(taps):
            gain = PX[i] / denominator
            w[i] += gain * error
            for j in range(taps):
                P[i, j] = (P[i, j] - gain * PX[j]) * grow
    return w


def seconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return time.thread_time() - start


def compare(taps: int) -> None:
    """Medians of turns in rotation: the peer's time depends on where its arrays happen to lie in memory."""
    signals = Scenario(samples=max(2000, 20_000 * 16 // taps)).draw(np.random.default_rng(0))
    x, d = signals.x, signals.d
    rivals: list[Callable[[], object]] = [
        partial(plain_rls, x, d, taps, FORGETTING),
        lambda: GRKRSL(taps, beta=0.1, sigma=0.05, p0=0.1, forgetting=FORGETTING).run(x, d),
        lambda: GRKRSL(taps, forgetting=FORGETTING).run(x, d),
    ]
    times = np.array([[seconds(work) for work in rivals] for _ in range(TURNS)]) * 1e9 / x.size
    peer, literal, scaling = np.median(times, axis=0)
    print(
        f"| {taps} | {peer:.0f} ns (best {times[:, 0].min():.0f}) | {literal:.0f} ns, {peer / literal:.2f}× "
        f"| {scaling:.0f} ns, {peer / scaling:.2f}× |"
    )


def main() -> None:
    print("| Taps | plain RLS, a sample | GRKRSL, β, σ and p₀ given | GRKRSL, self-scaling |\n|---|---|---|---|")
    for taps in (16, 32, 128, 512):
        compare(taps)


if __name__ == "__main__":
    main()
