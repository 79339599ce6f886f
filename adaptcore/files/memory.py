"""Announcing how much memory a job will take, so that a server can make it wait its turn."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

Admission = Callable[[int], AbstractContextManager[object]]

admission: ContextVar[Admission] = ContextVar("admission", default=lambda size: nullcontext())


def reserve(size: float) -> AbstractContextManager[object]:
    """Hold room for a job that takes `size` bytes at its peak. Under a server this can wait, or raise InputError."""
    return admission.get()(int(size))
