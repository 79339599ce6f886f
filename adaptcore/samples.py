"""The sample pictures. assets/samples/CREDITS.md gives their sources."""

from functools import cache

from adaptcore.core.errors import InputError
from adaptcore.files import read_file
from adaptcore.files.images import Picture, decode
from adaptcore.files.locations import APP_FOLDER

FOLDER = APP_FOLDER / "assets" / "samples"

PHOTOGRAPHS = ("astronaut", "cat", "coffee", "rocket", "hubble", "camera", "brick", "grass")


def has_lenna() -> bool:
    return (FOLDER / "lenna.png").exists()


@cache
def sample(name: str) -> Picture:
    if name == "lenna" and not has_lenna():
        raise InputError("image: Lenna has been removed from this installation. Choose another picture.")
    return decode(read_file(FOLDER / f"{name}.png"))
