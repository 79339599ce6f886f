import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from adaptcore.core import progress, threads


@pytest.fixture
def busy_helpers():
    holding, done = threading.Barrier(max(2, threads.WORKERS) + 1), threading.Event()

    def hold(item):
        holding.wait()
        done.wait()

    with ThreadPoolExecutor(1) as other_visitor:
        other_visitor.submit(threads.gather, hold, range(holding.parties - 1))
        holding.wait()
        yield
        done.set()


def test_work_goes_on_while_another_visitor_has_every_helper(busy_helpers):
    nested = threads.gather(lambda i: threads.gather(lambda j: i * j, range(3)), range(3))
    assert nested == [[0, 0, 0], [0, 1, 2], [0, 2, 4]]


def test_finished_work_keeps_no_data_while_the_helpers_are_busy(busy_helpers):
    pictures = [np.ones(3), np.ones(4)]
    alive = list(map(weakref.ref, pictures))
    assert threads.gather(np.sum, pictures) == [3, 4]
    del pictures
    assert [one() for one in alive] == [None, None]


def test_the_first_item_to_fail_is_the_one_named_and_progress_only_rises():
    def work(item):
        progress.report(0.0, "inner")
        if item in (30, 38):
            raise KeyError(item)

    fractions = []
    with pytest.raises(KeyError, match="30"), progress.watch(lambda fraction, stage: fractions.append(fraction)):
        threads.gather(work, range(40))
    assert len(fractions) == 30 and fractions == sorted(fractions)
