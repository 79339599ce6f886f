"""A cache for results that many visitors ask for at the same moment."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from adaptcore.core import progress

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

PATIENCE = 0.1  # seconds between a waiter's chances to leave


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    outcome: list[Any] = field(default_factory=list)


def shared(most: int) -> Callable[[Callable[Arguments, Outcome]], Callable[Arguments, Outcome]]:
    """Like lru_cache, but a second caller waits for the first, and takes over if that one stops."""

    def decorate(compute: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
        @lru_cache(maxsize=most)
        def entry_for(key: Hashable) -> _Entry:
            return _Entry()

        @wraps(compute)
        def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
            entry = entry_for((args, tuple(kwargs.items())))
            while not entry.lock.acquire(timeout=PATIENCE):
                progress.report(0.0, "Waiting for the same work, already under way")
            try:
                if not entry.outcome:
                    entry.outcome.append(compute(*args, **kwargs))
                return entry.outcome[0]
            finally:
                entry.lock.release()

        return cached

    return decorate
