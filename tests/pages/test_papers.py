from browsing import (
    button,
    expect_drawn,
    go_to,
)
from playwright.sync_api import expect

from adaptcore.mca import experiment as mca


def test_the_home_page_plays_and_a_claim_opens_its_experiment(visit):
    page = visit("/")
    expect(button(page, "Pause")).to_be_visible()
    go_to(page, "The papers")
    page.get_by_role("link", name="Open the experiment").nth(2).click()
    expect_drawn(page, mca.Settings(p=0.6))
