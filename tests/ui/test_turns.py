import asyncio
import threading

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


@pytest.mark.parametrize(("turn", "order"), [(60, ["first", "second"]), (0.01, ["second", "first"])])
def test_a_script_run_waits_for_the_one_before_unless_that_is_slow(monkeypatch, turn, order):
    monkeypatch.setattr(turns, "WORKERS", 1)
    monkeypatch.setattr(turns, "LONGEST_TURN", turn)
    ended = []
    second = threading.Thread(target=turns.script_run()(lambda: ended.append("second")))
    with turns.script_run():
        second.start()
        second.join(0.2 if turn > 1 else 60)
        ended.append("first")
    second.join()
    assert ended == order
