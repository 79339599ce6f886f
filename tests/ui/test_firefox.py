"""Drag, upload and download in Firefox. Playwright drives only its own build, so this speaks WebDriver BiDi."""

import json
import os
import shutil
import subprocess
import time

import pytest
from browsing import SOURCES, mixed_files
from pictures import sir
from websockets.sync.client import connect

from adaptcore import catalog, load_image
from adaptcore.mca import experiment as mca
from benchmarks.serving import CHART

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
SUMMARY = "document.querySelector('.ac-summary')?.textContent"
OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def until(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Tab:
    def __init__(self, socket):
        self.socket = socket
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.do("browsingContext.setViewport", viewport={"width": 1366, "height": 768})

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, method, **params):
        return self.call(method, context=self.context, **params)

    def find(self, expression):
        """Waits for it to be true. Returns its value, or a reference if it is an element."""
        asked = {"expression": f"({expression}) || null", "target": {"context": self.context}, "awaitPromise": False}
        found = until(lambda: (r := self.call("script.evaluate", **asked).get("result", {})).get("value") and r)
        return {"sharedId": found["sharedId"]} if "sharedId" in found else found["value"]

    def open(self, address):
        self.do("browsingContext.navigate", url=address, wait="complete")
        self.find(f"document.querySelector('{CHART}')")

    def mouse(self, element, *steps):
        """A step is "Down", "Up", or pixels to the right of the element's centre."""
        move = {"type": "pointerMove", "y": 0, "origin": {"type": "element", "element": element}}
        actions = [move | {"x": s} if isinstance(s, int) else {"type": f"pointer{s}", "button": 0} for s in steps]
        self.do("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])


@pytest.fixture
def tab(tmp_path):
    if not FIREFOX and not os.environ.get("CI"):
        pytest.skip("Firefox is not on PATH")
    assert FIREFOX, "CI must have Firefox"
    (profile := tmp_path / "profile").mkdir()
    prefs = OFFLINE | {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    (profile / "user.js").write_text("".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in prefs.items()))
    command = [FIREFOX, "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as firefox:
        try:
            note = profile / "WebDriverBiDiServer.json"
            port = json.loads(until(lambda: note.exists() and note.read_text()))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=120, ping_interval=None) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_drag_upload_and_download(tab, address, tmp_path):
    tab.open(f"{address}/minor-components")
    p = """document.querySelector('input[type=range][aria-label^="p "]')"""
    tab.mouse(slider := tab.find(p), 0, "Down", 20, 40)
    moved = mca.Settings(p=float(tab.find(f"{p}.ariaValueText")))
    assert moved != mca.Settings()
    tab.find(f"{SUMMARY} === {json.dumps(catalog.run(moved).summary)}")  # while the button is still down
    tab.mouse(slider, "Up")
    tab.find(f"+new URLSearchParams(location.search).get('p') === {moved.p}")

    tab.open(f"{address}/separate")
    files = mixed_files()
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    chooser = tab.find("document.querySelector('input[type=file]')")
    tab.do("input.setFiles", element=chooser, files=[str(tmp_path / name) for name in files])
    tab.find(f"{SUMMARY}.startsWith('Looks reliable') && !document.querySelector('[data-testid=stStatusWidget]')")
    saved = [tmp_path / f"source-{i}.png" for i in (1, 2)]
    for path in saved:
        button = f"[...document.querySelectorAll('button')].find(b => b.innerText.endsWith('{path.name}'))"
        tab.find(f"({button}.scrollIntoView({{block: 'center'}}), true)")
        tab.mouse(tab.find(button), 0, "Down", "Up")
        until(lambda path=path: path.exists() and path.stat().st_size and not list(tmp_path.glob("*.part")))
    assert sir([load_image(path) for path in saved], SOURCES) > 40
