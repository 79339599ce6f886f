"""One trial's state, in the kernel's layout."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adaptcore.core import simd
from adaptcore.core.checks import Floats
from adaptcore.core.mca import kernels

NO_MARKS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Walk:
    """`path[m]` is Wᵀ after step marks[m]; it is NaN from a blow-up on."""

    taken: int
    diverged: bool
    path: Floats
    extras: Floats

    @property
    def diverged_at(self) -> int:
        """The step that blew up, or 0."""
        return self.taken + 1 if self.diverged else 0


class State:
    def __init__(self, W: Floats, d: Floats, R: Floats | None = None, seen: float = 0.0) -> None:
        n, r = W.shape
        self.d, self.seen = d, seen
        self._W, self._R = simd.zeros(r, n), simd.zeros(n, n)
        self.W, self.R = self._W[:, :n].T, self._R[:, :n]
        self.W[:] = W
        if R is not None:
            self.R[:] = R

    def copy(self) -> "State":
        return State(self.W, self.d, self.R, self.seen)

    def __reduce__(self) -> tuple[type, tuple[Floats, Floats, Floats, float]]:
        return State, (self.W, self.d, self.R, self.seen)  # W and R are views, which pickling would detach

    def advance(self, rule: kernels.Rule, data: Floats | int, marks: NDArray[np.int64] = NO_MARKS) -> Walk:
        """One step for each row of `data` or, given a number, that many steps with R held still."""
        (n, r), arguments = self.W.shape, self._arguments(data)
        path, extras = np.full((marks.size, r, n), np.nan), np.full((marks.size, 2, r), np.nan)
        taken, self.seen = kernels.advance(rule, *arguments, marks, path, extras)
        return Walk(taken, taken < arguments[-1], path, extras)

    def blow_ups(self, etas: Floats, ps: Floats, data: Floats | int) -> NDArray[np.bool_]:
        """Whether `advance` would diverge, by η and p."""
        return kernels.blow_ups(etas, ps, *self._arguments(data))

    def _arguments(self, data: Floats | int) -> tuple[tuple[int, ...], Floats, Floats, Floats, float, Floats, int]:
        n = len(self.R)
        groups = (0,) * (simd.padded(n) // simd.WIDTH) if n <= 2 * simd.WIDTH else ()  # each length is compiled anew
        X, steps = (np.empty((0, n)), data) if isinstance(data, int) else (data, len(data))
        return groups, self.d, self._W, self._R, self.seen, X, steps


def orthonormal(rng: np.random.Generator, n: int, r: int) -> Floats:
    return np.linalg.qr(rng.standard_normal((n, r)))[0]


def target_axes(eigenvalues: Floats, r: int) -> Floats:
    """Row i marks the eigenvectors that column i may find, for ascending eigenvalues.

    The largest d takes the smallest eigenvalue. Equal eigenvalues share a subspace.
    """
    wanted = eigenvalues[r - 1 :: -1, None]
    return (np.abs(eigenvalues - wanted) <= 1e-12 * eigenvalues[-1]).astype(float)
