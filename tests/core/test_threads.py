import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from adaptcore.core import progress, threads


def test_work_goes_on_while_another_visitor_has_every_helper():
    holding, done = threading.Barrier(max(2, threads.WORKERS) + 1), threading.Event()

    def hold(item):
        holding.wait()
        done.wait()

    with ThreadPoolExecutor(1) as other_visitor:
        other_visitor.submit(threads.gather, hold, range(holding.parties - 1))
        holding.wait()
        try:
            nested = threads.gather(lambda i: threads.gather(lambda j: i * j, range(3)), range(3))
        finally:
            done.set()
    assert nested == [[0, 0, 0], [0, 1, 2], [0, 2, 4]]


def test_the_first_item_to_fail_is_the_one_named_and_progress_only_rises():
    def work(item):
        progress.report(0.0, "inner")
        if item in (30, 38):
            raise KeyError(item)

    fractions = []
    with pytest.raises(KeyError, match="30"), progress.watch(lambda fraction, stage: fractions.append(fraction)):
        threads.gather(work, range(40))
    assert len(fractions) == 30 and fractions == sorted(fractions)
