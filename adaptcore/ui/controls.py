"""A page's settings as widgets, kept in the address and across changes of page."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from adaptcore.core.errors import InputError
from adaptcore.lab import links
from adaptcore.lab.settings import BaseSettings, write
from adaptcore.ui import chrome, sliders, visits
from adaptcore.ui.components import component

ENTRY_STEP = 0.01

_address = component("address", "address.js")


class Controls:
    """The session's state is the only copy of the settings and pins. Lists of numbers are held as their text.

    `consulted` names the settings that this run's layout depends on. A slider among them needs a new run.
    """

    def __init__(self, kind: type[BaseSettings]) -> None:
        self.kind, self.specs = kind, kind.specs()
        self.consulted = {spec.at_most for spec in self.specs.values() if spec.at_most}
        self._store({name: value for name, value in kind().values().items() if self.key(name) not in st.session_state})

    def key(self, name: str) -> str:
        return f"{self.kind.page}--{name}"

    def __getitem__(self, name: str) -> Any:
        self._catch_up()
        self.consulted.add(name)
        return self._held(name)

    def _held(self, name: str) -> Any:
        return st.session_state[self.key(name)]

    def set(self, values: Mapping[str, Any]) -> None:
        """Call this from a callback, or before the widgets are drawn."""
        self._catch_up()
        self._store(values)

    def read(self) -> BaseSettings:
        self._catch_up()
        return self.kind(**self._values())

    @property
    def pins(self) -> list[links.Pin]:
        self._catch_up()
        return st.session_state.setdefault(self.key("pins"), [])

    @property
    def taken(self) -> int:
        """The id of the last change from the browser that the settings include."""
        return st.session_state.get(self.key("taken"), 0)

    def _values(self) -> dict[str, Any]:
        return {
            name: spec.read(name, self._held(name)) if spec.kind == "numbers" else self._held(name)
            for name, spec in self.specs.items()
        }

    def _store(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            spec = self.specs[name]
            held = write(tuple(value)) if spec.kind == "numbers" else list(value) if spec.length[1] else value
            st.session_state[self.key(name)] = held

    def _catch_up(self) -> None:
        """Take what address.js has sent. Not in a callback of its own, which might run after a later click's."""
        sent = st.session_state.get(self.key("address"), {}).get("sent")
        if not sent or sent["id"] <= self.taken:
            return
        if sent["changes"] is None:
            self._open(dict(parse_qsl(sent["query"], keep_blank_values=True)))
        else:
            with suppress(InputError):  # another control holds a bad value, which the run names
                before = self._values()
                after = sliders.moved_values(self.kind, before, sent["changes"])
                self._store({name: value for name, value in after.items() if value != before[name]})
        st.session_state[self.key("taken")] = sent["id"]  # last, because a newer run can stop this one at any line

    def _open(self, query: Mapping[str, str]) -> None:
        values, problems = links.read_query(self.kind, query)
        pins, pin_problems = links.read_pins(self.kind, query)
        self._store(self.kind().values() | values)
        st.session_state[self.key("pins")] = pins
        if links.CLAIM_KEY in query:
            st.session_state["claim"] = query[links.CLAIM_KEY]
        chrome.report(*(f"Part of this link was refused: {problem}" for problem in problems + pin_problems))

    def open_address(self) -> None:
        """Take the settings from the address by which the visitor has just arrived, or else from address.js."""
        if "just arrived" in st.session_state:
            query = st.session_state["arrived by"] = st.query_params.to_dict()
            if query:
                self._open(query)
            del st.session_state["just arrived"]
        self._catch_up()

    def write_address(self, settings: BaseSettings | None) -> None:
        data = {
            "page": self.kind.page,
            "query": settings and links.to_query_string(settings, self.pins),
            "taken": self.taken,
            "session": visits.current().token,
            "arrivedBy": st.session_state["arrived by"],
        }
        _address(key=self.key("address"), data=data, on_sent_change=lambda: None)

    def show(self, *names: str, on_change: Callable[[], None] | None = None) -> None:
        for name in names:
            spec = self.specs[name]
            common = self._widget(name, on_change)
            if spec.kind == "slider":
                value = self._held(name)
                high = max(value, min(spec.high, self._held(spec.at_most))) if spec.at_most else spec.high
                sliders.show(self.kind.page, name, replace(spec, high=high), value, self.taken)
            elif spec.kind == "box":
                number: Any = int if spec.whole else float
                style = "%d" if spec.whole else "%g"
                st.number_input(spec.label, number(spec.low), number(spec.high), format=style, **common)
            elif spec.kind == "switch":
                st.toggle(spec.label, **common)
            elif spec.kind == "numbers":
                st.text_input(spec.label, **common)
            else:
                common |= {"options": spec.options, "format_func": spec.options.__getitem__}
                if spec.kind == "several":
                    st.multiselect(spec.label, max_selections=spec.length[1], **common)
                elif name == "view":
                    st.segmented_control(spec.label, required=True, label_visibility="collapsed", **common)
                else:
                    st.selectbox(spec.label, **common)

    def _widget(self, name: str, on_change: Callable[[], None] | None) -> dict[str, Any]:
        return {
            "key": self.key(name),
            "help": self.specs[name].help,
            "persist_state": "session",
            "on_change": on_change,
        }

    def pick(
        self, name: str, labels: Mapping[int, str], placeholder: str, on_change: Callable[[], None] | None = None
    ) -> None:
        """A list of positions, chosen among these. A stored one that is not among them shows as its number."""
        options = {position: str(position) for position in self[name]} | dict(labels)
        label, common = self.specs[name].label, self._widget(name, on_change)
        st.multiselect(label, sorted(options), format_func=options.__getitem__, placeholder=placeholder, **common)

    def show_entries(self, name: str, label: Callable[[int], str]) -> None:
        """A slider for each entry of a list of numbers; logarithmic if they cannot be zero."""
        spec = self.specs[name]
        for i, entry in enumerate(spec.parse(name, self._held(name))):
            own = replace(spec, label=label(i), step=ENTRY_STEP, log=spec.low > 0)
            sliders.show(self.kind.page, f"{name}.{i}", own, entry, self.taken)

    def show_matrix(self, name: str, label: Callable[[int, int], str]) -> None:
        """A square matrix, held by rows in a list of numbers."""
        size = math.isqrt(len(self.specs[name].parse(name, self._held(name))))
        self.show_entries(name, lambda i: label(*divmod(i, size)))
