import errno
import itertools
import json
import os

import pytest

from adaptcore import InputError
from adaptcore.files import saving

FIRST = {"summary.txt": b"three", "source-1.png": b"a", "source-3.png": b"c", "01/figures.html": b"f"}
SECOND = {"summary.txt": b"two", "source-1.png": b"x", "source-2-doubtful.png": b"y"}


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.name != saving.RECORD)
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def folder(tmp_path):
    saving.save(FIRST, tmp_path / "out", force=False)
    return tmp_path / "out"


def test_the_same_run_again_is_allowed_and_another_is_not(folder):
    before = contents(folder)
    saving.save(FIRST, folder, force=False)
    for other in (SECOND, {"other.csv": b"1"}):
        with pytest.raises(InputError, match="exists already"):
            saving.save(other, folder, force=False)
    assert contents(folder) == before == FIRST | {"01": False}


def test_force_removes_stale_results_and_nothing_else(folder):
    (folder / "source-9.png").write_bytes(b"named like ours")
    saving.save(SECOND, folder, force=True)
    assert contents(folder) == SECOND | {"source-9.png": b"named like ours"}


def test_a_result_that_was_edited_or_is_an_input_is_no_longer_ours(folder):
    (folder / "source-3.png").write_bytes(b"retouched")
    saving.save(SECOND, folder, force=True, inputs=[folder / "01" / "figures.html"])
    assert contents(folder) == SECOND | {"source-3.png": b"retouched", "01": False, "01/figures.html": b"f"}
    with pytest.raises(InputError, match="an input, and would be replaced"):
        saving.save(FIRST, folder, force=True, inputs=[folder / "source-1.png"])


def test_nothing_outside_the_folder_is_touched(folder):
    outside = folder.parent / "outside"
    outside.write_bytes(b"a")
    record = json.loads((folder / saving.RECORD).read_text())
    (folder / saving.RECORD).write_text(json.dumps(record | {"../outside": record["source-1.png"]}))
    (folder / "source-2-doubtful.png").symlink_to(outside)
    saving.save(SECOND, folder, force=True)
    assert (contents(folder), outside.read_bytes()) == (SECOND, b"a")


@pytest.mark.parametrize(("step", "calls"), [("fsync", 4), ("replace", 9)])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_at_any_step_destroys_nothing(step, calls, fault, folder, monkeypatch):
    before, real = contents(folder), getattr(os, step)
    for failing in range(calls):
        count = itertools.count()

        def faulty(*arguments, count=count, failing=failing):
            real(*arguments)
            if next(count) == failing:
                raise fault

        monkeypatch.setattr(os, step, faulty)
        with pytest.raises((InputError, KeyboardInterrupt)):
            saving.save(SECOND, folder, force=True)
        assert contents(folder) == before
