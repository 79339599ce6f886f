import re

import numpy as np
import psutil
from browsing import mixed_files, query, summary, upload
from pictures import saved
from playwright.sync_api import expect

from adaptcore.ui import uploads
from benchmarks.serving import serve

RELIABLE = re.compile("^Looks reliable")


def picture(rng, side=64):
    return saved(rng.integers(0, 256, (side, side, 3), np.uint8), "BMP").getvalue()


def test_a_refused_upload_changes_no_setting_and_no_file(visit, rng):
    page = visit("/image-mca?image=lenna")
    before = summary(page).inner_text()
    upload(page, {"notes.png": b"words"})
    expect(page.get_by_role("alert")).to_contain_text("notes.png")
    expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
    assert (query(page)["image"], summary(page).inner_text()) == ("lenna", before)

    upload(page, {"mine.bmp": picture(rng)})
    expect(page).to_have_url(re.compile("image=upload"))
    upload(page, {"empty.png": b""})
    expect(page.get_by_role("alert").first).to_contain_text("empty.png is empty")
    expect(page.get_by_text("mine.bmp", exact=True).first).to_be_visible()


def test_both_halves_of_a_double_click_remove_one_file(visit, rng):
    page = visit("/separate")
    upload(page, {f"{name}.bmp": picture(rng) for name in "abcd"})
    removes = page.get_by_role("button", name="Remove", exact=True)
    expect(removes).to_have_count(4)
    removes.first.dblclick()  # both land before the page is redrawn
    expect(removes).to_have_count(3)

    removes.first.hover()
    for count in (2, 2):  # the second lands after it
        page.mouse.down()
        page.mouse.up()
        expect(removes).to_have_count(count)
    upload(page, {"e.bmp": picture(rng)})
    expect(page.get_by_test_id("stText")).to_have_text(["c.bmp", "d.bmp", "e.bmp"])


def test_a_click_while_the_uploads_are_still_being_separated_takes_each_file_once(visit, rng):
    page = visit("/separate")
    upload(page, {f"{name}.bmp": picture(rng, 1000) for name in "abcdef"})
    removes = page.get_by_role("button", name="Remove", exact=True)
    for held in (6, 5, 4):
        expect(removes).to_have_count(held)
        removes.last.dispatch_event("click")
    expect(removes).to_have_count(3)
    expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
    expect(page.get_by_test_id("stText")).to_have_text(["a.bmp", "b.bmp", "c.bmp"])


def test_replaced_uploads_do_not_stay_in_memory(visit, rng):
    with serve() as (url, pid):
        page, held = visit("/image-mca", url), []
        for turn in range(10):
            upload(page, {f"{turn}.bmp": picture(rng, 2000)})
            expect(page.get_by_test_id("stText")).to_have_text(f"{turn}.bmp")
            expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
            held.append(psutil.Process(pid).memory_info().rss)
        page.goto("about:blank")
    assert min(held[-3:]) - max(held[:3]) < 2 * len(picture(rng, 2000))


def test_a_visitor_is_told_when_a_restart_has_taken_their_uploads(visit):
    with serve() as (url, _):
        page = visit("/separate", url)
        upload(page, mixed_files())
        expect(summary(page)).to_contain_text(RELIABLE)
        expect(page.get_by_text(uploads.LOST)).to_have_count(0)
    with serve(port=int(url.rpartition(":")[2])):
        expect(page.get_by_text(uploads.LOST)).to_be_visible()
        expect(summary(page)).to_contain_text("Upload them")  # the settings are back
        upload(page, mixed_files())
        expect(page.get_by_text(uploads.LOST)).to_have_count(0)
        expect(summary(page)).to_contain_text(RELIABLE)
        page.goto("about:blank")
