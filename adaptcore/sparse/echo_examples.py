"""Recordings to try the echo page on: real speech in a simulated room, and babble through a short path."""

from functools import cache

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files import File, audio
from adaptcore.samples import FOLDER

RATE = 16_000
SHORT_DELAY, SHORT_TAPS = 1200, {0: 0.5, 9: -0.3, 23: 0.18, 41: -0.1, 58: 0.06}
ROOM_DELAY, NEAR_START, CHANGE = 800, 2 * RATE, 4 * RATE  # samples
DRIFT, JUMP = 100e-6, 1600

EXAMPLES = {
    "room": ("A call in a room", "A reader is played into a simulated room. From 2 s on, somebody there talks too."),
    "moved": ("The microphone is moved", "The same call, but at 4 s the microphone is moved."),
    "clocks": ("Drift and a jump", "The same call, with clocks 100 ppm apart and a delay that jumps by 100 ms at 4 s."),
    "stereo": ("Stereo playback", "The same call, while a second loudspeaker plays generated babble."),
    "clicks": (
        "A short path, with clicks",
        "Generated babble through five echoes. The clicks are no echo, so they stay.",
    ),
}


def babble(seconds: float, rng: np.random.Generator) -> Floats:
    """Something like speech: syllables of a gliding buzz through three resonances, with pauses."""
    length, syllables = RATE // 5, []
    frequency, time = np.fft.rfftfreq(length, 1 / RATE), np.arange(length) / RATE
    for _ in range(int(seconds * 5)):
        phase = rng.uniform(100, 190) * time * (1 + rng.uniform(-0.6, 0.6) * time)
        buzz = np.diff(phase // 1, prepend=0) + 0.02 * rng.standard_normal(length)
        formants = rng.uniform([300, 900, 2300], [800, 2200, 3200])
        resonance = sum(
            gain / (1 + 1j * (frequency - centre) / 90) for gain, centre in zip((1, 0.5, 0.2), formants, strict=True)
        )
        loudness = rng.uniform(0.3, 1) * (rng.random() > 0.15)
        syllables.append(np.fft.irfft(np.fft.rfft(buzz - buzz.mean()) * resonance) * np.hanning(length) * loudness)
    sound = np.concatenate(syllables)
    return 0.7 * sound / np.abs(sound).max()


def record(played: Floats, path: Floats, rng: np.random.Generator) -> Floats:
    """The echo, with noise 30 dB below it and a loud click in one sample of a hundred."""
    echo = np.convolve(played, path)[: played.size]
    clicks = 10 * (rng.random(played.size) < 0.01) * rng.standard_normal(played.size)
    return echo + echo.std() * (10**-1.5 * rng.standard_normal(played.size) + clicks)


def room(rng: np.random.Generator, delay: int = ROOM_DELAY, seconds: float = 0.3) -> Floats:
    """A direct sound, and as much reverberation, which takes `seconds` to fall by 60 dB."""
    time = np.arange(round(seconds * RATE)) / RATE
    tail = rng.standard_normal(time.size) * 10 ** (-3 * time / seconds)
    return 0.5 * np.r_[np.zeros(delay), 1.0, tail / np.linalg.norm(tail)]


def heard(sound: Floats, response: Floats) -> Floats:
    size = 1 << (sound.size + response.size).bit_length()
    return np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(response, size))[: sound.size]


def drifted(sound: Floats, drift: float) -> Floats:
    """Later by `drift` with every sample."""
    fine = 16 * np.fft.irfft(np.fft.rfft(sound, 2 * sound.size), 32 * sound.size)
    return np.interp(16 * (1 - drift) * np.arange(sound.size), np.arange(fine.size), fine)


def speech(name: str) -> Floats:
    samples = audio.load(FOLDER / f"speech-{name}.flac").channels[:, 0].astype(float)
    return 0.07 * (samples - samples.mean()) / samples.std()


def scene(name: str) -> tuple[Floats, Floats, Floats]:
    """What was played, what was recorded, and the echo in that."""
    rng = np.random.default_rng(0)
    if name == "clicks":
        path, played = np.zeros(SHORT_DELAY + max(SHORT_TAPS) + 1), babble(4, rng)
        path[SHORT_DELAY + np.array(list(SHORT_TAPS))] = list(SHORT_TAPS.values())
        return played, record(played, path, rng), heard(played, path)
    played, talker = speech("far"), speech("near")
    echo = heard(played, room(rng))
    if name == "moved":
        echo[CHANGE:] = heard(played, room(rng, ROOM_DELAY + 12))[CHANGE:]
    elif name == "clocks":
        echo = drifted(np.r_[echo[:CHANGE], echo[CHANGE - JUMP : -JUMP]], DRIFT)
    elif name == "stereo":
        played = np.column_stack([played, 0.5 * babble(8, rng)[: played.size]])
        echo += heard(played[:, 1], room(rng, ROOM_DELAY + 30))
    near = 0.003 * echo.std() * rng.standard_normal(echo.size)
    near[NEAR_START : NEAR_START + talker.size] += 0.7 * talker
    return played, echo + near, echo


@cache
def example(name: str) -> tuple[File, File]:
    played, recorded, _ = scene(name)
    return File("played.wav", audio.encode(played, RATE)), File("recorded.wav", audio.encode(recorded, RATE))
