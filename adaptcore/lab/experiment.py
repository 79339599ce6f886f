"""An experiment: everything that the pages, the command and the exports need to know about it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from adaptcore.files import File, images
from adaptcore.lab.charts import Board
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Lesson, Result


@dataclass(frozen=True)
class Experiment:
    """`board` draws a result at a playhead in [0, 1]. `files` names its pictures or sounds, and makes each on demand.

    `read` turns a file into an upload. `explain` writes out the update at a playhead, with its numbers.
    `styles` gives each method's colour and dashes.
    """

    settings: type[BaseSettings]
    run: Callable[..., Result]
    board: Callable[[Any, float], Board]
    lessons: Sequence[Lesson]
    files: Callable[[Any, float], dict[str, Callable[[], bytes]]] = lambda result, playhead: {}
    read: Callable[[File], Any] = images.decode
    explain: Callable[[Any, float], Sequence[str]] = lambda result, playhead: ()
    styles: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    @cached_property
    def lessons_by_settings(self) -> dict[BaseSettings, Lesson]:
        return {self.settings(**lesson.changes): lesson for lesson in self.lessons}
