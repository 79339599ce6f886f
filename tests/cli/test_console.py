import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "adaptcore"]
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals, make and a shell")


def test_ctrl_c_stops_without_a_traceback_or_a_file(tmp_path):
    with subprocess.Popen([*COMMAND, "reproduce", "-o", tmp_path], stderr=subprocess.PIPE, cwd=ROOT) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert b"Stopped." in said
    assert b"Traceback" not in said


def test_a_cp1252_console_gets_symbols_spelled_out(tmp_path):
    command = [*COMMAND, "run", tmp_path / "é η₀ −2 λ ≈.json", "-o", tmp_path]
    done = subprocess.run(command, capture_output=True, cwd=ROOT, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 2
    assert "é eta0 -2 lambda ~.json cannot be read" in done.stderr.decode("cp1252")


def test_the_algorithms_load_where_numba_can_keep_no_cache():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    program = "from adaptcore import FastICA, GRKRSL, MollerMCA, identify_system, separate_images"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=os.environ | nowhere).returncode == 0


@pytest.mark.skipif(not shutil.which("make"), reason="make is not on PATH")
@pytest.mark.parametrize(
    ("present", "python", "remade"),
    [
        (f'exec "{sys.executable}" "$@"', sys.executable, False),
        ("echo '(3, 99) /elsewhere'", sys.executable, True),
        ("exit 127", sys.executable, True),
        ("echo '(3, 99) /elsewhere'", "false", False),
    ],
    ids=["the same", "another", "broken", "nothing better"],
)
def test_make_notices_a_venv_of_another_python(present, python, remade, tmp_path):
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / ".venv" / "bin" / "python").write_text(f"#!/bin/sh\n{present}\n")
    (tmp_path / ".venv" / "bin" / "python").chmod(0o755)
    for name in ("pyproject.toml", "requirements.txt", ".venv/pyvenv.cfg", ".venv/app"):
        (tmp_path / name).touch()
    plan = subprocess.check_output(["make", "-nf", ROOT / "Makefile", "run", f"PYTHON={python}"], cwd=tmp_path)
    assert (b"-m venv" in plan, b"pip install" in plan) == (remade, remade)
