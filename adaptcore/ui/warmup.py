"""Compiling the kernels before a visitor needs them. `python -m adaptcore.ui.warmup` does it after installing."""

from collections.abc import Callable
from functools import partial

from adaptcore import catalog
from adaptcore.ica import chapter as ica
from adaptcore.lab.settings import BaseSettings
from adaptcore.mca import chapter as mca
from adaptcore.sparse import chapter as sparse
from adaptcore.ui import overview


def _open(kind: type[BaseSettings]) -> None:
    catalog.board(catalog.run(kind()))


def steps() -> list[Callable[[], object]]:
    """What each page opens with. Running it is the surest way to compile just what the page calls."""
    figures = [partial(step.draw, step.start) for family in (mca, ica, sparse) for step in family.CHAPTER.steps]
    return [overview.board, *(partial(_open, kind) for kind in catalog.KINDS.values()), *figures]


if __name__ == "__main__":
    print("Compiling the algorithms…", flush=True)
    for step in steps():
        step()
