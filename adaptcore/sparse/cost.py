"""What a sample costs: the paper's Tables 2 and 3."""

import math
import time

from adaptcore.lab.study import Table
from adaptcore.sparse.filters import Filter, Gradient
from adaptcore.sparse.scenario import Signals

KINDS = ("multiplications", "additions", "divisions", "exponentials")


def operations(counted: Filter, taps: int) -> dict[str, int]:
    """Our count for the recursion as written, at α = 4, with constants worked out beforehand.

    The user's own M(e) is counted as if it were the paper's.
    """
    D = taps
    if isinstance(counted, Gradient):  # e and the step; XᵀX
        products = (3 if counted.normalised else 2) * D
        return dict(zip(KINDS, (products + 1, products, int(counted.normalised), 0), strict=True))
    rule = counted.rule
    # e, P X, Xᵀ P X, G, the update of P, and that of Ω
    multiplications, additions, exponentials = 3 * D * D + 4 * D, 2 * D * D + 2 * D, 0
    if rule.beta:  # |e|², |e|⁴, κ, and M in the three places that use it
        multiplications, exponentials = multiplications + D + 6, exponentials + 1
    if rule.lam:  # exp(λ(1 − κ))
        multiplications, additions, exponentials = multiplications + 2, additions + 1, exponentials + 1
    if rule.centre_rate:  # e − c, and c's step
        multiplications, additions = multiplications + 1, additions + 2
    if rule.rho:  # h′, P h′, and its subtraction
        multiplications, additions, exponentials = multiplications + D * D + 4 * D, additions + D * D, exponentials + D
    return dict(zip(KINDS, (multiplications, additions, 1, exponentials), strict=True))


def operations_table(rules: dict[str, Filter], taps: int) -> Table:
    counts = [operations(rule, taps) for rule in rules.values()]
    return {"filter": list(rules), **{kind: [count[kind] for count in counts] for kind in KINDS}}


def nanoseconds_per_sample(rules: dict[str, Filter], taps: int, signals: Signals) -> dict[str, float]:
    """The best of several turns each, in rotation, so that a busy moment does not fall on one filter."""
    x, d, best = signals.x[:2000], signals.d[:2000], dict.fromkeys(rules, math.inf)
    for _ in range(7):
        for name, rule in rules.items():
            start = time.perf_counter_ns()
            rule.run(taps, x, d)
            best[name] = min(best[name], (time.perf_counter_ns() - start) / x.size)
    return best
