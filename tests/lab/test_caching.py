import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from adaptcore.core import progress
from adaptcore.lab.caching import shared


class Slow:
    """A shared function whose first call lasts until it is let go."""

    def __init__(self, first_fails=False):
        self.calls, self.started, self.let_go = [], threading.Event(), threading.Event()

        @shared(2)
        def square(x):
            self.calls.append(x)
            if not self.started.is_set():
                self.started.set()
                self.let_go.wait()
                if first_fails:
                    raise TimeoutError
            return x * x

        self.square = square

    def meanwhile(self, x, on_waiting):
        """Start square(3) on another thread, then call square(x) here."""
        with ThreadPoolExecutor(1) as pool:
            self.first = pool.submit(self.square, 3)
            self.started.wait()
            try:
                with progress.watch(lambda fraction, stage: on_waiting()):
                    return self.square(x)
            finally:
                self.let_go.set()


def test_a_second_caller_waits_for_the_first_one_s_result():
    slow = Slow()
    assert slow.meanwhile(3, slow.let_go.set) == slow.first.result() == 9
    assert slow.calls == [3]


def test_it_takes_over_when_the_first_one_leaves():
    slow = Slow(first_fails=True)
    assert slow.meanwhile(3, slow.let_go.set) == 9
    assert isinstance(slow.first.exception(), TimeoutError)


def test_it_can_leave_while_it_waits():
    def leave():
        raise KeyError

    slow = Slow()
    with pytest.raises(KeyError):
        slow.meanwhile(3, leave)
    assert slow.first.result() == 9


def test_other_arguments_do_not_wait_and_the_cache_is_bounded():
    slow = Slow()
    assert slow.meanwhile(4, lambda: pytest.fail("it waited")) == 16
    assert [slow.square(x) for x in (4, 5, 3)] == [16, 25, 9]
    assert slow.calls == [3, 4, 5, 3]
