"""The picture viewer in a real browser, mostly on a bare page whose board asks the panel itself for sharper crops."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest
from browsing import MAIN, grab
from PIL import Image
from playwright.sync_api import expect

from adaptcore import InputError, ui
from adaptcore.files.locations import plotly_script
from adaptcore.files.raster import shrink_to
from adaptcore.lab import viewer

RED, BLUE = (200, 30, 30), (30, 30, 200)
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
BOARD = """
  const frame = {};
  window.view = new Viewer("Pictures", { frame, run: { frame }, detail: (_, wanted) => detail(wanted) });
  view.node.style.setProperty("--span", 6);
  document.querySelector(".ac-board").append(view.node);
"""


def flat(colour, shape=(300, 400)):
    return np.full((*shape, 3), colour, np.uint8)


def plain_views(count=2, caption="Source"):
    return [viewer.View(caption, flat(BLUE), flat(RED), caption)] * count


def decoded(source):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))))


def seen(page, index=0):
    return np.asarray(Image.open(io.BytesIO(page.locator(".ac-glass").nth(index).screenshot())).convert("RGB")) * 1.0


def share_of_red(page, index):
    row = seen(page, index)[20]
    red, blue = ((np.abs(row - colour).max(axis=1) < 20).sum() for colour in (RED, BLUE))
    return red / (red + blue)


def draw(page, panel):
    page.evaluate("figure => { view.draw({ figure: JSON.parse(figure) }) }", json.dumps(panel.figure))


@pytest.fixture
def show(browser):
    pages, faults, folder = [], [], Path(ui.__file__).parent

    def open_panel(panel, **device):
        page = browser.new_page(**{"viewport": {"width": 1000, "height": 768}} | device)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.expose_function("detail", panel.detail)
        page.set_content('<meta name="viewport" content="width=device-width"><div class="ac-board"></div>')
        for name in ("style.css", "viewer.css"):
            page.add_style_tag(path=folder / name)
        for path in (plotly_script(), *(folder / name for name in ("redraw.js", "panel.js", "viewer.js"))):
            page.add_script_tag(path=path)
        page.add_script_tag(content=BOARD)
        draw(page, panel)
        return page

    yield open_panel
    for page in pages:
        page.close()
    assert not faults


def test_one_wipe_moves_over_all_pictures_by_mouse_and_keyboard(show):
    page = show(viewer.panel("Pictures", plain_views()))
    box = page.locator(".ac-glass").first.bounding_box()
    assert box["width"] > 470
    page.locator(".ac-wipe").first.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 100, steps=3)
    page.mouse.up()
    assert [share_of_red(page, index) for index in (0, 1)] == pytest.approx([0.75, 0.75], abs=0.02)
    page.get_by_role("slider", name="Wipe").press("Home")
    assert share_of_red(page, 1) == 0


def test_a_new_frame_replaces_the_pictures_and_keeps_the_zoom(show):
    page = show(viewer.panel("Pictures", plain_views()))
    page.get_by_role("button", name="Zoom in").click()
    page.wait_for_function("view.sharp")
    page.evaluate("view.board.frame = {}")  # as during a drag
    draw(page, viewer.panel("Pictures", [viewer.View("Source", flat(RED), flat(BLUE))] * 2))
    assert share_of_red(page, 1) == pytest.approx(0.67, abs=0.02)
    expect(page.locator(".ac-tools output")).to_have_text("2×")


def test_the_zoom_is_linked_and_reaches_single_pixels(show):
    stripes = np.zeros((1500, 2000), np.uint8)
    stripes[:, 1000::2] = 255  # grey in the preview
    full = [viewer.View("Source", stripes)] * 2
    page = show(viewer.panel("Pictures", [viewer.View("Source", shrink_to(stripes, 500))] * 2, full=lambda: full))
    expect(page.get_by_role("slider", name="Wipe")).to_be_hidden()
    glass = page.locator(".ac-glass").first
    for key in ["+"] * 5 + ["ArrowRight"] * 2:
        glass.press(key)
    page.wait_for_function("view.sharp?.[0].box[0] > 0.49 && !view.painting")
    row = seen(page, 1)[100, :, 0]
    edge = len(row) // 2 - 120
    assert row[: edge - 8].max() < 10 < row[edge + 4]
    assert np.ptp(row[edge + 20 :]) > 200
    glass.press("0")
    expect(page.locator(".ac-tools output")).to_have_text("1×")


def test_on_a_phone_pictures_stack_names_stay_text_and_fingers_pinch(show):
    name = "<img src=x onerror=alert(1)> $a^2$ " * 4
    page = show(viewer.panel("Pictures", plain_views(3, name), doubtful=True), **PHONE)
    boxes = [window.bounding_box() for window in page.locator(".ac-window").all()]
    assert all(box["width"] > 360 for box in boxes)
    assert all(above["y"] + above["height"] <= below["y"] for above, below in zip(boxes, boxes[1:], strict=False))
    before, after = (page.locator(".ac-names span").nth(index) for index in (0, 1))
    assert after.text_content() == name and page.locator("img").count() == 0
    assert before.bounding_box()["x"] + before.bounding_box()["width"] <= after.bounding_box()["x"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    badge = page.evaluate("getComputedStyle(document.querySelector('.ac-glass'), '::after').content")
    assert badge == '"Doubtful"'

    touch = page.context.new_cdp_session(page)
    for kind, reach in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
        fingers = [{"x": 250 + side * reach, "y": boxes[0]["y"] + 100} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page.locator(".ac-tools output")).to_have_text("3×")


def test_on_the_page_it_follows_a_drag_and_sharpens_after_it(visit):
    page = visit("/separate", ready=".ac-glass")
    page.get_by_role("button", name="Zoom in").click()
    page.wait_for_function(f"{MAIN}.layout.images.length === 8")  # a preview and a crop, for two parts of two pictures
    grab(page, "Mix 1 · picture 1")(25)
    page.wait_for_function(f"{MAIN}.layout.images.length === 4")
    page.mouse.up()
    page.wait_for_function(f"{MAIN}.layout.images.length === 8")
    expect(page.locator(".ac-tools output")).to_have_text("2×")


def test_a_close_crop_holds_the_exact_pixels_and_a_wide_one_is_read_in_bands(rng):
    pixels, windows = rng.integers(0, 256, (1600, 2000), np.uint8), []

    class Lazy:
        shape = pixels.shape

        def __getitem__(self, window):
            windows.append(pixels[window].size)
            return pixels[window]

    panel = viewer.panel("Pictures", plain_views(1), full=lambda: [viewer.View("Source", Lazy())])
    (close,) = panel.detail([0.25, 0.5, 0.375, 0.625, 500])
    assert np.array_equal(decoded(close["after"]), pixels[800:1000, 500:750])
    (wide,) = panel.detail([0, 0, 1, 1, 500])
    assert decoded(wide["after"]).shape == (400, 500) and max(windows) <= viewer.BAND_PIXELS


@pytest.mark.parametrize("wanted", [None, [0, 0, 1], [0, 0, 2, 1, 100], [0, 0, 1, 1, "big"], [0, 0, 1, 1, 0]])
def test_a_malformed_zoom_is_refused(wanted):
    with pytest.raises(InputError):
        viewer.panel("Pictures", plain_views()).detail(wanted)
