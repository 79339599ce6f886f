"""The settings of the Sweep view: which one or two settings vary, and over which values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from adaptcore.core import checks
from adaptcore.core.errors import InputError
from adaptcore.lab.settings import BaseSettings, Spec, views, write

SWEEP = "sweep"
MOST_VALUES = 200  # along one axis
LONGEST_TEXT = 4000  # room for that many values in full
DIGITS = 6  # significant ones in a spaced value: 0.3, not 0.30000000000000004

Axes = dict[str, tuple[Any, ...]]


class _Text(Spec):
    """Held and stored as it is, like a choice. `Sweepable.validate` reads it."""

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

    view: str = views(result="Result", sweep="Sweep")
    sweep_x: str = swept()
    sweep_y: str = swept()
    sweep_score: str = _text("", "Score", "The score that is drawn. The first, if empty.")

    @classmethod
    def sweepable(cls) -> dict[str, Spec]:
        """The settings that hold one number or one choice."""
        return {
            name: spec
            for name, spec in cls.specs().items()
            if name not in Sweepable.specs() and spec.kind not in ("numbers", "several")
        }

    @property
    def axes(self) -> Axes:
        texts = [self.sweep_x or next(iter(self.sweepable())), *filter(None, [self.sweep_y])]
        axes = dict(map(self.read_axis, texts))
        if len(axes) < len(texts):
            raise InputError("A map needs two different settings.")
        return axes

    @classmethod
    def swept_spec(cls, name: str) -> Spec:
        specs = cls.sweepable()
        if name not in specs:
            raise InputError(f"{str(name)[:40]!r} cannot be swept. On {cls.page} these can: {', '.join(specs)}.")
        return specs[name]

    def read_axis(self, text: str) -> tuple[str, tuple[Any, ...]]:
        name, *parts = text.split(":")
        spec = self.swept_spec(name)
        if not parts:
            return name, self._usual_values(spec)
        if len(parts) == 1:
            return name, self.checked(name, [spec.read(name, item.strip()) for item in parts[0].split(",")])
        if spec.kind in ("choice", "switch") or len(parts) < 3 or parts[3:] not in ([], ["log"]):
            raise InputError(f"Write {name}:a,b,c or, for a number, {name}:from:to:count; not {text[:60]!r}.")
        low, high = (spec.parse(name, part) for part in parts[:2])
        count = checks.integer(
            f"The count of {name}", int(parts[2]) if parts[2].isdecimal() else parts[2], 2, MOST_VALUES
        )
        if parts[3:] and min(low, high) <= 0:
            raise InputError(f"A logarithmic sweep of {name} must lie above 0.")
        return name, self.checked(name, spaced(low, high, count, spec.whole, log=bool(parts[3:])))

    def _usual_values(self, spec: Spec) -> tuple[Any, ...]:
        if spec.kind in ("choice", "switch"):
            return tuple(spec.options) or (False, True)
        high = min(spec.high, getattr(self, spec.at_most)) if spec.at_most else spec.high
        return spaced(spec.low, high, 9, spec.whole)

    @classmethod
    def checked(cls, name: str, values: Iterable[Any]) -> tuple[Any, ...]:
        """Each value once, in the order given."""
        spec = cls.swept_spec(name)
        return tuple(dict.fromkeys(spec.check(name, value) for value in values))


def spaced(low: float, high: float, count: int, whole: bool, log: bool = False) -> tuple[Any, ...]:
    """Whole numbers are rounded up, and may be fewer than `count`."""
    values = (np.geomspace if log else np.linspace)(low, high, count)
    if whole:
        return tuple(dict.fromkeys(np.ceil(values.round(DIGITS)).astype(int).tolist()))
    return (float(low), *(float(f"{value:.{DIGITS}g}") for value in values[1:-1]), float(high))


def axis_text(name: str, values: Iterable[Any]) -> str:
    return f"{name}:{write(tuple(values))}"
