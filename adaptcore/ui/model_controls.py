"""Sliders for the eigenvalues and weights of the two simulated minor-component pages."""

from contextlib import suppress
from typing import Any

import streamlit as st

from adaptcore.core.errors import InputError
from adaptcore.mca.notation import subscript
from adaptcore.ui.controls import Controls


def show(controls: Controls) -> None:
    _show_list(controls, "The data's eigenvalues", "n", "spectrum", "λ", "eigenvalue")
    _show_list(controls, "The columns and their weights", "r", "weights", "d", "weight")


def _show_list(controls: Controls, title: str, count: str, name: str, symbol: str, meaning: str) -> None:
    """The list keeps its length when the count moves, so that moving it back gives the same problem."""

    def spell_out() -> None:
        with suppress(InputError):  # the board names the cause
            model: Any = controls.read()
            controls.set({name: (model.eigenvalues if name == "spectrum" else model.d).tolist()})

    folder = st.expander(title, key=controls.key(title), on_change="rerun")
    if folder.open:
        with folder:
            controls.show(count)
            stored, needed = len(controls.specs[name].read(name, controls[name])), controls[count]
            controls.show_entries(name, lambda i: f"{symbol}{subscript(i + 1)} · {meaning}")
            if stored != needed:
                st.caption(f"These {stored} are stretched to {needed} values.")
                st.button(f"Set each of the {needed}", on_click=spell_out, key=controls.key(f"{name}-each"))
