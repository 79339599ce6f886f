import csv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest
from distributed import Client, LocalCluster
from pictures import photographs

import adaptcore
from adaptcore import InputError, catalog
from adaptcore.cli.main import main
from adaptcore.core import progress
from adaptcore.files.images import Picture
from adaptcore.ica import experiment as ica
from adaptcore.lab import links, sweep_figures
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import choice, slider
from adaptcore.lab.study import Score
from adaptcore.lab.sweep import Sweep
from adaptcore.lab.sweep_settings import Sweepable
from adaptcore.mca import experiment as mca
from adaptcore.mca import image_experiment
from adaptcore.sparse import experiment as sparse
from adaptcore.ui import frames, sweeping

QUICK = mca.Settings(trials=6, steps=800)


def assert_same(table, other):
    assert list(table) == list(other)
    for name in table:
        np.testing.assert_array_equal(table[name], other[name], name)


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        (sparse.Settings(trials=4, taps=8, samples=400), {"sigma": [0.04, 0.09], "noise": ["binary", "uniform"]}),
        (QUICK, {"known": [False, True], "eta": np.array([0.3, 0.01])}),
        (ica.Settings(starts=2), {"descent": range(2)}),
    ],
)
def test_a_cell_equals_the_single_run(settings, values):
    table = adaptcore.sweep(settings, values)
    assert list(table)[: len(values)] == list(values)
    assert list(zip(*(table[name] for name in values), strict=True)) == list(product(*values.values()))
    for row in range(len(table["ok"])):
        single = catalog.run(settings.but(**{name: table[name][row] for name in values}))
        assert table["ok"][row] == single.ok
        for name, score in single.scores().items():
            np.testing.assert_array_equal([table[name + end][row] for end in ("", "_low", "_high")], score.estimate)


@pytest.mark.parametrize("page", catalog.KINDS)
def test_every_experiment_sweeps_and_draws(page):
    settings = catalog.KINDS[page](view="sweep")
    for name in settings.sweepable():
        assert settings.read_axis(name)[1]
    ((name, values), *_) = settings.axes.items()
    settings = settings.but(sweep_x=f"{name}:{str(values[-1]).lower()}", sweep_y="")
    result = catalog.run(links.from_link(links.to_link(settings), catalog.KINDS))
    assert result.tables()["sweep"][name] == [values[-1]]
    assert frames.to_json(frames.of(catalog.board(result), result.summary))


def test_an_entry_of_a_list_and_an_upload_can_be_swept():
    table = adaptcore.sweep(QUICK, {"spectrum.5": [10, 20]})
    assert table["eta_limit"][1] == adaptcore.max_stable_eta([1, 2, 3, 5, 7, 20], [1, 2, 4], 1)
    settings, mine = image_experiment.Settings(image="upload", steps=10), [Picture(photographs("cat")[0], "mine")]
    table = adaptcore.sweep(settings, {"r": [3]}, uploads=mine)
    assert table["error_percent"][0] == image_experiment.run(settings.but(r=3), mine).error


def test_threads_a_dask_cluster_and_the_command_give_the_same_numbers(tmp_path):
    values = {"p": [0.6, 1.5], "start": ["small", "near"]}
    expected = adaptcore.sweep(QUICK, values)
    with ThreadPoolExecutor(3) as threads:
        assert_same(adaptcore.sweep(QUICK, values, threads), expected)
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        assert_same(adaptcore.sweep(QUICK, values, client.get_executor()), expected)
        command = ["sweep", links.to_link(QUICK), "p:0.6,1.5", "start:small,near", "-o", str(tmp_path)]
        assert main([*command, "--dask", cluster.scheduler_address]) == 0
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["distance"]) for row in rows] == list(expected["distance"])
    replayed = catalog.run(links.from_json((tmp_path / "settings.json").read_bytes(), catalog.KINDS))
    assert_same(replayed.tables()["sweep"], expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"q": [1]}, "'q' cannot be swept.*eta"),
        ({"p": [3]}, "between 0 and 2"),
        ({"p": []}, "one or more"),
        ({"start": "near"}, "needs a list"),
        ({"n": [2.5]}, "whole number"),
        ({}, "one or two"),
        ({"p": [1], "n": [6], "r": [1]}, "one or two"),
        ({"n": [2]}, "r must be at most n"),
    ],
)
def test_a_bad_sweep_is_refused_by_name(values, message):
    with pytest.raises(InputError, match=message):
        adaptcore.sweep(QUICK, values)


def test_a_combination_that_cannot_be_run_leaves_a_gap_and_its_reason():
    table = adaptcore.sweep(QUICK, {"n": [2, 6]})
    assert np.isnan(table["distance"]).tolist() == [True, False]
    assert table["refusal"] == ["r must be at most n (2), not 3.", ""]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("p:0:0.6:3", (0, 0.3, 0.6)),
        ("p:2,1, 2", (1, 2)),
        ("eta:0.001:0.1:3:log", (0.001, 0.01, 0.1)),
        ("n:2:4:9", (2, 3, 4)),
        ("r", (1, 2, 3, 4, 5, 6)),
        ("known", (False, True)),
        ("start:near,small", ("near", "small")),
    ],
)
def test_an_axis_is_read(text, values):
    assert QUICK.read_axis(text)[1] == values


@pytest.mark.parametrize(
    "text", ["p:", "p:0:1", "p:0:1:x", "p:0:1:101", "p:0:1:3:log", "p:0:1:3:x", "p:nan", "start:near:small:2", "view"]
)
def test_a_bad_axis_is_refused(text):
    with pytest.raises(InputError, match=text.partition(":")[0]):
        catalog.run(QUICK.but(view="sweep", sweep_x=text))


@dataclass(frozen=True, kw_only=True)
class Toy(Sweepable):
    page = "toy"
    x: float = slider(1.0, 0, 9, 1, "x · place", "")
    kind: str = choice("sure", {"sure": "Sure", "vague": "Vague", "failing": "Failing"}, "Kind", "")


@dataclass
class ToyResult:
    settings: Toy

    @property
    def ok(self):
        return self.settings.kind != "failing" or self.settings.x > 0

    def scores(self):
        x, reach = self.settings.x, 0.6 if self.settings.kind == "vague" else 0.1
        return {"cost": Score("cost", Estimate(x, x - reach, x + reach))}


def toy(**changes):
    settings = Toy(view="sweep", **{"sweep_x": "x:0,1,2"} | changes)
    return Sweep(ToyResult, settings, settings.axes)


def test_the_summary_claims_no_more_than_the_intervals_show():
    assert toy().finish().summary == "Lowest at x = 0 · cost: 0.00 ± 0.10. No other interval overlaps its own."
    assert toy(kind="vague").finish().summary.endswith("In 1 cell more it is the same, or the intervals overlap.")
    failing = toy(kind="failing").finish()
    assert failing.summary.startswith("Lowest at x = 1 ")
    assert "Not ranked: 1 cell (×)" in failing.summary
    assert not toy(kind="failing", sweep_x="x:0").finish().ok


def test_a_sweep_fills_in_and_every_stage_can_be_drawn():
    sweep = toy(sweep_y="kind")
    while not sweep.finished:
        assert sweep_figures.board(sweep).unfinished
        assert sweep.summary.startswith(f"{len(sweep.cells)} of 9 cells")
        assert len(sweep.tables()["sweep"]["x"]) == len(sweep.cells)
        sweep.advance(0)
    assert not sweep_figures.board(sweep).unfinished
    assert_same(sweep.tables()["sweep"], toy(sweep_y="kind").finish().tables()["sweep"])


def test_a_long_sweep_can_be_stopped():
    def leave(fraction, stage):
        if fraction > 0:
            raise TimeoutError

    settings = QUICK.but(view="sweep", sweep_x="seed:0:99:100", sweep_y="p:0:2:100")
    sweep = Sweep(mca.run, settings, settings.axes)
    with pytest.raises(TimeoutError), progress.watch(leave):
        sweep.finish()
    assert not sweep.finished


def test_a_click_opens_the_single_run_of_the_nearest_cell():
    assert sweeping.picked(toy(sweep_x="x:0,3,9").settings, {"x": 2.9999}).x == 3
    picked = sweeping.picked(toy(sweep_x="x:0,3,9", sweep_y="kind").settings, {"x": 2, "kind": 1})
    assert (picked.x, picked.kind, picked.view) == (9, "vague", "result")
