import re

from browsing import MAIN, button, query, slider, summary, typed
from playwright.sync_api import expect


def test_a_paper_case_keeps_the_trials_and_a_slider_caps_another(visit):
    page = visit("/sparse-filter?sparsity=12&trials=7")
    page.get_by_text("More settings").click()
    slider(page, "Taps").press("Home")
    expect(page).to_have_url(re.compile("sparsity=2&taps=2&"))
    cases = page.get_by_role("combobox", name="The paper's cases")
    cases.hover()  # scrolls it into view first, since a scroll closes its list
    cases.click()
    page.get_by_role("option", name="5/30, binary noise, α = 2").click()
    expect(summary(page)).to_contain_text("Tuned alike")
    expect(slider(page, "Sparsity")).to_have_value("5")
    assert query(page)["trials"] == "7"


def test_a_rival_brings_its_own_controls_and_the_tuner_sets_them(visit):
    page = visit("/sparse-filter?taps=4&sparsity=1&samples=200&outlier_rate=0&rivals=lms&lms_eta=1.9")
    expect(summary(page)).to_contain_text("LMS blew up")
    page.get_by_text("The other filters").click()
    expect(typed(page, "η")).to_have_value("1.9")
    button(page, "Tune for a fair race").click()
    expect(summary(page)).to_contain_text("They reach −10 dB after")
    expect(typed(page, "η")).not_to_have_value("1.9")
    page.wait_for_function(f"{MAIN}.data.some(trace => trace.name === 'LMS')")


def test_step_shows_one_update(visit):
    page = visit("/sparse-filter")
    slider(page, "Position").fill("0.25")
    button(page, "Step").click()
    expect(page.locator(".ac-player output")).to_have_text("sample 401")
    expect(page.get_by_text("e = d − ΩᵀX =")).to_be_visible()
