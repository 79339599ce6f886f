"""Drags ask for frames without pause, so they take turns on the cores."""

import asyncio
from collections.abc import Awaitable

from adaptcore.core.threads import WORKERS

LONGEST_TURN = 0.15  # seconds; most frames take a tenth of this, and a slow one then lets the next start

_lanes = asyncio.Semaphore(WORKERS)


async def frame(work: Awaitable[str]) -> str:
    async with _lanes:
        working = asyncio.ensure_future(work)
        await asyncio.wait([working], timeout=LONGEST_TURN)
    return await working
