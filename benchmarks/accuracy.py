"""Separation beside scikit-learn, and echo identification beside RLS.

PHOTOGRAPHS and SPEECH name folders of your own files. Without them the samples and generated
babble are used, on which the methods were developed, so the figures flatter.
"""

import io
import os
import warnings
from pathlib import Path

import numpy as np
from sklearn.decomposition import FastICA as SklearnICA

from adaptcore import GRKRSL, identify_system, load_image, samples, separate_images
from adaptcore.files import audio
from adaptcore.sparse.echo_experiment import RATE, babble, record
from benchmarks import mixtures
from benchmarks.timing import row

MIXTURES, PATHS = 100, 30


def separation() -> None:
    folder = os.environ.get("PHOTOGRAPHS")
    paths = (
        sorted(Path(folder).iterdir()) if folder else [samples.FOLDER / f"{name}.png" for name in samples.PHOTOGRAPHS]
    )
    photographs = [mixtures.load_photograph(path) for path in paths]
    row(
        f"SIR (dB), {MIXTURES} mixtures of {len(paths)} photographs",
        "median",
        "worst",
        "below 30 dB",
        "scikit-learn median",
    )
    for case in mixtures.CASES:
        rng, ours, theirs = np.random.default_rng(7), [], []
        for _ in range(MIXTURES):
            files, sources = mixtures.make_case(case, photographs, rng)
            pictures = [load_image(io.BytesIO(file)) for file in files]
            ours.append(mixtures.sir(np.stack(separate_images(pictures).sources), sources))
            plain = SklearnICA(whiten_solver="eigh", random_state=0).fit_transform(
                np.column_stack([one.ravel() for one in pictures])
            )
            theirs.append(mixtures.sir(plain.T, sources))
        row(
            case,
            f"{np.median(ours):.1f}",
            f"{min(ours):.1f}",
            sum(value < 30 for value in ours),
            f"{np.median(theirs):.1f}",
        )


def identification() -> None:
    rng, folder, ours, theirs = np.random.default_rng(7), os.environ.get("SPEECH"), [], []
    clips = (
        [audio.resample(audio.as_sound(path, ""), RATE) for path in sorted(Path(folder).iterdir())]
        if folder
        else [babble(8, rng)]
    )
    for turn in range(PATHS):
        path, played = np.zeros(64), clips[turn % len(clips)]
        path[rng.choice(64, 6, replace=False)] = rng.standard_normal(6)
        recorded = record(played, path, rng)
        found, rls = identify_system(played, recorded, 64), GRKRSL.rls(64, forgetting=1.0, p0=1e3)
        rls.run(played, recorded)
        error = np.pad(path, 64)
        error[64 + found.delay :][:64] -= found.impulse_response
        ours.append(10 * np.log10(error @ error / (path @ path)))
        theirs.append(10 * np.log10(((rls.weights - path) ** 2).sum() / (path @ path)))
    row(f"misalignment (dB), {PATHS} paths", "median", "worst", "RLS median", "smallest lead")
    row(
        "identify_system",
        *(f"{value:.1f}" for value in (np.median(ours), max(ours), np.median(theirs), np.subtract(theirs, ours).min())),
    )


def main() -> None:
    warnings.simplefilter("ignore")
    separation()
    identification()
