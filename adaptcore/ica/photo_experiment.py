"""Separating pictures: ones that we mix with a known matrix, or ones that come already mixed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from adaptcore import samples
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica import scores
from adaptcore.files import raster
from adaptcore.files.images import Picture
from adaptcore.ica.experiment import PICTURES
from adaptcore.lab.caching import shared
from adaptcore.lab.settings import BaseSettings, choice, numbers, random_seed, several, switch
from adaptcore.lab.study import Table
from adaptcore.tools.pictures import stack
from adaptcore.tools.pictures.separation import MOST_IMAGES, Separation, separate_images

SAMPLE_SIDE = 384
GIVEN = {"samples": "Mix the samples", "clean": "Mix my pictures", "mixed": "Mine are already mixed"}


def default_mixing(count: int) -> tuple[float, ...]:
    return tuple(0.7 if row == column else 0.4 for row in range(count) for column in range(count))


@dataclass(frozen=True, kw_only=True)
class Settings(BaseSettings):
    page = "separate"

    given: str = choice("samples", GIVEN, "Pictures", "Mixing them here gives a truth to score against.")
    pictures: tuple[str, ...] = several(("astronaut", "cat"), PICTURES, (2, MOST_IMAGES), "Samples", "Choose 2 to 6.")
    mixing: tuple[float, ...] = numbers(
        default_mixing(2), 0, 1, (4, MOST_IMAGES**2), "Mixing matrix", "By rows. Each row is scaled to sum to 1."
    )
    compare: bool = switch(False, "Show the paper's method too", "Plain FastICA on pixels. Ours learns on edges.")
    align: bool = switch(True, "Align the pictures", "Undo a shift, turn or zoom between the shots.")
    mirror: bool = switch(False, "Mirror the second picture", "For the back of a thin page.")
    linear: bool = switch(False, "Undo sRGB gamma", "For scenes that mix as light, such as a reflection in glass.")
    seed: int = random_seed()

    def validate(self) -> None:
        count = math.isqrt(len(self.mixing))
        if count**2 != len(self.mixing) or (self.given == "samples" and count != len(self.pictures)):
            raise InputError(f"mixing must have a row and a column for each picture, not {len(self.mixing)} entries.")

    @property
    def needs_uploads(self) -> bool:
        return self.given != "samples"


@dataclass(frozen=True)
class Result:
    """`truth` is the mixing matrix times each source's deviation; None for pictures that came mixed."""

    settings: Settings
    inputs: list[Picture]
    truth: Floats | None
    separations: dict[str, Separation]

    @property
    def on_edges(self) -> Separation:
        return self.separations["edges"]

    def global_matrix(self, method: str) -> Floats:
        return scores.global_matrix(
            self.separations[method].unmixing, np.asarray(self.truth), np.ones(len(self.inputs))
        )

    def sir_db(self, method: str = "edges") -> float:
        return float(scores.sir_db(self.global_matrix(method)).min())

    @property
    def ok(self) -> bool:
        return all(found.related and found.converged for found in self.separations.values())

    @property
    def summary(self) -> str:
        plain = self.separations.get("pixels")
        warning = " The paper's method has not converged." if plain and not plain.converged else ""
        if self.truth is None or not self.on_edges.related:
            return " ".join([self.on_edges.verdict, *self.on_edges.notes]) + warning
        parts = []
        for method in self.separations:
            sir, index = self.sir_db(method), scores.performance_index(self.global_matrix(method))
            parts.append(f"on {method}, the worst ghost is {sir:.0f} dB down (SIR) and PI is {index:.3f}")
        return f"Against the truth: {'; '.join(parts)}. {self.on_edges.verdict}{warning}"

    def tables(self) -> dict[str, Table]:
        rows = []
        for method, found in self.separations.items():
            for i, weights in enumerate(found.unmixing):
                row = {"method": method, "output": i + 1, "nearest input": self.inputs[i].name}
                row |= {f"weight_{j + 1}": weight for j, weight in enumerate(weights)} | {"offset": found.offsets[i]}
                row |= {name: getattr(found, name) for name in ("converged", "related", "agreement_db", "dependence")}
                if self.truth is not None:
                    C = self.global_matrix(method)
                    row |= {"sir_db": scores.sir_db(C)[i], "pi": scores.performance_index(C)}
                rows.append(row)
        return {"unmixing": {column: [row[column] for row in rows] for column in rows[0]}}


class _Clean(NamedTuple):
    """Pictures ready to mix: of one size and kind, with each one's deviation."""

    layers: list[stack.Layer]
    deviations: list[float]
    deep: bool


def _prepare(pictures: Sequence[Picture], linear: bool) -> _Clean:
    height, width = pictures[0].pixels.shape[:2]
    colour, layers = any(picture.pixels.ndim == 3 for picture in pictures), []
    for picture in pictures:
        pixels = raster.cover(picture.pixels, width, height)
        pixels = raster.to_colour(pixels) if colour else pixels
        layers.append(stack.Layer(Picture(pixels, picture.name), mirrored=False, linear=linear, grey=not colour))
    deviations = [layer.working_copy().grey.std() for layer in layers]
    for picture, deviation in zip(pictures, deviations, strict=True):
        if deviation < 1e-6:
            raise InputError(f"{picture.name} is blank.")
    return _Clean(layers, deviations, any(picture.deep for picture in pictures))


@shared(8)
def _samples(names: tuple[str, ...], linear: bool) -> _Clean:
    pixels = (raster.cover(raster.to_float(samples.sample(name).pixels), SAMPLE_SIDE, SAMPLE_SIDE) for name in names)
    return _prepare(list(map(Picture, pixels, names)), linear)


def _mix(clean: _Clean, mixing: tuple[float, ...]) -> tuple[list[Picture], Floats]:
    """The mixtures, rounded as a file would be, and the truth."""
    count = len(clean.layers)
    if count**2 != len(mixing):
        raise InputError(f"mixing has {len(mixing)} entries, but there are {count} pictures.")
    matrix = np.reshape(mixing, (count, count))
    if np.linalg.matrix_rank(matrix) < count:
        raise InputError("The mixing matrix is singular: some mixture adds nothing to the others. Move a slider.")
    matrix = matrix / matrix.sum(axis=1, keepdims=True)
    levels = [raster.to_levels(pixels, clean.deep) for pixels in stack.combine(clean.layers, matrix, np.zeros(count))]
    return [Picture(one, f"Mixture {i + 1}", clean.deep) for i, one in enumerate(levels)], matrix * clean.deviations


def run(settings: Settings, uploads: Sequence[Picture] = ()) -> Result:
    if settings.needs_uploads and len(uploads) < 2:
        raise InputError(f"Separation needs 2 to {MOST_IMAGES} pictures, not {len(uploads)}.")
    came_mixed = settings.given == "mixed"
    inputs, truth = list(uploads), None
    if not came_mixed:
        linear = settings.linear
        clean = _prepare(uploads, linear) if settings.needs_uploads else _samples(settings.pictures, linear)
        inputs, truth = _mix(clean, settings.mixing)
    align, mirror = came_mixed and settings.align, [1] if came_mixed and settings.mirror else []
    separations = {
        method: separate_images(inputs, align, method, mirror, settings.linear, random_state=settings.seed)
        for method in (("edges", "pixels") if settings.compare else ("edges",))
    }
    return Result(settings, inputs, truth, separations)


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    return {
        found.file_name(i, "source" if method == "edges" else "paper-method"): partial(found.png, i)
        for method, found in result.separations.items()
        for i in range(len(found.sources))
    }
