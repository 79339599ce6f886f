import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from adaptcore import catalog
from adaptcore.ica.chapter import CHAPTER as ICA
from adaptcore.lab import links
from adaptcore.mca.chapter import CHAPTER as MCA
from adaptcore.sparse.chapter import CHAPTER as FILTER

OUR_MARKUP = {"include": [".ac-board", ".ac-slider"]}


@pytest.mark.parametrize(("path", "chapter"), [("learn-mca", MCA), ("learn-ica", ICA), ("learn-filter", FILTER)])
def test_every_step_follows_the_keyboard_hides_its_answer_and_links_to_its_settings(visit, path, chapter):
    page = visit(f"/{path}")
    for number, step in enumerate(chapter.steps, 1):
        name, board = step.controls[0], page.locator(f".st-key-{path}-{number}--board")
        expect(board.get_by_role("status")).to_have_text(step.draw(step.start).summary)
        controls = page.locator(f".st-key-{path}-{number}--{name}-slider")
        controls.get_by_role("slider").press("PageDown" if getattr(step.start, name) == 1 else "PageUp")
        value = type(getattr(step.start, name))(controls.get_by_role("spinbutton").input_value())
        scene = step.draw(step.start.but(**{name: value}))
        expect(board.get_by_role("status")).to_have_text(scene.summary)
        assert links.from_link(board.get_by_role("link").get_attribute("href"), catalog.KINDS) == scene.full

    answer = page.get_by_text(re.compile(re.escape(chapter.steps[0].answer[:30])))
    expect(answer).to_be_hidden()
    page.locator("summary", has_text="Show the answer").first.press("Enter")
    expect(answer).to_be_visible()
    found = Axe().run(page, OUR_MARKUP).response["violations"]
    assert not [violation["id"] for violation in found if violation["impact"] in ("serious", "critical")]


def test_a_choice_keeps_the_slider_beside_it(visit):
    page, step = visit("/learn-ica"), ICA.steps[0]
    page.get_by_role("slider").first.press("End")
    page.get_by_role("radio", name="Laplace").first.click()
    scene = step.draw(step.start.but(mixed=1.0, kind="laplace"))
    x = f"{float(scene.facts[0][0, 0]):.3f}"
    page.wait_for_function(f"document.querySelectorAll('.js-plotly-plot')[1].calcdata[0][0].x.toFixed(3) === '{x}'")
