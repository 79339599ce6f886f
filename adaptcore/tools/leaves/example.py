"""A generated leaf, printed on both sides of thin paper and scanned, with the truth to score against."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adaptcore.files.raster import Pixels, resize, to_float, to_levels
from adaptcore.tools.leaves.ink import blur
from adaptcore.tools.leaves.registration import fetch, grid

WORDS = """
    paper is a mat of fibres with air between them and light that enters it wanders before it comes back out some
    reaches the far side where the ink of another page takes its share so every thin leaf carries a faint mirrored
    copy of what was written behind it readers learn to look past this ghost but a scanner records both together
""".split()  # noqa: SIM905
PAPER = np.array([0.93, 0.89, 0.80], np.float32)
INK = np.array([1.3, 1.5, 1.6], np.float32)  # densities, for red, green and blue
THROUGH = np.array([0.8, 1.0, 1.2], np.float32)  # ink that has soaked through is browner
LINES = 24


class ExampleLeaf(NamedTuple):
    """Front and back as 8-bit RGB, and the same scans had the paper been opaque."""

    scans: list[np.ndarray]
    clean: list[np.ndarray]


def example_leaf(seed: int = 0, height: int = 1000, strength: float = 0.25) -> ExampleLeaf:
    """`strength` is the share of the ink's density that shows through. The lines of the two sides coincide."""
    rng, shape = np.random.default_rng(seed), (height, height * 3 // 4)
    return scanned([printed_page(rng, shape) for _ in range(2)], rng, strength)


def printed_page(rng: np.random.Generator, shape: tuple[int, int]) -> Pixels:
    """How much of each pixel the ink covers."""
    (height, width), page = shape, Image.new("L", shape[::-1])
    spacing, pen = 0.84 * height / LINES, ImageDraw.Draw(page)
    font = ImageFont.load_default(0.66 * spacing)
    for line in range(LINES):
        words, room = list(rng.choice(WORDS, 20)), 0.8 * width * (rng.uniform(0.1, 0.6) if rng.random() < 0.3 else 1)
        while font.getlength(" ".join(words)) > room:
            words.pop()
        left = 0.1 * width + rng.integers(2) * (0.8 * width - room)  # some short lines keep to the right
        pen.text((left, 0.08 * height + line * spacing), " ".join(words), 255, font, stroke_width=spacing / 90)
    return to_float(np.asarray(page))


def scanned(inks: list[Pixels], rng: np.random.Generator, strength: float) -> ExampleLeaf:
    """A sheet with these inks on its two sides, which lies a little turned and bent each time that it is scanned."""
    (height, width), leaf = inks[0].shape, ExampleLeaf([], [])

    def waves(count: int) -> Pixels:
        return blur(resize(rng.standard_normal((count, count), np.float32), width, height), height / count / 3)

    thinness = strength * np.exp(0.25 * waves(6))
    for own, other in (inks, inks[::-1]):
        ghost = thinness * blur(cv2.flip(other, 1), height / 700)
        pose = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1.5, 1.5), rng.uniform(0.99, 1.01))
        bend = np.dstack([waves(4), waves(4)]) + rng.uniform(-8, 8, 2).astype(np.float32)
        places = cv2.transform(grid(own.shape), pose) + bend * height / 1000
        paper = PAPER * np.exp(0.015 * waves(5) + 0.012 * rng.standard_normal(own.shape, np.float32))[..., None]
        clean = paper * np.exp(-INK * fetch(own, places)[..., None])
        leaf.clean.append(to_levels(clean))
        leaf.scans.append(to_levels(clean * np.exp(-INK * THROUGH * fetch(ghost, places)[..., None])))
    return leaf
