"""What a sample costs: the paper's Tables 2 and 3."""

import math
import time

from adaptcore.core.sparse.estimator import GRKRSL
from adaptcore.core.sparse.kernels import Rule
from adaptcore.lab.study import Table
from adaptcore.sparse.scenario import Signals


def operations(rule: Rule, taps: int) -> dict[str, int]:
    """Our count for the recursion as written, at α = 4, with constants worked out beforehand."""
    D = taps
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
    return {"multiplications": multiplications, "additions": additions, "divisions": 1, "exponentials": exponentials}


def operations_table(rules: dict[str, Rule], taps: int) -> Table:
    counts = [operations(rule, taps) for rule in rules.values()]
    return {"filter": list(rules), **{kind: [count[kind] for count in counts] for kind in counts[0]}}


def nanoseconds_per_sample(rules: dict[str, Rule], taps: int, signals: Signals) -> dict[str, float]:
    """The best of several turns each, in rotation, so that a busy moment does not fall on one filter."""
    x, d, best = signals.x[:2000], signals.d[:2000], dict.fromkeys(rules, math.inf)
    for _ in range(7):
        for name, rule in rules.items():
            timed = GRKRSL(taps, *rule[:8])
            start = time.perf_counter_ns()
            timed.advance(x, d)
            best[name] = min(best[name], (time.perf_counter_ns() - start) / x.size)
    return best
