"""GRKRSL: the public sparse filter."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks, simd
from adaptcore.core.checks import Floats
from adaptcore.core.errors import ConvergenceWarning, DivergenceError, InputError
from adaptcore.core.sparse import kernels

MAX_TAPS = 8192


@dataclass(frozen=True)
class FilterRun:
    """`output` is the prediction before each update, and `error` is d − output.

    `path` has a row of weights for every `record_every` samples.
    `stalled` means that nearly all recent errors were dismissed as outliers.
    """

    output: Floats
    error: Floats
    path: Floats
    stalled: bool


class GRKRSL:
    """Robust recursive filter for sparse systems (Wang, Wang, Zhang and Qi, 2022).

        Ω ← Ω + G M(e) e − ρ (1 − μ) P h′(Ω),    M = exp(λ(1 − κ)) κ |e|^(α−2),    κ = exp(−β|e|^α)

    `beta`, `sigma` and `p0` carry units, and the defaults suit input, noise and taps of about
    unit size. For recordings use `identify_system`, which finds the scale itself.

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

    >>> x = np.random.default_rng(0).normal(size=2000)
    >>> f = GRKRSL(3, alpha=2.0, rho=0.0)
    >>> _ = f.run(x, np.convolve(x, [1.0, 0.5, -0.25])[:2000])
    >>> f.weights.round(2).tolist()
    [1.0, 0.5, -0.25]
    """

    def __init__(
        self,
        n_taps: int,
        lam: float = 2.0,
        alpha: float = 4.0,
        beta: float = 0.1,
        forgetting: float = 0.995,
        rho: float = 30.0,
        sigma: float = 0.05,
        p0: float = 1.0,
        centre_rate: float = 0.0,
    ) -> None:
        self.n_taps = checks.integer("n_taps", n_taps, 1, MAX_TAPS)
        self.rule = kernels.Rule(
            lam=checks.number("lam", lam, 0, 100),
            alpha=checks.positive("alpha", alpha, 20),
            beta=checks.number("beta", beta, 0),
            forgetting=checks.positive("forgetting", forgetting, 1),
            rho=checks.number("rho", rho, 0),
            sigma=checks.positive("sigma", sigma),
            p0=checks.positive("p0", p0),
            centre_rate=checks.number("centre_rate", centre_rate, 0, 1),
        )
        self._weights = simd.zeros(n_taps)
        self._P = simd.zeros(self._weights.size // simd.WIDTH, n_taps, simd.WIDTH)
        tap = np.arange(n_taps)
        self._P[tap // simd.WIDTH, tap, tap % simd.WIDTH] = p0
        self._memory = np.array([0.0, p0 * n_taps, 1.0, n_taps])
        self._recent = np.zeros(n_taps - 1)

    @classmethod
    def rgmcc(cls, n_taps: int, **parameters: Any) -> Self:
        """RGMCC-SPC: λ = 0."""
        return cls(n_taps, lam=0.0, **parameters)

    @classmethod
    def rgmccvc(cls, n_taps: int, centre_rate: float = 0.005, **parameters: Any) -> Self:
        """RGMCCVC-SPC: λ = 0, with the kernel on a running Huber mean of the errors."""
        return cls.rgmcc(n_taps, centre_rate=centre_rate, **parameters)

    @classmethod
    def rls(cls, n_taps: int, forgetting: float = 0.995, p0: float = 1.0) -> Self:
        """Recursive least squares: M = 1 and ρ = 0."""
        return cls.rgmcc(n_taps, alpha=2.0, beta=0.0, rho=0.0, forgetting=forgetting, p0=p0)

    @property
    def weights(self) -> Floats:
        return self._weights[: self.n_taps].copy()

    @property
    def P(self) -> Floats:
        """The inverse of the weighted input correlation."""
        return np.hstack(list(self._P))[:, : self.n_taps]

    def run(self, x: ArrayLike, d: ArrayLike, record_every: int = 0) -> FilterRun:
        """Adapt so that the input `x` predicts `d`, continuing from the last call."""
        x, d = checks.finite_array("x", x, 1), checks.finite_array("d", d, 1)
        if x.size != d.size:
            raise InputError(f"x has {x.size} samples and d has {d.size}; they must be equally long.")
        result = self.advance(x, d, checks.integer("record_every", record_every, 0))
        if result.stalled:
            warnings.warn(
                "The filter has stalled: it dismisses nearly every error as an outlier. "
                "Lower beta, bring the signals to unit size, or use identify_system.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return result

    def advance(self, x: Floats, d: Floats, record_every: int = 0) -> FilterRun:
        """`run` for signals that are already checked; a stall sets the flag but does not warn."""
        past = np.concatenate([[0.0], x[::-1], self._recent, np.zeros(simd.WIDTH)])
        output = np.empty(x.size)
        path = np.empty((x.size // record_every if record_every else 0, self.n_taps))
        state = self._weights, self._P, self._memory
        before = [part.copy() for part in state]
        kernels.advance(self.rule, *state, past, d, output, record_every, path, simd.zeros(4, self.n_taps))
        if not (np.isfinite(self._weights).all() and np.isfinite(output).all()):
            for part, saved in zip(state, before, strict=True):
                part[:] = saved
            raise DivergenceError("The filter overflowed. Bring x and d nearer to unit size.")
        self._recent = past[1 : self.n_taps].copy()
        return FilterRun(output, d - output, path, stalled=bool(self._memory[kernels.ACCEPTED] < 0.2))
