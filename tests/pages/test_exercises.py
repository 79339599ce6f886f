"""The exercises of docs/teaching.md, done as a student would, against docs/answers.md."""

import csv
import re
from pathlib import Path

import pytest
from browsing import MAIN, button, download, summary, typed
from playwright.sync_api import expect

from adaptcore import catalog
from adaptcore.mca import stability_experiment as stability
from adaptcore.sparse import experiment as sparse

TEXT = Path("docs/teaching.md").read_text("utf-8").partition("## Exercises")[2]
LIMIT, ANGLES, PULLS, _ = re.findall(r"http://localhost:8501(/[^)]+)", TEXT)


def enter(page, label, value):
    typed(page, label).fill(value)
    typed(page, label).press("Enter")


def test_the_largest_stable_step(visit):
    page = visit(LIMIT)
    enter(page, "η", "0.128")
    expect(summary(page)).to_contain_text("20 of 20 trials diverged")
    enter(page, "η", "0.127")
    expect(summary(page)).to_contain_text("Stable")
    assert stability.Settings(p=0.6).eta_max == pytest.approx(2 / (9 * 4**0.4))


def test_a_doubled_spectrum_and_the_fastest_points():
    assert "0.0638" in stability.run(stability.Settings(p=0.6, spectrum=(2, 4, 6, 10, 14, 20))).summary
    for start, steps in (("near", 36), ("orthonormal", 75)):
        assert f"in {steps} steps" in stability.run(stability.fastest(stability.Settings(start=start))).summary


def test_the_start_that_costs_newton_most(visit):
    page = visit(ANGLES)
    button(page, "Share").click()
    expect(button(page, "Stop")).to_have_count(0)
    rows = list(csv.DictReader(download(page, "sweep.csv").read_text("utf-8-sig").splitlines()))
    counts = {float(row["angle"]): float(row["newton_iterations"]) for row in rows}
    assert {angle: count for angle, count in counts.items() if count >= 10} == {72: 10, 154: 10}
    page.keyboard.press("Escape")
    box = page.locator(".ac-board .nsewdrag").first.bounding_box()
    x, y = page.evaluate(
        f"() => {{ const {{ xaxis, yaxis }} = {MAIN}._fullLayout; return [xaxis.d2p(72), yaxis.d2p(10)] }}"
    )
    page.mouse.click(box["x"] + x, box["y"] + y)
    expect(summary(page)).to_contain_text("From 72°")
    for angle, curvature in (("72", "J = 0.00536"), ("28", "J = −0.135")):
        enter(page, "Start", angle)
        expect(page).to_have_url(re.compile(f"angle={angle}&"))
        expect(summary(page)).to_contain_text(f"From {angle}°")
        for _ in range(2):
            button(page, "Step").click()
        expect(page.locator(".ac-board p", has_text="Newton: F(w)")).to_contain_text(curvature)


def test_the_pull_that_loses_a_tap(visit):
    page = visit(PULLS)
    button(page, "Share").click()
    expect(button(page, "Stop")).to_have_count(0)
    rows = list(csv.DictReader(download(page, "sweep.csv").read_text("utf-8-sig").splitlines()))
    losing = [(float(row["lam"]), float(row["rho"])) for row in rows if float(row["GRKRSL-SPC_lost_percent"]) > 25]
    assert {lam: min(rho for own, rho in losing if own == lam) for lam in (0, 2, 4)} == {0: 10, 2: 100, 4: 300}


def test_the_lead_survives_another_seed():
    first, second = (catalog.run(sparse.Settings(trials=200, seed=seed)).lead("RGMCC-SPC") for seed in (0, 1))
    assert 0 < max(first.low, second.low) < min(first.high, second.high)
