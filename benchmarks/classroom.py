"""Thirty visitors on loopback, over Streamlit's own WebSocket. CLASS_SECONDS sets the length, by default 300."""

import asyncio
import json
import os
import random
import time
from collections.abc import Awaitable
from itertools import count
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from adaptcore import catalog
from benchmarks.serving import serve
from benchmarks.timing import duration, row

VISITORS, INTERVAL = 30, 3.0
MAIN_SLIDERS = ("p ", "η ", "λ ", "α ", "Sparsity", "Start", "Mix")
HEAVIEST = {
    "sparse-filter": "trials=400&samples=20000&taps=128",  # just inside the limit on work
    "minor-components": "trials=1000&steps=50000&n=24&r=6&eta=0.001&view=several",
}


class Visitor:
    def __init__(self, socket: ClientConnection, page: str, query: str = "") -> None:
        self.socket, self.request, self.errors = socket, BackMsg(), 0
        self.request.rerun_script.page_name, self.request.rerun_script.query_string = page, query
        self.sliders: dict[str, Any] = {}
        self.board = b""

    @staticmethod
    def connect(url: str) -> connect:
        return connect(
            url.replace("http", "ws") + "/_stcore/stream",
            subprotocols=[Subprotocol("streamlit")],
            max_size=None,
            proxy=None,
        )

    async def rerun(self) -> float:
        """Seconds until the run has finished. One without a board, or with an exception, is an error."""
        start, self.board = time.perf_counter(), b""
        await self.socket.send(self.request.SerializeToString())
        while (message := ForwardMsg.FromString(await self.socket.recv(decode=False))).WhichOneof(
            "type"
        ) != "script_finished":
            element = message.delta.new_element
            kind = element.WhichOneof("type")
            self.board = element.bidi_component.bytes or self.board
            self.errors += kind == "exception"
            if kind == "slider" and element.slider.label.startswith(MAIN_SLIDERS):
                self.sliders[element.slider.id] = element.slider
            if message.HasField("page_info_changed"):
                self.request.rerun_script.query_string = message.page_info_changed.query_string
        self.errors += not self.board
        return time.perf_counter() - start

    def move_a_slider(self, chance: random.Random) -> None:
        slider, states = chance.choice(list(self.sliders.values())), self.request.rerun_script.widget_states.widgets
        state = next((state for state in states if state.id == slider.id), None) or states.add(id=slider.id)
        state.double_array_value.data[:] = [
            round(slider.min + slider.step * chance.randint(0, round((slider.max - slider.min) / slider.step)), 6)
        ]


async def attend(url: str, number: int, seconds: float) -> tuple[list[float], int]:
    chance, pages = random.Random(number), list(catalog.EXPERIMENTS)
    await asyncio.sleep(chance.uniform(0, INTERVAL))
    async with Visitor.connect(url) as socket:
        # A seed each, so that nobody's result is in the cache because of somebody else.
        visitor = Visitor(socket, pages[number % len(pages)], f"seed={chance.randrange(10**6)}")
        waits = [await visitor.rerun()]
        for _ in range(int(seconds / INTERVAL)):
            visitor.move_a_slider(chance)
            waits.append(await visitor.rerun())
            await asyncio.sleep(max(0, INTERVAL - waits[-1]))
        return waits, visitor.errors


async def hog(url: str, page: str) -> None:
    """Asks for the page's heaviest work, again and again."""
    async with Visitor.connect(url) as socket:
        for seed in count():
            await Visitor(socket, page, f"{HEAVIEST[page]}&seed={seed}").rerun()


async def drag(url: str, page: str) -> None:
    """Asks for frames of the page's first slider, as a hand that never rests would."""
    async with Visitor.connect(url) as socket, connect(url.replace("http", "ws") + "/live/frames", proxy=None) as live:
        await (visitor := Visitor(socket, page)).rerun()
        board, chance = json.loads(visitor.board), random.Random(0)
        name, value = next(iter(board["sliders"].values()))
        while True:
            moved = {name: type(value)(value * chance.uniform(0.5, 1))}
            await live.send(json.dumps({"token": board["token"], "values": moved, "playhead": 1}))
            await live.recv()


async def lesson(title: str, url: str, server: psutil.Process, seconds: float, *beside: Awaitable[None]) -> None:
    others = [asyncio.ensure_future(other) for other in beside]
    everyone, memory = asyncio.gather(*(attend(url, number, seconds) for number in range(VISITORS))), []
    while not everyone.done():
        await asyncio.wait([everyone], timeout=seconds / 5)
        memory.append(f"{server.memory_info().rss / 1e6:.0f}")
    for other in others:
        if not other.cancel():
            other.result()  # it has failed
    waits, errors = zip(*everyone.result(), strict=True)
    answers = np.concatenate(waits)
    row(
        f"{seconds:.0f} s, {title}",
        answers.size,
        sum(errors),
        *map(duration, np.quantile(answers, [0.5, 0.95])),
        f"{(answers < 1).mean():.1%}",
        " ".join(memory),
    )


def main() -> None:
    with serve() as (url, pid):
        server = psutil.Process(pid)
        row("class", "requests", "errors", "median", "95th percentile", "within 1 s", "memory (MB) over time")
        asyncio.run(lesson("from a cold start", url, server, float(os.environ.get("CLASS_SECONDS", 300))))
        for page in HEAVIEST:
            asyncio.run(lesson(f"beside the heaviest request to /{page}", url, server, 45, hog(url, page)))
        dragging = (drag(url, page) for page in catalog.EXPERIMENTS)
        asyncio.run(lesson("beside six more who drag without pause", url, server, 45, *dragging))
        time.sleep(3)
        row("processor use 3 s after everyone has left", f"{server.cpu_percent(2):.0f}%")
