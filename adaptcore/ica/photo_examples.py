"""Shots as a camera would take them of two scenes, one kind of trouble at a time."""

import cv2
import numpy as np

from adaptcore import samples
from adaptcore.files import raster
from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels
from adaptcore.tools.leaves.example import example_leaf
from adaptcore.tools.pictures.stack import to_linear, to_srgb

KINDS = {
    "light": "A reflection in glass",
    "exposure": "The second shot is darker",
    "colour": "The white balance changed",
    "hand-held": "A hand-held camera",
    "moved": "The reflection moved",
    "fades": "The reflection fades",
    "three": "Three shots of two scenes",
    "alike": "Shots that are too alike",
    "leaf": "Both sides of a page",
}
SCENES, SIDE = ("cat", "astronaut"), 400
DRIFT, GRAIN = 3, 2 / 255  # pixels, and grey levels


def example(kind: str, seed: int) -> list[Picture]:
    if kind == "leaf":
        return list(map(Picture, example_leaf(seed).scans, ("Front", "Back")))
    scenes = [raster.cover(raster.to_float(samples.sample(name).pixels), SIDE, SIDE) for name in SCENES]
    taken = shots(kind, scenes, np.random.default_rng(seed))
    return [Picture(raster.to_levels(shot), f"Shot {i + 1}") for i, shot in enumerate(taken)]


def shots(kind: str, scenes: list[Pixels], rng: np.random.Generator) -> list[Pixels]:
    """Of square colour scenes. A kind that is not listed gives plain mixtures."""
    most, least = rng.uniform(0.6, 0.85), rng.uniform(0.2, 0.4)
    shares = {"three": [most, 0.5, least], "alike": [0.5, 0.48]}.get(kind, [most, least])
    view, reflection = map(to_linear, scenes) if kind == "light" else scenes
    taken, side = [share * view + (1 - share) * reflection for share in shares], len(view)
    if kind == "light":
        taken = list(map(to_srgb, taken))
    elif kind == "exposure":
        taken[1] *= rng.uniform(0.7, 0.9)
    elif kind == "colour":
        red, blue = rng.permutation([rng.uniform(1.05, 1.15), rng.uniform(0.8, 0.9)])
        taken[1] *= [red, 1, blue]
    elif kind == "hand-held":
        taken[1] = _moved(taken[1], rng.uniform(-2, 2), rng.uniform(-8, 8, 2))
    elif kind == "moved":
        angle = rng.uniform(0, 2 * np.pi)
        taken[1] = least * view + (1 - least) * _moved(reflection, 0, DRIFT * np.array([np.cos(angle), np.sin(angle)]))
    elif kind == "fades":
        taken[1] -= (1 - least) * np.linspace(0, rng.uniform(0.2, 0.45), side)[:, None] * reflection
    elif kind == "alike":
        taken = [shot + GRAIN * rng.standard_normal(shot.shape, np.float32) for shot in taken]
    return taken


def _moved(pixels: Pixels, degrees: float, shift: np.ndarray) -> Pixels:
    side = len(pixels)
    motion = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1) + np.column_stack([np.zeros((2, 2)), shift])
    return np.asarray(cv2.warpAffine(pixels, motion, (side, side), None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT))
