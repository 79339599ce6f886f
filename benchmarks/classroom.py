"""A class on loopback, each changing a setting every three seconds. CLASS_SIZE is 100 and CLASS_SECONDS 120."""

import asyncio
import os
import random
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import psutil

from benchmarks.serving import serve
from benchmarks.tab import Tab, fetch_page
from benchmarks.timing import duration, row

VISITORS, SECONDS = int(os.environ.get("CLASS_SIZE", 100)), float(os.environ.get("CLASS_SECONDS", 120))
INTERVAL, ARRIVAL_SECONDS = 3.0, 20.0
SLIDING = 0.8  # the share of changes that are made with a slider
PAGES = ("minor-components", "stability", "image-mca", "separate", "ica-convergence", "sparse-filter")
HEAVIEST = {
    "sparse-filter": "trials=400&samples=20000&taps=128",  # just inside the limit on work
    "minor-components": "trials=1000&steps=50000&n=24&r=6&eta=0.001&view=several",
}


async def attend(url: str, number: int, seconds: float, sliding: float) -> tuple[float, list[tuple[float, float]], int]:
    """Seconds to open the page, each change's seconds to its chart and to the settled page, and the errors."""
    chance, page, clicks = random.Random(number + seconds), PAGES[number % len(PAGES)], []
    await asyncio.sleep(chance.uniform(0, ARRIVAL_SECONDS))
    start = time.perf_counter()
    await asyncio.to_thread(fetch_page, url, page)
    # A seed each, so that nobody's result is in the cache because of somebody else.
    async with Tab.open(url, page, f"seed={random.randrange(10**6)}") as tab:
        opening = time.perf_counter() - start
        for _ in range(int(seconds / INTERVAL)):
            change = tab.click(tab.choose(chance), by_slider=chance.random() < sliding)
            clicks.append(asyncio.create_task(change))  # whether or not the last was answered
            await asyncio.sleep(INTERVAL)
        waits = await asyncio.gather(*clicks)
    return opening, waits, tab.errors


async def hog(url: str, page: str) -> None:
    """Asks for the page's heaviest work, again and again."""
    for seed in count():
        async with Tab.open(url, page, f"{HEAVIEST[page]}&seed={seed}"):
            pass


async def drag(url: str, page: str) -> None:
    """Asks for frames as a hand that never rests would."""
    async with Tab.open(url, page) as tab:
        chance = random.Random(0)
        while True:
            await tab.frame(tab.choose(chance))


async def lesson(
    title: str, url: str, server: psutil.Process, seconds: float, *beside: Awaitable[None], sliding: float = SLIDING
) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(VISITORS))  # for fetching pages at once
    others, memory = [asyncio.ensure_future(other) for other in beside], 0
    everyone = asyncio.gather(*(attend(url, number, seconds, sliding) for number in range(VISITORS)))
    server.cpu_percent()
    while not everyone.done():
        await asyncio.wait([everyone], timeout=1)
        memory = max(memory, server.memory_info().rss)
    for other in others:
        if not other.cancel():
            other.result()  # it has failed
    openings, waits, errors = zip(*everyone.result(), strict=True)
    charts, settled = np.concatenate(waits).T
    row(
        f"{seconds:.0f} s, {title}",
        sum(errors),
        *(", ".join(map(duration, np.quantile(times, [0.5, 0.95]))) for times in (openings, charts, settled)),
        f"{(charts < 1).mean():.1%}, {(settled < 1).mean():.1%}",
        f"{server.cpu_percent() / 100:.1f}",
        f"{memory / 1e6:.0f} MB",
    )


def main() -> None:
    with serve() as (url, pid):
        server = psutil.Process(pid)
        times = (f"{what}: median, 95th percentile" for what in ("opening", "new chart", "settled page"))
        row(f"{VISITORS} visitors", "errors", *times, "chart, page within 1 s", "cores in use", "peak memory")
        asyncio.run(lesson("from a cold start", url, server, SECONDS))
        asyncio.run(lesson("menus and buttons only", url, server, SECONDS / 4, sliding=0))
        for page in HEAVIEST:
            asyncio.run(lesson(f"beside the heaviest request to /{page}", url, server, SECONDS / 4, hog(url, page)))
        dragging = (drag(url, page) for page in PAGES)
        asyncio.run(lesson("beside six more who drag without pause", url, server, SECONDS / 4, *dragging))
        time.sleep(3)
        row("processor use 3 s after everyone has left", f"{server.cpu_percent(2):.0f}%")


if __name__ == "__main__":
    main()
