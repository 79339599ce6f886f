"""The paper's Example 3: removing the minor components of a picture's 8×8 blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from adaptcore import samples
from adaptcore.core import threads
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.mca.kernels import Rule
from adaptcore.core.mca.state import State, orthonormal
from adaptcore.files import images, raster
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels
from adaptcore.lab.settings import BaseSettings, choice, random_seed, slider, views
from adaptcore.lab.study import Table
from adaptcore.mca.experiment import PAPER_P
from adaptcore.mca.simulation import exponent, learning_rate

SIDE = 8
LONGEST = 1024
TABLE_1 = (16.383, 20.126, 22.878, 29.369, 31.047)  # the paper's errors in per cent, by PAPER_P
PICTURES = {name: name.capitalize() for name in ("lenna", *samples.PHOTOGRAPHS)} | {"upload": "My upload"}


@dataclass(frozen=True, kw_only=True)
class Settings(BaseSettings):
    page = "image-mca"

    image: str = choice("lenna" if samples.has_lenna() else "camera", PICTURES, "Picture", "The paper uses Lenna.")
    p: float = exponent()
    eta: float = learning_rate()
    r: int = slider(
        48,
        1,
        63,
        1,
        "r · components removed",
        "Out of 64. The paper gives no r; we chose 48 because Table 1's trend appears there.",
    )
    steps: int = slider(200, 10, 4000, 10, "Steps", "One block a step. The paper stops at 200, long before W settles.")
    seed: int = random_seed()
    view: str = views(reconstruction="Reconstruction", strip="Five values of p", patterns="Patterns")

    @property
    def needs_uploads(self) -> bool:
        return self.image == "upload"


class Blocks:
    """A picture as 64-vectors. Each colour channel gives its own, and the edges are padded to whole blocks."""

    def __init__(self, picture: Picture) -> None:
        self.original = raster.to_float(raster.shrink_to(picture.pixels, LONGEST))
        self.reduced = picture.scale > 1 or self.original.shape != picture.pixels.shape
        height, width = self.original.shape[:2]
        padded = np.pad(np.atleast_3d(self.original), ((0, -height % SIDE), (0, -width % SIDE), (0, 0)), "edge")
        self._grid = (len(padded) // SIDE, padded.shape[1] // SIDE, padded.shape[2], SIDE, SIDE)
        rows = (
            padded.reshape(self._grid[0], SIDE, self._grid[1], SIDE, -1).transpose(0, 2, 4, 1, 3).reshape(-1, SIDE**2)
        )
        self.centred = rows - rows.mean(axis=0, dtype=float).astype(np.float32)
        lengths = np.linalg.norm(self.centred, axis=1)
        if not (lengths > 1e-5).any():
            raise InputError(f"{picture.name} is blank, or a single 8×8 block.")
        self.unit = (
            self.centred[lengths > 1e-5] / lengths[lengths > 1e-5, None]
        )  # a block equal to the mean has no direction
        self.R = self.unit.T.astype(float) @ self.unit / len(self.unit)
        self.eigenvalues, self.eigenvectors = np.linalg.eigh(self.R)

    def removed(self, basis: Floats) -> Pixels:
        """The part of the picture that lies in the span of these orthonormal columns."""
        rows = self.centred @ (basis @ basis.T).astype(np.float32)
        whole = (
            rows.reshape(self._grid).transpose(0, 3, 1, 4, 2).reshape(self._grid[0] * SIDE, self._grid[1] * SIDE, -1)
        )
        return whole[: self.original.shape[0], : self.original.shape[1]].reshape(self.original.shape)

    def error(self, basis: Floats) -> float:
        """The paper's 1 − ‖reconstruction‖/‖original‖ in per cent, on the normalised blocks."""
        return float(100 * (1 - np.sqrt(max(0.0, 1 - np.vdot(basis, self.R @ basis) / np.trace(self.R)))))


_blocks: WeakKeyDictionary[Picture, Blocks] = WeakKeyDictionary()  # an entry goes when its upload does


@dataclass(frozen=True)
class Learning:
    """`path` is Wᵀ at each of `steps`, up to the blow-up if there was one."""

    steps: NDArray[np.int64]
    path: Floats
    diverged_at: int

    def basis(self, index: int = -1) -> Floats:
        return np.linalg.qr(self.path[index].T)[0]


@dataclass(frozen=True)
class Result:
    """`by_p` is filled in the view "strip"."""

    settings: Settings
    blocks: Blocks
    learning: Learning
    by_p: dict[float, Learning]

    @property
    def exact_basis(self) -> Floats:
        return self.blocks.eigenvectors[:, : self.settings.r]

    @property
    def error(self) -> float:
        return self._error(self.learning)

    @property
    def errors_by_p(self) -> list[float]:
        return [self._error(learning) for learning in self.by_p.values()]

    def _error(self, learning: Learning) -> float:
        return np.nan if learning.diverged_at else self.blocks.error(learning.basis())

    @property
    def ok(self) -> bool:
        return not any(learning.diverged_at for learning in self.by_p.values() or [self.learning])

    @property
    def summary(self) -> str:
        s, exact = self.settings, self.blocks.error(self.exact_basis)
        if self.by_p:
            text = (
                f"The paper gives no r, D, start or scaling. We use r = {s.r}, D even from 1 to 4, "
                "a random orthonormal start and unit blocks; "
            )
            text += "r = 48 is the default because Table 1's trend appears there."
            text += "" if self.ok else " A run that diverged has no error, and shows its last finite step."
        elif not self.ok:
            text = f"W diverged at step {self.learning.diverged_at}; the pictures show its last finite step. Lower η."
        else:
            state = "close to" if self.error < 1.25 * exact + 0.1 else "not yet converged to"
            text = (
                f"Removing {s.r} of 64 directions costs {self.error:.1f}% after {s.steps:,} steps: "
                f"{state} the exact minor components, which cost {exact:.1f}%."
            )
        if self.blocks.eigenvalues[8] < 0.002 * self.blocks.eigenvalues.mean():
            text += (
                " Many eigenvalues are near zero, as in a JPEG (it has dropped them "
                "on this same 8×8 grid) or an enlarged picture."
            )
        return text + (f" The picture was reduced to {LONGEST} pixels a side." if self.blocks.reduced else "")

    def tables(self) -> dict[str, Table]:
        learning = self.learning
        errors = [self.blocks.error(learning.basis(i)) for i in range(len(learning.steps))]
        tables: dict[str, Table] = {
            "error": {
                "step": learning.steps,
                "error_percent": errors,
                "diverged": [bool(learning.diverged_at)] * len(errors),
            },
            "eigenvalues": {"index": np.arange(1, SIDE**2 + 1), "eigenvalue": self.blocks.eigenvalues},
        }
        if self.by_p:
            tables["table-1"] = {
                "p": PAPER_P,
                "our error (%)": self.errors_by_p,
                "paper's error, on Lenna (%)": TABLE_1,
            }
        return tables


@lru_cache(maxsize=16)
def _start(r: int, seed: int) -> Floats:
    return orthonormal(np.random.default_rng([seed, 0]), SIDE**2, r)


def _learn(blocks: Blocks, settings: Settings, p: float) -> Learning:
    order = np.resize(np.random.default_rng([settings.seed, 1]).permutation(len(blocks.unit)), settings.steps)
    marks, start = (
        np.unique(np.linspace(1, settings.steps, 25).round()).astype(np.int64),
        _start(settings.r, settings.seed),
    )
    walk = State(start, np.linspace(1, 4, settings.r)).advance(
        Rule(settings.eta, p), blocks.unit[order].astype(float), marks
    )
    reached = marks <= walk.taken
    return Learning(np.r_[0, marks[reached]], np.concatenate([start.T[None], walk.path[reached]]), walk.diverged_at)


def run(settings: Settings, uploads: Sequence[Picture] = ()) -> Result:
    if settings.needs_uploads and not uploads:
        raise InputError("image: upload a picture, or choose a sample.")
    picture = uploads[-1] if settings.needs_uploads else samples.sample(settings.image)
    if picture not in _blocks:
        _blocks[picture] = Blocks(picture)
    blocks = _blocks[picture]
    values = (settings.p, *PAPER_P) if settings.view == "strip" else (settings.p,)
    learning, *others = threads.gather(lambda p: _learn(blocks, settings, p), values, stage="Learning")
    return Result(settings, blocks, learning, dict(zip(PAPER_P, others, strict=False)))


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    name = "reconstruction-diverged.png" if result.learning.diverged_at else "reconstruction.png"
    return {name: lambda: images.encode(result.blocks.original - result.blocks.removed(result.learning.basis()))}
