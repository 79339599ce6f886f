"""The live board: the one component that draws every result."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import streamlit as st

from adaptcore import charts, checks, courtesy, progress
from adaptcore.errors import InputError
from adaptcore.ui import frames, visits

FRAME_SECONDS = 2.0

Painter = Callable[[Mapping[str, float], float], frames.Frame]  # (sliders that are being moved, moment) → frame

_HERE = Path(__file__).parent
_component = st.components.v2.component(
    "adaptcore_board",
    js="\n".join((_HERE / name).read_text("utf-8") for name in ("redraw.js", "panel.js", "reruns.js", "board.js")),
    isolate_styles=False,  # Plotly styles itself through the document
)


def _answer(paint: Painter, moved: Mapping[str, float], moment: float) -> str:
    deadline = time.monotonic() + FRAME_SECONDS

    def give_up_late(fraction: float, stage: str) -> None:
        if time.monotonic() > deadline:
            raise InputError("This is too much work to follow the slider. Let go to compute it.")

    try:
        with courtesy.request(), progress.watch(give_up_late):
            return frames.to_json(paint(moved, checks.number("moment", moment, 0, 1)))
    except InputError as error:
        return frames.to_json(frames.refusal(error))


def show(
    key: str,
    paint: Painter,
    sliders: Mapping[str, tuple[str, float]] | None = None,
    on_pick: Callable[[Mapping[str, float]], None] | None = None,
    autoplay: bool = False,
) -> None:
    """Draw paint({}, 1), and let the browser call `paint` for drags and playback.

    `sliders` maps each live slider's widget key to its setting and present value.
    `on_pick` receives the settings at a click on a map.
    """
    visit = visits.current()
    data = {
        "token": visit.token,
        "sliders": sliders or {},
        "autoplay": autoplay,
        "template": charts.TEMPLATE,
        "frame": paint({}, 1.0),
    }
    visit.answer = partial(_answer, paint)

    def picked() -> None:
        if on_pick and (values := st.session_state[key].get("pick")):
            on_pick(values)

    # As bytes, which Streamlit passes on unread.
    _component(key=key, data=frames.to_json(data).encode(), on_pick_change=picked)
