"""The sample pictures. assets/samples/CREDITS.md gives their sources."""

from functools import cache
from pathlib import Path

from adaptcore.errors import InputError
from adaptcore.files import read_file
from adaptcore.images import Picture, decode

# app.py, pages/ and assets/ lie beside the package in a checkout, and inside it once installed.
_CHECKOUT, _INSTALLED = Path(__file__).parent.parent, Path(__file__).with_name("site")
APP_FOLDER = _INSTALLED if _INSTALLED.is_dir() else _CHECKOUT
FOLDER = APP_FOLDER / "assets" / "samples"

PHOTOGRAPHS = ("astronaut", "cat", "coffee", "rocket", "hubble", "camera", "brick", "grass")


def has_lenna() -> bool:
    return (FOLDER / "lenna.png").exists()


@cache
def sample(name: str) -> Picture:
    if name == "lenna" and not has_lenna():
        raise InputError("image: Lenna has been removed from this installation. Choose another picture.")
    return decode(read_file(FOLDER / f"{name}.png"))
