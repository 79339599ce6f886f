"""separate_images: from mixed pictures to their sources."""

import math
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.progress import Listener, part, watch
from adaptcore.core.threads import gather
from adaptcore.files import images
from adaptcore.files.raster import Pixels
from adaptcore.tools.pictures import alignment, stack, unmixing
from adaptcore.tools.pictures.stack import Layer, WorkingCopy

MOST_IMAGES = 6
SMALLEST_SIDE = 16
METHODS = ("edges", "pixels")
GOOD_AGREEMENT_DB = 20.0
MOST_DEPENDENCE = 0.2


@dataclass(frozen=True)
class Separation:
    """The separated pictures, and how far to trust them.

    Attributes:
        sources: floats in [0, 1], in the first input's frame. Source i is the one that input i shows most of.
        unmixing, offsets: sources = unmixing · aligned inputs + offsets, clipped.
        motions: how each input lies relative to the first, in the pixels of the files.
        related: False if some input shares no scene with the others. The sources then mean nothing.
        converged: the search settled.
        agreement_db: the SIR between two restarts, which for "edges" see different halves of the picture.
        dependence: the local correlation left between the outputs' edges, from 0 to 1.
        deep: some input had more than 8 bits.
        verdict, notes: all this in words, and what was done to the inputs.
        steps, layers: the unmixing matrices that the search passed through, and the aligned inputs.
    """

    sources: list[Pixels]
    unmixing: Floats
    offsets: Floats
    motions: list[alignment.Motion]
    related: bool
    converged: bool
    agreement_db: float
    dependence: float
    deep: bool
    verdict: str
    notes: list[str]
    steps: list[Floats] = field(repr=False)
    layers: list[Layer] = field(repr=False)

    def file_name(self, index: int, stem: str = "source") -> str:
        """A name that carries any warning with the file."""
        flag = "-unrelated" if not self.related else "" if self.converged else "-not-converged"
        return f"{stem}-{index + 1}{flag}.png"

    def png(self, index: int) -> bytes:
        """A source as a PNG file; 16-bit if the inputs were deep."""
        return images.encode(self.sources[index], deep=self.deep)


def separate_images(
    pictures: Iterable[images.Source],
    align: bool = True,
    method: str = "edges",
    mirror: Collection[int] = (),
    linear: bool = False,
    longest: int | None = None,
    random_state: int = 0,
    progress: Listener | None = None,
) -> Separation:
    """Separate 2 to 6 pictures that show the same scenes in different proportions.

    Args:
        pictures: paths, binary files, or arrays of shape (h, w) or (h, w, 3).
        align: register the pictures to the first. If False they must have one size.
        method: "edges" (ours), or "pixels" (the paper's).
        mirror: the indices of pictures to flip left to right, such as the back of a page.
        linear: undo the sRGB gamma first, for scenes that were mixed as light.
        longest: decode files at about this many pixels a side, for a quick preview.
        random_state: seeds the starts.
        progress: called with (fraction, stage). An exception from it stops the work.
    """
    given = [pictures] if isinstance(pictures, str | os.PathLike) else list(pictures)
    if not 2 <= len(given) <= MOST_IMAGES:
        raise InputError(f"Separation needs 2 to {MOST_IMAGES} pictures, not {len(given)}.")
    checks.one_of("method", method, METHODS)
    flipped = [checks.integer("mirror", index, 0, len(given) - 1) for index in mirror]
    seed = checks.integer("random_state", random_state, 0)

    with watch(progress):
        with part(0, 4, "Reading the pictures"):
            loaded = gather(lambda i: images.as_picture(given[i], f"Image {i + 1}", longest), range(len(given)))
            notes = [note for picture in loaded for note in picture.notes]
            colours = {picture.pixels.ndim for picture in loaded}
            if len(colours) > 1:
                notes.append("Some of the pictures are grey, so all are treated as grey.")
            layers = [Layer(picture, i in flipped, linear, 2 in colours) for i, picture in enumerate(loaded)]
            copies = [_working_copy(layer) for layer in layers]
        with part(1, 4, "Aligning"):
            greys, usable = _in_first_frame(layers, copies, align)
        with part(2, 4, "Learning the mixture"):
            names = [picture.name for picture in loaded]
            learnt = unmixing.learn(greys, usable, names, method, seed)
        with part(3, 4, "Unmixing"):
            sources = stack.combine(layers, learnt.W, learnt.offsets)
            margin = stack.fill_margin(layers, sources)

    motions = [_motion(layer, layers[0]) for layer in layers]
    notes += [note for layer, motion in zip(layers, motions, strict=True) if (note := _motion_note(layer, motion))]
    if margin:
        notes.append(
            f"A margin of {margin:.1%} of the frame is missing from some picture; "
            "it repeats the nearest separated pixels."
        )
    return Separation(
        sources=sources,
        unmixing=learnt.W,
        offsets=learnt.offsets,
        motions=motions,
        related=not learnt.unrelated,
        converged=learnt.converged,
        agreement_db=learnt.agreement_db,
        dependence=learnt.dependence,
        deep=any(picture.deep for picture in loaded),
        verdict=_verdict(learnt, names),
        notes=notes,
        steps=learnt.steps,
        layers=layers,
    )


def _working_copy(layer: Layer) -> WorkingCopy:
    name, (height, width) = layer.picture.name, layer.shape
    if min(height, width) < SMALLEST_SIDE:
        raise InputError(f"{name} is {width}×{height}; separation needs at least {SMALLEST_SIDE} pixels a side.")
    copy = layer.working_copy()
    if np.ptp(copy.grey) <= 1e-6 * np.abs(copy.grey).max():
        raise InputError(f"{name} is blank.")
    return copy


def _in_first_frame(layers: list[Layer], copies: list[WorkingCopy], align: bool) -> tuple[list[Pixels], Pixels]:
    """Set each layer's warp. Returns the working copies, aligned, and the pixels fit to learn from."""
    first, first_burnt, first_to_full = copies[0]

    def place(index: int) -> tuple[Pixels, Pixels, np.ndarray]:
        layer, (grey, burnt, to_full) = layers[index], copies[index]
        if align:
            zoom = layers[0].picture.scale / layer.picture.scale
            same_scale = np.linalg.inv(to_full) @ alignment.scaling((1, 1), (zoom, zoom)) @ first_to_full
            found = alignment.register(first, grey, same_scale)
            if found is None:
                layer.warp = alignment.scaling(layers[0].shape, layer.shape)
            else:
                layer.warp = (to_full @ found @ np.linalg.inv(first_to_full)).round(12)
        elif layer.shape != layers[0].shape:
            raise InputError(f"{layer.picture.name} and {layers[0].picture.name} differ in size; turn alignment on.")
        warp = np.linalg.inv(to_full) @ layer.warp @ first_to_full
        if grey.shape == first.shape and np.allclose(warp, np.eye(3)):
            return grey, burnt, np.ones(first.shape, np.uint8)
        seen = cv2.erode(alignment.coverage(warp, first.shape, grey.shape), np.ones((5, 5), np.uint8))
        return (
            alignment.view(grey, warp, first.shape),
            alignment.resample(burnt, warp, first.shape, cv2.INTER_NEAREST),
            seen,
        )

    greys, burnt, seen = zip(
        (first, first_burnt, np.ones(first.shape, np.uint8)), *gather(place, range(1, len(layers))), strict=True
    )
    usable = np.minimum.reduce(seen).astype(np.float32)
    # A highlight that only some shots clip is no longer a sum of the scenes.
    unclipped = usable * (np.maximum.reduce(burnt) == np.minimum.reduce(burnt))
    return list(greys), unclipped if unclipped.sum() > 0.25 * usable.sum() else usable


def _motion(layer: Layer, first: Layer) -> alignment.Motion:
    motion = alignment.describe(layer.warp, first.shape, layer.shape)
    scale = layer.picture.scale
    return alignment.Motion(
        motion.right * scale, motion.down * scale, motion.degrees, motion.zoom * scale / first.picture.scale
    )


def _motion_note(layer: Layer, motion: alignment.Motion) -> str | None:
    parts = []
    if math.hypot(motion.right, motion.down) >= 0.05:
        sideways, upright = "right" if motion.right > 0 else "left", "down" if motion.down > 0 else "up"
        parts.append(f"{abs(motion.right):.1f} px {sideways} and {abs(motion.down):.1f} px {upright}")
    if abs(motion.degrees) >= 0.05:
        parts.append(f"turned {motion.degrees:.1f}°")
    if abs(motion.zoom - 1) >= 0.001:
        parts.append(f"at {motion.zoom:.1%} of the size")
    return (
        f"{layer.picture.name} was aligned to the first picture: its scene lay {', '.join(parts)}." if parts else None
    )


def _verdict(learnt: unmixing.Unmixing, names: list[str]) -> str:
    if learnt.unrelated:
        who = (
            "These pictures are"
            if len(learnt.unrelated) == len(names)
            else f"{names[learnt.unrelated[0]]} and the others are"
        )
        return f"{who} not mixtures of the same scenes: they share no edges, so there is nothing to separate."
    evidence = (
        f"restarts agree to {learnt.agreement_db:.0f} dB, and a correlation of "
        f"{learnt.dependence:.2f} is left between the outputs' edges"
    )
    if not learnt.converged:
        return f"Not converged, so do not rely on these outputs: {evidence}."
    if learnt.agreement_db < GOOD_AGREEMENT_DB or learnt.dependence > MOST_DEPENDENCE:
        return f"Doubtful, so expect ghosts: {evidence}."
    return f"Looks reliable: {evidence}."
