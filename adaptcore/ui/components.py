"""Registering our browser glue with Streamlit."""

from pathlib import Path
from typing import Any

import streamlit as st


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def component(name: str, *scripts: str, style: str | None = None) -> Any:
    code = "\n".join(map(_text, scripts))
    # Not isolated, because Plotly and style.css work through the document.
    return st.components.v2.component(f"adaptcore_{name}", js=code, css=style and _text(style), isolate_styles=False)
