import re
import shutil
import subprocess
import sys

import numpy as np
from browsing import download, upload
from pictures import MIXING, mix, photographs, saved, sir
from playwright.sync_api import expect

from adaptcore import load_image
from adaptcore.files import raster
from app import SECTIONS
from benchmarks.serving import CHART, ROOT, serve


def test_a_wheel_serves_every_page_from_any_folder_without_lenna_and_separates_two_photographs(visit, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    ignored = shutil.ignore_patterns(".venv", ".git", "__pycache__", ".*_cache", "build", "*.egg-info")
    shutil.copytree(ROOT, source, ignore=ignored)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, source], check=True)
    (site / "adaptcore" / "site" / "assets" / "samples" / "lenna.png").unlink(missing_ok=True)
    with serve(folder=tmp_path, environment={"PYTHONPATH": str(site)}) as (url, _):
        page = visit("/image-mca", url)
        expect(page).to_have_url(re.compile("image=camera"))
        theme = "getComputedStyle(document.querySelector('.ac-board')).getPropertyValue('--st-primary-color')"
        assert page.evaluate(theme) == "#1474b0"
        for path in ("", "papers", *(path for entries in SECTIONS.values() for path in entries)):
            page.goto(f"{url}/{path}")
            page.wait_for_selector("text=We compute" if path == "papers" else CHART)
            expect(page.get_by_test_id("stException")).to_have_count(0)

        page.goto(f"{url}/separate")
        scenes = np.stack([raster.resize(one, 4000, 3000) for one in photographs("coffee", "astronaut", colour=True)])
        shots = mix(scenes, MIXING.astype(np.float32))
        upload(page, {f"{i}.jpg": saved(shot, "JPEG", quality=95).getvalue() for i, shot in enumerate(shots)})
        expect(page).to_have_url(re.compile("given=mixed"))
        outputs = np.stack([load_image(download(page, f"source-{number}.png")) for number in (1, 2)])
        assert outputs.shape == scenes.shape
        assert sir(outputs[:, ::8, ::8], scenes[:, ::8, ::8]) > 30
        page.goto("about:blank")
