"""How often the intervals hold the truth, how near MCA's theory comes, and how long a 20 × 20 map takes."""

import itertools
import statistics
import time

import numpy as np

from adaptcore import catalog
from adaptcore.lab import links
from adaptcore.mca import experiment as mca
from adaptcore.mca import plane
from adaptcore.mca.measures import COSINE
from adaptcore.sparse.experiment import Settings
from benchmarks.serving import CHART, chromium, serve
from benchmarks.timing import duration, row

ROUNDS, REPEATS = 3, 400
# A filter is run again only if the swept settings change it, so the cost depends on the pair.
MAPS = {
    "λ × α": ("lam:0:8:20", "alpha:1:8:20"),
    "λ × β": ("lam:0:8:20", "beta:0.01:2:20:log"),
    "σ × ρ": ("sigma:0.01:0.5:20:log", "rho:1:500:20:log"),
    "outlier rate × size": ("outlier_rate:0:0.3:20", "outlier_size:1:100:20"),
}
FINISHED = "() => /^(Lowest|Highest)/.test(document.querySelector('.ac-summary')?.textContent)"

_seeds = itertools.count(1)  # a new one for each timing, so that nothing comes from a cache


def _settings(across: str, up: str) -> Settings:
    return Settings(taps=16, trials=20, seed=next(_seeds), view="sweep", sweep_x=across, sweep_y=up)


def from_python(axes: tuple[str, str]) -> tuple[float, float]:
    """Seconds on the clock, and of all cores together."""
    start, used = time.perf_counter(), time.process_time()
    catalog.run(_settings(*axes))
    return time.perf_counter() - start, time.process_time() - used


def coverage() -> None:
    """For MCA the truth is that of all the repeats together."""
    row("95% interval of", f"holds the truth, of {REPEATS} seeds")
    row("---", "---")
    runs = [mca.run(mca.Settings(seed=seed)).curves for seed in range(REPEATS)]
    truth = np.median(np.nan_to_num([run.arrivals for run in runs], nan=np.inf))
    row("MCA's median steps", f"{np.mean([run.arrival.low <= truth <= run.arrival.high for run in runs]):.0%}")
    mean, low, high = np.array([run.overall.interval[:, COSINE] for run in runs]).swapaxes(0, 1)
    held = ((low <= mean.mean(axis=0)) & (mean.mean(axis=0) <= high)).mean(axis=0)
    row("MCA's mean cosine, over the steps", f"{np.median(held):.0%}; at worst {held.min():.0%}")
    for count in (15, 300):
        slopes = []
        for rng in map(np.random.default_rng, range(REPEATS)):
            rows = np.outer(2 * rng.normal(size=count), [1, 2]) + 0.5 * rng.normal(size=(count, 2))
            slopes.append(plane.fit(rows, scaled=False).coefficients[0])
        row(f"a fitted slope, {count} rows", f"{np.mean([slope.low < 2 < slope.high for slope in slopes]):.0%}")


def theory() -> None:
    row("MCA, simulated over predicted", "least", "most")
    row(*["---"] * 3)
    rates, floors = [], []
    for p, spectrum in itertools.product((0.6, 1.0, 1.5), ((1, 2, 3, 5, 7, 10), (0.5, 1, 2, 4, 4, 4))):
        settings = mca.Settings(p=p, spectrum=spectrum, steps=10_000)
        table = mca.run(settings).tables()["distance"]
        floors.append(table["distance_mean"][-1] / table["distance_theory"][-1])
        for share in (0.1, 0.5, 0.9):
            scores = mca.run(settings.but(known=True, start="near", eta=share * min(settings.eta_max, 0.4))).scores()
            rates.append(
                scores["thousandfold_steps"].estimate.value / scores["thousandfold_steps_theory"].estimate.value
            )
    for name, ratios in (("steps for a thousandfold fall, R known", rates), ("final distance, R estimated", floors)):
        row(f"{name} ({len(ratios)} settings)", f"{min(ratios):.2f}", f"{max(ratios):.2f}")


def maps() -> None:
    """Of 20 trials at 16 taps."""
    catalog.run(_settings("lam:1", "alpha:2"))  # compiles
    row("map", "from Python", "its CPU time", "on the page, from pressing Sweep")
    row(*["---"] * 4)
    with serve() as (url, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})

        def on_the_page(axes: tuple[str, str]) -> float:
            page.goto(links.to_link(_settings(*axes).but(view="learning"), url))
            page.wait_for_selector(CHART)
            page.wait_for_timeout(1000)  # the rest of the page
            start = time.perf_counter()
            page.get_by_role("radio", name="Sweep").click()
            page.wait_for_function(FINISHED, timeout=120_000)
            return time.perf_counter() - start

        for name, axes in MAPS.items():
            times = [(*from_python(axes), on_the_page(axes)) for _ in range(ROUNDS)]
            row(name, *(duration(statistics.median(column)) for column in zip(*times, strict=True)))


def main() -> None:
    for section in (coverage, theory, maps):
        section()
        print()
