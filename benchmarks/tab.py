"""A browser tab's traffic without the browser, so that a hundred fit beside the server.

It sends what Chromium was recorded to send: Streamlit's script runs, and the board's frames and pings.
"""

import asyncio
import json
import random
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

PING_SECONDS = 2.0  # as in board.js
CLICK_SECONDS = 0.1  # from press to release


def fetch_page(url: str, page: str) -> None:
    """The page, and the scripts and styles that it names, as with an empty cache."""
    get = build_opener(ProxyHandler({})).open
    for name in re.findall(r'(?:src|href)="(?:\./)?((?:static|live)/[^"]+)"', get(f"{url}/{page}").read().decode()):
        get(Request(f"{url}/{name}", headers={"Accept-Encoding": "gzip"})).read()


class Tab:
    def __init__(self, url: str, page: str, query: str, *sockets: ClientConnection) -> None:
        self.stream, self.frames, self.pings = sockets
        self.message, self.errors = BackMsg(), 0
        self.request = self.message.rerun_script
        self.request.page_name, self.request.query_string, self.request.context_info.url = page, query, f"{url}/{page}"
        self.sliders: dict[str, dict[str, Any]] = {}
        self.board: dict[str, str] = {}
        self.address, self.changes = "", dict[str, float]()  # the changes that no finished run has shown yet
        self.sent, self.settled, self.finished = 0, -1, asyncio.Condition()
        self.asking = asyncio.Lock()  # for one frame at a time

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str, page: str, query: str = "") -> AsyncIterator["Tab"]:
        ws = url.replace("http", "ws")
        options: dict[str, Any] = {"max_size": None, "proxy": None, "open_timeout": None, "ping_interval": None}
        async with (
            connect(f"{ws}/_stcore/stream", subprotocols=[Subprotocol("streamlit")], **options) as stream,
            connect(f"{ws}/live/frames", **options) as frames,
            connect(f"{ws}/live/frames", **options) as pings,
            asyncio.TaskGroup() as group,
        ):
            tab = cls(url, page, query, stream, frames, pings)
            reading = group.create_task(tab._read())
            await tab._run()
            pinging = group.create_task(tab._ping())
            yield tab
            reading.cancel()
            pinging.cancel()

    async def _run(self) -> None:
        """Returns when this script run has finished, or a later one that replaced it."""
        wanted = self.sent
        await self.stream.send(self.message.SerializeToString())
        async with self.finished:
            await self.finished.wait_for(lambda: self.settled >= wanted)

    async def _read(self) -> None:
        taken = 0
        while True:
            message = ForwardMsg.FromString(await self.stream.recv(decode=False))
            component = message.delta.new_element.bidi_component
            if message.delta.new_element.HasField("exception"):
                self.errors, taken = self.errors + 1, self.sent
            elif message.HasField("navigation"):
                self.request.page_script_hash = message.navigation.page_script_hash
            elif component.id.endswith("-slider"):
                self.sliders[component.id] = json.loads(component.json)
            elif component.id.endswith("--address"):
                self.address, taken = component.id, json.loads(component.json)["taken"]
            elif component.id.endswith("--board") and not self.board:
                self.board = {name: json.loads(component.bytes)[name] for name in ("token", "board")}
            elif message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self.settled, self.changes = taken, {} if taken == self.sent else self.changes
                async with self.finished:
                    self.finished.notify_all()

    async def frame(self, moved: dict[str, float]) -> bool:
        """Whether the frame is all that the page needs."""
        async with self.asking:
            request = {"moved": self.changes | moved, "playhead": 1, "explaining": False}
            await self.frames.send(json.dumps(self.board | request))
            return b'"needsNoRun":true' in await self.frames.recv(decode=False)

    async def settle(self) -> None:
        state = json.dumps({"sent": {"id": self.sent, "changes": self.changes}})
        del self.request.widget_states.widgets[:]
        self.request.widget_states.widgets.add(id=self.address, json_value=state)
        await self._run()

    def choose(self, chance: random.Random) -> dict[str, float]:
        """Any position of any slider on show."""
        slider = chance.choice(list(self.sliders.values()))
        low, high, step = slider["low"], slider["high"], slider["step"]
        stops = slider["stops"] or [round(low + i * step, 9) for i in range(int((high - low) / step) + 1)]
        return {slider["target"]: chance.choice(stops)}

    async def click(self, moved: dict[str, float], by_slider: bool) -> tuple[float, float]:
        """Seconds from the press to the new chart, and to the settled page.

        The press is on a slider's track, or else stands for one on a menu or button, which always runs the script.
        """
        start = time.perf_counter()
        self.sent, self.changes = self.sent + 1, self.changes | moved
        enough = await self.frame({}) if by_slider else False
        framed = time.perf_counter() - start
        if not enough:
            await asyncio.sleep(by_slider * max(0, CLICK_SECONDS - framed))
            await self.settle()
        settled = time.perf_counter() - start
        return framed if by_slider else settled, settled

    async def _ping(self) -> None:
        while True:
            await asyncio.sleep(PING_SECONDS)
            await self.pings.send(json.dumps(self.board | {"ping": True}))
            await self.pings.recv()
