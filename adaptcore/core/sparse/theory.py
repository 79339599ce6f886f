"""Ours: the learning curve that the recursion should follow for white input of unit power and taps of unit energy.

P is taken for a scalar. a and b are the square deviations in the K true taps and in the D − K zero ones.
With e = noise + N(0, a + b) and ψ(e) = M(e) e / (μ + M(e) D P):

    a ← a − 2 P E[ψ′] a + P² K E[ψ²]            b likewise with D − K, and then shrunk by the pull
    P ← (P − P² E[ψ/e]) / μ
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.sparse.kernels import P_CEILING, Rule

DRIFT = 0.1  # the expectations are worked out again when P or a + b has changed by this share
TINY = 1e-100  # keeps a filter that ignores everything from dividing by 0
_NORMAL = np.linspace(-4, 4, 21)  # evenly spaced nodes follow a sharp kernel better than Gauss's
_NORMAL_SHARES = np.exp(-(_NORMAL**2) / 2) / np.exp(-(_NORMAL**2) / 2).sum()
_TAP = np.geomspace(1e-3, 1e2, 80)  # sizes of a zero tap, in σ


class Prediction(NamedTuple):
    """`msd` is a power, at each sample from 0. The others are at the last sample, and show if the theory holds."""

    msd: Floats
    pull: float  # the share of a small tap that one update removes
    unevenness: float  # E[M²]/E[M]²: one sample in this many carries the weight
    held: float  # how much of the pull a zero tap still feels after a typical update


def _pull_felt(restoring: float, pull: float, shaking: float) -> tuple[float, float]:
    """E[w² k]/E[w²] and E[w² k²]/E[w²] for a zero tap w, where k = exp(−w²/2σ²) is how much of the pull it feels.

    The tap is not Gaussian: it is mostly held near 0, and at times escapes. So take the density at which its
    diffusion would rest, exp(−(restoring·w²/σ² + 2·pull·(1 − k)) / shaking).
    """
    k = np.exp(-(_TAP**2) / 2)
    energy = (max(restoring, 0.0) * _TAP**2 + 2 * pull * (1 - k)) / shaking
    shares = _TAP**3 * np.exp(energy[0] - energy)  # w², and the spacing of the nodes
    return float(shares @ k / shares.sum()), float(shares @ k**2 / shares.sum())


def predict(
    rule: Rule, weight: Callable[[Floats], Floats], noise: Floats, shares: Floats, D: int, K: int, samples: int
) -> Prediction:
    """`weight` is M. The noise takes the values in `noise`, with the probabilities in `shares`."""
    mu, sigma = rule.forgetting, rule.sigma
    c = rule.rho * (1 - mu) / (D * sigma**3 * math.sqrt(2 * math.pi))

    def expect(values: Floats) -> float:
        return float(shares @ values @ _NORMAL_SHARES)

    a, b, P, known_msd, known_P = 1.0, 0.0, rule.p0, math.inf, math.inf
    msd = [a]
    for _ in range(samples):
        if not (abs(known_msd / (a + b) - 1) < DRIFT and abs(known_P / P - 1) < DRIFT):
            known_msd, known_P, spread = a + b, P, math.sqrt(a + b)
            e = noise[:, None] + spread * _NORMAL
            M = weight(e)
            G = M / (mu + M * D * P)
            gain, slope, squares = expect(G), expect(G * e * _NORMAL) / spread, (G * e) ** 2  # Stein's lemma for ψ′
            power = expect(squares) + TINY
            held = expect(squares * (1 + squares * (P / sigma) ** 2) ** -1.5) / power
            felt, felt_twice = _pull_felt(slope * sigma**2, c * sigma**2, P * power)
        kept = max(0.0, 1 - 2 * P * slope)
        a = kept * a + P * P * K * power
        b = kept * b + P * P * (D - K) * power
        P = min((P - P * P * gain) / mu, P_CEILING * rule.p0)
        b *= 1 - held * c * P * (2 * felt - c * P * felt_twice)
        msd.append(a + b)
    return Prediction(np.array(msd), c * P, expect(M * M) / (expect(M) ** 2 + TINY), held)
