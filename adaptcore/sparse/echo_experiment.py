"""Identifying the path between two recordings: the user's own, or a generated example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.files import File, audio
from adaptcore.lab.caching import shared
from adaptcore.lab.settings import BaseSettings, box, switch
from adaptcore.lab.study import Table
from adaptcore.tools.echo.identify import Identification, identify_system

RATE = 16_000
EXAMPLE_DELAY = 1200
EXAMPLE_TAPS = {0: 0.5, 9: -0.3, 23: 0.18, 41: -0.1, 58: 0.06}


@dataclass(frozen=True, kw_only=True)
class Settings(BaseSettings):
    page = "echo"

    own: bool = switch(False, "Use my recordings", "Otherwise a generated example is used.")
    echo_taps: int = box(
        128, 1, 1024, "Taps of the response", "Its length after the bulk delay. The time grows with the square of this."
    )

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A view of /sparse-filter also stored that page's simulation, which the recordings never used."""
        if values.get("view") != "recordings":
            return values
        return {"own": values.get("own", False), "echo_taps": values.get("echo_taps", 128)}

    @property
    def needs_uploads(self) -> bool:
        return self.own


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


@cache
def example() -> tuple[File, File]:
    """What was played, and what was recorded."""
    rng, path = np.random.default_rng(0), np.zeros(EXAMPLE_DELAY + max(EXAMPLE_TAPS) + 1)
    path[EXAMPLE_DELAY + np.array(list(EXAMPLE_TAPS))] = list(EXAMPLE_TAPS.values())
    played = babble(4, rng)
    return File("played.wav", audio.encode(played, RATE)), File(
        "recorded.wav", audio.encode(record(played, path, rng), RATE)
    )


@dataclass(frozen=True)
class Result:
    settings: Settings
    found: Identification

    @property
    def ok(self) -> bool:
        return self.found.related

    @property
    def summary(self) -> str:
        return " ".join([self.found.verdict, *self.found.notes])

    def tables(self) -> dict[str, Table]:
        found, tap = self.found, np.arange(self.found.impulse_response.size)
        return {"impulse-response": {"tap": tap, "delay_samples": found.delay + tap, "weight": found.impulse_response}}


@shared(4)
def _identified_example(taps: int) -> Identification:
    return identify_system(*example(), n_taps=taps)


def run(settings: Settings, uploads: Sequence[File] = ()) -> Result:
    """`uploads` are what was played, then what was recorded."""
    if not settings.own:
        return Result(settings, _identified_example(settings.echo_taps))
    if len(uploads) != 2:
        raise InputError("Two recordings are needed: what was played, and what was recorded.")
    return Result(settings, identify_system(uploads[0], uploads[1], settings.echo_taps))


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    return {"residual.wav": partial(audio.encode, result.found.residual, result.found.rate or RATE)}
