import json
import re

from browsing import (
    button,
    expect_drawn,
    go_to,
    slider,
    upload,
)
from playwright.sync_api import expect

from adaptcore.lab import links
from adaptcore.mca import experiment as mca


def test_folded_controls_show_and_keep_what_was_set_while_they_were_closed(visit):
    page = visit("/minor-components?n=8&seed=3&weights=1,3,5")
    fold, seed = page.get_by_text("More settings"), page.get_by_role("spinbutton", name="Seed")
    fold.click()
    expect(seed).to_have_value("3")
    slider(page, "n").press("ArrowRight")
    expect(page).to_have_url(re.compile("n=9&"))
    fold.click()
    expect(seed).to_have_count(0)
    slider(page, "p").press("ArrowRight")
    expect(page).to_have_url(re.compile("p=1.01&"))
    expect_drawn(page, mca.Settings(p=1.01, n=9, seed=3, weights=(1, 3, 5)))
    fold.click()
    expect(slider(page, "n")).to_have_value("9")
    fold.click()
    expect(seed).to_have_count(0)
    button(page, "Reset").click()
    expect_drawn(page, mca.Settings())
    fold.click()
    expect(seed).to_have_value("0")
    expect(slider(page, "n")).to_have_value("6")
    expect(page.get_by_role("textbox", name="D · weights")).to_have_value("1,2,4")


def test_settings_survive_a_change_of_page_and_a_reload(visit):
    page = visit("/minor-components?eta=0.0153&seed=3")
    slider(page, "p").press("ArrowRight")
    expect(page).to_have_url(re.compile("p=1.01&eta=0.0153&"))
    go_to(page, "Stability")
    expect(page).to_have_url(re.compile(r"stability\?v=1&p=1&"))
    go_to(page, "Minor components")
    expect(page).to_have_url(re.compile(r"minor-components\?v=1&p=1.01&eta=0.0153&"))
    page.reload()
    expect_drawn(page, mca.Settings(p=1.01, eta=0.0153, seed=3))


def test_a_bad_link_names_the_value_and_keeps_the_rest(visit):
    page = visit("/minor-components?trials=1000000000&p=0.6")
    expect(page.get_by_role("alert")).to_contain_text("trials must be between 1 and 1000, not 1000000000")
    expect_drawn(page, mca.Settings(p=0.6))


def test_a_settings_file_opens_its_own_page_and_a_bad_one_names_the_field(visit):
    page = visit("/ica-convergence")
    button(page, "Share").click()
    upload(page, {"s.json": json.dumps({"version": 1, "page": "stability", "settings": {"eta": 9}}).encode()})
    expect(page.get_by_role("alert")).to_contain_text("eta must be between")
    upload(page, {"s.json": links.to_json(mca.Settings(p=0.55, known=True)).encode()})
    expect_drawn(page, mca.Settings(p=0.55, known=True))
