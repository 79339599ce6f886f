import csv
import io

import numpy as np
import pytest
from pictures import mix, photographs, saved, sir

from adaptcore import catalog, load_image
from adaptcore.cli.main import main
from adaptcore.lab import links
from adaptcore.lab.study import Verdict
from adaptcore.reports import export, papers

SOURCES = photographs("astronaut", "cat", colour=True)
EVERY_VIEW = [
    kind(**{name: value for name, value in {"seed": 5, "view": view, "trials": 3}.items() if name in kind.specs()})
    for kind in catalog.KINDS.values()
    for view in (kind.spec("view").options if "view" in kind.specs() else [None])
]


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


@pytest.fixture
def mixed(tmp_path):
    paths = [tmp_path / "=1+1.png", tmp_path / "b&amp;.png"]
    for path, pixels in zip(paths, mix(SOURCES), strict=True):
        path.write_bytes(saved(pixels).getvalue())
    return [str(path) for path in paths]


@pytest.mark.parametrize("settings", EVERY_VIEW, ids=lambda s: f"{s.page}-{getattr(s, 'view', '')}")
def test_the_link_the_file_and_the_python_shown_give_the_same_numbers(settings, tmp_path):
    main(["run", links.to_link(settings), "-o", str(tmp_path / "link")])
    main(["run", str(tmp_path / "link" / "settings.json"), "-o", str(tmp_path / "file")])
    shown = {}
    exec(export.to_python(settings), shown)
    assert shown["settings"] == settings
    assert shown["tables"]
    for name, table in shown["tables"].items():
        if name != "timing":
            assert (
                export.to_csv(table)
                == (tmp_path / "link" / f"{name}.csv").read_bytes()
                == (tmp_path / "file" / f"{name}.csv").read_bytes()
            )
    assert b'<script src="' not in (tmp_path / "link" / "figures.html").read_bytes()[:2000]


def test_csv_keeps_full_precision():
    values = np.array([np.pi, -1e-300])
    assert [float(line) for line in export.to_csv({"x": values}).decode("utf-8-sig").split()[1:]] == values.tolist()


def test_separate(mixed, tmp_path, capsys):
    assert main(["separate", *mixed, "-o", str(tmp_path / "out")]) == 0
    assert "Looks reliable" in capsys.readouterr().out
    assert sir([load_image(tmp_path / "out" / f"source-{i}.png") for i in (1, 2)], SOURCES) > 40


def test_earlier_results_are_not_overwritten(mixed, tmp_path, capsys):
    (tmp_path / "source-2.png").write_text("precious")
    assert main(["separate", *mixed, "-o", str(tmp_path)]) == 2
    assert "exists already" in capsys.readouterr().err
    assert (tmp_path / "source-2.png").read_text() == "precious"
    assert not (tmp_path / "source-1.png").exists()
    assert main(["separate", *mixed, "-o", str(tmp_path), "--force"]) == 0


def test_uploads_replay_and_their_names_stay_text(mixed, tmp_path, capsys):
    command = ["run", "/separate?given=mixed", "-o", str(tmp_path / "out")]
    assert main(command) == 2
    assert "--upload" in capsys.readouterr().err
    assert main([*command, "--upload", mixed[0], "--upload", mixed[1]]) == 0
    assert rows(tmp_path / "out" / "unmixing.csv")[0]["nearest input"] == "'=1+1.png"
    figures = (tmp_path / "out" / "figures.html").read_text("utf-8").replace("\\u0026", "&")
    assert '"beforeCaption":"b&amp;.png"' in figures  # as data, which the viewer sets as text

    shown = {}
    exec(export.to_python(catalog.KINDS["separate"](given="mixed")).replace('["first", "second"]', repr(mixed)), shown)
    assert export.to_csv(shown["tables"]["unmixing"]) == (tmp_path / "out" / "unmixing.csv").read_bytes()


def test_a_doubtful_result_exits_with_one_and_a_refusal_with_two(tmp_path, capsys):
    assert main(["run", "/minor-components?eta=0.4", "-o", str(tmp_path)]) == 1
    assert "diverged" in (tmp_path / "summary.txt").read_text("utf-8")
    assert main(["run", "/minor-components?eta=4", "-o", str(tmp_path)]) == 2
    assert "eta must be" in capsys.readouterr().err


def test_reproduce_judges_every_claim_and_links_to_its_experiment(tmp_path):
    assert main(["reproduce", "-o", str(tmp_path)]) == 0
    for key, paper in papers.PAPERS.items():
        for row, claim in zip(rows(tmp_path / f"claims-{key}.csv"), paper.claims, strict=True):
            assert Verdict(row["verdict"])
            assert "nan" not in row["we compute"]
            assert [links.from_link(link, catalog.KINDS) for link in row["link"].split()] == list(claim.experiments)
    assert (tmp_path / "01-stability" / "boundary.csv").exists()
    assert "01-stability/figures.html" in (tmp_path / "index.html").read_text("utf-8")


def test_a_verdict_follows_the_numbers():
    claim = next(claim for claim in papers.PAPERS["mca"].claims if claim.where == "Fig. 3")
    assert claim.judge(*map(catalog.run, claim.experiments))[1] == Verdict.REPRODUCED
    assert (
        claim.judge(*(catalog.run(settings.but(steps=50)) for settings in claim.experiments))[1]
        == Verdict.NOT_REPRODUCED
    )
