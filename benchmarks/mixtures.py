"""Mixtures of photographs as people would save them, and a black-box score for separating them."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

SIZE, MARGIN = 512, 32
CASES = ("two PNG", "two JPEG 75", "two, up to 8 px apart", "four PNG", "hand-held")


def load_photograph(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        side = SIZE + 2 * MARGIN
        return np.asarray(ImageOps.fit(image.convert("L"), (side, side), Image.Resampling.LANCZOS)) / 255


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
    files = []
    for picture in mixed[frame]:
        file = io.BytesIO()
        levels = np.rint(np.clip(picture, 0, 1) * 255).astype(np.uint8)
        Image.fromarray(levels).save(file, "JPEG" if "JPEG" in case else "PNG", quality=75, compress_level=1)
        files.append(file.getvalue())
    return files, sources[frame]


def sir(outputs: np.ndarray, sources: np.ndarray) -> float:
    """Regress each whole output on the true sources: its own source's power over the others', in dB, averaged."""
    truth = sources.reshape(len(sources), -1).T
    truth = (truth - truth.mean(axis=0)) / truth.std(axis=0)
    power = np.linalg.lstsq(truth, outputs.reshape(len(outputs), -1).T, rcond=None)[0].T ** 2
    if len(set(power.argmax(axis=1))) < len(sources):
        return 0.0
    own = power.max(axis=1)
    return float(np.mean(10 * np.log10(own / (power.sum(axis=1) - own))))
