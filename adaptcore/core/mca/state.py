"""One trial's state, and the only way into the kernels: every shape is checked here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adaptcore.core import checks, simd
from adaptcore.core.checks import Floats
from adaptcore.core.mca import kernels

NO_MARKS = np.empty(0, np.int64)
SHORT_ROW = 2 * simd.WIDTH  # each stride up to this is compiled anew; longer rows gain little from it
ROUNDING = 1e-12  # eigenvalues closer than this share of the largest cannot be told apart
LAG = 0.04  # the sine by which W may trail its eigenvectors, since R̂ moves with every sample
INDEPENDENT = 1e-3  # unit columns whose least singular value is below this have merged


@dataclass(frozen=True)
class Walk:
    """The fields of `kernels.Record`, which are NaN from a blow-up on."""

    taken: int
    diverged: bool
    path: Floats
    quadratics: Floats
    squares_before: Floats

    @property
    def diverged_at(self) -> int:
        """The step that blew up, or 0."""
        return self.taken + 1 if self.diverged else 0


class State:
    def __init__(self, W: Floats, d: Floats, R: Floats | None = None, seen: float = 0.0) -> None:
        n, r = W.shape
        self._d, self.seen = checks.shaped("d", d, r), seen
        self._W, self._R = simd.zeros(r, n), simd.zeros(n, n)
        self.W[:] = W
        if R is not None:
            self.R[:] = R

    @property
    def W(self) -> Floats:
        return self._W[:, : len(self._R)].T

    @property
    def R(self) -> Floats:
        return self._R[:, : len(self._R)]

    @property
    def d(self) -> Floats:
        return self._d

    def copy(self) -> "State":
        return State(self.W, self._d, self.R, self.seen)

    def advance(self, rule: kernels.Rule, data: Floats | int, marks: NDArray[np.int64] = NO_MARKS) -> Walk:
        """One step for each row of `data` or, given a number, that many steps with R held still."""
        (X, steps), record = self._samples(data), self._record(marks)
        taken, self.seen = kernels.advance(rule, self._memory, X, steps, record)
        return Walk(taken, taken < steps, record.path, record.quadratics, record.squares_before)

    def blow_ups(self, etas: Floats, ps: Floats, data: Floats | int) -> NDArray[np.bool_]:
        """Whether `advance` would diverge, by η and p."""
        return kernels.blow_ups(etas, ps, self._memory, *self._samples(data), self._record(NO_MARKS))

    def has_arrived(self) -> bool:
        """Whether each column lies along its eigenvector of R, to an error that is small beside the *small* values."""
        (values, vectors), (n, r) = np.linalg.eigh(self.R), self.W.shape
        own = np.arange(r)[::-1]
        wanted, following = values[own], values[np.minimum(own + 1, n - 1)]
        if LAG * following.min() <= ROUNDING * values[-1]:  # R has lost what tells its smallest directions apart
            return False
        along = (self.W / np.linalg.norm(self.W, axis=0)).T @ vectors
        sines = np.linalg.norm(along * (1 - target_axes(values, r)), axis=1)
        excess = (along**2 * np.abs(values - wanted[:, None])).sum(axis=1)
        merged = np.linalg.svd(along, compute_uv=False)[-1] < INDEPENDENT
        return bool((sines < LAG).all() and (excess < LAG * following).all() and not merged)

    @property
    def _memory(self) -> kernels.Memory:
        stride = self._W.shape[1]
        groups = (0,) * (stride // simd.WIDTH) if stride <= SHORT_ROW else ()
        return kernels.Memory(self._W, self._R, self.seen, self._d, groups)

    def _samples(self, data: Floats | int) -> tuple[Floats, int]:
        n = len(self._R)
        return (np.empty((0, n)), data) if isinstance(data, int) else (checks.shaped("X", data, None, n), len(data))

    def _record(self, marks: NDArray[np.int64]) -> kernels.Record:
        n, r = self.W.shape
        return kernels.Record(marks, np.full((marks.size, r, n), np.nan), *np.full((2, marks.size, r), np.nan))


def orthonormal(rng: np.random.Generator, n: int, r: int) -> Floats:
    return np.linalg.qr(rng.standard_normal((n, r)))[0]


def target_axes(eigenvalues: Floats, r: int) -> Floats:
    """Row i marks the eigenvectors that column i may find, for ascending eigenvalues.

    The largest d takes the smallest eigenvalue. Equal eigenvalues share a subspace.
    """
    wanted = eigenvalues[r - 1 :: -1, None]
    return (np.abs(eigenvalues - wanted) <= ROUNDING * eigenvalues[-1]).astype(float)
