import numpy as np
import pytest
from PIL import Image

from adaptcore import load_image
from adaptcore.cli.main import main
from adaptcore.ica.photo_examples import example


def separate(folder, kind, *options):
    shots = example(kind, 0)
    paths = [str(folder / f"{i}.png") for i in range(len(shots))]
    for shot, path in zip(shots, paths, strict=True):
        Image.fromarray(shot.pixels).save(path, compress_level=1)
    code = main(["separate", *paths, "-o", str(folder / "out"), *options])
    return code, sorted(path.name for path in (folder / "out").glob("[!.]*") if path.name != "summary.txt")


@pytest.mark.parametrize(
    ("kind", "options", "code", "names"),
    [
        ("three", ["--tiff"], 0, ["source-1.tif", "source-2.tif"]),
        ("alike", [], 1, ["source-1-doubtful.png", "source-2-doubtful.png"]),
    ],
)
def test_the_verdict_sets_the_exit_code_and_the_names(tmp_path, kind, options, code, names):
    assert separate(tmp_path, kind, *options) == (code, ["ghosts.png", *names])


def test_progress_starts_at_the_beginning(tmp_path, capsys):
    separate(tmp_path, "exposure")
    assert capsys.readouterr().err.lstrip().startswith("0% Reading")


def test_a_leaf_is_recognised(tmp_path, capsys):
    assert separate(tmp_path, "leaf")[0] == 0
    assert "two sides of one leaf" in capsys.readouterr().out
    back, cleaned = (load_image(tmp_path / name) for name in ("1.png", "out/source-2.png"))
    assert np.corrcoef(back.ravel(), cleaned.ravel())[0, 1] > 0.9
