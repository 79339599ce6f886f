"""Calls in simulated rooms, with the echo and the near end known apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyroomacoustics
from scipy import signal

from adaptcore.core.checks import Floats

RATE, SAMPLES = 16_000, 128_000
DRIFT, JUMP = 100e-6, 1600
CASES = (
    "one talker",
    "double-talk",
    "moved microphone",
    "carried microphone",
    "clicks",
    "drift",
    "jump in playback",
    "jump in recording",
    "stereo",
)


class Call(NamedTuple):
    """`near` is all in the recording that is no echo."""

    played: Floats
    recorded: Floats
    near: Floats

    def reduction_db(self, residual: Floats) -> float:
        echo, left = self.recorded - self.near, residual - self.near
        return float(10 * np.log10((echo @ echo) / (left @ left)))


def _responses(rng: np.random.Generator, step: float, places: int) -> list[list[Floats]]:
    """From two loudspeakers and a talker, to microphones `step` metres apart, in a random room."""
    size, reverberation = rng.uniform([3, 3, 2.4], [7, 6, 3.2]), rng.uniform(0.2, 0.6)
    absorption, order = pyroomacoustics.inverse_sabine(reverberation, size)
    room = pyroomacoustics.ShoeBox(size, RATE, materials=pyroomacoustics.Material(absorption), max_order=min(order, 40))
    centre = size / 2 + rng.uniform(-0.2, 0.2, 3)

    def nearby(distance: float) -> Floats:
        direction = rng.standard_normal(3) * [1, 1, 0.3]
        return distance * direction / np.linalg.norm(direction)

    for _ in range(3):
        room.add_source(centre + nearby(rng.uniform(0.2, 1.0)))
    room.add_microphone_array((centre + np.outer(np.arange(places), nearby(step))).T)
    room.compute_rir()
    return room.rir


def _heard(sound: Floats, response: Floats) -> Floats:
    return signal.fftconvolve(sound, response)[:SAMPLES]


def _later(sound: Floats, delay: int) -> Floats:
    return np.r_[np.zeros(delay), sound[: sound.size - delay]]


def make_call(case: str, speakers: Sequence[Floats], rng: np.random.Generator) -> Call:
    """Eight seconds. In all but the first case, the near end talks for 3 to 6 s, within 10 dB of the echo."""
    far, talker, other = (
        np.resize(np.roll(speakers[i], rng.integers(SAMPLES)), SAMPLES)
        for i in np.resize(rng.permutation(len(speakers)), 3).tolist()
    )
    carried, time = case == "carried microphone", np.arange(SAMPLES)
    rooms = _responses(rng, 0.005, 11) if carried else _responses(rng, rng.uniform(0.1, 0.4), 2)
    sent, change = _later(far, int(rng.integers(160, 3200))), rng.integers(3 * RATE, 5 * RATE)
    played, echo = far, _heard(sent, rooms[0][0])
    if case == "moved microphone":
        echo[change:] = _heard(sent, rooms[1][0])[change:]
    elif carried:  # 5 cm in two seconds
        place = np.interp(time, [change - RATE, change + RATE], [0, 10])
        echo = np.sum([np.maximum(1 - abs(place - i), 0) * _heard(sent, room[0]) for i, room in enumerate(rooms)], 0)
    elif case == "drift":
        fine = signal.resample_poly(echo, 32, 1, window=("kaiser", 10.0))
        echo = np.interp(32 * time * (1 - rng.choice([-1, 1]) * DRIFT), np.arange(fine.size), fine)
    elif case == "jump in playback":
        echo = _heard(np.where(time < change, sent, _later(sent, JUMP)), rooms[0][0])
    elif case == "jump in recording":
        echo[change:] = _later(echo, JUMP)[change:]
    elif case == "stereo":
        played = np.column_stack([far + 0.3 * other, other + 0.3 * far])
        echo = _heard(played[:, 0], rooms[0][0]) + _heard(played[:, 1], rooms[0][1])

    near = echo.std() * 10 ** (-rng.uniform(30, 45) / 20) * rng.standard_normal(SAMPLES)
    if case != "one talker":
        length = rng.integers(3 * RATE, 6 * RATE)
        voice = _heard(_later(talker * (time < length), int(rng.integers(SAMPLES - length))), rooms[0][2])
        near += (
            voice * np.sqrt(SAMPLES * echo.var() * length / SAMPLES / (voice @ voice)) * 10 ** rng.uniform(-0.5, 0.5)
        )
    if case == "clicks":
        near += 10 * echo.std() * (rng.random(SAMPLES) < 0.01) * rng.standard_normal(SAMPLES)
    gain = 0.5 / np.abs(echo + near).max()
    return Call(played, gain * (echo + near), gain * near)
