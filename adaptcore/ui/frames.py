"""A frame: everything that board.js needs to draw a result once."""

import json
from typing import Any

from adaptcore.core.errors import InputError
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel

Frame = dict[str, Any]


def _panel(panel: Panel) -> Frame:
    table = panel.table and {name: [charts.cell(value) for value in values] for name, values in panel.table.items()}
    return vars(panel) | {"table": table and list(table.items()), "detail": None}


def of(board: Board, summary: str, ok: bool = True) -> Frame:
    return vars(board) | {"panels": [_panel(panel) for panel in board.panels], "summary": summary, "ok": ok}


def with_link(frame: Frame, text: str, address: str) -> Frame:
    """With a link under the caption, which opens in a new tab."""
    return frame | {"link": {"textContent": text, "href": address, "target": "_blank"}}


def refusal(error: InputError) -> Frame:
    """Without panels: the last ones stay, faded."""
    return {"panels": None, "clock": None, "summary": str(error), "ok": False}


def to_json(frame: Frame | None) -> str:
    return json.dumps(frame, default=float, allow_nan=False, separators=(",", ":"))
