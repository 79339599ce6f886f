"""A page's settings as widgets, kept in the address and across changes of page."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from adaptcore.core.errors import InputError
from adaptcore.lab import links
from adaptcore.lab.settings import BaseSettings, write

ADDRESS_LAG_SECONDS = 1.0


class Controls:
    """The widgets' own state is the only copy of the settings. Lists of numbers are held as their text."""

    def __init__(self, kind: type[BaseSettings]) -> None:
        self.kind, self.specs = kind, kind.specs()
        self.sliders: dict[str, tuple[str, float]] = {}
        self.set({name: value for name, value in kind().values().items() if self.key(name) not in st.session_state})

    def key(self, name: str) -> str:
        return f"{self.kind.page}--{name}"

    def __getitem__(self, name: str) -> Any:
        return st.session_state[self.key(name)]

    def set(self, values: Mapping[str, Any]) -> None:
        """Call this from a callback, or before the widgets are drawn."""
        for name, value in values.items():
            kind = self.specs[name].kind
            st.session_state[self.key(name)] = (
                write(value) if kind == "numbers" else list(value) if kind == "several" else value
            )

    def read(self) -> BaseSettings:
        return self.kind(
            **{
                name: spec.parse(name, self[name]) if spec.kind == "numbers" else self[name]
                for name, spec in self.specs.items()
            }
        )

    def open_address(self) -> list[str]:
        """Take the settings from the address if the visitor has just arrived by it. Returns what was refused."""
        query = st.query_params.to_dict()
        page, written, state, at = st.session_state.get("address", ("", {}, {}, -math.inf))
        # Just after a change, the browser may still send the address from before it.
        settled = state == self._state() and time.monotonic() - at > ADDRESS_LAG_SECONDS
        if not query or (page == self.kind.page and (query == written or not settled)):
            return []
        values, problems = links.read_query(self.kind, query)
        self.set(self.kind().values() | values)
        return problems

    def write_address(self, settings: BaseSettings) -> None:
        query = links.to_query(settings)
        at = st.session_state.get("address", (-math.inf,))[-1]
        if query != st.query_params.to_dict():
            st.query_params.from_dict(query)
            at = time.monotonic()
        st.session_state["address"] = (self.kind.page, query, self._state(), at)

    def _state(self) -> dict[str, Any]:
        return {name: self[name] for name in self.specs}

    def show(self, *names: str, on_change: Callable[[], None] | None = None) -> None:
        for name in names:
            spec = self.specs[name]
            common: dict[str, Any] = {
                "key": self.key(name),
                "help": spec.help,
                "persist_state": "session",
                "on_change": on_change or self._obey_caps,
            }
            number: Any = int if spec.whole else float
            if spec.kind == "slider":
                high = max(self[name], min(spec.high, self[spec.at_most])) if spec.at_most else spec.high
                decimals = max(0, -math.floor(math.log10(spec.step)))
                if spec.at_most and st.session_state.get(cap := self.key(f"{name}-cap")) != high:
                    st.session_state[cap] = high
                    self.set({name: self[name]})  # a new range makes a new widget
                st.slider(
                    spec.label,
                    number(spec.low),
                    number(high),
                    step=number(spec.step),
                    format=f"%.{decimals}f",
                    **common,
                )
                self.sliders[self.key(name)] = name, self[name]
            elif spec.kind == "box":
                st.number_input(
                    spec.label,
                    number(spec.low),
                    number(spec.high),
                    format="%d" if spec.whole else "%g",
                    **common,
                )
            elif spec.kind == "switch":
                st.toggle(spec.label, **common)
            elif spec.kind == "numbers":
                st.text_input(spec.label, **common)
            elif spec.kind == "several":
                st.multiselect(
                    spec.label,
                    spec.options,
                    format_func=spec.options.__getitem__,
                    max_selections=spec.length[1],
                    **common,
                )
            elif name == "view":
                st.segmented_control(
                    spec.label,
                    spec.options,
                    format_func=spec.options.__getitem__,
                    required=True,
                    label_visibility="collapsed",
                    **common,
                )
            else:
                st.selectbox(spec.label, spec.options, format_func=spec.options.__getitem__, **common)

    def _obey_caps(self) -> None:
        self.set(
            {
                name: self[spec.at_most]
                for name, spec in self.specs.items()
                if spec.at_most and self[name] > self[spec.at_most]
            }
        )

    def show_matrix(self, name: str, label: Callable[[int, int], str]) -> None:
        """A square matrix, held by rows in a list of numbers, as a grid of sliders."""
        spec = self.specs[name]
        entries = spec.parse(name, self[name])
        keys, size = [self.key(f"{name}-{i}-of-{len(entries)}") for i in range(len(entries))], math.isqrt(len(entries))

        def collect(moved: int) -> None:
            now = spec.parse(name, self[name])
            if len(now) == len(keys):
                self.set({name: (*now[:moved], st.session_state[keys[moved]], *now[moved + 1 :])})

        for i, (key, entry) in enumerate(zip(keys, entries, strict=True)):
            row, column = divmod(i, size)
            if column % 3 == 0:
                places = st.columns(min(size, 3))
            if st.session_state.get(key) != entry:
                st.session_state[key] = entry
            places[column % 3].slider(
                label(row, column), float(spec.low), float(spec.high), step=0.01, key=key, on_change=collect, args=(i,)
            )
            self.sliders[key] = f"{name}.{i}", entry


def dragged(
    settings: BaseSettings, sliders: Mapping[str, tuple[str, float]], moved: Mapping[str, float]
) -> BaseSettings:
    """The settings with sliders moved. `name.3` is entry 3 of a list."""
    values, offered = settings.values(), {name for name, _ in sliders.values()}
    for target, value in moved.items():
        if target not in offered:
            raise InputError("That slider is not on this page.")
        name, _, index = target.partition(".")
        values[name] = (*values[name][: int(index)], value, *values[name][int(index) + 1 :]) if index else value
    for name, spec in settings.specs().items():
        if spec.at_most:
            values[name] = min(
                spec.check(name, values[name]), settings.spec(spec.at_most).check(spec.at_most, values[spec.at_most])
            )
    return type(settings)(**values)
