"""GRKRSL: the public sparse filter."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import ConvergenceWarning, DivergenceError, InputError
from adaptcore.core.estimator import Estimator
from adaptcore.core.sparse.kernels import Rule
from adaptcore.core.sparse.state import FilterRun, State

MAX_TAPS = 8192
BETA, SIGMA, P0 = 0.1, 0.05, 1.0  # for input, noise and taps of about unit size
REACH = 2.0  # a self-scaling β^(−1/α), in mean absolute errors; at α = 4 a longer one overshoots


class GRKRSL(Estimator):
    """Robust recursive filter for sparse systems (Wang, Wang, Zhang and Qi, 2022).

        Ω ← Ω + G M(e) e − ρ (1 − μ) P h′(Ω),    M = exp(λ(1 − κ)) κ |e|^(α−2),    κ = exp(−β|e|^α)

    `beta`, `sigma` and `p0` carry units. With all three left out the filter measures the units itself, and
    learns the same weights at any scale. With any given it is the literal recursion; the others are 0.1, 0.05 and 1.

    Args:
        n_taps: length of the filter. Tap 0 multiplies the newest sample.
        lam: λ, risk sensitivity. 0 gives generalized correntropy.
        alpha: α, the kernel's shape.
        beta: β, the kernel's sharpness. Errors far beyond β^(−1/α) are ignored.
        forgetting: μ. The memory is about 1/(1 − μ) samples.
        rho: ρ, strength of the pull towards zero.
        sigma: σ. Taps much larger than this are not pulled.
        p0: P starts as p0·I.
        centre_rate: how fast the kernel's centre follows the errors. 0 keeps it at zero.

    >>> x = 1e-3 * np.random.default_rng(0).normal(size=2000)
    >>> f = GRKRSL(3)
    >>> _ = f.run(x, np.convolve(x, [1.0, 0.5, -0.25])[:2000])
    >>> f.weights.round(2).tolist()
    [1.0, 0.5, -0.25]
    """

    _state: State | None = None
    _self_scaling = False

    def __init__(
        self,
        n_taps: int,
        lam: float = 2.0,
        alpha: float = 4.0,
        beta: float | None = None,
        forgetting: float = 0.995,
        rho: float = 30.0,
        sigma: float | None = None,
        p0: float | None = None,
        centre_rate: float = 0.0,
    ) -> None:
        self.n_taps = n_taps
        self.lam = lam
        self.alpha = alpha
        self.beta = beta
        self.forgetting = forgetting
        self.rho = rho
        self.sigma = sigma
        self.p0 = p0
        self.centre_rate = centre_rate

    @classmethod
    def rgmcc(cls, n_taps: int, **parameters: Any) -> Self:
        """RGMCC-SPC: λ = 0."""
        return cls(n_taps, lam=0.0, **parameters)

    @classmethod
    def rgmccvc(cls, n_taps: int, centre_rate: float = 0.005, **parameters: Any) -> Self:
        """RGMCCVC-SPC: λ = 0, with the kernel on a running Huber mean of the errors."""
        return cls.rgmcc(n_taps, centre_rate=centre_rate, **parameters)

    @classmethod
    def rls(cls, n_taps: int, forgetting: float = 0.995, p0: float = P0) -> Self:
        """Recursive least squares: M = 1 and ρ = 0."""
        return cls.rgmcc(n_taps, alpha=2.0, beta=0.0, rho=0.0, forgetting=forgetting, p0=p0)

    @property
    def rule(self) -> Rule:
        """The attributes as they are now, checked."""
        alpha = checks.positive("alpha", self.alpha, 20)
        self_scaling = self.beta is None and self.sigma is None and self.p0 is None
        beta = REACH**-alpha if self_scaling else BETA
        return Rule(
            lam=checks.number("lam", self.lam, 0, 100),
            alpha=alpha,
            beta=beta if self.beta is None else checks.number("beta", self.beta, 0),
            forgetting=checks.positive("forgetting", self.forgetting, 1),
            rho=checks.number("rho", self.rho, 0),
            sigma=SIGMA if self.sigma is None else checks.positive("sigma", self.sigma),
            p0=P0 if self.p0 is None else checks.positive("p0", self.p0),
            centre_rate=checks.number("centre_rate", self.centre_rate, 0, 1),
            self_scaling=self_scaling,
        )

    @property
    def weights(self) -> Floats:
        return (self._state or self._next_state(self.rule)).weights

    @property
    def P(self) -> Floats:
        """The inverse of the weighted input correlation."""
        return (self._state or self._next_state(self.rule)).P

    def run(self, x: ArrayLike, d: ArrayLike, record_every: int = 0) -> FilterRun:
        """Adapt so that the input `x` predicts `d`, continuing from the last call."""
        result = self.advance(x, d, record_every)
        if result.stalled:
            warnings.warn(
                "The filter has stalled: it dismisses nearly every error as an outlier. "
                "Lower beta, or leave out beta, sigma and p0 so that it finds the scale itself.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return result

    def advance(self, x: ArrayLike, d: ArrayLike, record_every: int = 0) -> FilterRun:
        """`run`, but a stall only sets the flag."""
        x, d, rule = checks.finite_array("x", x, 1), checks.finite_array("d", d, 1), self.rule
        state = self._next_state(rule)
        with np.errstate(all="ignore"):
            result = state.advance(rule, x, d, checks.integer("record_every", record_every, 0))
        if not (np.isfinite(state.weights).all() and np.isfinite(result.output).all()):
            raise DivergenceError("The filter overflowed. Bring x and d nearer to unit size.")
        self._state, self._self_scaling = state, rule.self_scaling
        return result

    def _next_state(self, rule: Rule) -> State:
        """A copy to work on, so that a failed call changes nothing."""
        taps = checks.integer("n_taps", self.n_taps, 1, MAX_TAPS)
        if self._state is None:
            return State(taps, rule.p0)
        if taps != self._state.taps:
            raise InputError(f"n_taps is {taps}, but this filter has run with {self._state.taps}. Make a new one.")
        if rule.self_scaling != self._self_scaling:
            raise InputError("A filter that has run cannot change between given and measured beta, sigma and p0.")
        return self._state.copy()
