import re

from browsing import (
    button,
    download,
    expect_drawn,
    go_to,
)
from playwright.sync_api import expect

from adaptcore.mca import experiment as mca


def test_the_home_page_plays_and_a_claim_opens_its_experiment(visit):
    page = visit("/")
    expect(button(page, "Pause")).to_be_visible()
    go_to(page, "The papers")
    page.get_by_role("link", name=re.compile(r"p = 1\.5$")).first.click()
    expect_drawn(page, mca.Settings(p=1.5))
    expect(page.get_by_role("note")).to_contain_text(re.compile("Fig. 3: .*experiment 2 of the 2"))


def test_the_verdicts_link_to_the_address_that_the_visitor_used(visit, address):
    page = visit("/papers", ready="[data-testid=stPageLink]")
    assert f",{address}/stability?" in download(page, "claims-mca.csv").read_text("utf-8").replace('"', "")
