"""How the main chart follows a drag and a key, and how soon the first chart shows."""

import re
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.scaling import shots
from benchmarks.serving import COMMAND, chromium, serve, streamlit_run
from benchmarks.timing import duration, row

SLIDERS = [
    ("minor-components", "p"),
    ("minor-components", "η"),
    ("stability", "p"),
    ("image-mca", "p"),
    ("separate", "Mix 1"),
    ("separate-signals", "To"),
    ("ica-convergence", "Start"),
    ("sparse-filter", "λ"),
    ("sparse-filter", "α"),
    ("sparse-filter", "Sparsity"),
    ("sparse-filter?view=sweep", "α"),
    ("learn-mca", "Direction"),
    ("learn-ica", "How far they are mixed"),
    ("learn-filter", "Ω₁"),
]
WITH_UPLOADS = [("image-mca", "p", 1), ("separate?given=clean", "Mix 1", 2)]  # so many 12-megapixel photographs
ORDINARY = streamlit_run("benchmarks/ordinary_app.py")
CHART = ".js-plotly-plot .main-svg"
DRAG_SECONDS, ROUND_TRIP_SECONDS = 3, 1.5
# Notes the time of each animation frame in which the first row of charts after this slider holds new data.
WATCH = """slider => {
  let last; window.redraws = [];
  const board = [...document.querySelectorAll(".ac-board")].find(
    (one) => slider.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);
  const firstRow = board ? "figure:has(~ .ac-caption) .js-plotly-plot" : ".js-plotly-plot";
  const print = ({ calcdata, layout }) => [
    calcdata?.flat().reduce((sum, p) => sum + (+p.x || 0) + (+p.y || 0), 0),
    layout?.images?.map(({ source }) => source.length + source.slice(-400))];
  board?.querySelector("figure").scrollIntoView({ block: "nearest" });
  addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
  (function look() {
    const now = String([...(board ?? document).querySelectorAll(firstRow)].map(print));
    if (now !== last) redraws.push(performance.now());
    last = now;
    requestAnimationFrame(look);
  })();
}"""


def follow(browser: Browser, url: str, label: str, uploads: Sequence[Path] = ()) -> tuple[str, str]:
    """Redraws a second while the slider sweeps to and fro, and the median delay after an arrow key."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    if uploads:
        page.locator("input[type=file]").set_input_files(uploads)
        page.get_by_text(uploads[-1].name, exact=True).wait_for()
    page.wait_for_selector(CHART)
    page.wait_for_timeout(1500)
    slider, delays = page.get_by_role("slider", name=re.compile(f"^{label}")).first, []
    slider.focus()
    slider.evaluate(WATCH)
    for _ in range(9):
        page.keyboard.press("ArrowLeft" if label == "To" else "ArrowRight")
        time.sleep(0.9)  # asking the page any sooner would slow it
        page.wait_for_function("redraws.at(-1) > pressed", polling=100)
        delays.append(page.evaluate("redraws.find((time) => time > pressed) - pressed"))

    track = slider.bounding_box()
    assert track
    x, y = track["x"] + 0.05 * track["width"], track["y"] + track["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    began, start = page.evaluate("performance.now()"), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < DRAG_SECONDS:
        page.mouse.move(track["x"] + track["width"] * (0.95 - 0.9 * abs(2 * (elapsed / ROUND_TRIP_SECONDS % 1) - 1)), y)
    rate = page.evaluate("began => redraws.filter((time) => time > began).length", began) / DRAG_SECONDS
    page.close()
    return f"{rate:.0f}/s", f"{statistics.median(delays):.0f} ms"


def first_charts(browser: Browser, path: str, command: Sequence[str]) -> list[str]:
    """From the command to the first chart: with nothing compiled, then in a new browser, then in that one again."""
    times, port, returning = [], 0, browser.new_context()
    with tempfile.TemporaryDirectory() as cache:
        for context in (browser.new_context(), returning, returning):
            page, start = context.new_page(), time.perf_counter()
            with serve(command, environment={"NUMBA_CACHE_DIR": cache}, port=port) as (url, _):
                page.goto(url + path)
                page.wait_for_selector(CHART)
                times.append(duration(time.perf_counter() - start))
                port = int(url.rpartition(":")[2])
                page.close()
    return times


def main() -> None:
    with chromium() as browser:
        row("slider", "redraws in a drag", "key to redraw")
        with serve(ORDINARY) as (url, _):
            row("ordinary Streamlit", *follow(browser, url, "p"))
        with serve() as (url, _):
            for path, label in SLIDERS:
                row(f"/{path}, {label}", *follow(browser, f"{url}/{path}", label))
            with tempfile.TemporaryDirectory() as folder:
                photographs = shots(Path(folder), 4000, 3000)
                for path, label, count in WITH_UPLOADS:
                    row(f"/{path} with uploads, {label}", *follow(browser, f"{url}/{path}", label, photographs[:count]))
        row("first chart", "first ever start", "later, new browser", "later, same browser")
        row("ordinary Streamlit", *first_charts(browser, "/", ORDINARY))
        for path in ("/", "/minor-components", "/separate", "/learn-mca"):
            row(f"adaptcore, {path}", *first_charts(browser, path, COMMAND))
        row("streamlit run app.py, /", *first_charts(browser, "/", streamlit_run("app.py")))
