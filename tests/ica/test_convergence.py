import numpy as np
import pytest
from scipy import stats

from adaptcore import catalog
from adaptcore.ica.experiment import DESCENT, NEWTON, THIRD, Settings, run
from adaptcore.lab import charts
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.study import vector


def test_the_start_angle_shows_in_the_tables():
    for angle in (28, 70):
        result = run(Settings(view="tables", angle=angle))
        first_row = [column[0] for column in catalog.board(result).panels[-1].table.values()]
        assert first_row == [f"yours: {angle}", *(search.iterations for search in result.searches.values())]
        assert f"From {angle}°" in result.summary


def test_methods_are_compared_start_by_start():
    result = run(Settings(view="tables"))
    counts = result.tables()["table-2"]
    low, high = stats.ttest_rel(counts[NEWTON], counts[DESCENT]).confidence_interval()
    assert f"{Estimate((low + high) / 2, low, high)} fewer iterations" in result.summary
    assert "no clear difference in passes" in run(Settings(view="tables", starts=2, descent=0, seed=1)).summary


def test_a_search_that_fails_is_drawn_to_its_end_and_reported():
    result = run(Settings(view="tables", lam=2))
    failed = [search.converged for search in result.restarts[THIRD]].index(False)
    assert "Not converged" in result.summary
    single = run(result.settings.but(view="search", angle=result.start_angles[failed]))
    assert not single.ok
    assert np.isnan(single.scores()["third-order_iterations"].estimate.value)
    assert catalog.board(single).panels[1].figure["layout"]["xaxis"]["range"][1] > 50


@pytest.mark.parametrize("descent", [0, 2])
def test_descent_steps_are_ringed(descent):
    for panel in catalog.board(run(Settings(descent=descent))).panels[:2]:
        rings = [trace for trace in panel.figure["data"] if trace["name"] == "descent step"]
        assert sum(charts.unpacked(trace["x"]).size for trace in rings) == descent


def test_one_update_shows_the_numbers_that_each_search_took():
    result = run(Settings(lam=0.5, descent=2))
    last = catalog.board(result).frames - 1
    for step in (1, 3):
        lines = catalog.explain(result, step / last)
        for line, search in zip(lines[2::2], result.searches.values(), strict=True):
            assert line.endswith((vector(search.path[step]), vector(-search.path[step])))
    assert f"{DESCENT} converged" in catalog.explain(result, 1)[-1]
