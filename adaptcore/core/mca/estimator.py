"""MollerMCA: the public minor component estimator."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import ConvergenceWarning, DivergenceError, InputError
from adaptcore.core.mca import theory
from adaptcore.core.mca.kernels import Rule
from adaptcore.core.mca.state import State, orthonormal, target_axes
from adaptcore.core.transformer import Transformer

# Sines of the angle between a component and its eigenvector.
STREAM_TOLERANCE = 0.04  # R̂ moves with every sample, so W always lags a little
BATCH_TOLERANCE = 1e-7
NEAR = 0.02  # close enough for the local analysis to hold


class MollerMCA(Transformer):
    """The eigenvectors of R = E[x xᵀ] with the smallest eigenvalues, by the weighted Möller rule.

        W ← W + η [W WᵀRW − RW (2WᵀW − D)] D^(−p)

    As in the paper the data are not centred: subtract the mean first if you want the covariance's.

    Args:
        n_components: r. By default 1, or what `d` or `w_init` implies.
        p: the exponent of the weighting. 1 is the modified Möller algorithm.
        eta: η. None takes a safe one from the data, whatever their scale.
        d: D's diagonal, strictly increasing. By default geometric from 1 to 4.
        w_init: the n×r start. By default random, with orthogonal columns of length √dᵢ.
        forgetting: below 1, R̂ remembers about 1/(1 − forgetting) samples, and tracks a change.
        max_iter: limit on the steps of `fit` without `eta`. By default about a second's worth.
        random_state: seeds the start.

    >>> X = np.random.default_rng(0).normal(size=(5000, 3)) * [3.0, 0.1, 2.0]
    >>> abs(MollerMCA().fit(X).components_).round(2).tolist()
    [[0.0, 1.0, 0.0]]
    """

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
    ) -> None:
        self.w_init = None if w_init is None else checks.finite_array("w_init", w_init, 2).copy()
        weights = None if d is None else theory.check_weights(d)
        if n_components is None:
            n_components = weights.size if weights is not None else 1 if self.w_init is None else self.w_init.shape[1]
        self.n_components = checks.integer("n_components", n_components, 1)
        self.d = np.geomspace(1, 4, n_components) if weights is None else weights
        if self.d.size != n_components:
            raise InputError(f"d has {self.d.size} entries, but n_components is {n_components}.")
        self.p = checks.number("p", p, -10, 10)
        self.eta = None if eta is None else checks.positive("eta", eta)
        self.forgetting = checks.positive("forgetting", forgetting, 1)
        self.max_iter = None if max_iter is None else checks.integer("max_iter", max_iter, 1)
        self.random_state = random_state
        self.n_iter_ = 0
        self._state: State | None = None
        self._tolerance = STREAM_TOLERANCE

    def partial_fit(self, X: ArrayLike) -> Self:
        """One update for each row, continuing from the last call."""
        if self._state is None:
            rows = checks.finite_array("X", X, 2)
            return self._stream(self._start(rows.shape[1]), rows, 0)
        return self._stream(self._state.copy(), checks.sample_rows(X, len(self._state.R)), self.n_iter_)

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Start afresh. With `eta`, take one step a row; without, step on all of X's R until W stops."""
        rows = checks.finite_array("X", X, 2)
        if not rows.any():
            raise InputError("X is all zero, so it has no minor components.")
        state = self._start(rows.shape[1])
        if self.eta is None:
            self._settle(state, rows)
        else:
            self._stream(state, rows, 0)
        if not self.converged_:
            remedy = "raise max_iter, or bring the columns to similar scales" if self.eta is None else "leave eta out"
            message = f"MollerMCA has not converged after {self.n_iter_} steps; {remedy}."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The rows' coordinates along the minor components."""
        return checks.sample_rows(X, len(self._fitted.R)) @ self.components_.T

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return self.fit(X).transform(X)

    @property
    def W_(self) -> Floats:
        """The raw n×r state. Its *last* column finds the smallest eigenvalue."""
        return self._fitted.W.copy()

    @property
    def components_(self) -> Floats:
        """Unit rows, smallest eigenvalue first."""
        rows = self._fitted.W.T[::-1]
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    @property
    def eigenvalues_(self) -> Floats:
        """The Rayleigh quotients of `components_`."""
        return np.einsum("ij,jk,ik->i", self.components_, self._fitted.R, self.components_)

    @property
    def converged_(self) -> bool:
        """Whether every component lies along its eigenvector of the current R̂."""
        state = self._fitted
        return bool(state.R.any()) and _misalignment(state.W, *np.linalg.eigh(state.R)) < self._tolerance

    @property
    def _fitted(self) -> State:
        if self._state is None:
            raise InputError("This MollerMCA is not fitted yet: call fit or partial_fit first.")
        return self._state

    @property
    def _safe_rate(self) -> float:
        """η·‖R‖ that is safe from any orthogonal start: a column's fastest mode is about 2‖R‖ d_max / dᵢ^p."""
        return float(0.4 / (self.d[-1] * (self.d**-self.p).max()))

    def _start(self, n: int) -> State:
        r = self.n_components
        if r > n:
            raise InputError(f"X has {n} columns, so at most {n} components are possible, not {r}.")
        if self.w_init is None:
            return State(orthonormal(checks.generator(self.random_state), n, r) * np.sqrt(self.d), self.d)
        if self.w_init.shape != (n, r):
            raise InputError(f"w_init must have shape {(n, r)}, not {self.w_init.shape}.")
        if np.linalg.matrix_rank(self.w_init) < r:
            raise InputError("w_init's columns must be independent and non-zero.")
        return State(self.w_init, self.d)

    def _stream(self, state: State, rows: Floats, earlier: int) -> Self:
        walk = state.advance(Rule(self.eta or self._safe_rate, self.p, self.forgetting, self.eta is None), rows)
        if walk.diverged:
            remedy = "Start from a smaller w_init." if self.eta is None else "Lower eta, or leave it out."
            raise DivergenceError(f"MollerMCA diverged at step {earlier + walk.diverged_at}. {remedy}")
        self.eta_ = self.eta or self._safe_rate / (float(np.linalg.norm(state.R)) or np.inf)
        self._state, self.n_iter_, self._tolerance = state, earlier + walk.taken, STREAM_TOLERANCE
        return self

    def _settle(self, state: State, rows: Floats) -> None:
        """Step safely until near the solution, then at the fastest local rate. eigh only steers and checks."""
        weights = self.forgetting ** np.arange(len(rows) - 1, -1, -1.0) if self.forgetting < 1 else None
        state.seen = float(len(rows) if weights is None else weights.sum())
        state.R[:] = (rows if weights is None else rows * weights[:, None]).T @ rows / state.seen
        if not np.isfinite(state.R).all() or not state.R.any():
            raise InputError("X is too large or too small to square in floating point; rescale it.")
        values, vectors = np.linalg.eigh(state.R)
        top = values[-1]
        fast = theory.fastest_eta(theory.modes(np.maximum(values / top, 0), self.d, self.p)) / top
        if fast == 0:
            raise DivergenceError(f"For these data no eta is stable at p = {self.p:g}. Use p ≤ 1.")
        safe = min(self._safe_rate / top, fast)
        n, r = state.W.shape
        limit = self.max_iter or 4 * 10**9 // (n * n * r + 4 * n * r * r + 300)
        steps, eta = 0, safe
        while steps < limit and (error := _misalignment(state.W, values, vectors)) >= BATCH_TOLERANCE:
            eta, trying = fast if error < NEAR else safe, state.copy()
            walk = trying.advance(Rule(eta, self.p), min(limit - steps, 500 + steps // 4))
            steps += walk.taken + walk.diverged
            if walk.diverged or (error < NEAR and not _misalignment(trying.W, values, vectors) < 2 * NEAR):
                safe, fast = (safe, fast / 2) if error < NEAR else (safe / 2, fast)
            else:
                state = trying
        self._state, self.n_iter_, self.eta_, self._tolerance = state, steps, eta, BATCH_TOLERANCE


def _misalignment(W: Floats, values: Floats, vectors: Floats) -> float:
    """The largest sine between a column of W and its eigenspace; above 1 if the columns are dependent."""
    r = W.shape[1]
    along = (W / np.linalg.norm(W, axis=0)).T @ vectors
    off_target = np.linalg.norm(along * (1 - target_axes(values, r)), axis=1)
    # Columns in one null space feel no force apart, but must not coincide.
    crowded = np.linalg.svd(along, compute_uv=False)[-1] < 1e-3
    return float(off_target.max() + crowded)
