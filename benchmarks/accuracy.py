"""Separating pictures: beside scikit-learn, on shots as cameras take them, and how often the verdict is right.

PHOTOGRAPHS names a folder of your own files. Without it the samples are used, on which the method was developed,
so the figures flatter.
"""

import io
import warnings

import numpy as np
from sklearn.decomposition import FastICA as SklearnICA

from adaptcore import InputError, load_image, separate_images
from benchmarks import mixtures
from benchmarks.timing import row

MIXTURES, CAMERA_MIXTURES = 100, 30
FRESH_SEED = 2  # the verdict's weights were fitted on other draws
BAD_DB, GOOD_DB = 18, 28


def _photographs(mode: str) -> list[np.ndarray]:
    return [mixtures.load_photograph(path, mode) for path in mixtures.photograph_paths()]


def beside_scikit_learn() -> None:
    photographs = _photographs("L")
    title = f"SIR (dB), {MIXTURES} mixtures of {len(photographs)} photographs"
    row(title, "median", "worst", "below 30 dB", "scikit-learn median")
    for case in mixtures.CASES:
        rng, ours, theirs = np.random.default_rng(7), [], []
        for _ in range(MIXTURES):
            files, sources = mixtures.make_case(case, photographs, rng)
            pictures = [load_image(io.BytesIO(file)) for file in files]
            ours.append(mixtures.sir(np.stack(separate_images(pictures).sources), sources))
            rows = np.column_stack([one.ravel() for one in pictures])
            theirs.append(mixtures.sir(SklearnICA(whiten_solver="eigh", random_state=0).fit_transform(rows).T, sources))
        row(
            case,
            f"{np.median(ours):.1f}",
            f"{min(ours):.1f}",
            sum(one < 30 for one in ours),
            f"{np.median(theirs):.1f}",
        )


def cameras() -> None:
    photographs, everything = _photographs("RGB"), []
    row(
        f"purity (dB), {CAMERA_MIXTURES} sets of colour JPEGs",
        "median",
        "worst",
        "called reliable",
        f"reliable under {BAD_DB} dB",
    )
    for number, case in enumerate(mixtures.CAMERA_CASES):
        results = []
        for turn in range(CAMERA_MIXTURES):
            shots, scenes = mixtures.camera_shots(case, photographs, np.random.default_rng([FRESH_SEED, number, turn]))
            try:
                found = separate_images(io.BytesIO(mixtures.saved(shot, 95)) for shot in shots)
                results.append((mixtures.purity(found.sources, scenes), found.reliable))
            except InputError:  # as shots that are too alike can be
                results.append((0.0, False))
        scores, verdicts = zip(*results, strict=True)
        bad = [reliable for score, reliable in results if score < BAD_DB]
        row(case, f"{np.median(scores):.1f}", f"{min(scores):.1f}", sum(verdicts), f"{sum(bad)} of {len(bad)}")
        everything += results
    row("the verdict", "results", "called reliable")
    for title, low, high in ((f"under {BAD_DB} dB", -np.inf, BAD_DB), (f"over {GOOD_DB} dB", GOOD_DB, np.inf)):
        called = [reliable for score, reliable in everything if low < score < high]
        row(title, len(called), sum(called))


def main() -> None:
    warnings.simplefilter("ignore")
    beside_scikit_learn()
    cameras()
