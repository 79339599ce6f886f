"""What users of release 1.1.0 have kept: links, settings files and programs. Never edit the files in stored/."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

from adaptcore import catalog
from adaptcore.lab import links

STORED = Path(__file__).parent / "stored"
LINKS = {urlsplit(link).path[1:]: link for link in (STORED / "links.v1.txt").read_text("utf-8").split()}
MEANS = json.loads((STORED / "numbers.v1.json").read_text("utf-8"))  # of each column, as 1.1.0 computed it


@pytest.mark.parametrize("page", LINKS)
def test_links_and_files_open_whole(page):
    text = (STORED / f"{page}.v1.json").read_text("utf-8")
    stored = json.loads(text)["settings"]
    if page == "sparse-filter":
        del stored["own"], stored["echo_taps"]  # only the recordings used these, and they have their own page
        stored |= zip(("rgmcc_beta", "rgmcc_rho", "rgmcc_p0"), stored.pop("rgmcc"), strict=True)
        assert stored.pop("rgmccvc") == []  # which meant: the same as GRKRSL's
        stored |= {f"rgmccvc_{name}": stored[name] for name in ("beta", "rho", "p0")}
    for opened in (links.from_json(text, catalog.KINDS), links.from_link(LINKS[page], catalog.KINDS)):
        assert json.loads(json.dumps(opened.values())).items() >= stored.items()


@pytest.mark.parametrize("page", MEANS)
def test_links_give_the_same_numbers(page):
    tables = catalog.run(links.from_link(LINKS[page], catalog.KINDS)).tables()
    for name, means in MEANS[page].items():
        found = {column: np.nanmean(np.asarray(tables[name][column], float)) for column in means}
        assert found == pytest.approx(means, rel=1e-6), name


def test_the_sweeps_open_as_sweeps():
    shape, sparsity, _ = (STORED / "views.v1.txt").read_text("utf-8").split()
    table = catalog.run(links.from_link(shape, catalog.KINDS)).tables()["sweep"]
    cells = {(lam, alpha) for lam in range(9) for alpha in range(1, 9)}
    assert set(zip(table["lam"], table["alpha"], strict=True)) == cells
    table = catalog.run(links.from_link(sparsity, catalog.KINDS)).tables()["sweep"]
    assert list(table["sparsity"]) == [1, 6, 10, 14, 18, 22, 26, 30]


def test_the_recordings_open_on_their_own_page():
    link = (STORED / "views.v1.txt").read_text("utf-8").split()[2]
    stored = {"version": 1, "page": "sparse-filter", "settings": {"view": "recordings", "own": True, "echo_taps": 64}}
    assert links.from_link(link, catalog.KINDS).page == "echo"
    opened = links.from_json(json.dumps(stored), catalog.KINDS)
    assert (opened.page, opened.own, opened.echo_taps) == ("echo", True, 64)


@pytest.mark.parametrize("program", sorted((STORED / "programs.v1").iterdir()), ids=lambda path: path.stem)
def test_documented_and_shared_programs_run_unchanged(program, capsys):
    exec(program.read_text("utf-8"), {})
    assert capsys.readouterr().out.strip()
