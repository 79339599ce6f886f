"""The server's resident memory while visitors in Chromium replace uploads, leave, and bring large pictures at once."""

import io
import itertools
import re
import sys
import threading
import time
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Browser, Download, Page, expect

from adaptcore import samples
from adaptcore.ui import server, visits
from benchmarks.serving import CHART, chromium, serve
from benchmarks.timing import duration, row

MB, CAP_GB = 2**20, 4
PATIENCE_MS = 900_000


def write_mixtures(folder: Path, width: int, height: int) -> list[Path]:
    """Two sample photographs, enlarged and mixed, with a sensor's noise so that the files have a real size."""
    one, other = (Image.fromarray(samples.sample(name).pixels).resize((width, height)) for name in ("coffee", "cat"))
    paths = [folder / f"{width}-{i}.jpg" for i in (1, 2)]
    for path, share in zip(paths, (0.3, 0.65), strict=True):
        noise = Image.effect_noise((width, height), 60).convert("RGB")
        Image.blend(Image.blend(one, other, share), noise, 0.03).save(path, quality=95)
    return paths


def recording(seconds: int) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 48_000, 0, "NONE", ""))
        sound.writeframes(np.random.default_rng(0).integers(-3000, 3000, 48_000 * seconds, np.int16).tobytes())
    return file.getvalue()


def arrive(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(address)
    page.wait_for_selector(CHART)
    return page


def has_finished(page: Page, last_file: str) -> bool:
    listed = page.get_by_test_id("stText").filter(has_text=last_file)
    return page.locator("[data-test-script-state=notRunning]", has=listed).count() > 0


def finish(page: Page, last_file: str) -> None:
    while not has_finished(page, last_file):
        page.wait_for_timeout(100)


def megabytes(process: psutil.Process) -> int:
    return round(process.memory_info().rss / MB)


def after_leaving(pages: list[Page], process: psutil.Process) -> int:
    for page in pages:
        page.goto("about:blank")
        page.close()
    time.sleep(visits.CLOSED_SECONDS + 3 * server.TIDY_SECONDS)
    return megabytes(process)


def replacements(browser: Browser, folder: Path) -> None:
    row("thirty replacements", "MB after the 1st, 5th, 10th, 20th and 30th", "after leaving")
    picture = write_mixtures(folder, 4000, 3000)[0].read_bytes()
    for path, suffix, data in (("image-mca", "jpg", picture), ("echo", "wav", recording(120))):
        with serve() as (url, pid):
            page, process, held = arrive(browser, f"{url}/{path}"), psutil.Process(pid), []
            for turn in range(30):
                (file := folder / f"file-{turn}.{suffix}").write_bytes(data)
                page.locator("input[type=file]").first.set_input_files(file)
                finish(page, file.name)
                held.append(megabytes(process))
                file.unlink()
            title = f"/{path}, a {suffix} file of {len(data) / MB:.0f} MB"
            row(title, [held[turn - 1] for turn in (1, 5, 10, 20, 30)], after_leaving([page], process))


def departures(browser: Browser, folder: Path) -> None:
    row("rounds of three visitors with 12-megapixel pairs", "MB before", "while they are here", "after leaving")
    files = write_mixtures(folder, 4000, 3000)
    with serve() as (url, pid):
        process = psutil.Process(pid)
        for turn in (1, 2):
            pages, before = [arrive(browser, f"{url}/separate") for _ in range(3)], megabytes(process)
            for page in pages:
                page.locator("input[type=file]").first.set_input_files(files)
                finish(page, files[-1].name)
                with page.expect_download() as started:
                    page.get_by_role("button", name="source-1").first.click()
                assert size_of(started.value) == (4000, 3000)
            row(turn, before, megabytes(process), after_leaving(pages, process))


def size_of(download: Download) -> tuple[int, int]:
    with Image.open(download.path()) as picture:
        return picture.size


@contextmanager
def capped(process: psutil.Process) -> Iterator[list[int]]:
    """Ends the server if it passes the cap, as a container would. Yields its memory, read every 10 ms."""
    readings, done = [megabytes(process)], threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            readings.append(megabytes(process))
            if readings[-1] > CAP_GB * 1024:
                print(f"The server passed {CAP_GB} GB.", flush=True)
                return process.kill()

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield readings
    finally:
        done.set()
        watcher.join()


def drag(page: Page) -> Iterator[float]:
    """Holds p, and at each step moves it and yields the seconds until the line under the chart has changed."""
    slider = page.get_by_role("slider", name=re.compile("^p")).first.bounding_box()
    assert slider
    left, y = slider["x"], slider["y"] + slider["height"] / 2
    page.mouse.move(left, y)
    page.mouse.down()
    for share in itertools.cycle(np.random.default_rng(0).permutation(np.linspace(0.2, 0.9, 12))):
        before, start = page.locator(".ac-summary").inner_text(), time.perf_counter()
        page.mouse.move(left + share * slider["width"], y)
        expect(page.locator(".ac-summary")).not_to_have_text(before, timeout=60_000)
        yield time.perf_counter() - start


def crowd(browser: Browser, folder: Path) -> None:
    files = write_mixtures(folder, 8000, 6000)
    with serve(environment={"ADAPTCORE_MEMORY_GB": str(CAP_GB)}) as (url, pid):
        process = psutil.Process(pid)
        pages = [arrive(browser, f"{url}/separate") for _ in range(5)]
        moves, waits, queued = drag(sixth := arrive(browser, f"{url}/minor-components")), [], set[Page]()
        downloads: list[Download] = []

        def move_and_look() -> None:
            waits.append(next(moves))
            queued.update(page for page in pages if page.get_by_text("Waiting for memory").count())
            sixth.wait_for_timeout(300)

        with capped(process) as readings:
            for page in pages:
                page.on("download", lambda download: downloads.append(download))
                page.locator("input[type=file]").first.set_input_files(files)
            for page in pages:
                while not has_finished(page, files[-1].name):
                    move_and_look()
            for page in pages:
                page.get_by_role("button", name="source-1").first.click()
            while len(downloads) + sum(page.get_by_test_id("stDownloadButtonError").count() for page in pages) < 5:
                move_and_look()
            sizes = list(map(size_of, downloads))
        row(f"five 48-megapixel pairs under {CAP_GB} GB", "")
        row("sizes of the downloads", sizes)
        row("visitors who saw the queue", len(queued))
        row("MB before, at the peak, at the end", (readings[0], max(readings), readings[-1]))
        row("MB after leaving", after_leaving([*pages, sixth], process))
        row(f"the sixth's {len(waits)} moves: median, slowest", f"{duration(np.median(waits))}, {duration(max(waits))}")


def main(*names: str) -> None:
    with chromium() as browser, TemporaryDirectory() as folder:
        for part in (replacements, departures, crowd):
            if part.__name__ in names or not names:
                part(browser, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
