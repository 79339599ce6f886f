"""separate_leaf: from scans of both sides of a leaf to each side without the other showing through."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.core.progress import Listener, muted, part, watch
from adaptcore.core.threads import gather
from adaptcore.files import images, memory
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels, shrink_to, to_float, to_grey
from adaptcore.tools.leaves import registration, verdict
from adaptcore.tools.leaves.ink import FLARE, Side
from adaptcore.tools.leaves.leak import leaks
from adaptcore.tools.pictures import geometry
from adaptcore.tools.pictures.outputs import Outputs

NAMES = ("front", "back")
WORKING_SIDE = 1600  # a ghost is blurred, so a finer copy shows no more of it
GLANCE_SIDE = 800  # enough to recognise a leaf
SMALLEST_SIDE = 64  # of a working copy: a tile of the registration
BYTES_A_PIXEL = 150  # of the two working copies, at the fit's peak
MATCH = 20.0  # chance scores about 6, and facing pages of a book, whose inks have touched, 10 to 19
EVEN_PAPER = 0.25  # the most by which the middle half of a page's paper differs in log brightness


@dataclass(frozen=True, kw_only=True, eq=False)
class Leaf(Outputs):
    """Both sides of a leaf, cleaned. Source i has the size and the frame of side i, as it was scanned.

    Attributes:
        related: False if neither side shows the other. The sources are then the scans, unchanged.
        removed_db: for each side, how much fainter its ghost is, as measured on the outputs.
        ghost_maps: `ghost_map` for each side.
        sides, lifts: the scans, and for each a smaller map of the share by which its light is raised.
    """

    related: bool
    removed_db: list[float]
    ghost_maps: list[Pixels] = field(repr=False)
    sides: list[Picture] = field(repr=False)
    lifts: list[Pixels] = field(repr=False)

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        return [side.pixels.shape for side in self.sides]

    @property
    def flag(self) -> str:
        return super().flag if self.related else "-unrelated"

    def shot(self, index: int, rows: slice, columns: slice) -> Pixels:
        return np.clip(to_float(self.sides[index].pixels[rows, columns]), 0, 1)

    def region(self, index: int, rows: slice, columns: slice) -> Pixels:
        scan, lift = self.shot(index, rows, columns), self.lifts[index]
        warp = geometry.scaling(self.shapes[index], lift.shape) @ geometry.origin(rows, columns)
        return np.clip(scan + (scan + FLARE) * geometry.resample(lift, warp, scan.shape, cv2.INTER_LINEAR), 0, 1)

    def applied_to(self, pictures: Sequence[Picture]) -> Self:
        return replace(self, sides=list(pictures))

    def table(self) -> dict[str, list[object]]:
        """A row for each side."""
        return {
            "side": list(NAMES),
            "input": [side.name for side in self.sides],
            "removed_db": list(self.removed_db),
            "reliable": [self.reliable] * 2,
        }


def separate_leaf(
    front: images.Source, back: images.Source, longest: int | None = None, progress: Listener | None = None
) -> Leaf:
    """Remove from each side of a leaf the other side's writing that shows through.

    Args:
        front, back: the two scans as they are, neither mirrored: paths, binary files or arrays.
        longest: decode files at about this many pixels a side, for a quick preview.
        progress: called with (fraction, stage). An exception from it stops the work.
    """
    with watch(progress):
        with part(0, 3, "Reading the pictures"):
            scans = _read(front, back, longest)
            copies = gather(lambda scan: _working_copy(scan, WORKING_SIDE), scans)
        with memory.reserve(BYTES_A_PIXEL * sum(copy.shape[0] * copy.shape[1] for copy in copies)):
            with part(1, 3, "Aligning"):
                sides = gather(Side.of, copies)
                places = _places(scans, sides)
            with part(2, 3, "Learning the show-through"):
                return _cleaned(scans, sides, places)


def is_leaf(first: images.Source, second: images.Source) -> bool:
    """Whether these are the two sides of one leaf, with the writing of one showing through the other."""
    with muted():
        scans = _read(first, second, GLANCE_SIDE)
    try:
        copies = [to_grey(_working_copy(scan, GLANCE_SIDE)) for scan in scans]
    except InputError:
        return False
    if not all(map(_looks_like_paper, copies)):
        return False
    sides = [Side.of(copy) for copy in copies]
    traces, zooms = registration.traces(*sides), _likely_zooms(scans, sides)
    turned = registration.search(*traces, zooms).score
    # Two shots of a symmetric scene match when mirrored too, but no better than as they are.
    return turned > MATCH and registration.search(*traces, zooms, [(1, 1)]).score < max(MATCH, turned / 2)


def _read(front: images.Source, back: images.Source, longest: int | None) -> list[Picture]:
    return gather(lambda i: images.as_picture((front, back)[i], f"The {NAMES[i]}", longest), (0, 1))


def _working_copy(scan: Picture, longest: int) -> Pixels:
    height, width = scan.pixels.shape[:2]
    if min(height, width) * min(1, longest / max(height, width, 1)) < SMALLEST_SIDE:
        raise InputError(f"{scan.name} is {width}×{height} pixels, which is too small or too narrow for a page.")
    pixels = scan.pixels if scan.pixels.dtype.kind == "u" else to_float(scan.pixels)
    copy = to_float(shrink_to(pixels, longest))
    if not np.isfinite(copy).all():
        raise InputError(f"{scan.name} contains NaN or infinity.")
    return np.clip(copy, 0, 1)


def _looks_like_paper(grey: Pixels) -> bool:
    """Most of a page is paper of about one brightness, with the marks darker than it."""
    height, width = grey.shape
    middle, light = np.quantile(grey[height // 5 : -height // 5 : 2, width // 5 : -width // 5 : 2], [0.55, 0.95])
    return bool(np.log((light + FLARE) / (middle + FLARE)) < EVEN_PAPER)


def _likely_zooms(scans: list[Picture], sides: list[Side]) -> tuple[float, float]:
    """Between the working copies: if each side fills its frame alike, and if the files have the same resolution."""
    front, back = (max(side.shape) for side in sides)
    front_file, back_file = (max(scan.pixels.shape[:2]) * scan.scale for scan in scans)
    return back / front, float(np.clip(front_file / back_file, 0.5, 2)) * back / front


def _places(scans: list[Picture], sides: list[Side]) -> tuple[Pixels, Pixels] | None:
    traces = registration.traces(*sides)
    pose = registration.search(*traces, _likely_zooms(scans, sides))
    return registration.behind(*traces, pose) if pose.score > MATCH else None


def _cleaned(scans: list[Picture], sides: list[Side], places: tuple[Pixels, Pixels] | None) -> Leaf:
    if places is None:
        lifts = [np.zeros((1, 1, *scan.pixels.shape[2:]), np.float32) for scan in scans]
        ghosts, (reliable, sentence) = (
            [verdict.Ghost(0, 0, 0, False, np.zeros((1, 1), np.float32))] * 2,
            (False, verdict.UNMATCHED),
        )
    else:
        full_ink = max(side.full_ink for side in sides)
        found = leaks(sides, places, full_ink)
        ghosts = gather(lambda i: verdict.measure(sides[i], found[i], full_ink), (0, 1))
        lifts = [np.expm1(cv2.merge(leak.colours), dtype=np.float32) for leak in found]
        reliable, sentence = verdict.judge(ghosts)
    return Leaf(
        reliable=reliable,
        verdict=sentence,
        notes=[note for scan in scans for note in scan.notes]
        + (["These are the two sides of one leaf; each is cleaned in its own frame."] if places else []),
        deep=any(scan.deep for scan in scans),
        ghost_map=ghosts[0].left if places else None,
        related=places is not None,
        removed_db=[ghost.removed_db for ghost in ghosts],
        ghost_maps=[ghost.left for ghost in ghosts],
        sides=scans,
        lifts=lifts,
    )
