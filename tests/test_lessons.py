import pytest

from adaptcore import catalog, samples

TOOLS = ("echo", "separate-signals")  # pages for one's own files
LESSONS = [(experiment, lesson) for experiment in catalog.EXPERIMENTS.values() for lesson in experiment.lessons]


@pytest.mark.parametrize(("experiment", "lesson"), LESSONS, ids=[lesson.title for _, lesson in LESSONS])
def test_each_lesson_says_what_is_computed(experiment, lesson):
    result = catalog.run(experiment.settings(**lesson.changes))
    assert lesson.holds(result), result.summary


@pytest.mark.parametrize("experiment", catalog.EXPERIMENTS.values(), ids=catalog.EXPERIMENTS)
def test_each_page_has_three_to_five_lessons_and_opens_on_a_good_result(experiment):
    assert 3 <= len(experiment.lessons) <= 5 or experiment.settings.page in TOOLS
    assert catalog.run(experiment.settings()).ok


def test_every_sample_is_credited():
    credits = (samples.FOLDER / "CREDITS.md").read_text("utf-8")
    assert all(path.name in credits for path in samples.FOLDER.glob("*.png"))
