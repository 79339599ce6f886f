"""MollerMCA: the public minor component estimator."""

import warnings
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks, progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import ConvergenceWarning, DivergenceError, InputError
from adaptcore.core.estimator import Transformer
from adaptcore.core.mca import batch, kernels, theory
from adaptcore.core.mca.state import State, orthonormal


class Fit(NamedTuple):
    """All that is learnt. R̂ is in units of `unit`², so that data of any size can be squared."""

    state: State
    mean: Floats
    unit: float
    solution: batch.Solution | None = None  # while the state is the one that was found directly


class MollerMCA(Transformer):
    """The eigenvectors of R = E[x xᵀ] with the smallest eigenvalues, by the weighted Möller rule.

        W ← W + η [W WᵀRW − RW (2WᵀW − D)] D^(−p)

    `partial_fit`, and `fit` with `eta`, take one step a row. `fit` without `eta` goes straight to the rule's
    fixed point, as accurately as the SVD; `p`, `w_init` and `random_state` then play no part.

    Args:
        n_components: r. By default 1, or what `d` or `w_init` implies.
        p: the exponent of the weighting. 1 is the modified Möller algorithm.
        eta: η. With None, `partial_fit` takes a safe one from the data, whatever their scale.
        d: D's diagonal, strictly increasing. By default geometric from 1 to 4.
        w_init: the n×r start. By default random, with orthogonal columns of length √dᵢ.
        forgetting: below 1, R̂ remembers about 1/(1 − forgetting) samples, and tracks a change.
        max_iter: with `eta`, `fit` passes over X until it has converged, at most this often. By default once.
        random_state: seeds the start.
        center: fit about the mean, as a best-fit plane needs. The paper does not.

    >>> X = np.random.default_rng(0).normal(size=(5000, 3)) * [3.0, 0.1, 2.0]
    >>> abs(MollerMCA().fit(X).components_).round(2).tolist()
    [[0.0, 1.0, 0.0]]
    """

    n_iter_: int

    def __init__(
        self,
        n_components: int | None = None,
        p: float = 1.0,
        eta: float | None = None,
        d: ArrayLike | None = None,
        w_init: ArrayLike | None = None,
        forgetting: float = 1.0,
        max_iter: int | None = None,
        random_state: int | np.random.Generator | None = 0,
        center: bool = False,
    ) -> None:
        self.n_components = n_components
        self.p = p
        self.eta = eta
        self.d = d
        self.w_init = w_init
        self.forgetting = forgetting
        self.max_iter = max_iter
        self.random_state = random_state
        self.center = center

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Start afresh, and warn if the result has not converged."""
        rows = checks.table(X)
        if self.eta is None:
            self._solve(rows)
        else:
            passes = 1 if self.max_iter is None else checks.integer("max_iter", self.max_iter, 1)
            self._stream(self._start(rows.shape[1]), checks.finite_array("X", rows, 2), 0, passes)
        if not self.converged_:
            lost = "has not converged: the smallest directions are lost in rounding; bring the columns to like scales"
            problem = (
                lost
                if self.eta is None
                else f"has not converged after {self.n_iter_} steps; raise max_iter, or omit eta"
            )
            warnings.warn(f"MollerMCA {problem}.", ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """One update for each row, continuing from the last call. A stream has no end, so nothing warns."""
        if hasattr(self, "_fit"):
            return self._stream(self._fit, self._more_rows(X), self.n_iter_)
        rows = checks.finite_array("X", checks.table(X), 2)
        return self._stream(self._start(rows.shape[1]), rows, 0)

    def transform(self, X: ArrayLike) -> Floats:
        """The rows' coordinates along the minor components."""
        return (self._more_rows(X) - self.mean_) @ self.components_.T

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return self.fit(X).transform(X)

    @property
    def W_(self) -> Floats:
        """The raw n×r state. Its *last* column finds the smallest eigenvalue."""
        return self._fitted.state.W.copy()

    @property
    def mean_(self) -> Floats:
        """The point that the fit is about: zero without `center`."""
        return self._fitted.mean.copy()

    @property
    def components_(self) -> Floats:
        """Unit rows, smallest eigenvalue first."""
        rows = self._fitted.state.W.T[::-1]
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    @property
    def eigenvalues_(self) -> Floats:
        """The mean square of the data along each of `components_`."""
        (state, _, unit, solution), rows = self._fitted, self.components_
        values = solution.values[: len(rows)] if solution else ((rows @ state.R) * rows).sum(axis=1)
        return np.maximum(values, 0) * unit * unit

    @property
    def converged_(self) -> bool:
        """Whether every component is known to lie along its eigenvector of the current R̂."""
        state, _, _, solution = self._fitted
        return solution.resolved if solution else state.has_arrived()

    @property
    def _fitted(self) -> Fit:
        self._require_fit()
        return self._fit

    def _weights(self, n: int) -> Floats:
        """D's diagonal, for data of n columns."""
        d = None if self.d is None else theory.check_weights(self.d)
        if self.n_components is not None:
            r = checks.integer("n_components", self.n_components, 1)
        elif d is not None:
            r = d.size
        else:
            r = 1 if self.w_init is None else checks.finite_array("w_init", self.w_init, 2).shape[1]
        if d is not None and d.size != r:
            raise InputError(f"d has {d.size} entries, but n_components is {r}.")
        if r > n:
            raise InputError(f"X has {n} columns, so at most {n} components are possible, not {r}.")
        return 4 ** (np.arange(r) / max(r - 1, 1)) if d is None else d

    def _rule(self, d: Floats, unit: float) -> kernels.Rule:
        p, forgetting = checks.number("p", self.p, -10, 10), checks.positive("forgetting", self.forgetting, 1)
        if self.eta is None:
            return kernels.Rule(theory.safe_rate(d, p), p, forgetting, relative=True)
        return kernels.Rule(checks.positive("eta", self.eta) * unit * unit, p, forgetting)

    def _start(self, n: int) -> Fit:
        d = self._weights(n)
        if self.w_init is None:
            W = orthonormal(checks.generator(self.random_state), n, d.size) * np.sqrt(d)
        else:
            W = checks.shaped("w_init", checks.finite_array("w_init", self.w_init, 2), n, d.size)
            if np.linalg.matrix_rank(W) < d.size:
                raise InputError("w_init's columns must be independent and non-zero.")
        return Fit(State(W, d), np.zeros(n), unit=0.0)

    def _stream(self, before: Fit, rows: Floats, steps: int, passes: int = 1) -> Self:
        d, r = self._weights(rows.shape[1]), before.state.W.shape[1]
        if d.size != r:
            raise InputError(f"This MollerMCA has learnt {r} components, not {d.size}: call fit to start afresh.")
        unit = max(before.unit, checks.unit_of(rows))
        state = State(before.state.W, d, before.state.R * (before.unit / unit) ** 2, before.state.seen)
        rule, mean = self._rule(d, unit), before.mean.copy()
        for done in range(passes):
            if done and state.has_arrived():
                break
            progress.report(done / passes, "Running the rule")
            samples = rows.copy()
            if checks.flag("center", self.center):
                kernels.centre(samples, mean, state.seen, rule.forgetting)
            samples /= unit
            walk = state.advance(rule, samples)
            if walk.diverged:
                remedy = "Start from a smaller w_init." if self.eta is None else "Lower eta, or leave it out."
                raise DivergenceError(f"MollerMCA diverged at step {steps + walk.diverged_at}. {remedy}")
            steps += walk.taken
        self._keep(Fit(state, mean, unit), rule, steps)
        return self

    def _solve(self, rows: np.ndarray) -> None:
        d = self._weights(rows.shape[1])
        rule, center = self._rule(d, 1.0), checks.flag("center", self.center)
        weights = rule.forgetting ** np.arange(len(rows) - 1, -1, -1.0) if rule.forgetting < 1 else None
        mean = batch.mean_of(rows, weights) if center else np.zeros(rows.shape[1])
        solution = batch.solve(rows, d.size, mean if center else None, weights)
        if not solution.R.any():
            raise InputError(f"X is all {'one sample, repeated' if center else 'zero'}, so it has no minor components.")
        columns = solution.vectors[:, d.size - 1 :: -1]
        signs = np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(d.size)])  # the largest entry is positive
        state = State(
            columns * signs * np.sqrt(d), d, solution.R, float(len(rows) if weights is None else weights.sum())
        )
        self._keep(Fit(state, mean, solution.unit, solution), rule, steps=1)

    def _keep(self, fit: Fit, rule: kernels.Rule, steps: int) -> None:
        self._fit, self.n_iter_, self.n_features_in_ = fit, steps, fit.mean.size
        self.eta_ = self.eta or rule.eta / (float(np.linalg.norm(fit.state.R)) or np.inf) / fit.unit / fit.unit
