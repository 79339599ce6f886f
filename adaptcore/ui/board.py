"""The live board: the one component that draws every result."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from adaptcore.core import checks, progress
from adaptcore.core.errors import InputError
from adaptcore.lab import charts
from adaptcore.ui import frames, scheduler, visits
from adaptcore.ui.components import component

FRAME_SECONDS = 2.0  # a frame that takes longer follows no hand

_component = component(
    "board", "redraw.js", "panel.js", "viewer.js", "socket.js", "player.js", "board.js", style="viewer.css"
)


@dataclass(frozen=True)
class Request:
    """What the browser wants drawn. `moved` holds the sliders that are ahead of the last script run."""

    moved: Mapping[str, float] = field(default_factory=dict)
    playhead: float = 1.0
    explaining: bool = False


@dataclass
class Viewing:
    """What the browser last showed, for downloads that are made later."""

    playhead: float = 1.0


@dataclass(frozen=True)
class _Answer:
    make_frame: Callable[[Request], frames.Frame]
    details: Mapping[str, Callable[[Any], Any]]
    viewing: Viewing
    visit: visits.Visit

    def __call__(self, message: Mapping[str, Any]) -> str:
        try:
            if "playhead" in message:
                self.viewing.playhead = checks.number("playhead", message["playhead"], 0, 1)
            if "title" in message:
                with scheduler.request():
                    return frames.to_json(self._detail(str(message["title"]), message.get("wanted")))
            return frames.to_json({"notice": self.visit.notice} if message.get("ping") else self._frame(message))
        except InputError as error:
            return frames.to_json(None if "title" in message else frames.refusal(error))

    def _detail(self, title: str, wanted: Any) -> Any:
        return self.details[title](wanted) if title in self.details else None

    def _frame(self, message: Mapping[str, Any]) -> frames.Frame:
        deadline, moved = time.monotonic() + FRAME_SECONDS, message.get("moved")
        if not isinstance(moved, dict):
            raise InputError("This request names no sliders.")

        def give_up_late(fraction: float, stage: str) -> None:
            if moved and time.monotonic() > deadline:
                raise InputError("This is too much work to follow the slider. Let go to compute it.")

        with scheduler.request(), progress.watch(give_up_late):
            return self.make_frame(Request(moved, self.viewing.playhead, message.get("explaining") is True))


def viewing(group: str) -> Viewing:
    return st.session_state.setdefault(f"{group}--viewing", Viewing())


def show(
    group: str,
    make_frame: Callable[[Request], frames.Frame],
    *,
    settings: object = None,
    taken: int | None = None,
    details: Mapping[str, Callable[[Any], Any]] | None = None,
    on_pick: Callable[[Mapping[str, float]], None] | None = None,
    autoplay: bool = False,
) -> None:
    """Draw make_frame(Request()), and let the browser call it again for playback and for the sliders of this group.

    A change of `settings` sends the player to its end. `taken` is the last release of a slider that they include;
    without it the sliders stay in the browser. `details` answers zooms, by the panel's title.
    `on_pick` receives the settings that a click on a map or a zoom in time chose.
    """
    visit, key = visits.current(), f"{group}--board"
    data = {
        "token": visit.token,
        "board": key,
        "group": group,
        "settings": str(hash(settings)),
        "taken": taken or 0,
        "watch": taken is not None,
        "autoplay": autoplay,
        "template": charts.TEMPLATE,
        "frame": make_frame(Request()),
    }
    visit.boards[key] = _Answer(make_frame, details or {}, viewing(group), visit)
    wakes = st.session_state.setdefault(f"{key}-wakes", [0])  # so that the answer to a wake is never the same data

    def picked() -> None:
        if on_pick and isinstance(values := st.session_state[key].get("pick"), dict):
            on_pick(values)

    def woken() -> None:
        wakes[0] += 1

    # As bytes, which Streamlit passes on unread.
    payload = frames.to_json(data | {"wakes": wakes[0]}).encode()
    _component(key=key, data=payload, on_pick_change=picked, on_wake_change=woken)
