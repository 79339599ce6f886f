"""Removing the echo from the user's own recordings, or from an example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.files import audio, tables
from adaptcore.lab.caching import shared
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import box, choice, positions, switch
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.sparse.echo_examples import EXAMPLES, example
from adaptcore.tools.echo import inputs, verdict
from adaptcore.tools.echo.identify import MAX_TAPS, Identification, identify_system


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable):
    page = "echo"
    unswept = ("own",)

    own: bool = switch(False, "Use my recordings", "Otherwise an example is used.")
    example: str = choice(
        "room", {name: label for name, (label, _) in EXAMPLES.items()}, "Example", "Until you upload your own files."
    )
    echo_taps: int = box(
        0, 0, MAX_TAPS, "Taps of the response (0: automatic)", "Its length after the delay. A room needs thousands."
    )
    columns: tuple[int, ...] = positions(
        tables.MAX_COLUMNS, "Input, then output", "The columns or channels of one file. The last is the output."
    )
    swap: bool = switch(False, "Swap the two files", "Take the second as what was played.")
    sweep_x: str = swept("echo_taps:128,256,2048,4096")

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        """A view of /sparse-filter also stored that page's simulation, which the recordings never used."""
        if values.get("view") != "recordings":
            return values
        return {"own": values.get("own", False), "echo_taps": values.get("echo_taps", 128), "example": "clicks"}

    @property
    def needs_uploads(self) -> bool:
        return self.own


@dataclass(frozen=True)
class Result:
    settings: Settings
    found: Identification

    @property
    def ok(self) -> bool:
        return self.found.echo_reduction_db >= verdict.POOR_DB and not self.found.swapped

    @property
    def summary(self) -> str:
        return " ".join([self.found.verdict, *self.found.notes])

    def scores(self) -> dict[str, Score]:
        return {"reduction_db": Score("echo reduction (dB)", Estimate(self.found.echo_reduction_db), better="higher")}

    def tables(self) -> dict[str, Table]:
        found, over_time = self.found, self.found.over_time
        tap, responses = np.arange(len(found.impulse_response)), np.atleast_2d(found.impulse_response.T)
        names = ["weight"] if len(responses) == 1 else [f"weight_{i + 1}" for i in range(len(responses))]
        return {
            "impulse-response": {"tap": tap, "delay_samples": found.delay + tap}
            | dict(zip(names, responses, strict=True)),
            "over-time": dict(zip(("sample", "echo_db", "left_db", "delay_samples"), over_time, strict=True)),
        }


@shared(2 * len(EXAMPLES))
def _identified_example(name: str, taps: int) -> Identification:
    return identify_system(*example(name), n_taps=taps or None)


@sweepable
def run(settings: Settings, uploads: Sequence[inputs.Source] = ()) -> Result:
    """`uploads` are what was played and what was recorded, or one file with both."""
    taps = settings.echo_taps
    if not settings.own:
        return Result(settings, _identified_example(settings.example, taps))
    if len(uploads) == 1:
        return Result(settings, identify_system(uploads[0], None, taps or None, columns=settings.columns))
    if len(uploads) != 2:
        raise InputError("Two recordings are needed, what was played and what was recorded, or one file with both.")
    played, recorded = reversed(uploads) if settings.swap else uploads
    return Result(settings, identify_system(played, recorded, taps or None))


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    residual, rate = result.found.residual, result.found.rate
    if rate:
        return {"residual.wav": partial(audio.encode, residual, rate)}
    return {"residual.csv": lambda: "\n".join(["residual", *map(repr, residual.tolist()), ""]).encode()}
