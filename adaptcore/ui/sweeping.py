"""The Sweep view of every experiment's page: its controls, and frames that fill in."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from adaptcore import catalog
from adaptcore.core import progress
from adaptcore.core.errors import InputError
from adaptcore.lab import sweep_figures
from adaptcore.lab.sweep import Sweep
from adaptcore.lab.sweep_settings import MOST_VALUES, SWEEP, Sweepable, listed_axis, numeric, spaced_axis
from adaptcore.ui import chrome, frames, visits
from adaptcore.ui.controls import Controls

PICKER_WIDTH = 190  # pixels: all the controls fit on one line above the chart


def wanted(controls: Controls) -> bool:
    return issubclass(controls.kind, Sweepable) and controls["view"] == SWEEP


def _kept(visit: visits.Visit, settings: Sweepable, uploads: Sequence[Any]) -> Sweep:
    """With the cells from before, as long as only the score or a swept slider has changed."""
    axes = settings.axes
    fixed = {name: value for name, value in settings.values().items() if name not in (*axes, "sweep_score")}
    sweep = Sweep(catalog.experiment_for(settings).run, settings, axes, uploads)
    return replace(sweep, cells=visit.remember("sweep", (settings.page, fixed, axes, *uploads), dict))


def current(settings: Sweepable, uploads: Sequence[Any]) -> Sweep:
    """With at least one cell, which names the scores."""
    sweep = _kept(visits.current(), settings, uploads)
    while not sweep.shown and not sweep.finished:
        sweep.advance(0)
    return sweep


def frame(visit: visits.Visit, settings: Sweepable, uploads: Sequence[Any]) -> frames.Frame:
    sweep = _kept(visit, settings, uploads)
    with progress.watch(lambda fraction, stage: None):  # a slow cell is no reason to give the frame up
        sweep.advance()
    if sweep.finished and not sweep.shown:
        raise InputError(sweep.summary)
    return frames.of(catalog.board(sweep), sweep.summary, sweep.ok)


def picked(settings: Sweepable, click: Mapping[str, float]) -> Sweepable:
    """The single run at the cell nearest to a click."""
    axes = settings.axes
    nearest = {
        name: values[int(np.abs(sweep_figures.positions(axes, name) - click[name]).argmin())]
        for name, values in axes.items()
        if name in click
    }
    return settings.at(nearest)


def show_controls(controls: Controls, uploads: Sequence[Any]) -> None:
    """The settings' texts are the only state: each widget is set from them, and writes back to them."""
    with suppress(InputError):  # the board names the cause
        settings: Any = controls.read()
        row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
        with row:
            _Axis(controls, settings, "sweep_x").show("Sweep")
            _Axis(controls, settings, "sweep_y").show("and")
        with chrome.working("sweep"):
            sweep = current(settings, uploads)
        with row:
            _show_score(controls, sweep)


def _show_score(controls: Controls, sweep: Sweep) -> None:
    """A map shows one score. Curves show all the methods of a quantity."""
    titles = {name: score.title if len(sweep.axes) == 2 else score.quantity for name, score in sweep.offered.items()}
    names, key = {title: name for name, title in reversed(titles.items())}, controls.key("score-picker")
    if titles:
        st.session_state[key] = titles[sweep.shown]
        st.selectbox(
            "Score",
            dict.fromkeys(titles.values()),
            key=key,
            on_change=lambda: controls.set({"sweep_score": names.get(st.session_state[key], "")}),
        )


class _Axis:
    """The widgets for one axis: its setting, and a menu for its values."""

    def __init__(self, controls: Controls, settings: Sweepable, field: str) -> None:
        self.controls, self.settings, self.field = controls, settings, field
        self.specs = settings.sweepable()
        self.text = getattr(settings, field) or (next(iter(self.specs)) if field == "sweep_x" else "")
        self.name = self.text.partition(":")[0]

    def _widget(self, part: str, value: Any) -> str:
        key = self.controls.key(f"{self.field}-{part}")
        st.session_state[key] = value
        return key

    def show(self, label: str) -> None:
        titles = {name: spec.label for name, spec in self.specs.items()}
        titles = titles if self.field == "sweep_x" else {"": "nothing else"} | titles
        key = self._widget("name", self.name if self.name in titles else None)

        def choose() -> None:
            name = st.session_state[key]
            other = "sweep_y" if self.field == "sweep_x" else "sweep_x"
            swap = {other: self.text} if name and self.controls[other].partition(":")[0] == name else {}
            self.controls.set({self.field: name and self.settings.usual_axis(name)} | swap)

        st.selectbox(label, titles, format_func=titles.__getitem__, key=key, on_change=choose, width=PICKER_WIDTH)
        if self.name in self.specs:
            menu = st.popover("Values", key=self.controls.key(f"{self.field}-menu"), on_change="rerun")
            if menu.open:
                with menu:
                    self._show_values()

    def _show_values(self) -> None:
        try:
            values = self.settings.read_axis(self.text)[1]
        except InputError:  # from a link; these widgets are the way to mend it
            values = self.settings.read_axis(self.name)[1]
        if numeric(self.specs[self.name]):
            self._show_range(values)
        else:
            self._show_choices(values)

    def _show_choices(self, values: tuple[Any, ...]) -> None:
        options: Mapping[Any, str] = self.specs[self.name].options or {False: "off", True: "on"}
        key = self._widget(f"{self.name}-choices", list(values))

        def write() -> None:
            self.controls.set({self.field: listed_axis(self.name, st.session_state[key] or values)})

        st.pills("Choices", options, selection_mode="multi", format_func=options.__getitem__, key=key, on_change=write)

    def _show_range(self, values: tuple[Any, ...]) -> None:
        spec = self.specs[self.name]
        text = self.text if ":" in self.text else self.settings.usual_axis(self.name)
        now = {"from": values[0], "to": values[-1], "count": max(2, len(values)), "log": text.endswith(":log")}
        keys = {part: self._widget(f"{self.name}-{part}", value) for part, value in now.items()}

        def write() -> None:
            low, high, count, log = (st.session_state[key] for key in keys.values())
            if log and min(low, high) == 0:  # start where the slider's first step is
                low, high = spec.step or spec.high / MOST_VALUES, max(low, high)
            self.controls.set({self.field: spaced_axis(self.name, spec, low, high, count, log)})

        number: Any = int if spec.whole else float
        for part in ("from", "to"):
            st.number_input(
                part.capitalize(),
                number(spec.low),
                number(spec.high),
                step=number(spec.step) or None,
                format="%d" if spec.whole else "%g",
                key=keys[part],
                on_change=write,
            )
        st.number_input("Points", 2, MOST_VALUES, key=keys["count"], on_change=write)
        st.toggle("Logarithmic", key=keys["log"], on_change=write, disabled=values[0] < 0)
