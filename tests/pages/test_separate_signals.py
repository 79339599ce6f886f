import io
import re

import numpy as np
import pandas as pd
import soundfile
from browsing import MAIN, button, download, summary, upload
from playwright.sync_api import expect

from adaptcore.ica import signal_examples

SOURCES = np.random.default_rng(0).laplace(size=(40_000, 2))
MIXED = SOURCES @ [[1, 0.5], [0.6, 1]]


def drop(page, number):
    page.get_by_role("combobox", name="Components to drop").click()
    page.get_by_role("option", name=f"{number} (").click()
    page.keyboard.press("Escape")
    expect(summary(page)).to_contain_text(f"Dropping {number}")


def test_a_table_is_cleaned_and_a_zoom_shows_its_samples(visit):
    page = visit("/separate-signals?drop=4")
    frame = pd.DataFrame({"time": np.arange(len(MIXED)) / 100, "<b>left</b>": MIXED[:, 0], "right": MIXED[:, 1]})
    upload(page, {"mine.csv": frame.to_csv(sep=";", decimal=",", index=False).encode("utf-16")})
    expect(summary(page)).to_have_text("Both components are clear. The axis is time.")
    expect(page.locator(".ytick").filter(has_text="<b>left</b>")).to_have_count(1)

    drop(page, 1)
    cleaned = pd.read_csv(download(page, "cleaned.csv"))
    assert list(cleaned) == list(frame)
    assert np.abs(np.corrcoef(cleaned["right"], SOURCES.T)[0, 1:]).max() > 0.999

    area = page.locator(".ac-board .nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.52, box["y"] + 100, steps=4)
    page.mouse.up()
    step = f"{MAIN}?.calcdata?.[0][1].x - {MAIN}?.calcdata?.[0][0].x"
    page.wait_for_function(f"Math.abs({step} - 0.01) < 1e-6")
    expect(page).to_have_url(re.compile(r"start=0\.(49|5)"))
    area.dblclick()
    page.wait_for_function(f"{MAIN}?.layout?.xaxis.range[1] > 399")


def test_sound_can_be_heard_and_a_refusal_keeps_it(visit):
    page, file = visit("/separate-signals"), io.BytesIO()
    soundfile.write(file, MIXED / 20, 8000, format="FLAC")
    upload(page, {"room.flac": file.getvalue(), "notes.wav": b"no sound"})
    expect(summary(page)).to_have_text("Both components are clear.")
    expect(page.get_by_text("notes.wav is not a sound file")).to_be_visible()
    expect(page.locator("audio")).to_have_count(3)
    source, rate = soundfile.read(download(page, "source-2.wav"))
    assert rate == 8000
    assert np.abs(np.corrcoef(source, SOURCES.T)[0, 1:]).max() > 0.999
    button(page, "Remove").click()
    expect(
        page.get_by_text(signal_examples.EXAMPLES["hearts"]).or_(page.locator("[value='Two heartbeats']"))
    ).to_be_visible()
    expect(summary(page)).to_contain_text("All 4 components are clear.")
