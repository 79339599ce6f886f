"""FastICA: the public independent component estimator."""

import math
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import ConvergenceWarning, InputError
from adaptcore.core.ica import kernels
from adaptcore.core.ica.whitening import Whitened
from adaptcore.core.transformer import Transformer

METHODS = ("newton", "third-order", "third-order-descent")
CONTRASTS = {contrast.name.lower(): int(contrast) for contrast in kernels.Contrast}

# Enough for a start that the polish finishes.
ROUGH_SAMPLES = 1024
ROUGH_TOLERANCE = 3e-2
ROUGH_ITERATIONS = 5


@dataclass(frozen=True)
class Extraction:
    """One component. `path` is the start, then w after each descent step and each iteration."""

    path: Floats
    iterations: int
    passes: int
    converged: bool


class FastICA(Transformer):
    """Independent components by third-order FastICA (Ji, Hu and Zhu, 2011).

    The sources have unit variance. They come strongest first, each with the sign that makes
    its largest mixing weight positive, so the result does not depend on the seed.

    Args:
        n_components: by default, one for each column.
        method: "newton" (standard FastICA), "third-order" or "third-order-descent".
        contrast: "logcosh", "gauss" or "kurtosis".
        lam: λ of the third-order step; any number but 0.
        descent_steps: steepest-descent steps before the first iteration.
        polish: finish on all components at once, which is more accurate. False is the paper's algorithm.
        tol: stop when w moves by less than this in an iteration.
        max_iter: limit for each component, and for the polish.
        w_init: starting rows, in whitened coordinates.
        random_state: seeds the start.

    Attributes:
        components_, mixing_, mean_: sources = (X − mean_) @ components_.T, and back through mixing_.
        n_iter_, n_passes_: iterations and passes over the data, summed over all components and the polish.
        converged_: the iterations stopped, at components that can be told apart.
        identifiable_: False when two or more components look Gaussian.

    >>> sources = np.random.default_rng(0).laplace(size=(20000, 2)) / np.sqrt(2)
    >>> FastICA().fit(sources @ [[2.0, 1.0], [0.5, 1.0]]).mixing_.round(1).tolist()
    [[2.0, 0.5], [1.0, 1.0]]
    """

    def __init__(
        self,
        n_components: int | None = None,
        method: str = "third-order-descent",
        contrast: str = "logcosh",
        lam: float = 1.0,
        descent_steps: int = 3,
        polish: bool = True,
        tol: float = 1e-6,
        max_iter: int = 200,
        w_init: ArrayLike | None = None,
        random_state: int | np.random.Generator | None = 0,
    ) -> None:
        self.n_components = None if n_components is None else checks.integer("n_components", n_components, 1)
        if checks.number("lam", lam) == 0:
            raise InputError("lam must not be 0: the third-order step divides by it.")
        self.method = checks.one_of("method", method, METHODS)
        descent_steps = checks.integer("descent_steps", descent_steps, 0, 50)
        self.rule = kernels.Rule(
            contrast=CONTRASTS[checks.one_of("contrast", contrast, CONTRASTS)],
            third_order=method != "newton",
            lam=float(lam),
            descent_steps=descent_steps if method == "third-order-descent" else 0,
            tol=checks.positive("tol", tol),
            max_iter=checks.integer("max_iter", max_iter, 1, 10**6),
        )
        self.polish = polish
        self.w_init = None if w_init is None else checks.finite_array("w_init", w_init, 2)
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rows = checks.real_array("X", X)
        if rows.ndim != 2 or len(rows) <= (self.n_components or rows.shape[1]):
            raise InputError(f"X must have a row for each sample, and more samples than components; got {rows.shape}.")
        self.fit_whitened(Whitened(np.require(rows, np.float64, ["C", "W"]), self.n_components or rows.shape[1]))
        if not self.identifiable_:
            message = "Two or more components look Gaussian, so they cannot be told apart: any rotation fits as well."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        elif not self.converged_:
            message = f"FastICA has not converged in {self.rule.max_iter} iterations; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def fit_whitened(self, data: Whitened) -> Self:
        """`fit` for data that are whitened already; a failure sets the flags but does not warn."""
        m = len(data.K)
        draw = _seeded_starts if isinstance(self.random_state, int) else _starts
        starts = draw(self.random_state, m) if self.w_init is None else self.w_init
        if starts.shape != (m, m) or (self.w_init is not None and np.linalg.matrix_rank(starts) < m):
            raise InputError(f"w_init must be an invertible {m}×{m} matrix.")

        blocks, count, rule = data.blocks, data.count, self.rule
        if self.polish:
            blocks, count = data.thinned(ROUGH_SAMPLES * min(16, max(1, m // 4, data.count // 2**14)))
            rule = rule._replace(tol=ROUGH_TOLERANCE, max_iter=min(rule.max_iter, ROUGH_ITERATIONS))
        W, self.extractions_ = np.empty((m, m)), []
        for i in range(m):
            self.extractions_.append(_extract(blocks, count, starts[i], W[:i], rule))
            W[i] = self.extractions_[-1].path[-1]
        polishing, stopped, J = self._polish(data, W)

        self.n_iter_ = polishing + sum(extraction.iterations for extraction in self.extractions_)
        self.n_passes_ = polishing + sum(extraction.passes for extraction in self.extractions_)
        # The search picks the least Gaussian of many directions, so the bar rises with their number.
        chance = (3 + 0.5 * math.sqrt(m)) * kernels.GAUSSIAN_SPREAD[rule.contrast] / math.sqrt(data.count)
        self.identifiable_ = bool(np.count_nonzero(np.abs(J) < chance) < 2)
        self.converged_ = stopped and self.identifiable_

        components = W @ data.K
        mixing = data.covariance @ components.T
        order = np.argsort(-(mixing**2).sum(axis=0))
        signs = np.sign(mixing[np.abs(mixing).argmax(axis=0), np.arange(m)])
        self.components_, self.mixing_ = (components * signs[:, None])[order], (mixing * signs)[:, order]
        self.mean_ = data.mean
        return self

    def transform(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "components_"):
            raise InputError("This FastICA is not fitted yet: call fit first.")
        return self._sources(checks.sample_rows(X, self.mean_.size))

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        return self.fit(X)._sources(np.asarray(X))

    def inverse_transform(self, sources: ArrayLike) -> Floats:
        return checks.sample_rows(sources, len(self.components_)) @ self.mixing_.T + self.mean_

    def _polish(self, data: Whitened, W: Floats) -> tuple[int, bool, Floats]:
        """Returns the iterations, whether the search has converged, and each row's J."""
        rule, angles, damping, J = self.rule, np.zeros(W.shape), np.ones(W.shape), np.empty(len(W))
        if not self.polish:
            kernels.turn_pairs(W.copy(), data.expect(W, rule.contrast), rule.contrast, angles, damping, J)
            return 0, all(extraction.converged for extraction in self.extractions_), J
        last = 0.0
        for iteration in range(1, rule.max_iter + 1):
            turn = kernels.turn_pairs(W, data.expect(W, rule.contrast), rule.contrast, angles, damping, J)
            # The turns shrink by a steady ratio, so the next one can be foreseen without paying for it.
            if turn < rule.tol or (turn < 100 * rule.tol and turn * turn < rule.tol * last):
                return iteration, True, J
            last = turn
        return rule.max_iter, False, J

    def _sources(self, rows: Floats) -> Floats:
        columns = self.components_ @ rows.T  # this way round, the subtraction runs along long rows
        columns -= (self.components_ @ self.mean_)[:, None]
        return columns.T


def _starts(random_state: int | np.random.Generator | None, count: int) -> Floats:
    return checks.generator(random_state).standard_normal((count, count))


_seeded_starts = lru_cache(maxsize=8)(_starts)  # making a generator is a tenth of a small fit


def _extract(blocks: Floats, count: int, start: Floats, earlier: Floats, rule: kernels.Rule) -> Extraction:
    path = np.zeros((1 + rule.descent_steps + rule.max_iter, start.size))
    path[0] = start
    taken = earlier @ start
    if taken @ taken > (1 - 1e-12) * (start @ start):  # earlier components cover this start: take a free direction
        path[0] = np.linalg.svd(earlier)[2][-1]
    steps, converged = kernels.extract(blocks, count, earlier, rule, path)
    iterations = max(0, steps - rule.descent_steps)
    return Extraction(path[: steps + 1].copy(), iterations, steps + iterations * rule.third_order, converged)
