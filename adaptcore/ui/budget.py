"""Admitting jobs against the server's memory: they start, wait in a queue that they see, or are refused."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from adaptcore.core import progress, threads
from adaptcore.core.errors import InputError
from adaptcore.ui import machine

LIGHT_JOB = 64 * 2**20  # bytes; previews and drags take less, and must not wait for a full-size job
LIGHT_SHARE = 0.1  # of the limit, for the light jobs together
HEAVY_SHARE = 0.8  # for the heavy jobs and all that the server holds; the last tenth covers wrong estimates
POLL_SECONDS = 0.2  # how soon a waiting job notices that it can start, or that its visitor has moved on


@dataclass(eq=False)
class _Job:
    size: int
    around: tuple["_Job", ...]  # the smaller reservations inside which this one was made

    @property
    def heavy(self) -> bool:
        return self.size > LIGHT_JOB


_current: ContextVar[_Job | None] = ContextVar("job", default=None)

# Outside a script run, this is told the job's place in the queue, and "" when the wait is over.
listener: ContextVar[Callable[[str], object]] = ContextVar("queue listener", default=lambda text: None)


@dataclass
class Budget:
    """`make_room` frees a little more at each step, and ends when there is nothing left to free."""

    limit: float = float("inf")
    make_room: Callable[[], Iterator[object]] = lambda: iter(())
    idle: int = 0  # bytes in use with no visitor
    _running: list[_Job] = field(default_factory=list)
    _waiting: list[_Job] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def admit(self, size: int) -> Iterator[None]:
        outer = _current.get()
        if outer and size <= outer.size:
            yield
            return
        job, largest = _Job(size, (*outer.around, outer) if outer else ()), HEAVY_SHARE * self.limit - self.idle
        if job.heavy and size > largest:
            raise InputError(
                f"This needs {size / machine.GB:.2f} GB of memory, and this server can give "
                f"{max(0, largest) / machine.GB:.2f} GB. Use smaller files, or a computer with more memory."
            )
        try:
            with self._lock:
                self._waiting.insert(0 if outer else len(self._waiting), job)  # a job under way has had its turn
            self._wait(job)
            with _inside(job):
                yield
        finally:
            with self._lock:
                (self._running if job in self._running else self._waiting).remove(job)

    def check_room(self) -> None:
        """Refuse to keep more files if those that are kept fill the budget. Running jobs will give theirs back."""
        steps = self.make_room()
        while machine.memory_in_use() - sum(job.size for job in self._running.copy()) > HEAVY_SHARE * self.limit:
            _take_step(steps)

    def overflows(self, size: int) -> bool:
        """Whether it is unsafe even to receive this many bytes."""
        return machine.memory_in_use() + size > (HEAVY_SHARE + LIGHT_SHARE) * self.limit

    def _wait(self, job: _Job) -> None:
        steps = self.make_room()
        with _queue_display() as show:
            while (ahead := self._start(job)) is not None:
                if ahead:
                    show(f"Waiting for memory: {ahead} {'job is' if ahead == 1 else 'jobs are'} ahead of yours…")
                    time.sleep(POLL_SECONDS)
                else:
                    _take_step(steps)

    def _start(self, job: _Job) -> int | None:
        """Start the job if it is next and fits. Otherwise count the jobs that it waits for."""
        with self._lock:
            stalled = {outer for other in self._waiting for outer in other.around}  # waiting for them would never end
            running = [other for other in self._running if other.heavy == job.heavy and other not in stalled]
            earlier = [other for other in self._waiting[: self._waiting.index(job)] if other.heavy == job.heavy]
            wanted = job.size + sum(other.size for other in running)
            if job.heavy:  # what the running jobs have already taken counts twice, which errs on the safe side
                fits = machine.memory_in_use() + wanted <= HEAVY_SHARE * self.limit
            else:
                fits = not running or wanted <= LIGHT_SHARE * self.limit
            if earlier or not fits:
                return len(earlier) + len(running)
            self._waiting.remove(job)
            self._running.append(job)
            return None


def _take_step(steps: Iterator[object]) -> None:
    for _ in steps:
        return
    raise InputError("The server's memory is full of visitors' files. Remove some of yours, or try again later.")


@contextmanager
def _inside(job: _Job) -> Iterator[None]:
    """What this thread does, and what it hands to `gather`'s threads, is part of the job."""
    paced = threads.pacing.get()
    job_token, pacing_token = _current.set(job), threads.pacing.set(lambda work: _inside(job)(paced(work)))
    try:
        yield
    finally:
        threads.pacing.reset(pacing_token)
        _current.reset(job_token)


@contextmanager
def _queue_display() -> Iterator[Callable[[str], object]]:
    """In a script run, a line at the foot of the window. Showing it also lets a run or a drag give up."""
    in_run, line, shown = get_script_run_ctx(suppress_warning=True), cache(lambda: st.bottom.empty()), False

    def show(text: str) -> None:
        nonlocal shown
        shown = True
        if in_run:
            line().info(text)
        else:
            listener.get()(text)
            progress.report(0.0, text)

    try:
        yield show
    finally:
        if shown:
            line().empty() if in_run else listener.get()("")


shared = Budget()
