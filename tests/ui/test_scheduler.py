from contextlib import ExitStack

import pytest

from adaptcore.core import threads
from adaptcore.ui import scheduler


class Clock:
    now = 100.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.parametrize(
    ("age", "other_visitor", "working", "waiting"),
    [(5, False, 0.1, 0), (0.2, True, 0.1, 0), (5, True, 0.1, 0.4), (5, True, 0.5, 0.5)],
    ids=["alone", "short itself", "in proportion to its work", "until the other is long too"],
)
def test_long_work_waits_for_short_requests(monkeypatch, age, other_visitor, working, waiting):
    monkeypatch.setattr(scheduler, "time", clock := Clock())
    with ExitStack() as requests:
        requests.enter_context(scheduler.request())
        work = threads.pacing.get()(clock.sleep)
        clock.sleep(age)
        if other_visitor:
            requests.enter_context(scheduler.request())
        start = clock.now
        work(working)
    assert clock.now - start - working == pytest.approx(waiting, abs=0.011)
