"""Announcing how much memory a job will take, so that a server can make it wait its turn."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

admission: Callable[[int], AbstractContextManager[object]] = nullcontext  # a server puts its own here


def reserve(size: float) -> AbstractContextManager[object]:
    """Hold room for a job that takes `size` bytes at its peak. Under a server this can wait, or raise InputError.

    The peak includes the reservations that the job makes inside this one, also on `gather`'s threads.
    """
    return admission(int(size))
