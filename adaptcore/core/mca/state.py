"""One trial's state, and the only way into the kernels: every shape is checked here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.mca import kernels

NO_MARKS = np.empty(0, np.int64)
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
        n = len(W)
        self.W, self.d, self.seen = np.array(W, np.float64), d, seen
        self.R = np.zeros((n, n)) if R is None else np.array(R, np.float64)

    def copy(self) -> "State":
        return State(self.W, self.d, self.R, self.seen)

    def advance(self, rule: kernels.Rule, data: Floats | int, marks: NDArray[np.int64] = NO_MARKS) -> Walk:
        """One step for each row of `data` or, given a number, that many steps with R held still."""
        memory, (X, steps), record = self._memory(), self._samples(data), self._record(marks)
        taken, self.seen = kernels.advance(rule, memory, X, steps, record)
        self.W, self.R = memory.W.T, memory.R
        return Walk(taken, taken < steps, record.path, record.quadratics, record.squares_before)

    def blow_ups(self, etas: Floats, ps: Floats, data: Floats | int) -> NDArray[np.bool_]:
        """Whether `advance` would diverge, by η and p."""
        return kernels.blow_ups(etas, ps, self._memory(), *self._samples(data), self._record(NO_MARKS))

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

    def _memory(self) -> kernels.Memory:
        n, r = self.W.shape
        R, d = checks.shaped("R", self.R, n, n), checks.shaped("d", self.d, r)
        return kernels.Memory(checks.contiguous(self.W.T), R, self.seen, d)

    def _samples(self, data: Floats | int) -> tuple[Floats, int]:
        n = len(self.W)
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
