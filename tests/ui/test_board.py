import re

import pytest
from browsing import (
    MAIN,
    button,
    download,
    expect_drawn,
    grab,
    query,
    slider,
    summary,
    thumb,
)
from playwright.sync_api import expect

from adaptcore import catalog
from adaptcore.mca import experiment as mca
from adaptcore.sparse import experiment as sparse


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
  const drawn = ":is(.scatterlayer, .heatmaplayer, .imagelayer, .xaxislayer-above) :is(path, text, image)";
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
        ("/image-mca?view=patterns", "p", None),
        ("/sparse-filter", "α", "RLS"),
        ("/sparse-filter?view=shape&trials=2", "λ", None),
        ("/sparse-filter?view=sweep&trials=2", "α", "RLS"),
        ("/separate-signals", "From", None),
    ],
)
def test_a_quick_redraw_shows_what_a_full_one_would(visit, path, label, hide):
    page = visit(path)
    expect(summary(page)).not_to_contain_text("so far")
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
    expect(page.get_by_role("row", name="Pin 1")).to_contain_text("nothing")
    expect_drawn(page, mca.Settings(p=0.95))


def test_a_drag_with_many_trials_previews_and_completes_on_release(visit):
    page = visit("/minor-components?trials=200")
    grab(page, "p")(30)
    expect(summary(page)).to_contain_text("Preview with")
    page.mouse.up()
    expect_drawn(page, mca.Settings(trials=200, p=float(slider(page, "p").input_value())))


def test_a_drag_of_a_sweep_previews_and_completes_on_release(visit):
    page = visit("/sparse-filter?view=sweep")
    grab(page, "α")(30)
    expect(summary(page)).to_contain_text("Preview with")
    page.mouse.up()
    whole = catalog.run(sparse.Settings(view="sweep", alpha=float(slider(page, "α").input_value())))
    expect(summary(page)).to_have_text(whole.summary)


def test_pin_play_scrub_reset_and_a_vector_figure(visit):
    page = visit("/sparse-filter")
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_visible()
    slider(page, "λ").press("End")
    expect(page.get_by_role("row", name="Pin 1")).to_contain_text(f"lam = {sparse.Settings().lam:g}")
    page.wait_for_function(f"{MAIN}.data.some(trace => trace.name === 'Pin 1: GRKRSL-SPC')")
    figure = download(page, "SVG").read_text("utf-8")
    assert "MSD (dB)" in figure and "<path" in figure and "<image" not in figure

    slider(page, "Position").fill("0.25")
    expect(page.locator(".ac-player output")).to_have_text("sample 400")
    button(page, "Play").click()
    expect(page.locator(".ac-player output")).to_have_text("sample 1,600")
    button(page, "Reset").click()
    expect(slider(page, "λ")).to_have_value(f"{sparse.Settings().lam:g}")
    expect(button(page, "Unpin")).to_have_count(0)


def centre(page):
    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_double_click_on_a_map_picks_its_point(visit):
    page = visit("/stability")
    page.mouse.dblclick(*centre(page))
    expect(page).to_have_url(re.compile(r"p=1&eta=0.2&"))
    expect(summary(page)).to_have_text(catalog.run(catalog.KINDS["stability"](eta=0.2)).summary)


def test_a_double_click_zooms_out_to_the_present_figure(visit):
    page = visit("/minor-components")
    page.get_by_text("More settings").click()
    page.get_by_role("spinbutton", name="Steps").fill("100")
    page.keyboard.press("Enter")
    page.wait_for_function(f"{MAIN}.layout.xaxis.range[1] === 2")
    x, y = centre(page)
    page.mouse.move(x - 150, y - 50)
    page.mouse.down()
    page.mouse.move(x + 50, y + 50, steps=5)
    page.mouse.up()
    page.wait_for_function(f"{MAIN}.layout.xaxis.range[1] < 1.9")
    page.evaluate(f"() => {{ {MAIN}._context.doubleClickDelay = 2000 }}")  # a busy machine spaces its clicks widely
    page.wait_for_timeout(2100)  # or Plotly counts the drag as the first click
    page.mouse.dblclick(x, y)
    page.wait_for_function(f"String({MAIN}.layout.xaxis.range) === '0,2'")


def test_charts_still_follow_when_plotly_is_built_otherwise(visit):
    page = visit("/minor-components")
    page.evaluate(f"() => {{ {MAIN}._fullData.forEach((trace) => (trace._module = {{ ...trace._module, calc: 0 }})) }}")
    grab(page, "p")(30)
    expect_drawn(page, mca.Settings(p=float(slider(page, "p").input_value())))


def test_a_download_pressed_during_a_recomputation_gives_the_new_result(visit):
    page = visit("/image-mca?image=cat")
    expect(button(page, "reconstruction.png")).to_be_visible()
    slider(page, "Steps").press("End")
    saved = download(page, "reconstruction.png").read_bytes()
    assert (
        saved == catalog.files(catalog.run(catalog.KINDS["image-mca"](image="cat", steps=4000)))["reconstruction.png"]()
    )


def test_step_shows_each_update_beside_the_chart(visit):
    page, result = visit("/ica-convergence"), catalog.run(catalog.KINDS["ica-convergence"]())
    last = catalog.board(result).frames - 1
    for step in range(3):
        button(page, "Step").click()
        expect(page.locator(".ac-player output")).to_have_text(catalog.board(result, step / last).clock)
    lines = page.locator("figure", has_text="This update").locator("p")
    expect(lines).to_have_text(list(catalog.explain(result, 2 / last)))
    expect(lines.last).to_be_in_viewport()


def test_a_file_for_class_works_offline_with_its_slider(visit, tmp_path):
    page = visit("/minor-components?trials=3")
    button(page, "Share").click()
    file = download(page, "slides.html").rename(tmp_path / "slides.html")
    assert file.stat().st_size <= 10**7
    page = visit("", file.as_uri(), ".js-plotly-plot .main-svg")
    expect(page.get_by_role("status").last).to_have_text(catalog.run(mca.Settings(trials=3)).summary)
    page.get_by_role("slider").press("Home")
    expect(page.get_by_role("status").last).to_have_text(catalog.run(mca.Settings(trials=3, p=0.0)).summary)


def test_presenting_enlarges_the_type_and_hides_the_menus(visit):
    page = visit("/minor-components")
    button(page, "Present").click()
    expect(page.get_by_test_id("stHeader")).to_be_hidden()
    page.wait_for_function(f"{MAIN}._fullLayout.font.size >= 17")
    expect(page.locator(".ac-board figure").first).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stHeader")).to_be_visible()


def test_a_finger_drags_a_slider_beside_its_chart_and_taps_a_map(visit):
    page = visit("/stability", viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    x, y = thumb(page, "p")
    screen = page.context.new_cdp_session(page)
    for kind, points in (("Start", [x]), *(("Move", [x + pixels]) for pixels in (20, 40, 60))):
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [{"x": points[0], "y": y}]})
    expect(slider(page, "p")).not_to_have_value("1")
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page).to_have_url(re.compile(r"p=1\.\d+&"))
    moved = catalog.KINDS["stability"](p=float(slider(page, "p").input_value()))
    expect(summary(page)).to_have_text(catalog.run(moved).summary)

    page.locator(".ac-board figure").first.evaluate("figure => figure.scrollIntoView({ block: 'end' })")
    expect(slider(page, "p")).to_be_in_viewport(ratio=1)
    page.touchscreen.tap(*centre(page))
    expect(page).to_have_url(re.compile(r"p=1&eta=0.2&"))


def test_a_release_runs_the_script_only_if_the_page_around_the_board_must_follow(visit):
    lesson = catalog.EXPERIMENTS["minor-components"].lessons[1]
    page, runs = visit("/minor-components"), "document.querySelector('.ac-board').parentElement.board.run.taken"
    slider(page, "p").press("ArrowRight")
    expect(page).to_have_url(re.compile("p=1.01&"))
    expect_drawn(page, mca.Settings(p=1.01))
    page.wait_for_timeout(500)  # nothing is to happen
    assert page.evaluate(runs) == 0

    button(page, lesson.title).click()
    expect(page.get_by_role("note")).to_contain_text(lesson.notice)
    slider(page, "η").press("ArrowRight")
    expect(page.get_by_role("note")).to_have_count(0)
    page.go_back()
    page.go_back()
    expect_drawn(page, mca.Settings(p=1.01))


def test_a_download_s_name_follows_a_released_slider(visit):
    page = visit("/image-mca?image=brick&p=0.01")
    expect(button(page, "reconstruction.png")).to_be_visible()
    slider(page, "η").press("End")
    expect(button(page, "reconstruction-diverged.png")).to_be_visible()


def test_a_quick_redraw_keeps_times_in_double_precision(visit):
    page = visit("/separate-signals")
    times = f"Array.from({MAIN}.calcdata[0], (point) => point.x)"
    before = page.evaluate(times)
    page.evaluate("""() => {
      const { board } = document.querySelector(".ac-board").parentElement;
      const frame = structuredClone(board.frame);
      frame.panels[0].figure.data[0].y = frame.panels[0].figure.data[1].y;
      board.show(frame);
    }""")
    assert page.evaluate(times) == before
