"""What every experiment offers to the pages, the command line and the exports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import BaseSettings

Table = dict[str, Sequence[Any] | np.ndarray]


class Score(NamedTuple):
    """One number by which a run is judged. A sweep draws the methods of one `quantity` on one chart.

    `quantity` titles the axis, with its unit. `better` is the end that is better, if one is.
    """

    quantity: str
    estimate: Estimate
    method: str = ""
    better: Literal["lower", "higher", ""] = "lower"

    @property
    def title(self) -> str:
        return f"{self.quantity}, {self.method}" if self.method else self.quantity


class Result(Protocol):
    @property
    def settings(self) -> BaseSettings: ...

    @property
    def summary(self) -> str:
        """What happened, in plain words."""

    @property
    def ok(self) -> bool:
        """False if something diverged, stalled or did not converge."""

    def tables(self) -> dict[str, Table]:
        """The numbers, as named tables of named columns."""


@dataclass(frozen=True)
class Lesson:
    """`changes` are applied to the default settings. The tests check `holds` on the result."""

    title: str
    question: str
    changes: Mapping[str, Any]
    notice: str
    holds: Callable[[Any], object]


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    TREND = "trend only"
    NOT_REPRODUCED = "not reproduced"
    MISSING = "value missing from our copy"


def verdict(reproduced: object, trend: object = False) -> Verdict:
    return Verdict.REPRODUCED if reproduced else Verdict.TREND if trend else Verdict.NOT_REPRODUCED


def listed(values: Iterable[Any], style: str) -> str:
    *others, last = (format(value, style).replace("-", "−") for value in values)
    return f"{', '.join(others)} and {last}" if others else last


def vector(values: np.ndarray, most: int = 4) -> str:
    """Its first entries, for a line of text."""
    entries = [f"{value:.3g}".replace("-", "−") for value in values[:most]]
    return f"({', '.join(entries + ['…'] * (len(values) > most))})"


@dataclass(frozen=True)
class Claim:
    """`judge` turns the results of `experiments`, one argument each, into our finding and a verdict."""

    where: str
    says: str
    experiments: Sequence[BaseSettings]
    judge: Callable[..., tuple[str, Verdict]]


@dataclass(frozen=True)
class Paper:
    title: str
    citation: str
    claims: Sequence[Claim]
    remarks: Sequence[str]
