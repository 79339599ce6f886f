import asyncio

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
