import pytest
from browsing import (
    button,
    summary,
)
from playwright.sync_api import expect

from adaptcore import catalog


@pytest.mark.parametrize("name", catalog.EXPERIMENTS)
def test_every_page_fits_a_projector_and_runs_its_lessons_and_views(visit, name):
    page, experiment = visit(f"/{name}"), catalog.EXPERIMENTS[name]
    expect(page.locator(".ac-board figure").first).to_be_in_viewport(ratio=1)
    expect(summary(page)).to_be_in_viewport(ratio=1)
    expect(page.locator("h1")).to_have_css("font-size", "24px")  # our style outranks Streamlit's
    for lesson in experiment.lessons:
        button(page, lesson.title).click()
        expect(page.get_by_role("note")).to_have_text([f"{lesson.question} {lesson.notice}"])
        expect(summary(page)).to_have_text(catalog.run(experiment.settings(**lesson.changes)).summary)
    button(page, "Reset").click()
    expect(page.get_by_role("note")).to_have_count(0)
    for view, label in (
        reversed(experiment.settings.spec("view").options.items()) if "view" in experiment.settings.specs() else ()
    ):
        page.get_by_role("radio", name=label, exact=True).click()
        titles = [panel.title for panel in catalog.board(catalog.run(experiment.settings(view=view))).panels]
        expect(page.locator(".ac-board figcaption span")).to_have_text(titles)


@pytest.mark.parametrize("name", ["", "learn-filter", *catalog.EXPERIMENTS])
def test_nothing_on_a_board_runs_off_a_phone(visit, name):
    page = visit(f"/{name}", viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    parts = page.locator(".ac-board :is(figure, .ac-summary, .ac-player > *)")
    assert max(parts.evaluate_all("parts => parts.map(part => part.getBoundingClientRect().right)")) <= 360
