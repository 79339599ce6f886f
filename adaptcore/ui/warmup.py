"""Compiling the kernels before a visitor needs them. `python -m adaptcore.ui.warmup` does it after installing."""

from collections.abc import Callable
from functools import partial

from adaptcore import catalog


def steps() -> list[Callable[[], object]]:
    """Each page's opening result. Running it is the surest way to compile just what the page calls."""
    return [partial(catalog.run, kind()) for kind in catalog.KINDS.values()]


if __name__ == "__main__":
    print("Compiling the algorithms…", flush=True)
    for step in steps():
        step()
