import re

from browsing import (
    SOURCES,
    button,
    download,
    summary,
    upload,
)
from pictures import mix, saved
from playwright.sync_api import expect

from adaptcore import catalog, load_image
from adaptcore.lab import links
from adaptcore.reports import export


def test_find_where_stability_is_lost_and_hand_in_a_link_and_a_csv_that_replay(visit):
    page = visit("/stability")
    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    page.mouse.click(box["x"] + 0.3 * box["width"], box["y"] + 0.25 * box["height"])
    expect(summary(page)).to_contain_text("η is above 0.128")
    button(page, "Share").click()
    settings = links.from_link(page.locator("code", has_text="/stability?").inner_text(), catalog.KINDS)
    assert (settings.p, settings.eta) == (0.6, 0.3)
    assert download(page, "run.csv").read_bytes() == export.to_csv(catalog.run(settings).tables()["run"])
    assert links.from_json(download(page, "settings.json").read_bytes(), catalog.KINDS) == settings
    page.keyboard.press("Escape")
    button(page, "Jump to the fastest").click()
    expect(summary(page)).to_contain_text("thousandfold in 36 steps")


def test_an_own_picture_is_reconstructed(visit):
    page = visit("/image-mca")
    expect(summary(page)).to_contain_text("Removing 48")
    upload(page, {"mine.png": saved(mix(SOURCES)[0][:101, :203]).getvalue()})
    expect(page).to_have_url(re.compile("image=upload"))
    expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
    assert load_image(download(page, "reconstruction.png")).shape == (101, 203)
