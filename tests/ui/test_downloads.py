from browsing import button, summary, typed
from playwright.sync_api import expect


def test_a_download_outlasts_other_script_runs(visit):
    page, other = visit("/image-mca"), visit("/minor-components")
    with page.expect_download() as started:
        button(page, "reconstruction.png").click()
    for p in ("1.1", "1.2", "1.3"):
        before = summary(other).inner_text()
        typed(other, "p").fill(p)
        typed(other, "p").press("Enter")
        expect(summary(other)).not_to_have_text(before)
        expect(other.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.request.get(started.value.url).body() == started.value.path().read_bytes()
