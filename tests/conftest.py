import os

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings

from benchmarks.serving import CHART, CHROMIUM, chromium, serve

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],  # shrinking a failed simulation takes minutes
)
settings.load_profile("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(2024)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    assert CHROMIUM, "CI must have Chromium"
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def address():
    with serve() as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Opens a path as a new visitor. Afterwards: no script error, no traceback, and no other host contacted."""
    pages, faults = [], []

    def open_path(path, base=address, ready=CHART, **device):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}} | device)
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
