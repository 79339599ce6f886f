import re
import shutil
import subprocess
import sys

from playwright.sync_api import expect

from benchmarks.serving import ROOT, serve


def test_a_wheel_serves_a_deep_link_from_any_folder_without_lenna(visit, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", "__pycache__", ".*_cache", "build", "*.egg-info")
    )
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--no-index",
            "--no-build-isolation",
            "--target",
            site,
            source,
        ],
        check=True,
    )
    (site / "adaptcore" / "site" / "assets" / "samples" / "lenna.png").unlink(missing_ok=True)
    with serve(folder=tmp_path, environment={"PYTHONPATH": str(site)}) as (url, _):
        page = visit("/image-mca", url)
        expect(page).to_have_url(re.compile("image=camera"))
        expect(page.get_by_role("link", name="The papers")).to_be_visible()
        assert (
            page.evaluate(
                "getComputedStyle(document.querySelector('.ac-board')).getPropertyValue('--st-primary-color')"
            )
            == "#1474b0"
        )
        page.goto("about:blank")
