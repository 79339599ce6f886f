"""Progress reports from any depth of a computation, to whoever is waiting for it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[float, str], object]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watch(listener: Listener | None) -> Iterator[None]:
    """Call listener(fraction, stage) as this thread's work advances. If it raises, the work stops."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)


def muted() -> AbstractContextManager[None]:
    """For a step whose own reports are not the whole's."""
    return watch(lambda fraction, stage: None)


def report(fraction: float, stage: str) -> None:
    if listener := _listener.get():
        listener(fraction, stage)


@contextmanager
def part(index: int, count: int, stage: str, length: int = 1) -> Iterator[None]:
    """Report what happens inside as `length` of `count` equal parts of the whole."""
    outer = _listener.get()
    report(index / count, stage)
    with watch(outer and (lambda fraction, _: outer((index + length * fraction) / count, stage))):
        yield
