"""separate_leaf: accuracy on generated and real leaves, and the time and memory of a 12-megapixel one.

LEAVES may name a folder of NAME-front.jpg and NAME-back.jpg. If it also holds a score_leaf.py, that file's
score(front, back, cleaned) judges each side: the ghost's fall in dB, and the shares of own ink and of grain kept.
"""

import io
import os
import runpy
import tracemalloc
from pathlib import Path

import cv2
import numpy as np

from adaptcore.files import images
from adaptcore.files.raster import resize, to_float
from adaptcore.tools.leaves import registration
from adaptcore.tools.leaves.example import example_leaf
from adaptcore.tools.leaves.ink import Side
from adaptcore.tools.leaves.separation import WORKING_SIDE, is_leaf, separate_leaf
from benchmarks.timing import duration, race, row

SCORER_ZOOM = 0.03


def generated() -> None:
    row("Strength", "Whole error down, worse side (dB)", "Reliable")
    for strength in (0.03, 0.1, 0.25, 0.5, 0.8, 1.0):
        leaf = example_leaf(7, strength=strength)
        found = separate_leaf(leaf.scans[0], leaf.scans[1])
        gains = [
            10 * np.log10(np.mean((to_float(scan) - clean) ** 2) / np.mean((output - clean) ** 2))
            for scan, output, clean in zip(leaf.scans, found.sources, map(to_float, leaf.clean), strict=True)
        ]
        row(strength, f"{min(gains):.1f}", found.reliable)


def _zoom(scans: list[np.ndarray]) -> float:
    """The back's scale over the front's, if that is more than the scorer's own registration reaches."""
    factor = WORKING_SIDE / max(scans[0].shape)
    copies = (Side.of(resize(one, round(one.shape[1] * factor), round(one.shape[0] * factor))) for one in scans)
    zoom = abs(np.linalg.det(registration.search(*registration.traces(*copies), [1.0]).matrix[:, :2])) ** 0.5
    return zoom if abs(zoom - 1) > SCORER_ZOOM else 1.0


def _zoomed(scan: np.ndarray, zoom: float) -> np.ndarray:
    height, width = scan.shape[:2]
    about_centre = cv2.getRotationMatrix2D((width / 2, height / 2), 0, zoom)
    return cv2.warpAffine(scan, about_centre, (width, height), borderMode=cv2.BORDER_REPLICATE)


def real(folder: Path) -> None:
    scorer = folder / "score_leaf.py"
    score = runpy.run_path(str(scorer))["score"] if scorer.exists() else lambda *sides: ()
    row("Side", "Recognised", "Reliable", "Own figure (dB)", "Ghost down (dB)", "Own ink", "Grain")
    for front in sorted(folder.glob("*-front.jpg")):
        paths = [front, front.with_name(front.name.replace("-front.", "-back."))]
        scans = [images.load_image(path) for path in paths]
        found, recognised = separate_leaf(scans[0], scans[1]), is_leaf(scans[0], scans[1])
        zoom = _zoom(scans)
        for i, path in enumerate(paths):
            other = _zoomed(scans[1 - i], zoom ** (2 * i - 1))
            figures = found.removed_db[i], *score(scans[i], other, found.sources[i])
            row(path.stem, recognised, found.reliable, *(f"{figure:.2f}" for figure in figures))


def large() -> None:
    files = [images.encode(resize(scan, 3000, 4000), ".jpg") for scan in example_leaf(height=2000).scans]

    def save() -> list[bytes]:
        found = separate_leaf(io.BytesIO(files[0]), io.BytesIO(files[1]))
        return [found.png(0), found.png(1)]

    times = race(lambda: is_leaf(io.BytesIO(files[0]), io.BytesIO(files[1])), save, rounds=3)
    tracemalloc.start()
    save()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    row("12 megapixels a side", "Recognise", "Two JPEG files to two PNG files", "Peak of arrays")
    row("", *map(duration, times), f"{peak / 1e6:.0f} MB")


def main() -> None:
    generated()
    if folder := os.environ.get("LEAVES"):
        real(Path(folder))
    large()


if __name__ == "__main__":
    main()
