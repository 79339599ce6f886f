"""A chapter: prose and live figures in turn, one idea to a step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.lab.charts import Panel
from adaptcore.lab.settings import BaseSettings

HEIGHT = 340  # of a figure: its controls and caption still fit on a projector's screen


def half(title: str, figure: dict[str, Any]) -> Panel:
    """One of two figures side by side."""
    return Panel(title, figure, width=3, height=HEIGHT)


def unit(degrees: float | Floats) -> Floats:
    """The direction of each angle, as a column."""
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


@dataclass(frozen=True)
class Scene:
    """A step's figure at one setting. `full` opens it on an experiment's page, and the tests read `facts`."""

    panels: list[Panel]
    summary: str
    full: BaseSettings
    facts: Any
    ok: bool = True


@dataclass(frozen=True, kw_only=True)
class Step:
    """`prose`, `question` and `answer` are Markdown. `controls` names fields of `start`.

    The tests call `holds` to check the answer. Its argument gives the scene's facts for any change of `start`.
    """

    title: str
    prose: str
    start: BaseSettings
    controls: tuple[str, ...]
    draw: Callable[[Any], Scene]
    question: str
    answer: str
    holds: Callable[[Callable[..., Any]], object]
    link: str = "Open these settings on the full page"


@dataclass(frozen=True)
class Chapter:
    title: str
    opening: str
    steps: Sequence[Step]
    closing: str
