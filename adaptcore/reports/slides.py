"""A view as one HTML file that works offline, with or without a slider over frames computed beforehand."""

import html
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.files.locations import plotly_script
from adaptcore.lab import charts
from adaptcore.lab.charts import Panel
from adaptcore.lab.settings import write
from adaptcore.lab.study import Result
from adaptcore.lab.sweep import Sweep
from adaptcore.reports.markup import html_page, html_table

MOST_BYTES = 10**7  # what mail and course sites accept
MOST_FRAMES = 41
PLAYHEAD = "playhead"

Slide = dict[str, Any]


def _panel(panel: Panel) -> dict[str, Any]:
    shown = {"title": panel.title, "width": panel.width, "height": panel.height + 40, "figure": panel.figure}
    if panel.figure:
        return shown
    return shown | {"html": html_table(panel.table) if panel.table else html.escape(" ".join(panel.lines or ()))}


def _slide(result: Result, playhead: float = 1.0, label: str | None = None) -> Slide:
    board = catalog.board(result, playhead)
    return {"label": label or board.clock, "summary": result.summary, "panels": list(map(_panel, board.panels))}


def _page(title: str, slides: Sequence[Slide], slider: str = "", start: int = 0, script: str | None = None) -> bytes:
    library = f'<script src="{script}">' if script else f"<script>{plotly_script().read_text('utf-8')}"
    data = {"slides": slides, "slider": slider, "start": start, "template": {"layout": charts.TEMPLATE}}
    text = json.dumps(data, default=float, separators=(",", ":")).replace("<", "\\u003c")  # no text can end the script
    viewer = (files(__package__) / "slides.js").read_text("utf-8")
    return html_page(title, f"{library}</script><main></main><script>{viewer}showSlides({text})</script>")


def of_result(result: Result, script: str | None = None, playhead: float = 1.0) -> bytes:
    """plotly.js is inside, unless `script` gives its relative address."""
    return _page(result.settings.page, [_slide(result, playhead)], script=script)


def sliders(result: Result) -> dict[str, str]:
    """What `with_slider` can vary, and each one's label."""
    if isinstance(result, Sweep):
        return {}  # it shows a range of values already
    labels = {name: spec.label for name, spec in result.settings.specs().items() if spec.kind == "slider"}
    return labels | ({PLAYHEAD: "Position in the run"} if catalog.board(result).clock else {})


def with_slider(result: Result, name: str, uploads: Sequence[Any] = ()) -> bytes:
    """As many frames as fit in MOST_BYTES, spread over the slider's range. It opens at the result's own value."""
    settings, title = result.settings, result.settings.page
    bare = len(_page(title, []))
    count = min(MOST_FRAMES, (MOST_BYTES - bare) // (len(of_result(result)) - bare))
    if name == PLAYHEAD:
        own, values = 1.0, np.linspace(0, 1, min(count, catalog.board(result).frames)).tolist()
    else:
        spec, own = settings.spec(name), getattr(settings, name)
        stops = spec.stops(getattr(settings, spec.at_most) if spec.at_most else spec.high)
        values = [stops[round(place)] for place in np.linspace(0, len(stops) - 1, max(0, count - 1))]

    def slide(value: float) -> Slide:
        if name == PLAYHEAD:
            return _slide(result, value)
        try:
            return _slide(catalog.run(settings.but(**{name: value}), uploads), label=write(value))
        except InputError as error:
            return {"label": write(value), "summary": str(error), "panels": []}

    slides = {value: slide(value) for value in sorted({own, *values})}
    while True:  # other frames can be larger than the one that was measured
        page = _page(title, list(slides.values()), sliders(result)[name], list(slides).index(own))
        if len(page) <= MOST_BYTES or len(slides) == 1:
            return page
        others = [value for value in slides if value != own]
        del slides[others[len(others) // 2]]
