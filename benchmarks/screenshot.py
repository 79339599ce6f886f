"""Makes the README's screenshot."""

from benchmarks.serving import CHART, ROOT, chromium, serve

with serve() as (url, _), chromium() as browser:
    page = browser.new_page(viewport={"width": 1366, "height": 960})
    page.goto(f"{url}/minor-components")
    page.wait_for_selector(CHART)
    page.wait_for_timeout(2000)
    page.screenshot(path=ROOT / "assets" / "screenshot.png")
