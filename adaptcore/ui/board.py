"""The live board: the one component that draws every result."""

from collections.abc import Callable, Mapping
from pathlib import Path

import streamlit as st

from adaptcore import charts
from adaptcore.ui import frames, visits

_HERE = Path(__file__).parent
_component = st.components.v2.component(
    "adaptcore_board",
    js="\n".join((_HERE / name).read_text("utf-8") for name in ("panel.js", "board.js")),
    isolate_styles=False,  # Plotly styles itself through the document
)


def show(
    key: str,
    paint: visits.Painter,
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
    visit.paint = paint

    def picked() -> None:
        if on_pick and (values := st.session_state[key].get("pick")):
            on_pick(values)

    _component(key=key, data=frames.to_json(data), on_pick_change=picked)
