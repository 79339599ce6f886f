"""The live board: the one component that draws every result."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import streamlit as st

from adaptcore.core import checks, progress
from adaptcore.core.errors import InputError
from adaptcore.lab import charts
from adaptcore.ui import frames, scheduler, visits

FRAME_SECONDS = 2.0

FrameMaker = Callable[[Mapping[str, float], float], frames.Frame]  # (sliders that are being moved, playhead) → frame

_HERE = Path(__file__).parent
_component = st.components.v2.component(
    "adaptcore_board",
    js="\n".join((_HERE / name).read_text("utf-8") for name in ("redraw.js", "panel.js", "reruns.js", "board.js")),
    isolate_styles=False,  # Plotly styles itself through the document
)


def _answer(make_frame: FrameMaker, moved: Mapping[str, float], playhead: float) -> str:
    deadline = time.monotonic() + FRAME_SECONDS

    def give_up_late(fraction: float, stage: str) -> None:
        if time.monotonic() > deadline:
            raise InputError("This is too much work to follow the slider. Let go to compute it.")

    try:
        with scheduler.request(), progress.watch(give_up_late):
            return frames.to_json(make_frame(moved, checks.number("playhead", playhead, 0, 1)))
    except InputError as error:
        return frames.to_json(frames.refusal(error))


def show(
    key: str,
    make_frame: FrameMaker,
    sliders: Mapping[str, tuple[str, float]] | None = None,
    on_pick: Callable[[Mapping[str, float]], None] | None = None,
    autoplay: bool = False,
) -> None:
    """Draw make_frame({}, 1), and let the browser call `make_frame` for drags and playback.

    `sliders` maps each live slider's widget key to its setting and present value.
    `on_pick` receives the settings at a click on a map.
    """
    visit = visits.current()
    data = {
        "token": visit.token,
        "sliders": sliders or {},
        "autoplay": autoplay,
        "template": charts.TEMPLATE,
        "frame": make_frame({}, 1.0),
    }
    visit.answer = partial(_answer, make_frame)

    def picked() -> None:
        if on_pick and (values := st.session_state[key].get("pick")):
            on_pick(values)

    # As bytes, which Streamlit passes on unread.
    _component(key=key, data=frames.to_json(data).encode(), on_pick_change=picked)
