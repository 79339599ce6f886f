import asyncio
from types import SimpleNamespace

import pytest

from adaptcore.ui import turns


def test_one_visitor_s_slow_frame_does_not_hold_up_the_next(monkeypatch):
    async def two_frames():
        monkeypatch.setattr(turns, "_lanes", asyncio.Semaphore(1))
        order, quick_done = [], asyncio.Event()

        async def slow():
            await quick_done.wait()
            order.append("slow")

        async def quick():
            order.append("quick")
            quick_done.set()

        await asyncio.wait_for(asyncio.gather(turns.frame(slow()), turns.frame(quick())), 60)
        return order

    assert asyncio.run(two_frames()) == ["quick", "slow"]


@pytest.fixture
def clock(monkeypatch):
    def sleep(seconds):
        made.now += seconds
        if made.now >= made.frames_done:
            turns._frames_waiting.clear()

    made = SimpleNamespace(now=0.0, frames_done=0.0, sleep=sleep, monotonic=lambda: made.now)
    monkeypatch.setattr(turns, "time", made)
    monkeypatch.setattr(turns, "_frames_waiting", {})
    monkeypatch.setattr(turns, "_last_run", turns._last_run)
    return made


@pytest.mark.parametrize(
    ("frame_has_waited", "frames_done", "delay"),
    [(0.1, 2, 0), (0.5, 2, 2), (0.5, 99, turns.LONGEST_DELAY)],
    ids=["frames keep up", "frames are behind", "they stay behind"],
)
def test_the_run_after_a_release_waits_only_while_frames_are_behind(clock, frame_has_waited, frames_done, delay):
    turns._frames_waiting["frame"], clock.frames_done = -frame_has_waited, frames_done
    turns.wait_to_settle(lambda: None)
    assert clock.now == pytest.approx(delay, abs=0.02)


def test_runs_settle_one_at_a_time_and_a_replaced_one_takes_no_turn(clock):
    def replaced():
        raise InterruptedError

    with pytest.raises(InterruptedError):
        turns.wait_to_settle(replaced)
    turns.wait_to_settle(lambda: None)
    assert clock.now == 0
    turns.wait_to_settle(lambda: None)  # the first, which is this thread, is still running
    assert clock.now == pytest.approx(turns.LONGEST_TURN, abs=0.02)
