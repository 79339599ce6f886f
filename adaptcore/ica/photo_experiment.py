"""Separating pictures: ones that we mix with a known matrix, or ones that come already mixed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from adaptcore import samples
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica import scores
from adaptcore.files import memory, raster
from adaptcore.files.images import Picture
from adaptcore.ica import photo_examples, photo_inputs
from adaptcore.ica.experiment import PICTURES
from adaptcore.ica.photo_inputs import MIXED_SIDE, Upload
from adaptcore.lab import charts
from adaptcore.lab.caching import shared
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import choice, numbers, random_seed, several, switch
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.tools.leaves.separation import Leaf, is_leaf, separate_leaf
from adaptcore.tools.pictures.fitting import RELIABLE_DB
from adaptcore.tools.pictures.outputs import ENCODING_COPIES, Outputs
from adaptcore.tools.pictures.separation import MOST_IMAGES, Separation, read_shots, separate_images

GIVEN = {
    "samples": "Mix the samples",
    "example": "A camera's shots: examples",
    "clean": "Mix my pictures",
    "mixed": "Mine are already mixed",
}
SCENES = {"auto": "Find out"} | {str(count): str(count) for count in range(2, MOST_IMAGES + 1)}
METHODS = {"edges": "on edges", "pixels": "on pixels"}


def default_mixing(count: int) -> tuple[float, ...]:
    return tuple(0.7 if row == column else 0.4 for row in range(count) for column in range(count))


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable):
    page = "separate"

    given: str = choice("samples", GIVEN, "Pictures", "Mixing them here gives a truth to score against.")
    pictures: tuple[str, ...] = several(("astronaut", "cat"), PICTURES, (2, MOST_IMAGES), "Samples", "Choose 2 to 6.")
    example: str = choice("light", photo_examples.KINDS, "Example", "Generated shots. Nothing tells the fit which.")
    mixing: tuple[float, ...] = numbers(
        default_mixing(2), 0, 1, (4, MOST_IMAGES**2), "Mixing matrix", "By rows. Each row is scaled to sum to 1."
    )
    compare: bool = switch(False, "Show the paper's method too", "Plain FastICA on pixels. Ours learns on edges.")
    scenes: str = choice("auto", SCENES, "Scenes", "How many scenes the shots show.")
    align: bool = switch(True, "Align the pictures", "Undo a shift, turn or zoom between the shots.")
    mirror: bool = switch(False, "Mirror the second picture", "The two sides of a page need no mirroring.")
    linear: bool = switch(False, "Scenes add as light", "As in glass. When off, your own shots are tried both ways.")
    format: str = choice("png", {"png": "PNG", "tif": "TIFF"}, "Save as", "With 16 bits if any input has over 8.")
    seed: int = random_seed()
    sweep_x: str = swept("mixing.1:0:1:11")

    def validate(self) -> None:
        count = math.isqrt(len(self.mixing))
        if count**2 != len(self.mixing) or (self.given == "samples" and count != len(self.pictures)):
            raise InputError(f"mixing must have a row and a column for each picture, not {len(self.mixing)} entries.")

    @property
    def needs_uploads(self) -> bool:
        return self.given in ("clean", "mixed")

    @property
    def mixed_here(self) -> bool:
        return self.given in ("samples", "clean")


@dataclass(frozen=True)
class Result:
    """`inputs` are at the size that was fitted.

    `truth` is the mixing matrix times each source's deviation; None for pictures that came mixed.
    """

    settings: Settings
    uploads: Sequence[Upload | Picture]
    inputs: list[Picture]
    truth: Floats | None
    separations: dict[str, Any]  # by method: a Separation, or the one Leaf

    @property
    def on_edges(self) -> Any:
        return self.separations["edges"]

    def full_size(self) -> list[Picture]:
        """The inputs as large as their files."""
        if not self.uploads:
            return self.inputs
        pictures = photo_inputs.originals(self.uploads)
        return _mixed(self.settings, photo_inputs.alike(pictures)) if self.settings.mixed_here else pictures

    @cached_property
    def kept_full_size(self) -> list[Picture]:
        """For zooming, which asks again and again."""
        return self.full_size()

    def at(self, playhead: float) -> dict[str, Outputs]:
        """The separations, with ours as it stood at this point of its search."""
        step = charts.upto(self.frames, playhead)
        return self.separations | ({"edges": self.on_edges.at_step(step)} if step < self.frames - 1 else {})

    @property
    def frames(self) -> int:
        return 1 if isinstance(self.on_edges, Leaf) else self.on_edges.steps + 1

    def global_matrix(self, method: str) -> Floats:
        unmixing = self.separations[method].unmixing
        return scores.global_matrix(unmixing, np.asarray(self.truth), np.ones(len(self.inputs)))

    def sir_db(self, method: str = "edges") -> float:
        return float(scores.sir_db(self.global_matrix(method)).min())

    @property
    def unmixed(self) -> bool:
        """The matrix leaves each picture as it was."""
        return self.truth is not None and np.count_nonzero(self.truth) == len(self.truth)

    @property
    def ok(self) -> bool:
        plain = self.separations.get("pixels")
        return self.unmixed or (self.on_edges.reliable and (plain is None or plain.converged))

    @property
    def summary(self) -> str:
        if self.unmixed:
            return "This matrix mixes nothing: each mixture is one picture already. Move a slider to mix them."
        plain = self.separations.get("pixels")
        warning = " The paper's method has not converged." if plain and not plain.converged else ""
        if self.truth is None:
            return " ".join([self.on_edges.verdict, *self.on_edges.notes]) + warning
        parts = []
        for method in self.separations:
            sir, index = self.sir_db(method), scores.performance_index(self.global_matrix(method))
            parts.append(f"{METHODS[method]}, the worst ghost is {sir:.0f} dB down (SIR) and PI is {index:.3f}")
        return f"Against the truth: {'; '.join(parts)}. {self.on_edges.verdict}".strip() + warning

    def scores(self) -> dict[str, Score]:
        found = {}
        for method, one in self.separations.items():
            if isinstance(one, Leaf):
                return {
                    "removed_db": Score("show-through removed (dB)", Estimate(min(one.removed_db)), better="higher")
                }
            tail, name = "" if method == "edges" else "_pixels", METHODS[method]
            if self.truth is not None:
                found[f"sir_db{tail}"] = Score("worst ghost, SIR (dB)", Estimate(self.sir_db(method)), name, "higher")
            else:
                found[f"clarity_db{tail}"] = Score("measured clarity (dB)", Estimate(one.clarity_db), name, "higher")
        return found

    def tables(self) -> dict[str, Table]:
        if isinstance(self.on_edges, Leaf):
            return {"leaf": dict(self.on_edges.table())}
        rows = []
        for method, found in self.separations.items():
            for i, weights in enumerate(found.unmixing):
                row = {"method": method, "output": i + 1, "nearest input": self.inputs[found.nearest(i)].name}
                row |= {f"weight_{j + 1}": weight for j, weight in enumerate(weights)} | {"offset": found.offsets[i]}
                row |= {name: getattr(found, name) for name in ("converged", "related", "reliable")}
                if self.truth is not None:
                    C = self.global_matrix(method)
                    row |= {"sir_db": scores.sir_db(C)[i], "pi": scores.performance_index(C)}
                else:
                    row["clarity_db"] = found.clarity_db
                rows.append(row)
        return {"unmixing": {column: [row[column] for row in rows] for column in rows[0]}}


@shared(8)
def _samples(names: tuple[str, ...]) -> list[Picture]:
    pixels = (raster.cover(raster.to_float(samples.sample(name).pixels), MIXED_SIDE, MIXED_SIDE) for name in names)
    return photo_inputs.alike(list(map(Picture, pixels, names)))


def _mixed(settings: Settings, clean: list[Picture]) -> list[Picture]:
    return photo_inputs.mixed(clean, photo_inputs.matrix(settings.mixing, len(clean)), settings.linear)


def _separations(settings: Settings, inputs: list[Picture]) -> dict[str, Separation | Leaf]:
    if settings.mixed_here:  # one matrix is the truth
        options: dict[str, Any] = {"align": False, "linear": settings.linear, "scenes": len(inputs)}
        options |= {"flexible": False, "judge": False}
    elif len(inputs) == 2 and settings.align and not settings.mirror and is_leaf(*inputs):
        return {"edges": separate_leaf(inputs[0], inputs[1])}
    else:
        options = {"align": settings.align, "mirror": [1] * settings.mirror, "linear": settings.linear or None}
        options["scenes"] = None if settings.scenes == "auto" else int(settings.scenes)
    methods = METHODS if settings.compare else ["edges"]
    return {one: separate_images(inputs, method=one, random_state=settings.seed, **options) for one in methods}


@sweepable
def run(settings: Settings, uploads: Sequence[Upload | Picture] = ()) -> Result:
    uploads, truth = uploads if settings.needs_uploads else (), None
    if settings.needs_uploads:
        inputs = read_shots((photo_inputs.to_mix if settings.mixed_here else photo_inputs.previews)(uploads))
    elif settings.given == "example":
        inputs = photo_examples.example(settings.example, settings.seed)
    else:
        inputs = _samples(settings.pictures)
    if settings.mixed_here:
        clean = photo_inputs.alike(inputs)
        truth = photo_inputs.matrix(settings.mixing, len(clean)) * list(map(photo_inputs.deviation, clean))
        inputs = _mixed(settings, clean)
    result = Result(settings, uploads, inputs, truth, _separations(settings, inputs))
    if truth is None:
        return result
    return replace(result, separations={method: _judged(result, method) for method in result.separations})


def _judged(result: Result, method: str) -> Separation:
    """A verdict from the truth, which is surer than one from the outputs."""
    found = result.separations[method]
    if not found.related:
        return replace(found, verdict="Some picture is mixed in too faintly to be found, so nothing was unmixed.")
    if result.sir_db(method) < RELIABLE_DB:
        return replace(found, reliable=False, verdict="Doubtful: ghosts remain.")
    return replace(found, reliable=found.converged, verdict="" if found.converged else "The search has not converged.")


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    suffix = f".{result.settings.format}"
    return {
        found.file_name(i, "source" if method == "edges" else "paper-method", suffix): partial(_file, result, found, i)
        for method, found in result.at(playhead).items()
        for i in range(len(found.shapes))
    }


def _file(result: Result, found: Outputs, index: int) -> bytes:
    """The fit that the page shows, applied at full size."""
    sizes = [one.pixels.nbytes * one.scale**2 for one in photo_inputs.previews(result.uploads) or result.inputs]
    with memory.reserve((1 + result.settings.mixed_here) * sum(sizes) + ENCODING_COPIES * max(sizes)):
        return found.applied_to(result.full_size()).encoded(index, f".{result.settings.format}")
