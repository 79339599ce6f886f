"""Generated recordings for the page to open on, with the sources that they were made of."""

from functools import cache

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files import tables
from adaptcore.files.audio import Recording
from adaptcore.files.columns import columns_of
from adaptcore.files.tables import Table

EXAMPLES = {"hearts": "Two heartbeats", "band": "Three instruments", "apart": "Microphones apart"}
DESCRIPTIONS = {
    "hearts": "Generated: a mother's heart, her unborn child's, mains hum and noise, in four electrodes.",
    "band": "Generated: a tune, a bass and a shaker, in three microphones.",
    "apart": "Generated: a tune and a shaker, each of which reaches the farther microphone late.",
}
SECONDS, ECG_RATE, SOUND_RATE = 8, 250, 16_000
DELAY = 14  # samples: 30 cm of air

_ELECTRODES = np.array([[9, 1.2, 1.0, 1.5], [-7, 1.0, -0.6, 2.0], [8, -1.1, 0.9, -1.0], [12, 0.3, -1.2, -1.6]])
_MICROPHONES = np.array([[1.0, 0.6, 0.5], [0.7, 0.9, 0.4], [0.8, 0.5, 0.9]])


def heart_sources() -> Floats:
    """A mother's heart, her unborn child's, mains hum, and a sensor's noise; each of unit variance."""
    time, rng = np.arange(SECONDS * ECG_RATE) / ECG_RATE, np.random.default_rng(0)

    def beats(period: float) -> Floats:
        instants = np.cumsum(period * rng.normal(1, 0.03, int(SECONDS / period) + 2)) - period / 2
        phase = (time[:, None] - instants) / period
        waves = ((-0.2, 0.03, 0.12), (0, 0.016, 1), (0.035, 0.016, -0.3), (0.3, 0.05, 0.25))  # P, R, S and T
        return np.sum([size * np.exp(-(((phase - at) / width) ** 2)) for at, width, size in waves], axis=(0, 2))

    return _standard([beats(0.83), beats(0.43), np.sin(2 * np.pi * 50 * time), rng.standard_normal(time.size)])


def band_sources() -> Floats:
    """A plucked tune, a bass and a shaker."""
    time, rng = np.arange(SECONDS * SOUND_RATE) / SOUND_RATE, np.random.default_rng(0)

    def played(lowest: float, length: float, decay: float) -> Floats:
        note, since = np.divmod(time, length)
        pitch = lowest * 2 ** (rng.choice([0, 3, 5, 7, 10, 12], int(note[-1]) + 1)[note.astype(int)] / 12)
        tone = sum(np.sin(2 * np.pi * harmonic * pitch * since) / harmonic**1.5 for harmonic in (1, 2, 3, 4))
        return tone * np.exp(-since / decay) * np.minimum(1, 100 * (length - since))

    shaker = rng.standard_normal(time.size) * np.exp(-((time + 0.2) % 0.4) / 0.04)
    return _standard([played(880, 0.4, 0.1), played(98, 0.6, 0.15), shaker])


def _standard(sources: list[Floats]) -> Floats:
    columns = np.column_stack(sources)
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)


@cache
def example(name: str) -> Recording | Table:
    if name == "hearts":
        electrodes = heart_sources() @ _ELECTRODES.T
        time = columns_of(np.arange(len(electrodes))[:, None] / ECG_RATE, "time (s)")
        return tables.table_of(EXAMPLES[name], time + columns_of(electrodes, "electrode"))
    sources = band_sources()
    heard = sources @ _MICROPHONES.T
    if name == "apart":
        pair = sources[:, ::2]
        heard = pair + 0.8 * np.roll(pair, DELAY, axis=0)[:, ::-1]
    return Recording((0.8 * heard / np.abs(heard).max()).astype(np.float32), SOUND_RATE, EXAMPLES[name])
