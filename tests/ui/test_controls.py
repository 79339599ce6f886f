import json
import re
from urllib.parse import urlsplit

import pytest
from browsing import (
    button,
    expect_drawn,
    go_to,
    mixed_files,
    query,
    slider,
    typed,
    upload,
)
from playwright.sync_api import expect

from adaptcore.lab import links
from adaptcore.mca import experiment as mca


def test_folded_controls_show_and_keep_what_was_set_while_they_were_closed(visit):
    page = visit("/minor-components?n=8&seed=3&weights=1,3,5")
    folds = [page.get_by_text(title) for title in ("More settings", "The data's eigenvalues", "their weights")]
    seed = page.get_by_role("spinbutton", name="Seed")

    def toggle(shown):
        for fold, control in zip(folds, (seed, slider(page, "n"), slider(page, "d₂")), strict=True):
            fold.click()
            expect(control).to_have_count(shown)

    toggle(1)
    expect(seed).to_have_value("3")
    slider(page, "n").press("ArrowRight")
    expect(page).to_have_url(re.compile("n=9&"))
    toggle(0)
    slider(page, "p").press("ArrowRight")
    expect(page).to_have_url(re.compile("p=1.01&"))
    expect_drawn(page, mca.Settings(p=1.01, n=9, seed=3, weights=(1, 3, 5)))
    toggle(1)
    expect(slider(page, "n")).to_have_value("9")
    toggle(0)
    button(page, "Reset").click()
    expect_drawn(page, mca.Settings())
    toggle(1)
    expect(seed).to_have_value("0")
    expect(slider(page, "n")).to_have_value("6")
    expect(typed(page, "d₂")).to_have_value("2")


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
    expect(page.get_by_test_id("stPopoverBody").get_by_role("alert")).to_contain_text("eta must be between")
    upload(page, {"s.json": links.to_json(mca.Settings(p=0.55, known=True)).encode()})
    expect_drawn(page, mca.Settings(p=0.55, known=True))


def test_a_typed_value_lies_between_a_slider_s_steps_and_a_wrong_one_is_not_taken(visit):
    page = visit("/minor-components")
    for text in ("0.01234", "7"):
        typed(page, "η").fill(text)
        typed(page, "η").press("Enter")
        expect_drawn(page, mca.Settings(eta=0.01234))
    assert query(page)["eta"] == "0.01234"


def test_a_logarithmic_slider_has_the_geometric_mean_in_its_middle(visit):
    page, spec = visit("/minor-components"), mca.Settings.spec("eta")
    slider(page, "η").click()
    expect(typed(page, "η")).not_to_have_value("0.015")
    assert float(typed(page, "η").input_value()) == pytest.approx((spec.low * spec.high) ** 0.5, rel=0.25)


def test_five_named_pins_travel_in_the_link_and_say_what_they_cannot_draw(visit):
    page = visit("/minor-components?known=true&start=near")
    for number, eta in enumerate(("0.4", "0.01", "0.02", "0.03", "0.04"), 1):
        typed(page, "η").fill(eta)
        button(page, "Pin").click()
        expect(page.get_by_role("row", name=f"Pin {number}")).to_be_visible()
    expect(button(page, "Pin")).to_be_disabled()
    page.get_by_role("textbox", name="Name of the pin").first.fill("<b>wild & far")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("wild"))

    page = visit("/minor-components?" + urlsplit(page.url).query)
    wild = page.get_by_role("row", name="<b>wild & far")
    expect(wild).to_contain_text("eta = 0.4")
    expect(wild).to_contain_text("doubtful; nothing to draw")
    expect(page.get_by_role("row", name="Pin 2")).not_to_contain_text("nothing to draw")
    page.get_by_role("button", name="Restore").nth(1).click()
    expect(typed(page, "η")).to_have_value("0.01")
    button(page, "Unpin").dblclick()
    expect(wild).to_have_count(0)
    expect(page.get_by_role("button", name="Unpin")).to_have_count(4)


def test_a_pin_does_not_pass_for_another_upload_s(visit):
    page, (first, second) = visit("/image-mca"), mixed_files().items()
    upload(page, dict([first]))
    expect(page).to_have_url(re.compile("image=upload"))
    button(page, "Pin").click()
    expect(page.get_by_text("○ Pin 1: ")).to_be_visible()
    upload(page, dict([second]))
    expect(page.get_by_role("row", name="Pin 1")).to_contain_text("made with other files")
    expect(page.get_by_text("○ Pin 1: ")).to_have_count(0)
