"""Keeping BLAS on one thread. Its others gain nothing on thin matrices, and then spin on cores that OpenCV needs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds
_limiting = threading.Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so only the first of several callers sets it, and restores what it found."""
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()
