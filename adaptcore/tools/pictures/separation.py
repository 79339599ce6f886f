"""separate_images: from mixed pictures to their sources."""

import math
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.progress import Listener, part, watch
from adaptcore.files import images, memory
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels
from adaptcore.tools import blas
from adaptcore.tools.pictures import alignment, fitting, geometry, stack, unmixing, verdict
from adaptcore.tools.pictures.flaws import Flaws
from adaptcore.tools.pictures.mixture import Mixture
from adaptcore.tools.pictures.outputs import Outputs
from adaptcore.tools.pictures.shots import Shots, line_up
from adaptcore.tools.pictures.stack import Layer
from adaptcore.tools.pictures.unmixing import Unmixing

MOST_IMAGES = 6
METHODS = ("edges", "pixels")
FITTING_BYTES = 60 * 2**20  # for each picture, whatever its size


@dataclass(frozen=True, kw_only=True, eq=False)
class Separation(Outputs):
    """The separated pictures, in the first input's frame, and how far to trust them.

    Source i is the one that input i shows most of. `Outputs` lists the attributes that all separations share.

    Attributes:
        related: False if some input shares no scene with the others. The sources are then the inputs.
        converged: the search settled.
        clarity_db: a cautious estimate of how far ghosts and grain lie below the worst source.
        unmixing, offsets: sources = unmixing · aligned inputs + offsets; their mean, if the colours differ.
        motions: how each input lies relative to the first, in the pixels of the files.
    """

    related: bool
    converged: bool
    clarity_db: float
    motions: list[alignment.Motion]
    mixture: Mixture = field(repr=False)
    layers: list[Layer] = field(repr=False)
    learnt: Unmixing = field(repr=False)
    small: Shots = field(repr=False)
    flaws: Flaws | None = field(default=None, repr=False)

    @property
    def unmixing(self) -> Floats:
        return self.mixture.W.mean(axis=0)

    @property
    def offsets(self) -> Floats:
        return self.mixture.offsets.mean(axis=0)

    @property
    def flag(self) -> str:
        if not self.related:
            return "-unrelated"
        ghostly = self.clarity_db < fitting.RELIABLE_DB
        return super().flag if self.converged or ghostly else "-not-converged"

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        return [self.layers[0].shape + (() if self.layers[0].grey else (3,))] * len(self.unmixing)

    @property
    def steps(self) -> int:
        """How many matrices the search passed through before the last."""
        return len(self.learnt.steps) if self.related else 0

    def at_step(self, step: int) -> Self:
        """The sources as they stood part of the way."""
        W = self.learnt.steps[step]
        return replace(self, mixture=self.mixture.exposed(W, self.small, self.deep))

    def applied_to(self, pictures: Sequence[Picture]) -> Self:
        return replace(self, layers=stack.resized(self.layers, list(pictures)))

    def nearest(self, index: int) -> int:
        mixing = np.abs(self.mixture.mixing)
        return index if len(mixing) == len(self.unmixing) else int((mixing[:, index] / mixing.sum(axis=1)).argmax())

    def shot(self, index: int, rows: slice, columns: slice) -> Pixels:
        return geometry.in_pieces(self.layers[self.nearest(index)].seen, rows, columns)

    def region(self, index: int, rows: slice, columns: slice) -> Pixels:
        return geometry.in_pieces(lambda *window: self._with_margin(index, *window), rows, columns)

    def _with_margin(self, index: int, rows: slice, columns: slice) -> Pixels:
        """Where some input does not reach, nothing can be unmixed: repeat the nearest pixel that all of them see."""
        pixels = self._unmixed(index, rows, columns)
        if all(layer.fills(self.layers[0].shape) for layer in self.layers):
            return pixels
        missed, nearest = stack.margin(self.layers, rows, columns)
        corner = np.array([columns.start, rows.start])
        here = ((nearest >= corner) & (nearest < [columns.stop, rows.stop])).all(axis=1)
        pixels[*(missed[here] - corner).T[::-1]] = pixels[*(nearest[here] - corner).T[::-1]]
        if not here.all():
            beyond = geometry.around(nearest[~here], 0, self.layers[0].shape)
            places = nearest[~here] - [beyond[1].start, beyond[0].start]
            pixels[*(missed[~here] - corner).T[::-1]] = self._unmixed(index, *beyond)[*places.T[::-1]]
        return pixels

    def _unmixed(self, index: int, rows: slice, columns: slice) -> Pixels:
        shape, repair = self.layers[0].shape, self.mixture.repair
        reach = repair.reach(geometry.to_frame(shape)) if repair else 0
        (top, bottom), (left, right) = (
            (max(0, part.start - reach), min(side, part.stop + reach))
            for part, side in zip((rows, columns), shape, strict=True)
        )
        shots = [layer.seen(slice(top, bottom), slice(left, right)) for layer in self.layers]
        summed = self.mixture.summed(shots, geometry.to_frame(shape) @ geometry.shift(left, top))
        window = np.s_[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]
        return self.mixture.scene(index, [shot[window] for shot in summed])


def separate_images(
    pictures: Iterable[images.Source],
    align: bool = True,
    method: str = "edges",
    mirror: Collection[int] = (),
    linear: bool | None = None,
    longest: int | None = None,
    random_state: int = 0,
    progress: Listener | None = None,
    scenes: int | None = None,
    flexible: bool = True,
    judge: bool = True,
) -> Separation:
    """Separate 2 to 6 pictures that show the same scenes in different proportions.

    Args:
        pictures: paths, binary files, or arrays of shape (h, w) or (h, w, 3). A TIFF's pages or channels each count.
        align: register the pictures to the first. If False they must have one size.
        method: "edges" (ours), or "pixels" (the paper's).
        mirror: the indices of pictures to flip left to right.
        linear: whether the scenes were added as light and then encoded as sRGB; found from the data if None.
        longest: decode files at about this many pixels a side, for a quick preview.
        random_state: seeds the start.
        progress: called with (fraction, stage). An exception from it stops the work.
        scenes: how many there are; found from the data if None.
        flexible: if one matrix leaves ghosts, try what cameras add to it. The paper's method never does.
        judge: False skips the verdict, for a caller who knows the truth. The result is then never called reliable.
    """
    checks.one_of("method", method, METHODS)
    seed = checks.integer("random_state", random_state, 0)
    with watch(progress), blas.one_thread():
        with part(0, 3, "Reading the pictures"):
            loaded = read_shots(pictures, longest)
        flipped = [checks.integer("mirror", index, 0, len(loaded) - 1) for index in mirror]
        scenes = None if scenes is None else checks.integer("scenes", scenes, 2)
        if scenes and scenes > len(loaded):
            raise InputError(f"{len(loaded)} pictures cannot give {scenes} scenes: each scene needs a shot of its own.")
        grey, deep = any(one.pixels.ndim == 2 for one in loaded), any(one.deep for one in loaded)
        with memory.reserve(FITTING_BYTES * len(loaded)):
            with part(1, 3, "Aligning"):
                layers, shots = line_up([Layer(one, i in flipped, grey) for i, one in enumerate(loaded)], align)
            with part(2, 3, "Learning the mixture"):
                if unmixing.count_scenes(shots) < 2:
                    names = verdict.listed([one.name for one in loaded])
                    raise InputError(f"{names} {verdict.SAME_PICTURE}")
                unrelated = shots.unrelated()
                flexible = flexible and method == "edges" and not unrelated
                fit, fade = fitting.Search(shots, deep, method, seed, linear, scenes, flexible).best()
                flaws = fit.judged(fade, deep) if judge and not unrelated else None
    if unrelated:
        return _unchanged(layers, fit, unrelated, deep)
    clarity_db = flaws.clarity_db if flaws else math.nan
    return Separation(
        reliable=fit.learnt.converged and clarity_db >= fitting.RELIABLE_DB,
        verdict=verdict.sentence(fit, flaws) if flaws else "Not judged.",
        notes=verdict.notes(layers, fit.mixture, 1 - float(shots.seen.mean())),
        deep=deep,
        ghost_map=flaws.map if flaws else None,
        related=True,
        converged=fit.learnt.converged,
        clarity_db=clarity_db,
        flaws=flaws,
        motions=[verdict.motion(layer, layers[0]) for layer in layers],
        mixture=fit.mixture,
        layers=layers,
        learnt=fit.learnt,
        small=fit.summed.small,
    )


def read_shots(pictures: Iterable[images.Source], longest: int | None = None) -> list[Picture]:
    one_file = isinstance(pictures, str | os.PathLike) or hasattr(pictures, "read")
    given: list[Any] = [pictures] if one_file else list(pictures)
    if len(given) <= MOST_IMAGES:
        # One at a time, because decoding takes three times a picture's memory.
        given = [one for i, source in enumerate(given) for one in images.as_pictures(source, f"Image {i + 1}", longest)]
    if not 2 <= len(given) <= MOST_IMAGES:
        raise InputError(f"Separation needs 2 to {MOST_IMAGES} pictures, not {len(given)}.")
    return given


def _unchanged(layers: list[Layer], fit: fitting.Fit, unrelated: list[int], deep: bool) -> Separation:
    """Unmixing pictures that are no mixtures would only damage them."""
    layers = [replace(layer, warp=geometry.scaling(layers[0].shape, layer.shape)) for layer in layers]
    colours, count = len(fit.mixture.W), len(layers)
    return Separation(
        reliable=False,
        verdict=verdict.nothing_mixed(unrelated, [layer.picture.name for layer in layers]),
        notes=[note for layer in layers for note in layer.picture.notes],
        deep=deep,
        related=False,
        converged=fit.learnt.converged,
        clarity_db=fit.flaws.clarity_db,
        motions=[verdict.motion(layer, layers[0]) for layer in layers],
        mixture=Mixture(np.tile(np.eye(count), (colours, 1, 1)), np.zeros((colours, count))),
        layers=layers,
        learnt=fit.learnt,
        small=fit.summed.small,
    )
