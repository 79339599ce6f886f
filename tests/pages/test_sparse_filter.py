import re

from browsing import (
    slider,
    summary,
)
from playwright.sync_api import expect


def test_a_paper_case_and_a_slider_that_another_one_caps(visit):
    page = visit("/sparse-filter?sparsity=12")
    page.get_by_text("More settings").click()
    slider(page, "Taps").press("Home")
    expect(page).to_have_url(re.compile("sparsity=2&taps=2&"))
    page.get_by_role("combobox", name="The paper's cases").fill("5/30, binary noise, α = 2")
    page.get_by_role("option").first.click()
    expect(summary(page)).to_contain_text("tuned alike")
    expect(slider(page, "Sparsity")).to_have_value("5")
