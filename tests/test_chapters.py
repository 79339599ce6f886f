import re
from functools import cache

import pytest

from adaptcore import catalog
from adaptcore.ica.chapter import CHAPTER as ICA
from adaptcore.lab import links
from adaptcore.lab.charts import Board
from adaptcore.mca.chapter import CHAPTER as MCA
from adaptcore.sparse.chapter import CHAPTER as FILTER
from adaptcore.ui import frames

every_step = pytest.mark.parametrize("step", [*MCA.steps, *ICA.steps, *FILTER.steps], ids=lambda step: step.title)


@every_step
def test_the_answer_is_true(step):
    assert step.holds(cache(lambda **changes: step.draw(step.start.but(**changes)).facts))


@every_step
def test_each_control_changes_the_figure_draws_at_both_ends_and_links_to_a_page(step):
    assert 1 <= len(step.controls) <= 2
    for name in step.controls:
        spec, drawn = step.start.spec(name), set()
        high = getattr(step.start, spec.at_most) if spec.at_most else spec.high
        for value in spec.options or (spec.low, getattr(step.start, name), high):
            scene = step.draw(step.start.but(**{name: value}))
            assert not re.search(r"\bnan\b|\binf\b", scene.summary)
            assert links.from_link(links.to_link(scene.full), catalog.KINDS) == scene.full
            drawn.add(frames.to_json(frames.of(Board(scene.panels), "")))
        assert len(drawn) > 1
