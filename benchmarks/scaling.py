"""Every page's computation, export and command, at its usual size and at ten times that."""

import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil

from adaptcore import catalog, samples, separate_images
from adaptcore.files import audio, raster
from adaptcore.reports import export
from adaptcore.sparse.echo_examples import RATE, babble, record
from benchmarks.timing import duration, race, row

seeds = count(1000)
LARGER: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
    ("minor-components", {}, {"trials": 200}),
    ("stability", {}, {"trials": 200}),
    ("image-mca", {}, {"steps": 2000}),
    ("ica-convergence", {"view": "tables"}, {"starts": 80}),
    ("sparse-filter", {}, {"trials": 200}),
    ("sparse-filter", {"view": "sweep"}, {"trials": 200}),
]


def experiment(page: str, view: dict[str, Any], larger: dict[str, Any]) -> None:
    usual = catalog.KINDS[page](**view)
    result = catalog.run(usual)
    times = race(
        lambda: catalog.board(catalog.run(usual.but(seed=next(seeds)))),
        lambda: catalog.board(catalog.run(usual.but(seed=next(seeds), **larger))),
        lambda: export.everything(result),
        rounds=3,
    )
    row(
        f"{page} {view.get('view', '')}",
        duration(times[0]),
        f"{duration(times[1])} {larger}",
        f"export {duration(times[2])}",
    )


def command(*arguments: object) -> str:
    """Its time and peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", "adaptcore", *map(str, arguments), "-o", folder],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        return f"{duration(time.perf_counter() - start)}, {peak / 1e6:.0f} MB, exit {process.returncode}"


def shots(folder: Path, width: int, height: int) -> list[Path]:
    """A hand-held colour pair, as JPEG."""
    first, second = (raster.cover(samples.sample(name).pixels, width, height) for name in ("astronaut", "coffee"))
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 2, 1.02)
    pair = (
        cv2.addWeighted(first, 0.7, second, 0.3, 0),
        cv2.warpAffine(cv2.addWeighted(first, 0.35, second, 0.65, 0), turn, (width, height)),
    )
    paths = [folder / f"{width}-{i}.jpg" for i in range(2)]
    for path, picture in zip(paths, pair, strict=True):
        cv2.imwrite(str(path), picture)
    return paths


def recordings(folder: Path, seconds: int) -> list[Path]:
    rng, paths = np.random.default_rng(seconds), [folder / f"{seconds}-{i}.wav" for i in range(2)]
    played = babble(seconds, rng)
    for path, sound in zip(
        paths, (played, record(played, np.r_[np.zeros(500), 0.5, np.zeros(40), -0.2], rng)), strict=True
    ):
        path.write_bytes(audio.encode(sound, RATE))
    return paths


def main() -> None:
    row("work", "usual", "ten times", "")
    for case in LARGER:
        experiment(*case)
    with tempfile.TemporaryDirectory() as name:
        small, large, huge = (shots(Path(name), width, width * 3 // 4) for width in (1264, 4000, 8000))
        separate_images(small)
        row(
            "separate_images from JPEG, 1.2 and 12 megapixels",
            *map(
                duration, race(lambda: separate_images(small).sources, lambda: separate_images(large).sources, rounds=3)
            ),
        )
        row(
            "its preview, 12 and 48 megapixels",
            *map(
                duration,
                race(
                    lambda: separate_images(large, longest=1024).sources,
                    lambda: separate_images(huge, longest=1024).sources,
                    rounds=3,
                ),
            ),
        )
        row("adaptcore separate, 1.2 and 12 megapixels", command("separate", *small), command("separate", *large))
        row(
            "adaptcore identify, 1 and 10 minutes",
            *(command("identify", *recordings(Path(name), seconds)) for seconds in (60, 600)),
        )
    row(
        "adaptcore run, 20 and 200 trials", *(command("run", f"/sparse-filter?trials={trials}") for trials in (20, 200))
    )
    row("adaptcore reproduce", command("reproduce"))
