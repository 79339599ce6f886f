"""Pins: named settings whose results stay beside the present one."""

import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab import charts, comparing, links
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.settings import BaseSettings, write
from adaptcore.lab.study import Result
from adaptcore.lab.sweep_settings import Sweepable
from adaptcore.ui import visits
from adaptcore.ui.controls import Controls

MOST_SCORES = 3  # columns that fit beside the settings on a projector


@dataclass(frozen=True)
class Pinned:
    """A pin's result in the present view, and its board; or `trouble`, the reason why it has none."""

    pin: links.Pin
    result: Result | None = None
    board: Board | None = None
    trouble: str = ""


def _made_with(controls: Controls) -> dict[BaseSettings, list[weakref.ref[Any]]]:
    """The uploads that each pin was made with. A pin does not keep them alive."""
    return st.session_state.setdefault(controls.key("pinned uploads"), {})


def button(controls: Controls, uploads: Sequence[Any], disabled: bool) -> None:
    present = [weakref.ref(upload) for upload in uploads]

    def add() -> None:
        with suppress(InputError):  # the run that follows names the cause
            settings, pins = controls.read(), controls.pins  # a slider may have moved since the button was drawn
            _made_with(controls)[settings] = present
            if len(pins) < links.MOST_PINS and all(pin.settings != settings for pin in pins):
                names = (f"Pin {number}" for number in count(1))
                pins.append(links.Pin(next(name for name in names if name not in dict(pins)), settings))

    full = len(controls.pins) >= links.MOST_PINS
    hint = "Remove a pin to make room." if full else "Keep this result, to compare with the next setting."
    st.button("Pin", key=controls.key("pin"), on_click=add, disabled=disabled or full, help=hint)


def editors(controls: Controls) -> None:
    """For each pin, a box for its name, and buttons to return to it and to remove it."""

    def rename(pin: links.Pin, key: str) -> None:
        if pin in controls.pins and (name := st.session_state[key].strip()):
            controls.pins[controls.pins.index(pin)] = pin._replace(name=name)

    def remove(pin: links.Pin) -> None:
        controls.pins[:] = [other for other in controls.pins if other != pin]

    with st.container(horizontal=True, gap="small"):
        for glyph, pin in zip(comparing.GLYPHS, controls.pins, strict=False):
            key = controls.key(f"pin-{hash(pin)}")
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
                st.text(glyph)
                st.text_input(
                    "Name of the pin",
                    pin.name,
                    links.LONGEST_NAME,
                    key,
                    on_change=rename,
                    args=(pin, key),
                    label_visibility="collapsed",
                    width=130,
                )
                st.button("Restore", f"{key}-go", on_click=controls.set, args=(pin.settings.values(),), type="tertiary")
                st.button("Unpin", f"{key}-remove", on_click=remove, args=(pin,), type="tertiary")


def run(controls: Controls, settings: BaseSettings, uploads: Sequence[Any]) -> list[Pinned]:
    def one(slot: int, pin: links.Pin) -> Pinned:
        made_with = [kept() for kept in _made_with(controls).get(pin.settings, [])]
        if pin.settings.needs_uploads and (not uploads or made_with != list(uploads)):
            return Pinned(pin, trouble="made with other files")
        try:
            wanted = pin.settings.but(**{name: value for name, value in settings.values().items() if name == "view"})
            result = visits.current().remember(f"pin {slot}", (wanted, *uploads), partial(catalog.run, wanted, uploads))
        except InputError as error:
            return Pinned(pin, trouble=str(error))
        return Pinned(pin, result, catalog.board(result))

    return [one(slot, pin) for slot, pin in enumerate(controls.pins)]


def beside(board: Board, result: Result, pinned: Sequence[Pinned]) -> Board:
    """The board with the pins drawn in, and a table of their scores that says what could not be drawn."""
    if not pinned:
        return board
    scores = list(_scores(result))[:MOST_SCORES]
    rows = [["Now", "", *(_scores(result)[name] for name in scores), "" if result.ok else "doubtful"]]
    for slot, one in enumerate(pinned):
        remarks = [one.trouble]
        if one.result and one.board:
            board, drawn = comparing.with_pinned(board, one.board, one.pin.name, slot)
            remarks = ["" if one.result.ok else "doubtful", "" if drawn else "nothing to draw in this view"]
        own = _scores(one.result) if one.result else {}
        rows.append(
            [
                f"{comparing.GLYPHS[slot]} {one.pin.name}",
                _differences(one.pin.settings, result.settings),
                *(own.get(name, "–") for name in scores),
                "; ".join(filter(None, remarks)),
            ]
        )
    table = dict(zip(("pin", "differs in", *scores, "remark"), zip(*rows, strict=True), strict=True))
    return board.with_panels([*board.panels, Panel("Pins", table=dict(table))])


def _differences(pinned: BaseSettings, now: BaseSettings) -> str:
    differing = (
        f"{name} = {write(value)}"
        for name, value in pinned.values().items()
        if name not in Sweepable.specs() and value != getattr(now, name)
    )
    return ", ".join(differing) or "nothing"


def _scores(result: Result) -> dict[str, str]:
    estimates = {name: score.estimate for name, score in getattr(result, "scores", dict)().items()}
    return {
        name: charts.cell(estimate.value) + (f" ± {estimate.margin:.2g}" if estimate.margin > 0 else "")
        for name, estimate in estimates.items()
    }
