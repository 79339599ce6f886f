import re

import numpy as np
from browsing import (
    SOURCES,
    button,
    download,
    summary,
    typed,
    upload,
)
from pictures import mix, saved
from playwright.sync_api import expect

from adaptcore import catalog, load_image
from adaptcore.lab import links
from adaptcore.mca import experiment
from adaptcore.reports import export


def test_find_where_stability_is_lost_and_hand_in_a_link_and_a_csv_that_replay(visit):
    page = visit("/stability")
    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    page.mouse.click(box["x"] + 0.3 * box["width"], box["y"] + 0.25 * box["height"])
    expect(summary(page)).to_contain_text("η is above 0.127")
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
    last = load_image(download(page, "reconstruction.png"))
    assert last.shape == (101, 203)
    page.get_by_role("slider", name="Position in the run").fill("0")
    expect(page.locator(".ac-player output")).to_have_text("step 0")
    assert np.abs(load_image(download(page, "reconstruction.png")) - last).mean() > 0.005


def test_a_table_is_fitted_and_a_bad_one_loses_nothing(visit, rng):
    page = visit("/minor-components")
    rows = "".join(f"{t};{x:.4f};{3 - 2 * x:.4f}\n" for t, x in enumerate(rng.normal(size=60)))
    upload(page, {"mine.csv": f"t;width;height\n{rows}".replace(".", ",").encode()})
    expect(summary(page)).to_contain_text("height = 3 − 2·width")
    upload(page, {"broken.xlsx": b"PK\x03\x04 and no more"})
    expect(page.get_by_role("alert")).to_contain_text("broken.xlsx")
    expect(summary(page)).to_contain_text("height = 3 − 2·width")
    button(page, "Remove").click()
    expect(summary(page)).to_contain_text("plane through 400 rows")


def test_each_eigenvalue_has_a_slider(visit):
    page = visit("/minor-components?n=7")
    page.get_by_text("The data's eigenvalues").click()
    button(page, "Set each of the 7").click()
    typed(page, "λ₇").fill("12")
    page.keyboard.press("Enter")
    spectrum = (*experiment.Settings(n=7).eigenvalues[:6], 12)
    expect(summary(page)).to_have_text(catalog.run(experiment.Settings(n=7, spectrum=spectrum)).summary)
