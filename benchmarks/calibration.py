"""Fits the weights in tools/pictures/flaws.py. Run it after a change to what they weigh, and copy its table there.

PHOTOGRAPHS=folder python -m benchmarks.calibration, with other photographs than those that accuracy.py reports on.
"""

import io
from contextlib import suppress
from itertools import product

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from adaptcore import InputError, separate_images
from adaptcore.core.threads import gather
from adaptcore.files.raster import to_colour, to_grey
from adaptcore.tools.pictures.fitting import RELIABLE_DB
from adaptcore.tools.pictures.flaws import CLEAREST, WEIGHTS
from benchmarks import mixtures
from benchmarks.accuracy import BAD_DB, GOOD_DB
from benchmarks.timing import row

SEED, TURNS = 61, 200
CASES = (*mixtures.CAMERA_CASES, "several scenes")
QUALITIES = (95, 95, 95, 80, None, None)  # of JPEG; None is PNG
GREY_SHARE, MOST_SCENES = 0.2, 4
FALSE_TRUST = 15  # a bad result called reliable costs this many good ones doubted
# A shadow on a blank wall can leave no trace but itself, so such misses must not pull the weights without end.
LOCAL_TRUST, FURTHEST_DB = 2, 4
CAUTION_DB = 2  # by which the clarity should lie under the true score
PULL = 1.5e-3  # towards the present weights, which a flaw that these mixtures lack should keep


def measured(photographs: list[np.ndarray], number: int, turn: int) -> list[tuple[float, bool, np.ndarray]]:
    """The true score, whether the change was local, and the powers by output and kind; nothing if refused."""
    rng = np.random.default_rng([SEED, number, turn])
    quality, grey = QUALITIES[rng.integers(len(QUALITIES))], rng.random() < GREY_SHARE
    if CASES[number] in mixtures.CAMERA_CASES:
        shots, scenes = mixtures.camera_shots(CASES[number], photographs, rng)
    else:
        chosen = rng.choice(len(photographs), rng.integers(2, MOST_SCENES + 1), replace=False)
        scenes = np.array([photographs[i] for i in chosen], np.float32)
        shots = list(np.tensordot(mixtures.mixing_matrix(rng, len(scenes)).astype(np.float32), scenes, 1))
    if grey:
        shots, scenes = list(map(to_grey, shots)), np.array([to_colour(to_grey(scene)) for scene in scenes])
    with suppress(InputError):
        found = separate_images(io.BytesIO(mixtures.saved(shot, quality)) for shot in shots)
        if found.flaws:
            powers = [np.resize(found.flaws.powers.get(kind, 0.0), MOST_SCENES) for kind in WEIGHTS]
            score = mixtures.purity(list(map(to_colour, found.sources)), scenes)
            return [(score, CASES[number] in mixtures.LOCAL_CASES, np.column_stack(powers))]
    return []


def clarities(powers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return -10 * np.log10((powers @ weights).max(axis=1) + CLEAREST)


def fitted(scores: np.ndarray, local: np.ndarray, powers: np.ndarray, present: np.ndarray) -> np.ndarray:
    def loss(change: np.ndarray) -> float:
        clarity = clarities(powers, present * np.exp(change))
        trusted = (scores < BAD_DB + 1) * np.logaddexp(0, clarity - RELIABLE_DB + 1)
        trusted = np.where(local, LOCAL_TRUST * np.minimum(trusted, FURTHEST_DB), FALSE_TRUST * trusted)
        doubted = (scores > GOOD_DB - 0.5) * np.minimum(np.logaddexp(0, RELIABLE_DB - clarity), FURTHEST_DB)
        astray = np.hypot(2, np.clip(clarity, 8, 36) - np.clip(scores, 8, 36) + CAUTION_DB)
        return (trusted + doubted + astray / 50).mean() + PULL * change @ change

    return present * np.exp(minimize(loss, np.zeros(len(present))).x)


def main() -> None:
    photographs = [mixtures.load_photograph(path, "RGB") for path in mixtures.photograph_paths()]
    with threadpool_limits(1):
        cases = gather(lambda key: measured(photographs, *key), list(product(range(len(CASES)), range(TURNS))))
    scores, local, powers = map(np.array, zip(*(one for case in cases for one in case), strict=True))
    present = np.array(list(WEIGHTS.values()))
    new = fitted(scores, local, powers, present)
    row("weights", f"reliable, under {BAD_DB} dB", "after a local change", f"over {GOOD_DB} dB")
    for name, weights in (("present", present), ("new", new)):
        called = clarities(powers, weights) >= RELIABLE_DB
        groups = (scores < BAD_DB) & ~local, (scores < BAD_DB) & local, scores > GOOD_DB
        row(name, *(f"{called[some].sum()} of {some.sum()}" for some in groups))
    print({kind: float(f"{weight:.2g}") for kind, weight in zip(WEIGHTS, new, strict=True)})


if __name__ == "__main__":
    main()
