import re
from urllib.parse import urlsplit

import numpy as np
from browsing import (
    SOURCES,
    button,
    download,
    go_to,
    grab,
    mixed_files,
    summary,
    upload,
)
from pictures import sir
from playwright.sync_api import expect

from adaptcore import load_image
from adaptcore.files import raster


def test_upload_two_mixed_photographs_and_download_them_separated(visit):
    page = visit("/separate")
    names = ["<b>x<b>.png", "**x**.png"]
    upload(page, mixed_files(names=names) | {"_bad_ <i>.png": b"words"})
    expect(page.get_by_role("alert")).to_contain_text("_bad_ <i>.png is not a picture")
    expect(summary(page)).to_contain_text(re.compile("^Looks reliable"))
    for name in names:
        expect(page.get_by_text(name, exact=True)).to_have_count(2)  # in the list of uploads, and on its picture

    expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
    go_to(page, "Stability")
    expect(summary(page)).to_contain_text("Stable")
    go_to(page, "Separate pictures")
    expect(summary(page)).to_contain_text(re.compile("^Looks reliable"))
    assert sir([load_image(download(page, f"source-{i}.png")) for i in (1, 2)], SOURCES) > 40

    expect(page).to_have_url(re.compile("given=mixed"))
    stranger = visit("/separate?" + urlsplit(page.url).query, ready=".ac-summary")
    expect(summary(stranger)).to_contain_text("never part of a link")
    expect(stranger.get_by_text("**x**.png")).to_have_count(0)


def test_large_uploads_are_downloaded_at_full_size_with_the_settings_of_the_moment(visit):
    page = visit("/separate")
    upload(page, mixed_files(np.stack([raster.resize(source, 2000, 1200) for source in SOURCES])))
    expect(summary(page)).to_contain_text(re.compile("^Looks reliable"))
    before = load_image(download(page, "source-2.png"))
    assert before.shape == (1200, 2000)

    page.get_by_text("More settings").click()
    page.get_by_text("Scenes add as light").click()
    assert np.abs(load_image(download(page, "source-2")) - before).mean() > 0.005  # pressed at once


def test_a_doubtful_result_looks_doubtful(visit):
    page = visit("/separate?given=example&example=alike", ready=".ac-summary")
    expect(summary(page)).to_contain_text("Doubtful: the shots are too alike")
    expect(page.get_by_text("Where ghosts remain")).to_be_visible()
    expect(button(page, "source-1-doubtful.png")).to_be_visible()


def test_the_mixing_matrix_is_live_and_follows_the_number_of_pictures(visit):
    page = visit("/separate")
    before = summary(page).inner_text()
    grab(page, "Mix 1 · picture 2")(-30)
    expect(summary(page)).not_to_have_text(before)
    page.mouse.up()
    page.get_by_role("combobox", name="Samples").click()
    page.get_by_role("option", name="Rocket").click()
    expect(page.get_by_text("Source 3")).to_be_visible()
