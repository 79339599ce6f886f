"""The settings of the Sweep view: which one or two settings vary, and over which values."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.lab.settings import BaseSettings, Spec, views, write

SWEEP = "sweep"
USUAL_COUNT, MOST_VALUES = 9, 100  # along one axis; a browser draws a map of 100 × 100 at ease
LONGEST_TEXT = 3000  # room for that many values in full
DIGITS = 12  # significant ones in a spaced value: 0.3, not 0.30000000000000004

Axes = dict[str, tuple[Any, ...]]


class _Text(Spec):
    """Held and stored as it is, like a choice. It is read only when the view needs it."""

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or len(value) > LONGEST_TEXT:
            raise InputError(f"{name} must be text of at most {LONGEST_TEXT:,} characters.")
        return value


def _text(default: str, label: str, help: str) -> Any:
    return field(default=default, metadata={"spec": _Text("choice", label, help)})


def swept(default: str = "") -> Any:
    """An axis: `name`, `name:a,b,c`, `name:from:to:count` or `name:from:to:count:log`."""
    return _text(default, "Swept setting", "The setting that varies, and its values.")


@dataclass(frozen=True, kw_only=True)
class Sweepable(BaseSettings):
    """Settings with a Sweep view. A class that has views of its own lists `sweep="Sweep"` among them."""

    unswept: ClassVar[tuple[str, ...]] = ()  # settings that change no score

    view: str = views(result="Result", sweep="Sweep")
    sweep_x: str = swept()
    sweep_y: str = swept()
    sweep_score: str = _text("", "Score", "The score that is drawn. The first, if empty.")

    def sweepable(self) -> dict[str, Spec]:
        """What holds one number or one choice. `name.3` is entry 3 of a list, counted from 0."""
        single, entries = {}, {}
        for name, spec in self.specs().items():
            if spec.kind == "numbers":
                for i in range(len(getattr(self, name))):
                    label = f"{spec.label.partition(' · ')[0]}[{i}]"
                    entries[f"{name}.{i}"] = dataclasses.replace(spec, kind="box", label=label, length=(0, 0))
            elif not spec.length[1] and name not in (*Sweepable.specs(), *self.unswept):
                single[name] = spec
        return single | entries

    def swept_spec(self, name: str) -> Spec:
        specs = self.sweepable()
        if name not in specs:
            raise InputError(f"{str(name)[:40]!r} cannot be swept. On {self.page} these can: {', '.join(specs)}.")
        return specs[name]

    def value(self, name: str) -> Any:
        name, _, index = name.partition(".")
        return getattr(self, name)[int(index)] if index else getattr(self, name)

    def at(self, cell: Mapping[str, Any]) -> Self:
        """The single run that a cell stands for."""
        changes: dict[str, Any] = {"view": next(iter(self.spec("view").options))} if self.view == SWEEP else {}
        for target, value in cell.items():
            name, _, index = target.partition(".")
            entries = changes.get(name, getattr(self, name))
            changes[name] = (*entries[: int(index)], value, *entries[int(index) + 1 :]) if index else value
        return self.but(**changes)

    @property
    def axes(self) -> Axes:
        texts = [self.sweep_x or next(iter(self.sweepable())), *filter(None, [self.sweep_y])]
        axes = dict(map(self.read_axis, texts))
        if len(axes) < len(texts):
            raise InputError("A map needs two different settings.")
        return axes

    def read_axis(self, text: str) -> tuple[str, tuple[Any, ...]]:
        """The setting's name, and each value once. Numbers ascend."""
        name, *parts = (text if ":" in text else self.usual_axis(text)).split(":")
        spec = self.swept_spec(name)
        if len(parts) == 1 and parts[0].count(",") < MOST_VALUES:
            values = [spec.parse(name, item.strip()) for item in parts[0].split(",")]
        elif numeric(spec) and len(parts) >= 3 and parts[3:] in ([], ["log"]):
            values = _spaced(name, spec, *parts)
        else:
            raise InputError(
                f"Write {name}:a,b,c with at most {MOST_VALUES} values or, for a number, {name}:from:to:count; "
                f"not {text[:60]!r}."
            )
        return name, tuple(sorted(set(values)) if numeric(spec) else dict.fromkeys(values))

    def usual_axis(self, name: str) -> str:
        """Every choice, or the whole of a slider. A box's limits are far too wide, so there it is around its value."""
        spec, now = self.swept_spec(name), self.value(name)
        if not numeric(spec):
            return listed_axis(name, spec.options or (False, True))
        low, high = spec.low, getattr(self, spec.at_most) if spec.at_most else spec.high
        if spec.kind == "box":
            low, high = max(low, now / 2), min(high, 2 * now if now > 0 else USUAL_COUNT - 1)
        log = spec.log and spec.kind == "slider"
        return spaced_axis(name, spec, low or spec.step if log else low, high, USUAL_COUNT, log)


def numeric(spec: Spec) -> bool:
    return spec.kind not in ("choice", "switch")


def listed_axis(name: str, values: Iterable[Any]) -> str:
    return f"{name}:{write(tuple(values))}"


def spaced_axis(name: str, spec: Spec, low: float, high: float, count: int, log: bool) -> str:
    ends = (write(int(end) if spec.whole else float(end)) for end in (low, high))
    return ":".join([name, *ends, str(count)] + ["log"] * log)


def _spaced(name: str, spec: Spec, start: str, stop: str, points: str, log: str = "") -> list[Any]:
    """Whole numbers are rounded up."""
    low, high = spec.parse(name, start), spec.parse(name, stop)
    count = checks.integer(f"The count of {name}", int(points) if points.isdecimal() else points, 2, MOST_VALUES)
    if log and min(low, high) <= 0:
        raise InputError(f"A logarithmic sweep of {name} must lie above 0.")
    inner = [float(f"{value:.{DIGITS}g}") for value in (np.geomspace if log else np.linspace)(low, high, count)[1:-1]]
    return [low, *(np.ceil(inner).astype(int).tolist() if spec.whole else inner), high]
