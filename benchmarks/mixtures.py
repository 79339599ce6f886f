"""Mixtures of photographs as people would save them, and a black-box score for separating them."""

import io
import os
from pathlib import Path

import cv2
import numpy as np
from numpy.polynomial import Chebyshev
from PIL import Image, ImageOps

from adaptcore import samples
from adaptcore.files.raster import Pixels
from adaptcore.ica import photo_examples

SIZE, MARGIN = 512, 32
CASES = ("two PNG", "two JPEG 75", "two, up to 8 px apart", "four PNG", "hand-held")


def photograph_paths() -> list[Path]:
    """The files in the folder PHOTOGRAPHS, or else the samples."""
    folder = os.environ.get("PHOTOGRAPHS")
    return sorted(
        Path(folder).iterdir() if folder else (samples.FOLDER / f"{name}.png" for name in samples.PHOTOGRAPHS)
    )


def load_photograph(path: Path, mode: str = "L", size: tuple[int, int] = (SIZE + 2 * MARGIN,) * 2) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(ImageOps.fit(image.convert(mode), size, Image.Resampling.LANCZOS)) / 255


def mixing_matrix(rng: np.random.Generator, count: int) -> np.ndarray:
    """Random, positive, with rows that sum to 1. Nearly singular ones leave nothing in 8 bits, and are redrawn."""
    while True:
        matrix = rng.uniform(0.1, 1.0, (count, count))
        matrix /= matrix.sum(axis=1, keepdims=True)
        if np.linalg.cond(matrix) < 5 * count:
            return matrix


def make_case(case: str, photographs: list[np.ndarray], rng: np.random.Generator) -> tuple[list[bytes], np.ndarray]:
    """The mixed files, and the true sources in the first file's frame."""
    count = 4 if case == "four PNG" else 2
    sources = np.stack([photographs[i] for i in rng.choice(len(photographs), count, replace=False)])
    mixed = np.tensordot(mixing_matrix(rng, count), sources, 1)
    if case in ("two, up to 8 px apart", "hand-held"):
        hand = case == "hand-held"
        turn, zoom, exposure = (
            (rng.choice([-2, 2]), rng.choice([0.98, 1.02]), rng.uniform(0.7, 1.3)) if hand else (0, 1, 1)
        )
        motion: np.ndarray = cv2.getRotationMatrix2D((SIZE / 2 + MARGIN, SIZE / 2 + MARGIN), float(turn), zoom)
        motion[:, 2] += rng.uniform(-8, 8, 2)
        mixed[1] = exposure * cv2.warpAffine(mixed[1], motion, mixed[1].shape, flags=cv2.INTER_LANCZOS4)
    frame = np.s_[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
    return [saved(picture, 75 if "JPEG" in case else None) for picture in mixed[frame]], sources[frame]


def sir(outputs: np.ndarray, sources: np.ndarray) -> float:
    """Regress each whole output on the true sources: its own source's power over the others', in dB, averaged."""
    truth = sources.reshape(len(sources), -1).T
    truth = (truth - truth.mean(axis=0)) / truth.std(axis=0)
    power = np.linalg.lstsq(truth, outputs.reshape(len(outputs), -1).T, rcond=None)[0].T ** 2
    if len(set(power.argmax(axis=1))) < len(sources):
        return 0.0
    own = power.max(axis=1)
    return float(np.mean(10 * np.log10(own / (power.sum(axis=1) - own))))


LOCAL_CASES = ("something moved", "a passer-by", "a shadow fell")
CAMERA_CASES = {
    "plain": "plain",
    "exposure changed": "exposure",
    "added as light": "light",
    "white balance changed": "colour",
    "three shots of two scenes": "three",
    "one scene moved 3 px": "moved",
    "the reflection fades": "fades",
    "too alike, with grain": "alike",
    "hand-held": "hand-held",
    "with grain": "plain",
    "bent tone curves": "light",
    "one scene out of focus once": "plain",
    "highlights burnt out": "plain",
    "the reflection is uneven": "plain",
    **dict.fromkeys(LOCAL_CASES, "plain"),
}
LEAST_SHARES = 0.2, 0.6  # of each scene in the second shot
EDGE = 18  # pixels at the border, which a hand-held second shot can miss
BLUR = 1.5  # pixels; grain finer than this does not count against a result


def camera_shots(case: str, photographs: list[np.ndarray], rng: np.random.Generator) -> tuple[list[Pixels], np.ndarray]:
    """Colour shots, and their two scenes. No model in the product fits the last seven cases exactly."""
    scenes = [photographs[i].astype(np.float32) for i in rng.choice(len(photographs), 2, replace=False)]
    shots = photo_examples.shots(CAMERA_CASES[case], scenes, rng)
    if case == "with grain":
        shots = [shot + rng.normal(0, rng.uniform(1, 8) / 255, shot.shape).astype(np.float32) for shot in shots]
    elif case == "bent tone curves":
        shots = [shot - rng.uniform(0.04, 0.12) * np.sin(2 * np.pi * shot) for shot in shots]
    elif case == "one scene out of focus once":
        shots[1] += 0.6 * (cv2.GaussianBlur(scenes[1], (0, 0), rng.uniform(2, 6)) - scenes[1])
    elif case == "highlights burnt out":
        shots[1] *= rng.uniform(1.15, 1.45)
    elif case == "the reflection is uneven":
        bumps = cv2.resize(rng.uniform(-1, 1, (3, 3)), shots[1].shape[1::-1], interpolation=cv2.INTER_CUBIC)
        shots[1] += rng.uniform(0.03, 0.12) * bumps[..., None] * (scenes[1] - scenes[0])
    elif case in LOCAL_CASES:
        which = rng.integers(2)
        shots[1] += LEAST_SHARES[which] * _local_change(case, scenes[which], photographs, rng)
    frame = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
    return [shot[frame].astype(np.float32) for shot in shots], np.stack([scene[frame] for scene in scenes])


def _local_change(case: str, scene: Pixels, photographs: list[np.ndarray], rng: np.random.Generator) -> Pixels:
    """Within an ellipse of 1 to 15% of the frame."""
    ellipse: np.ndarray = np.zeros(scene.shape, np.float32)
    centre, radii = rng.integers(120, 450, 2).tolist(), rng.integers(30, 110, 2).tolist()
    cv2.ellipse(ellipse, centre, radii, 0, 0, 360, (1, 1, 1), cv2.FILLED)
    if case == "a shadow fell":
        return -rng.uniform(0.2, 0.6) * scene * cv2.GaussianBlur(ellipse, (0, 0), rng.uniform(3, 20))
    moved = np.roll(scene, rng.integers(3, 30, 2), (0, 1))
    new = moved if case == "something moved" else photographs[rng.integers(len(photographs))]
    return (new - scene) * cv2.GaussianBlur(ellipse, (0, 0), 1)


def purity(outputs: list[np.ndarray], scenes: np.ndarray) -> float:
    """The worse scene's power in its best output over everything else there, in dB.

    Both are lightly blurred, and each colour of the output may have any smooth tone curve.
    """
    return min(max(_purity(output, scene) for output in outputs) for scene in scenes)


def _purity(output: np.ndarray, scene: np.ndarray) -> float:
    seen, true = (
        cv2.GaussianBlur(one, (0, 0), BLUR)[EDGE:-EDGE:3, EDGE:-EDGE:3].reshape(-1, 3).T.astype(float)
        for one in (output, scene)
    )
    curves = np.array([Chebyshev.fit(x, y, 6)(x) for x, y in zip(true, seen, strict=True)])
    return float(10 * np.log10(curves.var(axis=1).sum() / (seen - curves).var(axis=1).sum()))


def saved(picture: np.ndarray, quality: int | None) -> bytes:
    """As a JPEG of this quality, or a PNG."""
    file, levels = io.BytesIO(), np.rint(np.clip(picture, 0, 1) * 255).astype(np.uint8)
    Image.fromarray(levels).save(file, "JPEG" if quality else "PNG", quality=quality, compress_level=1)
    return file.getvalue()
