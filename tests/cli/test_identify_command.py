import csv

import numpy as np
import pytest
import soundfile

from adaptcore.cli.main import main
from adaptcore.sparse.echo_examples import SHORT_DELAY, SHORT_TAPS, example


def response(folder):
    rows = csv.DictReader((folder / "impulse-response.csv").read_text("utf-8-sig").splitlines())
    return {int(row["delay_samples"]): float(row["weight"]) for row in rows}


def test_two_sounds_and_the_wrong_order(tmp_path):
    paths = [tmp_path / file.name for file in example("clicks")]
    for path, file in zip(paths, example("clicks"), strict=True):
        path.write_bytes(file.data)
    assert main(["identify", *map(str, paths), "--taps", "80", "-o", str(tmp_path / "out")]) == 0
    found = {delay - SHORT_DELAY: weight for delay, weight in response(tmp_path / "out").items()}
    assert len(found) == 80
    assert found == pytest.approx(dict.fromkeys(found, 0) | SHORT_TAPS, abs=0.005)
    assert soundfile.info(tmp_path / "out" / "residual.wav").duration == 4
    assert main(["identify", *map(str, paths[::-1]), "-o", str(tmp_path / "swapped")]) == 1
    assert "look swapped" in (tmp_path / "swapped" / "summary.txt").read_text("utf-8")


def test_a_table(tmp_path, rng):
    u, noise = rng.normal(size=(2, 500))
    columns = np.column_stack([np.convolve(u, [2.0, 1.0])[:500] + 0.01 * noise, noise, u])
    np.savetxt(tmp_path / "rig.csv", columns, delimiter=";", header="out;other;in", comments="")
    assert main(["identify", str(tmp_path / "rig.csv"), "--columns", "in", "out", "-o", str(tmp_path / "out")]) == 0
    found = response(tmp_path / "out")
    assert found == pytest.approx(dict.fromkeys(found, 0) | {0: 2, 1: 1}, abs=0.005)
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out" / "residual.csv", skiprows=1), 0.01 * noise, atol=0.005)
