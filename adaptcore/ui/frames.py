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
    return {"panels": [_panel(panel) for panel in board.panels], "clock": board.clock, "summary": summary, "ok": ok}


def refusal(error: InputError) -> Frame:
    """Without panels: the last ones stay, faded."""
    return {"panels": None, "clock": None, "summary": str(error), "ok": False}


def to_json(frame: Frame) -> str:
    return json.dumps(frame, default=float, allow_nan=False, separators=(",", ":"))
