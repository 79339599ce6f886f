"""How often a component's verdict is right, on mixtures whose sources are known.

SOUNDS may name a folder of mono recordings of one rate; otherwise the generated instruments are used.
"""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from adaptcore.core.checks import Floats
from adaptcore.files import audio
from adaptcore.ica.signal_examples import SOUND_RATE, band_sources
from adaptcore.tools.signals.channels import gather_channels
from adaptcore.tools.signals.separation import separate
from adaptcore.tools.signals.verdicts import Kind

TRIALS, FIRST_SEED = 30, 9000
RIGHT = 0.95  # a component's correlation with its source: a leak below −10 dB
EXCERPT = 64_000

Case = Callable[[np.random.Generator], tuple[Floats, Floats]]  # the channels, and the sources as they hear them


def recordings() -> Floats:
    if not (folder := os.environ.get("SOUNDS")):
        return band_sources()
    sounds = [audio.load(path).channels[:, 0] for path in sorted(Path(folder).iterdir()) if audio.is_sound(path.name)]
    return np.column_stack([sound[: min(map(len, sounds))] for sound in sounds])


def mixed(sources: Floats, channels: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    return sources / sources.std(axis=0) @ rng.standard_normal((sources.shape[1], channels)), sources


def cases(sounds: Floats) -> dict[str, Case]:
    def some(count: int, rng: np.random.Generator) -> Floats:
        chosen = rng.permutation(sounds.shape[1])[:count]
        return np.column_stack([np.roll(sounds[:, i], rng.integers(len(sounds)))[:EXCERPT] for i in chosen])

    def apart(rng: np.random.Generator) -> tuple[Floats, Floats]:
        pair, delays = some(2, rng), rng.integers(2, 60, 2)
        pair = pair / pair.std(axis=0)
        late = np.column_stack([np.roll(pair[:, i], delays[i]) for i in (1, 0)])
        return pair + rng.uniform(0.5, 0.9, 2) * late, np.c_[pair, late]

    def noises(memory: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
        return mixed(
            np.c_[lfilter([1], [1, -memory], rng.standard_normal((2, 3000))).T, rng.laplace(size=3000)], 3, rng
        )

    return {
        "3 sounds, 3 channels": lambda rng: mixed(some(3, rng), 3, rng),
        "3 sounds, 2 channels": lambda rng: mixed(some(3, rng), 2, rng),
        "2 sounds, delayed by 2 to 59 samples": apart,
        "4 Laplace sources, 500 samples": lambda rng: mixed(rng.laplace(size=(500, 4)), 4, rng),
        "1 Laplace source and 2 white noises": lambda rng: noises(0, rng),
        "1 Laplace source and 2 slow noises": lambda rng: noises(0.95, rng),
    }


def main() -> None:
    print("| Mixture | Right and clear | Right, doubted | Wrong, doubted | Wrong but clear | Runs blaming delays |")
    print("|---|---|---|---|---|---|")
    for name, case in cases(recordings()).items():
        outcomes, delays = [], 0
        for seed in range(FIRST_SEED, FIRST_SEED + TRIALS):
            channels, sources = case(np.random.default_rng(seed))
            found = separate(gather_channels([audio.Recording(channels, SOUND_RATE, name)]))
            count, kinds = len(found.verdicts), [verdict.kind for verdict in found.verdicts]
            likeness = np.abs(np.corrcoef(found.components().T, sources.T)[:count, count:]).max(axis=1)
            outcomes += [(best > RIGHT, kind == Kind.CLEAR) for best, kind in zip(likeness, kinds, strict=True)]
            delays += Kind.DELAYED in kinds
        counts = [outcomes.count(outcome) for outcome in ((True, True), (True, False), (False, False), (False, True))]
        print(f"| {name} | {' | '.join(map(str, counts))} | {delays} of {TRIALS} |", flush=True)


if __name__ == "__main__":
    main()
