import re

from browsing import MAIN, button, download, query, summary, typed
from playwright.sync_api import expect

from adaptcore import catalog
from adaptcore.mca.experiment import Settings
from adaptcore.reports import export

QUICK = {"trials": 6, "steps": 1500}


def choose(page, label, option):
    page.get_by_role("combobox", name=re.compile(f"{label}$")).click()
    page.get_by_role("option", name=option).click()


def test_a_map_is_built_by_hand_lives_in_the_link_and_a_click_runs_its_cell(visit):
    page = visit("/minor-components?trials=6&steps=1500&sweep_x=p:0.5,1,1.5")
    page.get_by_role("radio", name="Sweep").click()
    expect(summary(page)).to_contain_text("Lowest at p")
    choose(page, "and", "R is known")
    expect(summary(page)).to_contain_text("R is known =")
    button(page, "Values").click()
    page.get_by_role("spinbutton", name="Points").fill("5")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"sweep_x=p(:|%3A)0.5(:|%3A)1.5(:|%3A)5"))
    page.keyboard.press("Escape")
    choose(page, "Score", "final distance")
    settings = Settings(
        **QUICK, view="sweep", sweep_x="p:0.5:1.5:5", sweep_y="known:false,true", sweep_score="distance"
    )
    expected = catalog.run(settings)
    expect(summary(page)).to_have_text(expected.summary)

    page.reload()
    expect(summary(page)).to_have_text(expected.summary)
    button(page, "Share").click()
    assert download(page, "sweep.csv").read_bytes() == export.to_csv(expected.tables()["sweep"])
    page.keyboard.press("Escape")

    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    page.mouse.click(box["x"] + 0.7 * box["width"], box["y"] + 0.25 * box["height"])
    expect(summary(page)).to_have_text(catalog.run(Settings(**QUICK, p=1.25, known=True)).summary)
    expect(typed(page, "p")).to_have_value("1.25")
    assert query(page)["view"] == "learning"


def test_a_long_sweep_fills_in_stops_and_goes_on(visit):
    page = visit("/minor-components?view=sweep&sweep_x=p:0:2:100&sweep_y=eta:0.001:0.02:100")

    def more_than(count):
        cells = "parseInt(document.querySelector('.ac-summary').textContent.replace(',', ''))"
        return page.wait_for_function(f"{cells} > {count} && {cells}").json_value()

    more_than(more_than(0))
    button(page, "Stop").click()
    expect(button(page, "Continue")).to_be_visible()
    stopped = more_than(0)
    assert page.evaluate(f"{MAIN}.calcdata[0][0].z.flat().filter(Number.isFinite).length") < 10_000
    button(page, "Continue").click()
    more_than(stopped)


def test_a_bad_axis_in_a_link_is_named_and_can_be_mended(visit):
    page = visit("/stability?view=sweep&sweep_x=nothing:1,2", ready=".ac-summary")
    expect(summary(page)).to_contain_text("'nothing' cannot be swept")
    choose(page, "Sweep", "Start")
    expect(summary(page)).to_contain_text("Lowest at Start")
