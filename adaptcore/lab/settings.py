"""Settings: each field's range, default, label and help, declared once.

The controls, the link, settings.json and the validation are all made from these declarations.
"""

import dataclasses
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Literal, Self

import numpy as np

from adaptcore.core import checks
from adaptcore.core.errors import InputError

LOG_STOPS = 200  # about one for each pixel of a slider

Kind = Literal["slider", "box", "choice", "switch", "numbers", "several", "positions"]


@dataclass(frozen=True)
class Spec:
    """`whole` numbers are integers. `at_most` names a field that caps this one. `length` bounds a list.

    A `log` slider moves by ratios, from `step` up if `low` is 0.
    """

    kind: Kind
    label: str
    help: str
    low: float = 0
    high: float = 0
    step: float = 0
    whole: bool = False
    at_most: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    length: tuple[int, int] = (0, 0)
    log: bool = False

    def check(self, name: str, value: Any) -> Any:
        if self.kind == "choice":
            return checks.one_of(name, value, self.options)
        if self.kind == "switch":
            if not isinstance(value, bool):
                raise InputError(f"{name} must be true or false, not {value!r}.")
            return value
        if self.length[1]:
            if not isinstance(value, list | tuple) or not self.length[0] <= len(value) <= self.length[1]:
                raise InputError(
                    f"{name} must be a list of {self.length[0]} to {self.length[1]} entries, not {value!r}."
                )
            if self.kind == "several":
                return tuple(checks.one_of(name, item, self.options) for item in value)
            return tuple(self._check_number(name, item) for item in value)
        return self._check_number(name, value)

    def _check_number(self, name: str, value: Any) -> float:
        if self.whole:
            return checks.integer(name, value, int(self.low), self.high)
        return checks.number(name, value, self.low, self.high)

    def stops(self, high: float) -> list[float]:
        """The values that a slider passes on its way up to `high`."""
        if self.log:
            stops = [float(f"{stop:.2g}") for stop in np.geomspace(self.low or self.step, high, LOG_STOPS)]
        else:
            stops = np.arange(self.low, high, self.step).round(10).tolist()
        inside = (stop for stop in stops if self.low < stop < high)
        return sorted(set(map(round if self.whole else float, (self.low, high, *inside))))

    def parse(self, name: str, text: str) -> Any:
        """The checked value that `write` made this text from."""
        return self.check(name, self.read(name, text))

    def read(self, name: str, text: str) -> Any:
        """The value in this text, of the right type but not yet checked."""
        value: Any = text
        number = int if self.whole else float
        try:
            if self.kind == "switch":
                value = {"true": True, "false": False}.get(text, text)
            elif self.length[1]:
                value = [item if self.options else number(item) for item in text.replace(",", " ").split()]
            elif self.kind != "choice":
                value = number(text)
        except ValueError:
            wanted = (
                "numbers with commas between them" if self.length[1] else "a whole number" if self.whole else "a number"
            )
            raise InputError(f"{name} must be {wanted}, not {text[:40]!r}.") from None
        return value


def write(value: Any) -> str:
    """A value as text, without loss."""
    if isinstance(value, tuple):
        return ",".join(map(write, value))
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _declare(default: Any, spec: Spec) -> Any:
    return field(default=default, metadata={"spec": spec})


def slider(
    default: float, low: float, high: float, step: float, label: str, help: str, at_most: str = "", log: bool = False
) -> Any:
    return _declare(default, Spec("slider", label, help, low, high, step, isinstance(default, int), at_most, log=log))


def box(default: float, low: float, high: float, label: str, help: str) -> Any:
    return _declare(default, Spec("box", label, help, low, high, whole=isinstance(default, int)))


def choice(default: str, options: Mapping[str, str], label: str, help: str) -> Any:
    return _declare(default, Spec("choice", label, help, options=options))


def switch(default: bool, label: str, help: str) -> Any:
    return _declare(default, Spec("switch", label, help))


def numbers(default: tuple[float, ...], low: float, high: float, length: tuple[int, int], label: str, help: str) -> Any:
    return _declare(default, Spec("numbers", label, help, low, high, length=length))


def several(
    default: tuple[str, ...], options: Mapping[str, str], length: tuple[int, int], label: str, help: str
) -> Any:
    return _declare(default, Spec("several", label, help, options=options, length=length))


def positions(most: int, label: str, help: str) -> Any:
    """Some columns or components, counted from 1. Their names are known only once a file has been read."""
    return _declare((), Spec("positions", label, help, 1, most, whole=True, length=(0, most)))


def views(**options: str) -> Any:
    return choice(next(iter(options)), options, "View", "What to compute and show.")


def random_seed() -> Any:
    return box(0, 0, 2**32 - 1, "Seed", "The same seed gives the same random numbers.")


def trial_count(default: int) -> Any:
    return box(default, 1, 1000, "Trials", "Independent runs, each with its own random data and start.")


class _Upgrading(type):
    def __call__(cls, **values: Any) -> Any:
        return super().__call__(**cls.upgraded(values))  # type: ignore[attr-defined]


@dataclass(frozen=True, kw_only=True)
class BaseSettings(metaclass=_Upgrading):
    """Valid once constructed. `page` is the address of the page that shows them."""

    page: ClassVar[str]

    def __post_init__(self) -> None:
        specs = self.specs()
        for name, spec in specs.items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))
        for name, spec in specs.items():
            if spec.at_most and getattr(self, name) > getattr(self, spec.at_most):
                raise InputError(
                    f"{name} must be at most {spec.at_most} ({getattr(self, spec.at_most)}), not {getattr(self, name)}."
                )
        self.validate()

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Stored values under today's names. Only `upgraded` knows names and choices that are gone."""
        return values

    def validate(self) -> None:
        """Refuse combinations of fields that are each valid alone."""

    @classmethod
    @cache
    def specs(cls) -> Mapping[str, Spec]:
        return {declared.name: declared.metadata["spec"] for declared in dataclasses.fields(cls)}

    @classmethod
    def spec(cls, name: str) -> Spec:
        specs = cls.specs()
        if name not in specs:
            raise InputError(f"{name[:40]!r} is not a setting of {cls.page}.")
        return specs[name]

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.specs()}

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    @classmethod
    def part_of(cls, settings: "BaseSettings", **changes: Any) -> Self:
        """This class's fields, taken from a subclass's: a cache key for work that depends on nothing else."""
        return cls(**{name: getattr(settings, name) for name in cls.specs()} | changes)

    def only(self, *names: str) -> Self:
        """These fields, with the rest at their defaults: a cache key for work that depends on nothing else."""
        return type(self)(**{name: getattr(self, name) for name in names})

    def draft(self, moved: Collection[str], runs: int = 1) -> Self:
        """Settings quick enough to follow a drag of the sliders named in `moved`, with so many runs a frame."""
        return self

    @property
    def needs_uploads(self) -> bool:
        return False
