"""Separating sound or a table's columns: the user's own, or a generated example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar
from weakref import WeakKeyDictionary, ref

import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.files import tables
from adaptcore.files.audio import Recording
from adaptcore.ica.signal_examples import EXAMPLES, example
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import box, choice, positions, slider, switch
from adaptcore.lab.study import Score, Table, listed
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.tools.signals.channels import MAX_CHANNELS, gather_channels
from adaptcore.tools.signals.outlines import Outline
from adaptcore.tools.signals.separation import Separation, separate
from adaptcore.tools.signals.verdicts import Kind

Input = Recording | tables.Table
Key = TypeVar("Key")
Value = TypeVar("Value")

KEPT = 3  # separations of an upload, and cleanings of a separation: the present one and a pin or two


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable):
    page = "separate-signals"
    unswept = ("own", "start", "stop")

    sweep_x: str = swept("components:2:4:3")
    own: bool = switch(False, "Use my files", "Otherwise a generated example is used.")
    example: str = choice("hearts", EXAMPLES, "Example", "A generated recording.")
    drop: tuple[int, ...] = positions(
        MAX_CHANNELS, "Components to drop", "They are taken out of every channel, and the rest is left as it was."
    )
    columns: tuple[int, ...] = positions(
        tables.MAX_COLUMNS,
        "Columns that count",
        "The channels to unmix. By default, all but times, counters and words.",
    )
    components: int = box(
        0,
        0,
        MAX_CHANNELS,
        "Components (0 for all)",
        "With fewer than channels, only the strongest signals are unmixed.",
    )
    shown: tuple[int, ...] = positions(MAX_CHANNELS, "Channels drawn", "All are unmixed and cleaned, drawn or not.")
    start: float = slider(0.0, 0, 1, 0.001, "From", "Where the chart starts, as a share of the recording.")
    stop: float = slider(1.0, 0, 1, 0.001, "To", "Where it ends. Or drag across the chart; double-click to see all.")

    @property
    def needs_uploads(self) -> bool:
        return self.own


class Study:
    """A separation, and the outlines that the chart is drawn from."""

    def __init__(self, found: Separation) -> None:
        self.found, self._cleaned = found, dict[tuple[int, ...], Outline]()

    @cached_property
    def before(self) -> Outline:
        return Outline(self.found.channels.values.__getitem__, self.found)

    @cached_property
    def components(self) -> Outline:
        return Outline(self.found.components, self.found)

    def cleaned(self, dropped: tuple[int, ...]) -> Outline:
        return _kept(self._cleaned, dropped, lambda: Outline(partial(self.found.cleaned, dropped), self.found))


def _kept(recent: dict[Key, Value], key: Key, make: Callable[[], Value]) -> Value:
    recent[key] = value = recent.pop(key, None) or make()
    for old in list(recent)[:-KEPT]:
        recent.pop(old, None)
    return value


_studies: WeakKeyDictionary[Input, dict[object, Study]] = WeakKeyDictionary()  # an entry goes when its upload does


@dataclass(frozen=True)
class Result:
    settings: Settings
    study: Study

    @property
    def found(self) -> Separation:
        return self.study.found

    @property
    def dropped(self) -> tuple[int, ...]:
        return tuple(sorted(number - 1 for number in self.settings.drop))

    @property
    def ok(self) -> bool:
        return self.found.reliable

    @property
    def summary(self) -> str:
        if not self.dropped:
            return self.found.summary
        share = self.found.shares[:, self.dropped].sum(axis=1).mean()
        numbers = listed(np.add(self.dropped, 1), "d")
        return f"{self.found.summary} Dropping {numbers} takes out {share:.1%} of a channel's variance, on average."

    def scores(self) -> dict[str, Score]:
        kinds, _, agreements = zip(*self.found.verdicts, strict=True)
        held = 100 * self.found.shares.sum(axis=1).mean()
        return {
            "clear": Score("clear components", Estimate(kinds.count(Kind.CLEAR)), better="higher"),
            "least_agreement": Score("least agreement between fits", Estimate(min(agreements)), better="higher"),
            "variance_percent": Score("variance in the components (%)", Estimate(float(held)), better=""),
        }

    def tables(self) -> dict[str, Table]:
        found = self.found
        kinds, reasons, agreements = zip(*found.verdicts, strict=True)
        weights = {f"source-{i + 1}": column for i, column in enumerate(found.mixing.T)}
        components: Table = {
            "component": range(1, len(kinds) + 1),
            "verdict": [str(kind) for kind in kinds],
            "variance (%)": 100 * found.shares.mean(axis=0),
            "mostly in": [found.channels.names[i] for i in found.shares.argmax(axis=0)],
            "agreement": agreements,
            "reason": reasons,
        }
        return {"components": components, "mixing": {"channel": found.channels.names, **weights}}


@sweepable
def run(settings: Settings, uploads: Sequence[Input] = ()) -> Result:
    """`uploads` are one table, or sounds."""
    inputs = uploads if settings.own else [example(settings.example)]
    chosen = [number - 1 for number in settings.columns] or None
    if not inputs:
        raise InputError("These settings need an upload: one table, or one or more sound files.")
    key = (*map(ref, inputs), settings.columns, settings.components)
    study = _kept(
        _studies.setdefault(inputs[0], {}),
        key,
        lambda: Study(separate(gather_channels(inputs, chosen), settings.components or None)),
    )
    if max(settings.drop, default=0) > (count := len(study.found.verdicts)):
        raise InputError(f"There is no component {max(settings.drop)} to drop: there are {count}.")
    return Result(settings, study)


def files(result: Result, playhead: float) -> dict[str, Callable[[], bytes]]:
    return result.found.files(result.dropped)
