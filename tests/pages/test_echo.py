from browsing import (
    download,
    summary,
    upload,
)
from playwright.sync_api import expect

from adaptcore.sparse import echo_experiment


def test_own_recordings(visit):
    page = visit("/echo")
    expect(summary(page)).to_contain_text("The echo fell by")
    played, recorded = echo_experiment.example()
    upload(page, {"a.wav": recorded.data})
    expect(summary(page)).to_contain_text("Two recordings are needed")
    upload(page, {"b.wav": recorded.data}, 1)
    expect(summary(page)).to_contain_text("1 of its 128 taps")
    upload(page, {"c.wav": played.data})
    expect(summary(page)).to_contain_text("5 of its 128 taps")
    assert download(page, "residual.wav").read_bytes()[:4] == b"RIFF"
