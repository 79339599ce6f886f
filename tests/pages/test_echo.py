import io

import numpy as np
import soundfile
from browsing import button, download, summary, upload
from playwright.sync_api import expect

from adaptcore.sparse import echo_experiment
from adaptcore.sparse.echo_examples import example


def test_opens_on_speech_and_never_puts_it_in_place_of_own_files(visit):
    page = visit("/echo")
    expect(summary(page)).to_have_text(echo_experiment.run(echo_experiment.Settings()).summary)
    expect(page.locator("audio")).to_have_count(2)
    played, recorded = example("clicks")
    upload(page, {"a.wav": recorded.data})
    expect(summary(page)).to_contain_text("Two recordings are needed")
    upload(page, {"b.wav": played.data}, 1)
    expect(summary(page)).to_contain_text("a.wav and b.wav look swapped")
    page.get_by_text("Swap the two files").click()
    expect(summary(page)).to_contain_text("5 of its 128 taps")
    assert soundfile.info(download(page, "residual.wav")).duration == 4
    button(page, "Reset").click()
    expect(summary(page)).to_contain_text("a.wav and b.wav look swapped")


def test_a_table_and_its_columns(visit, rng):
    u, other = rng.normal(size=(2, 300))
    text = io.BytesIO()
    np.savetxt(text, np.c_[np.r_[0, 0, u[:-2]], other, u], delimiter=",", header="<b>y</b>,other,u", comments="")
    page = visit("/echo")
    upload(page, {"rig.csv": text.getvalue()})
    expect(summary(page)).to_contain_text("rig.csv has 3 columns. Choose the input")
    for name, said in (("u", "Choose two or more"), ("<b>y</b>", "the output <b>y</b> of rig.csv")):
        page.get_by_test_id("stMultiSelect").get_by_role("combobox").click()
        page.get_by_role("option", name=name, exact=True).click()
        page.keyboard.press("Escape")
        expect(summary(page)).to_contain_text(said)
    expect(summary(page)).to_contain_text("strongest after 2 samples")
    assert download(page, "residual.csv").read_text().startswith("residual\n")


def test_a_stored_view_of_the_filter_page_keeps_its_example():
    result = echo_experiment.run(echo_experiment.Settings(view="recordings", own=False, echo_taps=128))
    assert "5 of its 128 taps" in result.summary
