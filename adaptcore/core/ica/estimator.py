"""FastICA: the public independent component estimator."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks, progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import ConvergenceWarning, InputError
from adaptcore.core.estimator import Transformer
from adaptcore.core.ica import deflation, kernels, symmetric, theory
from adaptcore.core.ica.whitening import Whitened, project

METHODS = ("newton", "third-order", "third-order-descent")  # the paper's
CONTRASTS = {contrast.name.lower(): int(contrast) for contrast in kernels.Contrast}

PAPER_TOL, PAPER_MAX_ITER = 1e-6, 200
OUR_TOL = 1e-4  # radians: a tenth of the sampling error of a million samples
OUR_MAX_ITER = 1000  # real recordings of 32 channels take up to 200
FLOAT32_TOL = 1e-5  # down to this, samples held in float32 do as well, in half the time and memory

# Enough for a start by the paper's method that the polish finishes.
ROUGH_SAMPLES = 1024  # and up to 16 times as many for wide or long data
ROUGH_TOL, ROUGH_MAX_ITER = 3e-2, 5

Found = tuple[symmetric.Outcome, list[deflation.Extraction]]


class FastICA(Transformer):
    """Independent components by FastICA, with the third-order methods of Ji, Hu and Zhu (2011).

    The sources have unit variance. They come strongest first, each with the sign that makes
    its largest mixing weight positive.

    Args:
        n_components: by default one for each column, less those that are mixtures of the others up to rounding.
        method: "auto" turns all components at once by quasi-Newton steps, and converges on real recordings.
            The paper's "newton" (standard FastICA), "third-order" and "third-order-descent" find one at a time.
        contrast: "logcosh", "gauss" or "kurtosis".
        lam: λ of the third-order step; any number but 0, up to ±10⁴.
        descent_steps: steepest-descent steps before the first iteration of "third-order-descent".
        polish: finish the paper's method on all components at once, which is more accurate.
            False is the paper's algorithm, and makes "auto" mean "third-order-descent".
        tol: stop when w moves by less than this in an iteration. By default 10⁻⁴, and for the paper's methods 10⁻⁶.
        max_iter: limit for each component, and for all at once. By default 1,000, and for the paper's methods 200.
        w_init: starting rows, in whitened coordinates.
        random_state: seeds the start.

    Attributes:
        components_, mixing_, mean_: sources = (X − mean_) @ components_.T, and back through mixing_.
        n_iter_, n_passes_: iterations and passes over the data, summed over all components and the polish.
            Those on a sample of the data, with which "auto" starts, are not counted.
        settled_: for each component, whether it stopped moving.
        non_gaussianity_: for each, its distance from a Gaussian in standard errors. Positive is peaky, negative flat.
        gaussian_: for each, whether that distance is within chance.
        identifiable_: False when two or more components look Gaussian.
        converged_: every component settled, and they can be told apart.

    >>> sources = np.random.default_rng(0).laplace(size=(20000, 2)) / np.sqrt(2)
    >>> FastICA().fit(sources @ [[2.0, 1.0], [0.5, 1.0]]).mixing_.round(1).tolist()
    [[2.0, 0.5], [1.0, 1.0]]
    """

    def __init__(
        self,
        n_components: int | None = None,
        method: str = "auto",
        contrast: str = "logcosh",
        lam: float = 1.0,
        descent_steps: int = 3,
        polish: bool = True,
        tol: float | None = None,
        max_iter: int | None = None,
        w_init: ArrayLike | None = None,
        random_state: int | np.random.Generator | None = 0,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.contrast = contrast
        self.lam = lam
        self.descent_steps = descent_steps
        self.polish = polish
        self.tol = tol
        self.max_iter = max_iter
        self.w_init = w_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Warns if the result has not converged."""
        wanted = None if self.n_components is None else checks.integer("n_components", self.n_components, 1)
        rule = self._rule()
        self.fit_whitened(Whitened(X, wanted, np.float32 if self._ours and rule.tol >= FLOAT32_TOL else np.float64))
        if not self.identifiable_:
            message = "Two or more components look Gaussian, so they cannot be told apart: any rotation fits as well."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        elif not self.converged_:
            message = f"FastICA has not converged in {rule.max_iter} iterations; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def fit_whitened(self, data: Whitened) -> Self:
        """`fit` for callers that judge the result themselves: a failure sets the flags but does not warn."""
        rule, starts = self._rule(), self._starts(data.channels)
        outcome, extractions = (self._all_at_once if self._ours else self._one_at_a_time)(data, starts, rule)
        W = outcome.W

        mixing = data.colouring @ W.T
        order = np.argsort(-((mixing / np.abs(mixing).max()) ** 2).sum(axis=0))
        signs = np.sign(mixing[np.abs(mixing).argmax(axis=0), np.arange(len(W))])
        self.components_, self.mixing_ = (W * signs[:, None])[order] @ data.K, (mixing * signs)[:, order]
        self.mean_, self.n_features_in_, self.extractions_ = data.mean, data.mean.size, extractions
        self.n_iter_ = outcome.iterations + sum(found.iterations for found in extractions)
        self.n_passes_ = outcome.passes + sum(found.passes for found in extractions)
        self.settled_ = outcome.settled[order]
        self.non_gaussianity_ = theory.non_gaussianity(outcome.J[order], data.count, rule.contrast)
        self.gaussian_ = theory.look_gaussian(outcome.J[order], data.count, rule.contrast)
        self.identifiable_ = bool(np.count_nonzero(self.gaussian_) < 2)
        self.converged_ = bool(outcome.settled.all()) and self.identifiable_
        return self

    def transform(self, X: ArrayLike) -> Floats:
        return project(self._more_rows(X), self.mean_, self.components_).T

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        rows = checks.table(X)
        return project(rows, self.fit(rows).mean_, self.components_).T

    def inverse_transform(self, sources: ArrayLike) -> Floats:
        self._require_fit()
        rows = checks.shaped("sources", checks.finite_array("sources", sources, 2), None, len(self.components_))
        return rows @ self.mixing_.T + self.mean_

    @property
    def _ours(self) -> bool:
        return self.method == "auto" and self.polish

    def _rule(self) -> deflation.Rule:
        method = checks.one_of("method", self.method, ("auto", *METHODS))
        checks.flag("polish", self.polish)
        descent_steps = checks.integer("descent_steps", self.descent_steps, 0, 50)
        tol, max_iter = (OUR_TOL, OUR_MAX_ITER) if self._ours else (PAPER_TOL, PAPER_MAX_ITER)
        return deflation.Rule(
            contrast=CONTRASTS[checks.one_of("contrast", self.contrast, CONTRASTS)],
            third_order=method != "newton",
            lam=deflation.checked_lam(self.lam),
            descent_steps=0 if method in ("newton", "third-order") else descent_steps,
            tol=tol if self.tol is None else checks.positive("tol", self.tol),
            max_iter=max_iter if self.max_iter is None else checks.integer("max_iter", self.max_iter, 1, 10**6),
        )

    def _starts(self, m: int) -> Floats:
        if self.w_init is None:
            return checks.generator(self.random_state).standard_normal((m, m))
        starts = checks.finite_array("w_init", self.w_init, 2)
        if starts.shape != (m, m) or np.linalg.matrix_rank(starts) < m:
            raise InputError(f"w_init must be an invertible {m}×{m} matrix.")
        return starts

    def _all_at_once(self, data: Whitened, starts: Floats, rule: deflation.Rule) -> Found:
        left, _, right = np.linalg.svd(starts)  # left @ right is the nearest orthogonal matrix
        run = symmetric.search if self.w_init is None else symmetric.solve
        return run(data, left @ right, rule.contrast, rule.tol, rule.max_iter), []

    def _one_at_a_time(self, data: Whitened, starts: Floats, rule: deflation.Rule) -> Found:
        if self.polish:
            sample = data.thinned(ROUGH_SAMPLES * min(16, max(1, data.channels // 4, data.count // 2**14)))
            rough = rule._replace(tol=ROUGH_TOL, max_iter=min(rule.max_iter, ROUGH_MAX_ITER))
            with progress.muted():
                W, extractions = deflation.extract_all(sample, starts, rough)
            return symmetric.solve(data, W, rule.contrast, rule.tol, rule.max_iter), extractions
        W, extractions = deflation.extract_all(data, starts, rule)
        J = symmetric.solve(data, W, rule.contrast, rule.tol, max_iter=1).J
        return symmetric.Outcome(W, J, np.array([found.converged for found in extractions]), 0, 0), extractions
