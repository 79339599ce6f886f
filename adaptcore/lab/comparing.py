"""Drawing an earlier result's curves and pictures on a board."""

import html
from dataclasses import replace

import numpy as np

from adaptcore.lab.charts import Board, Panel, Trace, unpacked

# A pin keeps each curve's colour and dashes, so markers tell it apart.
GLYPHS, MARKERS = "○□△◇▽", ("circle", "square", "triangle-up", "diamond", "triangle-down")


def _faded(curve: Trace, name: str, slot: int) -> Trace:
    return curve | {
        "mode": "lines+markers",
        "line": curve["line"] | {"width": 1.2},
        "marker": {"symbol": f"{MARKERS[slot]}-open", "size": 8, "maxdisplayed": 8},
        "opacity": 0.75,
        "name": f"{html.escape(name)}: {curve['name']}",
        "showlegend": False,
        "meta": "pinned",
    }


def with_pinned(board: Board, pinned: Board, name: str, slot: int) -> tuple[Board, bool]:
    """The board with the pinned one's curves beside its own and its pictures below, and whether there were any."""
    earlier, panels, drawn = {panel.title: panel for panel in pinned.panels}, list[Panel](), False
    for panel in board.panels:
        old = earlier.get(panel.title)
        if not (panel.figure and old and old.figure):
            panels.append(panel)
        elif "images" in old.figure["layout"]:
            panels += [panel, replace(old, title=f"{GLYPHS[slot]} {name}: {panel.title}")]
            drawn = True
        else:
            curves = [
                _faded(trace, name, slot)
                for trace in old.figure["data"]
                if trace.get("meta") == "curve" and np.isfinite(unpacked(trace["y"])).any()
            ]
            panels.append(replace(panel, figure=panel.figure | {"data": panel.figure["data"] + curves}))
            drawn |= bool(curves)
    return board.with_panels(panels), drawn
