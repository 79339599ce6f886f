"""The app in a real browser. Everything waits for a state, never for a time."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
from pictures import mix, photographs, saved, sir
from playwright.sync_api import expect

from adaptcore import catalog, export, images, links, load_image
from adaptcore.mca import experiment as mca
from adaptcore.sparse import echo_experiment
from benchmarks.serving import CHART, CHROMIUM, ROOT, chromium, serve

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not on PATH")
expect.set_options(timeout=60_000)

SOURCES = photographs("coffee", "camera")
MAIN = "document.querySelector('.ac-board .js-plotly-plot')"


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "CI must have Chromium"
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def address():
    with serve() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Opens a path as a new visitor. Afterwards: no script error, no traceback, and no other host contacted."""
    pages, faults = [], []

    def open_path(path, base=address, ready=CHART):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith((base, "data:", "blob:")) or faults.append(request.url)
        )
        pages.append(page)
        page.goto(base + path)
        page.wait_for_selector(ready)
        return page

    yield open_path
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    assert not faults


def summary(page):
    return page.locator(".ac-summary")


def query(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def slider(page, start):
    return page.get_by_role("slider", name=re.compile(f"^{start}"))


def grab(page, start):
    """Press a slider's thumb. Returns a function that moves it by some pixels."""
    x, y = slider(page, start).evaluate("e => { const b = e.parentElement.getBoundingClientRect(); return [b.x, b.y] }")
    page.mouse.move(x, y)
    page.mouse.down()
    return lambda pixels: page.mouse.move(x + pixels, y, steps=4)


def button(page, name):
    return page.get_by_role("button", name=name).filter(visible=True).first


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return Path(started.value.path())


def upload(page, files, index=0):
    payloads = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").nth(index).set_input_files(payloads)


def mixed_files(sources=SOURCES, names=("one.png", "two.png")):
    return {name: saved(pixels, compress_level=1).getvalue() for name, pixels in zip(names, mix(sources), strict=True)}


def go_to(page, title):
    page.get_by_role("link", name=title, exact=True).first.click()


def expect_drawn(page, settings):
    """The main chart's first curve holds exactly these settings' numbers."""
    result = catalog.run(settings)
    expect(summary(page)).to_have_text(result.summary)
    expected = np.float32(result.curves.measures[0, 0, 0]).tolist()
    page.wait_for_function(f"want => String({MAIN}.calcdata[3].map(point => point.y)) === String(want)", arg=expected)


def test_curves_follow_a_drag_keep_the_zoom_and_end_on_the_final_value(visit):
    page = visit("/minor-components")
    page.evaluate(f"() => {{ window.chart = {MAIN} }}")
    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 700, box["y"] + 150, steps=5)
    page.mouse.up()
    page.wait_for_function("chart.layout.xaxis.range[0] > 0.5")
    zoom = page.evaluate("chart.layout.xaxis.range")

    move = grab(page, "p")
    for pixels in (40, -50, -130):
        move(pixels)
        p = float(slider(page, "p").input_value())
        expect_drawn(page, mca.Settings(p=p))
        assert query(page)["p"] == "1"
    move(25)
    page.mouse.up()
    p = float(slider(page, "p").input_value())
    expect(page).to_have_url(re.compile(f"p={p:g}&"))
    expect_drawn(page, mca.Settings(p=p))
    assert page.evaluate(f"chart === {MAIN} && chart.layout.xaxis.range") == zoom


# What each 2-D chart shows, beside what Plotly draws from the same data in a new chart.
SHOWN_AND_FRESH = """async () => {
  const drawn = ":is(.scatterlayer, .heatmaplayer, .imagelayer) :is(path, text, image)";
  const marks = (chart) => [...chart.querySelectorAll(drawn)].map(
    (node) => String([node.getAttribute("d"), node.getAttribute("transform"), node.textContent, node.href?.baseVal])
  ).sort();
  const both = [[], []];
  for (const chart of document.querySelectorAll(".ac-board .js-plotly-plot:has(.scatterlayer)")) {
    const fresh = document.body.appendChild(document.createElement("div"));
    both[0].push(marks(chart));
    await Plotly.newPlot(fresh, structuredClone(chart.data), structuredClone(chart.layout));
    both[1].push(marks(fresh));
    fresh.remove();
  }
  return both;
}"""


@pytest.mark.parametrize(
    ("path", "label", "hide"),
    [
        ("/minor-components?eta=0.05", "p", "w₂"),
        ("/stability", "η", "paper's rule"),
        ("/image-mca", "p", None),
        ("/sparse-filter", "α", "RLS"),
        ("/sparse-filter?view=shape&trials=2", "λ", None),
    ],
)
def test_a_quick_redraw_shows_what_a_full_one_would(visit, path, label, hide):
    page = visit(path)
    if hide:
        page.locator(".legend .traces", has_text=hide).first.locator(".legendtoggle").click()
        page.wait_for_function(f"{MAIN}.data.some((trace) => trace.visible === 'legendonly')")
    drawing = f"[...{MAIN}.querySelectorAll('.scatterlayer, .imagelayer')].map((layer) => layer.innerHTML).join()"
    before = page.evaluate(drawing)
    page.evaluate(f"() => {MAIN}.on('plotly_react', () => (window.rebuilt = true))")
    slider(page, label).press("ArrowRight")
    page.wait_for_function(f"before => {drawing} !== before", arg=before)
    shown, fresh = page.evaluate(SHOWN_AND_FRESH)
    assert shown == fresh
    assert not page.evaluate("window.rebuilt")


def test_a_click_just_after_some_keys_sees_their_last_value(visit):
    page = visit("/minor-components")
    pin = button(page, "Pin").bounding_box()
    slider(page, "p").focus()
    for _ in range(5):
        page.keyboard.press("ArrowLeft")
    page.mouse.click(pin["x"] + 10, pin["y"] + 10)
    expect(page.get_by_text("Pinned, and dashed: these same settings.")).to_be_visible()
    expect_drawn(page, mca.Settings(p=0.95))


def test_folded_controls_show_and_keep_what_was_set_while_they_were_closed(visit):
    page = visit("/minor-components?n=8&seed=3&weights=1,3,5")
    fold, seed = page.get_by_text("More settings"), page.get_by_role("spinbutton", name="Seed")
    fold.click()
    expect(seed).to_have_value("3")
    slider(page, "n").press("ArrowRight")
    expect(page).to_have_url(re.compile("n=9&"))
    fold.click()
    expect(seed).to_have_count(0)
    slider(page, "p").press("ArrowRight")
    expect(page).to_have_url(re.compile("p=1.01&"))
    expect_drawn(page, mca.Settings(p=1.01, n=9, seed=3, weights=(1, 3, 5)))
    fold.click()
    expect(slider(page, "n")).to_have_value("9")
    fold.click()
    expect(seed).to_have_count(0)
    button(page, "Reset").click()
    expect_drawn(page, mca.Settings())
    fold.click()
    expect(seed).to_have_value("0")
    expect(slider(page, "n")).to_have_value("6")
    expect(page.get_by_role("textbox", name="D · weights")).to_have_value("1,2,4")


def test_the_app_is_live_under_a_base_path(visit):
    with serve(environment={"STREAMLIT_SERVER_BASE_URL_PATH": "course/lab"}) as (url, _):
        page = visit("/course/lab", url)
        go_to(page, "Minor components")
        expect_drawn(page, mca.Settings())
        grab(page, "p")(30)
        expect_drawn(page, mca.Settings(p=float(slider(page, "p").input_value())))
        page.mouse.up()
        button(page, "Share").click()
        expect(page.locator("code", has_text=f"{url}/course/lab/minor-components?")).to_be_visible()
        page.goto("about:blank")


def test_plotly_is_compressed_for_other_computers_only(address):
    def fetch(host):
        with build_opener(ProxyHandler({})).open(Request(f"{address}/live/plotly.js", headers={"Host": host})) as reply:
            return reply.read()

    assert gzip.decompress(fetch("lecturer.test")) == fetch("localhost")


def test_a_drag_with_many_trials_previews_and_completes_on_release(visit):
    page = visit("/minor-components?trials=200")
    grab(page, "p")(30)
    expect(summary(page)).to_contain_text("Preview with")
    page.mouse.up()
    expect_drawn(page, mca.Settings(trials=200, p=float(slider(page, "p").input_value())))


def test_settings_survive_a_change_of_page_and_a_reload(visit):
    page = visit("/minor-components?eta=0.0153&seed=3")
    slider(page, "p").press("ArrowRight")
    expect(page).to_have_url(re.compile("p=1.01&eta=0.0153&"))
    go_to(page, "Stability")
    expect(page).to_have_url(re.compile(r"stability\?v=1&p=1&"))
    go_to(page, "Minor components")
    expect(page).to_have_url(re.compile(r"minor-components\?v=1&p=1.01&eta=0.0153&"))
    page.reload()
    expect_drawn(page, mca.Settings(p=1.01, eta=0.0153, seed=3))


def test_a_bad_link_names_the_value_and_keeps_the_rest(visit):
    page = visit("/minor-components?trials=1000000000&p=0.6")
    expect(page.get_by_role("alert")).to_contain_text("trials must be between 1 and 1000, not 1000000000")
    expect_drawn(page, mca.Settings(p=0.6))


def test_find_where_stability_is_lost_and_hand_in_a_link_and_a_csv_that_replay(visit):
    page = visit("/stability")
    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    page.mouse.click(box["x"] + 0.3 * box["width"], box["y"] + 0.25 * box["height"])
    expect(summary(page)).to_contain_text("η is above 0.128")
    button(page, "Share").click()
    settings = links.from_link(page.locator("code", has_text="/stability?").inner_text(), catalog.KINDS)
    assert (settings.p, settings.eta) == (0.6, 0.3)
    assert download(page, "run.csv").read_bytes() == export.to_csv(catalog.run(settings).tables()["run"])
    assert links.from_json(download(page, "settings.json").read_bytes(), catalog.KINDS) == settings
    page.keyboard.press("Escape")
    button(page, "Jump to the fastest").click()
    expect(summary(page)).to_contain_text("thousandfold in 36 steps")


def test_a_settings_file_opens_its_own_page_and_a_bad_one_names_the_field(visit):
    page = visit("/ica-convergence")
    button(page, "Share").click()
    upload(page, {"s.json": json.dumps({"version": 1, "page": "stability", "settings": {"eta": 9}}).encode()})
    expect(page.get_by_role("alert")).to_contain_text("eta must be between")
    upload(page, {"s.json": links.to_json(mca.Settings(p=0.55, known=True)).encode()})
    expect_drawn(page, mca.Settings(p=0.55, known=True))


def test_pin_play_scrub_reset_and_a_vector_figure(visit):
    page = visit("/sparse-filter")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    slider(page, "λ").press("End")
    expect(page.get_by_text("Pinned, and dashed: lam = 2.")).to_be_visible()
    page.wait_for_function(f"{MAIN}.data.some(trace => trace.name === 'pinned GRKRSL-SPC')")
    figure = download(page, "SVG").read_text("utf-8")
    assert "MSD (dB)" in figure and "<path" in figure and "<image" not in figure

    slider(page, "Moment").fill("0.25")
    expect(page.locator(".ac-player output")).to_have_text("sample 400")
    button(page, "Play").click()
    expect(page.locator(".ac-player output")).to_have_text("sample 1,600")
    button(page, "Reset").click()
    expect(slider(page, "λ")).to_have_value("2")
    expect(button(page, "Unpin")).to_have_count(0)


def test_a_paper_case_and_a_slider_that_another_one_caps(visit):
    page = visit("/sparse-filter?sparsity=12")
    page.get_by_text("More settings").click()
    slider(page, "Taps").press("Home")
    expect(page).to_have_url(re.compile("sparsity=2&taps=2&"))
    page.get_by_role("combobox", name="The paper's cases").fill("5/30, binary noise, α = 2")
    page.get_by_role("option").first.click()
    expect(summary(page)).to_contain_text("tuned alike")
    expect(slider(page, "Sparsity")).to_have_value("5")


def test_upload_two_mixed_photographs_and_download_them_separated(visit):
    page = visit("/separate")
    names = ["<b>x<b>.png", "**x**.png"]
    upload(page, mixed_files(names=names) | {"_bad_ <i>.png": b"words"})
    expect(page.get_by_role("alert")).to_contain_text("_bad_ <i>.png is not a picture")
    expect(summary(page)).to_contain_text(re.compile("^Looks reliable"))
    for name in names:
        expect(page.get_by_text(name, exact=True)).to_have_count(2)  # on the shelf, and under its picture
    assert sir([load_image(download(page, f"source-{i}.png")) for i in (1, 2)], SOURCES) > 40

    go_to(page, "Stability")
    expect(summary(page)).to_contain_text("Stable")
    go_to(page, "Separate pictures")
    expect(summary(page)).to_contain_text(re.compile("^Looks reliable"))

    expect(page).to_have_url(re.compile("given=mixed"))
    stranger = visit("/separate?" + urlsplit(page.url).query, ready=".ac-summary")
    expect(summary(stranger)).to_contain_text("never part of a link")
    expect(stranger.get_by_text("**x**.png")).to_have_count(0)


def test_large_uploads_are_previewed_and_downloaded_at_full_size(visit):
    page = visit("/separate")
    upload(page, mixed_files(np.stack([images.resize(source, 1500, 1200) for source in SOURCES])))
    expect(page.get_by_text("are a preview")).to_be_visible()
    expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
    assert load_image(download(page, "source-2.png")).shape == (1200, 1500)


def test_the_mixing_matrix_is_live_and_follows_the_number_of_pictures(visit):
    page = visit("/separate")
    before = summary(page).inner_text()
    grab(page, "Mix 1 · picture 2")(-30)
    expect(summary(page)).not_to_have_text(before)
    page.mouse.up()
    page.get_by_role("combobox", name="Samples").click()
    page.get_by_role("option", name="Rocket").click()
    expect(page.get_by_text("Source 3")).to_be_visible()


def test_own_recordings_and_an_own_picture(visit):
    page = visit("/sparse-filter?view=recordings")
    expect(summary(page)).to_contain_text("The echo fell by")
    played, recorded = echo_experiment.example()
    upload(page, {"a.wav": recorded.data})
    expect(summary(page)).to_contain_text("Two recordings are needed")
    upload(page, {"b.wav": recorded.data}, 1)
    expect(summary(page)).to_contain_text("1 of its 128 taps")
    upload(page, {"c.wav": played.data})
    expect(summary(page)).to_contain_text("5 of its 128 taps")
    assert download(page, "residual.wav").read_bytes()[:4] == b"RIFF"

    go_to(page, "Image MCA")
    expect(summary(page)).to_contain_text("Removing 48")
    upload(page, {"mine.png": saved(mix(SOURCES)[0][:101, :203]).getvalue()})
    expect(page).to_have_url(re.compile("image=upload"))
    expect(page.get_by_test_id("stStatusWidget")).to_have_count(0)
    assert load_image(download(page, "reconstruction.png")).shape == (101, 203)


@pytest.mark.parametrize("name", catalog.EXPERIMENTS)
def test_every_page_fits_a_projector_and_runs_its_lessons_and_views(visit, name):
    page, experiment = visit(f"/{name}"), catalog.EXPERIMENTS[name]
    expect(page.locator(".ac-board figure").first).to_be_in_viewport(ratio=1)
    expect(summary(page)).to_be_in_viewport(ratio=1)
    expect(page.locator("h1")).to_have_css("font-size", "24px")  # our style outranks Streamlit's
    for lesson in experiment.lessons:
        button(page, lesson.title).click()
        expect(page.get_by_role("note")).to_contain_text(lesson.notice)
        expect(summary(page)).to_have_text(catalog.run(experiment.settings(**lesson.changes)).summary)
    button(page, "Reset").click()
    expect(page.get_by_role("note")).to_have_count(0)
    for view, label in (
        reversed(experiment.settings.spec("view").options.items()) if "view" in experiment.settings.specs() else ()
    ):
        page.get_by_role("radio", name=label, exact=True).click()
        titles = [panel.title for panel in catalog.board(catalog.run(experiment.settings(view=view))).panels]
        expect(page.locator(".ac-board figcaption span")).to_have_text(titles)


def test_the_home_page_plays_and_a_claim_opens_its_experiment(visit):
    page = visit("/")
    expect(button(page, "Pause")).to_be_visible()
    go_to(page, "The papers")
    page.get_by_role("link", name="Open the experiment").nth(2).click()
    expect_drawn(page, mca.Settings(p=0.6))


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
