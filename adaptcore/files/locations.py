"""Where the app's own files lie."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

# app.py, pages/ and assets/ lie beside the package in a checkout, and inside it once installed.
_CHECKOUT, _INSTALLED = Path(__file__).parents[2], Path(__file__).parents[1] / "site"
APP_FOLDER = _INSTALLED if _INSTALLED.is_dir() else _CHECKOUT


def plotly_script() -> Traversable:
    return files("plotly") / "package_data" / "plotly.min.js"
