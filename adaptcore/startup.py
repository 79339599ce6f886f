"""Starting a process of our own quickly."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _loading(without: str) -> Iterator[None]:
    """For importing a library, without an optional part that it would load and we never use."""
    hidden = sys.modules.setdefault(without, None) is None  # type: ignore[arg-type]
    gc.disable()  # imports make no garbage, yet looking for it takes a third of their time
    try:
        yield
    finally:
        if hidden:
            del sys.modules[without]
        gc.freeze()
        gc.enable()


def load_streamlit() -> None:
    with _loading(without="plotly.graph_objects"):
        import streamlit.web.cli  # noqa: F401


def load_algorithms() -> None:
    with _loading(without="scipy.linalg"):
        from adaptcore import catalog, simd  # noqa: F401

        simd.start_numba()
