"""Tune the three robust filters alike for the paper's cases, and write adaptcore/sparse/presets.json.

Each filter gets the same number of tries: a random search, then a local one around its best.
All must reach −10 dB by one deadline, one and a half times the slowest filter's best time.
Among those that do, and that lose no true tap, the lowest steady MSD wins. μ and σ stay at their defaults for all.
The seed is not one that the page or the claims use.
"""

import json
import math
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adaptcore.core.sparse.estimator import GRKRSL
from adaptcore.core.sparse.kernels import Rule
from adaptcore.sparse.scenario import Scenario
from adaptcore.sparse.simulation import Curve, learning_curve

SEED, TRIALS, CONFIRMING_TRIALS, RANDOM_TRIES, LOCAL_TRIES = 9001, 60, 600, 150, 150
COMMON = {"beta": (0.01, 2.0), "rho": (1.0, 500.0), "p0": (0.001, 10.0)}
RANGES = {
    "grkrsl": COMMON | {"lam": (0.1, 8.0)},
    "rgmcc": COMMON,
    "rgmccvc": COMMON | {"centre_rate": (0.001, 0.05)},
}
DIGITS = {"beta": 2, "rho": 0, "p0": 3, "lam": 1, "centre_rate": 3}  # what the page's controls can hold


class Try(NamedTuple):
    values: dict[str, float]
    rule: Rule
    curve: Curve


def attempt(scenario: Scenario, alpha: float, name: str, logs: np.ndarray) -> Try:
    ranges = RANGES[name]
    values = {
        key: round(float(np.clip(math.exp(x), *ranges[key])), DIGITS[key]) for key, x in zip(ranges, logs, strict=True)
    }
    rule = GRKRSL(scenario.taps, alpha=alpha, **{"lam": 0.0} | values).rule
    return Try(values, rule, learning_curve(scenario, rule))


def challenge(leader: Try | None, one: Try, scenario: Scenario, deadline: float) -> Try | None:
    """The better of the two. A strong pull loses a true tap in rare trials, so a new leader must pass many more."""
    for trials in (TRIALS, CONFIRMING_TRIALS):
        curve = learning_curve(scenario.but(trials=trials), one.rule)
        if curve.trapped or not curve.speed <= deadline or (leader and curve.steady_db >= leader.curve.steady_db):
            return leader
    return one._replace(curve=curve)


def tune(scenario: Scenario, alpha: float) -> dict[str, dict[str, float]]:
    rng, tries = np.random.default_rng(SEED), {}
    for name, ranges in RANGES.items():
        low, high = np.log(list(ranges.values())).T
        tries[name] = [attempt(scenario, alpha, name, rng.uniform(low, high)) for _ in range(RANDOM_TRIES)]
    deadline = 1.5 * max(np.nanmin([one.curve.speed for one in done]) for done in tries.values())

    best = {}
    for name, done in tries.items():
        leader: Try | None = None
        for one in sorted(done, key=lambda one: one.curve.steady_db):
            leader = challenge(leader, one, scenario, deadline)
        assert leader is not None
        for step in np.geomspace(0.6, 0.1, LOCAL_TRIES):
            centre = np.log(list(leader.values.values()))
            one = attempt(scenario, alpha, name, centre + step * rng.standard_normal(centre.size))
            leader = challenge(leader, one, scenario, deadline) or leader
        best[name] = leader
    print(
        f"  by sample {deadline:.0f}:",
        ", ".join(f"{name} {one.curve.steady_db:.1f} dB" for name, one in best.items()),
        flush=True,
    )
    return {name: one.values for name, one in best.items()}


def main() -> None:
    presets = []
    for noise, (sparsity, taps), alpha in product(("binary", "sinusoidal"), ((1, 16), (5, 30)), (2.0, 4.0, 6.0)):
        print(f"{noise}, {sparsity}/{taps}, α = {alpha:g}")
        best = tune(Scenario(noise=noise, sparsity=sparsity, taps=taps, samples=2000, trials=TRIALS, seed=SEED), alpha)
        baselines = {name: list(best[name].values()) for name in ("rgmcc", "rgmccvc")}
        presets.append(
            {"noise": noise, "sparsity": sparsity, "taps": taps, "alpha": alpha} | best["grkrsl"] | baselines
        )
    rows = ",\n".join(f"  {json.dumps(preset)}" for preset in presets)
    (Path(__file__).parent.parent / "adaptcore" / "sparse" / "presets.json").write_text(f"[\n{rows}\n]\n")


if __name__ == "__main__":
    main()
