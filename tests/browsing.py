"""Using the app in a real browser. Everything waits for a state, never for a time."""

import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
from pictures import mix, photographs, saved
from playwright.sync_api import expect

from adaptcore import catalog
from app import SECTIONS

expect.set_options(timeout=60_000)

SOURCES = photographs("coffee", "camera")
MAIN = "document.querySelector('.ac-board .js-plotly-plot')"


def summary(page):
    return page.locator(".ac-summary")


def query(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def slider(page, start):
    return page.get_by_role("slider", name=re.compile(f"^{start}"))


def typed(page, start):
    """The box beside a slider. It holds the value also where the slider is logarithmic."""
    return page.get_by_role("spinbutton", name=re.compile(f"^Type {start}"))


def thumb(page, start):
    return slider(page, start).evaluate("""input => {
      const { x, y, width, height } = input.getBoundingClientRect();
      return [x + 8 + ((width - 16) * (input.value - input.min)) / (input.max - input.min), y + height / 2];
    }""")


def grab(page, start):
    """Press a slider's thumb. Returns a function that moves it by some pixels."""
    x, y = thumb(page, start)
    page.mouse.move(x, y)
    page.mouse.down()
    return lambda pixels: page.mouse.move(x + pixels, y, steps=4)


def button(page, name):
    return page.get_by_role("button", name=re.compile(rf"(^|\s){re.escape(name)}")).filter(visible=True).first


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return Path(started.value.path())


def upload(page, files, index=0):
    payloads = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").nth(index).set_input_files(payloads)


def mixed_files(sources=SOURCES, names=("one.png", "two.png")):
    return {name: saved(pixels, compress_level=1).getvalue() for name, pixels in zip(names, mix(sources), strict=True)}


def go_to(page, title):
    header = page.get_by_test_id("stHeader")
    for section, entries in SECTIONS.items():
        if title in entries.values():
            header.get_by_text(section, exact=True).filter(visible=True).first.click()
    page.locator("a").filter(has=page.get_by_text(title, exact=True), visible=True).first.click()


def expect_drawn(page, settings):
    """The main chart's first curve holds exactly these settings' numbers."""
    result = catalog.run(settings)
    expect(summary(page)).to_have_text(result.summary)
    expected = np.float32(result.curves.measures[0, 0, 0]).tolist()
    page.wait_for_function(f"want => String({MAIN}.calcdata[3].map(point => point.y)) === String(want)", arg=expected)
