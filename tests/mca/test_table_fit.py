import numpy as np
import pytest

from adaptcore import InputError, catalog
from adaptcore.files import File
from adaptcore.files.tables import read_table
from adaptcore.mca import plane
from adaptcore.mca.experiment import Settings
from adaptcore.reports import export
from adaptcore.ui import frames


def fitted(rows, header, **changes):
    text = "\n".join([header, *(",".join(map(repr, row)) for row in np.asarray(rows).tolist())])
    result = catalog.run(Settings(view="table", own=True, **changes), [read_table(File("mine.csv", text.encode()))])
    assert frames.to_json(frames.of(catalog.board(result), result.summary))
    assert all(map(export.to_csv, result.tables().values()))
    return result


@pytest.mark.parametrize("width", [2, 3, 7])
@pytest.mark.parametrize("scaled", [False, True])
def test_the_fit_is_the_svds_about_the_mean(rng, width, scaled):
    others = rng.normal(size=(300, width - 1)) * np.arange(2, width + 1)
    rows = np.column_stack([others, others.sum(axis=1)]) + 0.1 * rng.normal(size=(300, width)) + 5e6
    result, centred = fitted(rows, ",".join("abcdefg"[:width]), scaled=scaled), rows - rows.mean(axis=0)
    units = rows.std(axis=0) if scaled else 1
    _, spreads, axes = np.linalg.svd(centred / units)
    normal, equation = axes[-1] / units, result.tables()["equation"]
    assert result.ok
    assert result.scatter == pytest.approx(spreads[-1] / np.sqrt(300))
    np.testing.assert_allclose(equation["total"][:-1], -normal[:-1] / normal[-1], rtol=1e-6)
    assert equation["total"][-1] == pytest.approx(normal @ rows.mean(axis=0) / normal[-1])
    np.testing.assert_allclose(equation["ordinary"][:-1], np.linalg.lstsq(centred[:, :-1], centred[:, -1])[0])


def test_the_intervals_hold_the_true_line(rng):
    def holds():
        x = 5 + 2 * rng.normal(size=200)
        found = plane.fit(np.column_stack([x, 2 * x + 3]) + 0.5 * rng.normal(size=(200, 2)), scaled=False)
        return [one.low < true < one.high for one, true in zip(found.coefficients, (2, 3), strict=True)]

    assert (np.mean([holds() for _ in range(150)], axis=0) > 0.9).all()


def test_the_example_shows_what_ordinary_least_squares_misses():
    found = catalog.run(Settings(view="table")).plane
    for total, ordinary, true in zip(found.coefficients, found.ordinary, plane.EXAMPLE_SLOPES, strict=False):
        assert total.low < true < total.high
        assert not total.low < ordinary < total.high


def test_rows_that_fix_no_plane_say_so(rng):
    x = rng.normal(size=200)
    for rows in (rng.normal(size=(200, 3)), np.column_stack([x, 2 * x, 3 * x])):
        result = fitted(rows, "a,b,c")
        assert not result.ok
        assert result.summary.startswith("No plane is clearly the best")


def test_an_upright_plane_has_no_slopes(rng):
    x, z = rng.normal(size=(2, 200))
    result = fitted(np.column_stack([x, 2 * x, z]), "a,b,c")
    assert "parallel to the axis of c" in result.summary
    assert "equation" not in result.tables()


def test_a_counter_is_left_out_unless_chosen_and_names_stay_text(rng):
    x = rng.normal(size=50)
    rows = np.column_stack([np.arange(50), x, 1 - 2 * x])
    result = fitted(rows, "time,<b>a</b>,b")
    assert "b = 1 − 2·<b>a</b>" in result.summary
    assert "time counts the rows" in result.summary
    assert "<b>" not in str(catalog.board(result).panels[0].figure)
    assert fitted(rows, "time,a,b", columns=(3, 1)).names == ["b", "time"]


@pytest.mark.parametrize(
    ("rows", "changes", "message"),
    [
        ([[3, 1], [1, 1], [2, 1], [7, 1]], {"columns": (1, 2)}, "b is constant"),
        ([[3, 1], [1, 5], [2, 2]], {}, "at least 4"),
        ([[3, 1], [1, 5], [2, 2], [7, 1]], {"columns": (2,)}, "2 to 100 columns"),
        ([[3, 1], [1, 5], [2, 2], [7, 1]], {"columns": (2, 9)}, "no column 9"),
        ([[3, 1e200], [1, 5], [2, 2], [7, 1]], {}, "unit nearer to 1"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_refused_by_cause(rows, changes, message):
    with pytest.raises(InputError, match=message):
        fitted(rows, "a,b", **changes)
