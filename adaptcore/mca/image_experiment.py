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
from adaptcore.lab import charts
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import choice, random_seed, slider, views
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.mca.experiment import PAPER_P
from adaptcore.mca.simulation import Trial, exponent, learning_rate

SIDE = 8
LONGEST = 1024
WEIGHT_RANGE = 1, 4  # D is spread evenly over that of the paper's other examples
FRAMES = 25
FLAT = 1e-5  # a block this near the mean differs from it only by rounding, and has no direction
NEAR_ZERO = 0.002  # of the mean eigenvalue. More than a row's worth lie below this only after a JPEG or an enlargement
CLOSE_RATIO, CLOSE_POINTS = 1.25, 0.1  # an error within these of the exact one looks the same
TABLE_1 = (16.383, 20.126, 22.878, 29.369, 31.047)  # the paper's errors in per cent, by PAPER_P
PICTURES = {name: name.capitalize() for name in ("lenna", *samples.PHOTOGRAPHS)} | {"upload": "My upload"}


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable):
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
    view: str = views(reconstruction="Reconstruction", strip="Five values of p", patterns="Patterns", sweep="Sweep")
    sweep_x: str = swept("p:0:2:11")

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
        if not (lengths > FLAT).any():
            raise InputError(f"{picture.name} is blank, or a single 8×8 block.")
        self.unit = self.centred[lengths > FLAT] / lengths[lengths > FLAT, None]
        self.R = self.unit.T.astype(float) @ self.unit / len(self.unit)
        self.eigenvalues, self.eigenvectors = np.linalg.eigh(self.R)

    def removed(self, basis: Floats, reduction: int = 1) -> Pixels:
        """The part of the picture that lies in the span of these orthonormal columns; smaller by a divisor of 8."""
        (rows, columns, colours, *_), side = self._grid, SIDE // reduction
        projector = (basis @ basis.T).reshape(-1, side, reduction, side, reduction).mean(axis=(2, 4))
        blocks = self.centred @ projector.reshape(SIDE**2, -1).astype(np.float32)
        whole = blocks.reshape(rows, columns, colours, side, side).transpose(0, 3, 1, 4, 2)
        height, width = (length // reduction for length in self.original.shape[:2])
        return whole.reshape(rows * side, columns * side, *self.original.shape[2:])[:height, :width]

    def without(self, basis: Floats) -> Pixels:
        return self.original - self.removed(basis)

    def pixel_error(self, basis: Floats) -> float:
        """As `error`, but on the pictures as they are shown, whose mean brightness is most of their length."""
        return float(100 * (1 - np.linalg.norm(self.without(basis)) / np.linalg.norm(self.original)))

    def error(self, basis: Floats) -> float:
        """The paper's 1 − ‖reconstruction‖/‖original‖ in per cent, on the unit-length blocks."""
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
        return not any(learning.diverged_at for learning in (self.learning, *self.by_p.values()))

    @property
    def summary(self) -> str:
        text = self._beside_the_paper() if self.by_p else self._outcome()
        if self.blocks.eigenvalues[SIDE] < NEAR_ZERO * self.blocks.eigenvalues.mean():
            text += (
                " Many eigenvalues are near zero, as in a JPEG (it has dropped them "
                "on this same 8×8 grid) or an enlarged picture."
            )
        return text + (f" The picture was reduced to {LONGEST} pixels a side." if self.blocks.reduced else "")

    def _beside_the_paper(self) -> str:
        s = self.settings
        text = (
            f"The paper gives no r, D, start or scaling. We use r = {s.r}, D even from 1 to 4 and a random orthonormal "
            "start, and take the error on unit-length blocks; r = 48 is the default "
            "because Table 1's trend appears there."
        )
        if self.learning.diverged_at:
            text += f" At your p = {s.p:g}, W diverged at step {self.learning.diverged_at}."
        return text + ("" if self.ok else " A run that diverged has no error, and shows its last finite step.")

    def _outcome(self) -> str:
        s, exact = self.settings, self.blocks.error(self.exact_basis)
        if not self.ok:
            return f"W diverged at step {self.learning.diverged_at}; the pictures show its last finite step. Lower η."
        state = "close to" if self.error < CLOSE_RATIO * exact + CLOSE_POINTS else "not yet converged to"
        return (
            f"Removing {s.r} of 64 directions gives an error of {self.error:.1f}% on unit-length blocks after "
            f"{s.steps:,} steps: {state} the exact minor components, which give {exact:.1f}%."
        )

    def scores(self) -> dict[str, Score]:
        """Of one run, so without an interval. A sweep of the seed shows the scatter."""
        quantity = "error on unit-length blocks (%)"
        return {
            "error_percent": Score(quantity, Estimate(self.error), "learnt"),
            "error_percent_exact": Score(quantity, Estimate(self.blocks.error(self.exact_basis)), "exact"),
        }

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


def trial(blocks: Blocks, settings: Settings) -> Trial:
    order = np.resize(np.random.default_rng([settings.seed, 1]).permutation(len(blocks.unit)), settings.steps)
    d = np.linspace(*WEIGHT_RANGE, settings.r)
    return Trial(State(_start(settings.r, settings.seed), d), d, blocks.unit[order].astype(float))


def _learn(given: Trial, settings: Settings, p: float) -> Learning:
    marks = np.unique(np.linspace(1, settings.steps, FRAMES).round()).astype(np.int64)
    walk = given.walk(Rule(settings.eta, p), marks)
    reached = marks <= walk.taken
    path = np.concatenate([given.start.W.T[None], walk.path[reached]])
    return Learning(np.r_[0, marks[reached]], path, walk.diverged_at)


@sweepable
def run(settings: Settings, uploads: Sequence[Picture] = ()) -> Result:
    if settings.needs_uploads and not uploads:
        raise InputError("image: upload a picture, or choose a sample.")
    picture = uploads[-1] if settings.needs_uploads else samples.sample(settings.image)
    if picture not in _blocks:
        _blocks[picture] = Blocks(picture)
    blocks = _blocks[picture]
    values = (settings.p, *PAPER_P) if settings.view == "strip" else (settings.p,)
    given = trial(blocks, settings)
    learning, *others = threads.gather(lambda p: _learn(given, settings, p), values, stage="Learning")
    return Result(settings, blocks, learning, dict(zip(PAPER_P, others, strict=False)))


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    index = charts.upto(len(result.learning.steps), playhead)
    name = "reconstruction-diverged.png" if result.learning.diverged_at else "reconstruction.png"
    return {name: lambda: images.encode(result.blocks.without(result.learning.basis(index)))}
