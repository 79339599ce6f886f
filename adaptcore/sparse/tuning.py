"""A fair race: every filter gets the same number of tries to be accurate at one common speed.

μ, σ and α stay as they are, for all. The trials come from another seed than the one that is shown.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.threads import gather
from adaptcore.lab import montecarlo
from adaptcore.sparse import simulation
from adaptcore.sparse.filters import Filter
from adaptcore.sparse.methods import PAPERS, RIVALS, Method
from adaptcore.sparse.scenario import Scenario, Signals
from adaptcore.sparse.settings import MOST_WORK, Settings
from adaptcore.sparse.simulation import Curve

# The budget. A strong pull loses a tap only rarely, so the finalists meet many trials.
FIRST_TRIES, ROUNDS, TRIES_A_ROUND, ELITE = 192, 10, 20, 6
BATCH, ROUND_TRIALS, FINAL_TRIALS = 12, 24, 240
WEAKER_PULLS = (1.0, 0.8, 0.6, 0.4)  # the finalists, as shares of the ρ that was found
PACING_STEPS, LARGEST_FACTOR = 7, 30.0  # a bisection of the factor on p₀ or η

# Where the search looks. ρ and p₀ are for a mean weight M of 1, since only ρ/M and p₀·M matter.
RANGES = {"beta": (0.005, 2), "rho": (1, 500), "p0": (0.003, 3), "centre_rate": (0.001, 0.05), "eta": (1e-4, 1)}
MILD = {"rho": (0.3, 0.5), "p0": (0.4, 0.65)}  # the first tries' shares of those ranges: more would hide a good kernel
WIDE, NARROW = 0.15, 0.06  # the first round's spread, in those two knobs and in the others
LEARNING = 0.4  # the share of a round's elite in the spread of the next round

SLACK = 1.2  # the common time, over the slowest filter's best: it leaves each some room to be accurate
SETTLED = 4.0  # common times: the search judges accuracy from here on, so that a tap that is found late counts too
DB_PER_DELAY = 15.0  # what arriving e times too late costs

Values = dict[str, float]


@dataclass
class Search:
    """One filter's. A place lies in the unit cube, with an axis for each knob. `time` is NaN if there is none."""

    settings: Settings
    method: Method
    signals: Sequence[Signals]
    rng: np.random.Generator
    time: float = math.nan

    def held(self, values: Values) -> Values:
        """The knobs' values as settings: within the controls' ranges, and to the three digits that they show."""
        names = {self.method.knobs[knob]: value for knob, value in values.items()}
        specs = self.settings.specs()
        return {name: float(f"{np.clip(x, specs[name].low, specs[name].high):.3g}") for name, x in names.items()}

    def rule(self, values: Values) -> Filter:
        return self.method.make(self.settings.but(**self.held(values)))

    def values_at(self, place: Floats) -> Values:
        values = {
            knob: share * Settings.spec("lam").high if knob == "lam" else _between(*RANGES[knob], share)
            for knob, share in zip(self.method.knobs, place, strict=True)
        }
        rule = self.rule(values)
        values = _scaled(values, "rho", _mean_weight(rule, self.settings, misfit=0.1))
        return _scaled(values, "p0", 1 / _mean_weight(rule, self.settings, misfit=1.0))

    def measure(self, values: Values, first: int = 0, trials: int = FINAL_TRIALS, samples: int = 0) -> Curve:
        scenario = Scenario.part_of(self.settings, **{"samples": samples, "change": False} if samples else {})
        one = partial(simulation.trial, scenario, self.rule(values))
        cut = [replace(s, x=s.x[:samples], d=s.d[:samples]) for s in self.signals] if samples else self.signals
        batches = [cut[start : start + BATCH] for start in range(first, first + trials, BATCH)]
        done = gather(lambda batch: list(map(one, batch)), batches, stage="Tuning")
        return simulation.curve_of(scenario, [trial for batch in done for trial in batch])

    def attempt(self, places: Floats, first: int, trials: int) -> list[Curve]:
        curves = []
        for i, place in enumerate(places):
            with progress.part(i, len(places), "Tuning"):
                curves.append(self.measure(self.values_at(place), first, trials))
        return curves

    def cost(self, curve: Curve, settled_after: float = SETTLED) -> float:
        """In dB."""
        if math.isnan(self.time):
            return curve.steady_of_all.value
        start = min(settled_after * self.time, (1 - simulation.STEADY_SHARE) * curve.samples[-1])
        level = 10 * math.log10(np.mean(10 ** (curve.msd[0, curve.samples >= start] / 10)))
        return level + DB_PER_DELAY * max(0, math.log(_arrival(curve) / self.time))

    def ranked(self, places: Floats, curves: list[Curve]) -> Floats:
        return places[np.argsort([self.cost(curve) for curve in curves], kind="stable")]

    def explore(self) -> tuple[Floats, list[Curve]]:
        low, high = np.transpose([MILD.get(knob, (0, 1)) for knob in self.method.knobs])
        places = low + (high - low) * scipy.stats.qmc.Halton(low.size, seed=self.rng).random(FIRST_TRIES)
        return places, self.attempt(places, 0, BATCH)

    def refine(self, places: Floats) -> Values:
        """The cross-entropy method, from the best of these. Each round meets other trials, so no lucky few decide."""
        spread = np.diag([(WIDE if knob in MILD else NARROW) ** 2 for knob in self.method.knobs])
        for turn in range(ROUNDS):
            with progress.part(turn, ROUNDS, "Tuning"):
                first = (turn + 1) * ROUND_TRIALS % FINAL_TRIALS
                elite = self.ranked(places, self.attempt(places, first, ROUND_TRIALS))[:ELITE]
            if turn == 0:
                centre = elite[0]  # the others may lie in another valley
            else:
                steps = elite - centre
                centre, spread = elite.mean(axis=0), spread + LEARNING * (steps.T @ steps / ELITE - spread)
            places = self.rng.multivariate_normal(centre, spread, TRIES_A_ROUND).clip(0, 1)
        return self.values_at(centre)

    def paced(self, values: Values) -> Values:
        """A filter that arrives early is slowed down by its p₀ or η. Only the start of the signals is run."""
        if math.isnan(self.time):
            return values
        knob, low, high = "p0" if "p0" in values else "eta", 1 / LARGEST_FACTOR, 1.0
        samples = max(int(Scenario.spec("samples").low), round(1.5 * self.time))
        for _ in range(PACING_STEPS):
            middle = math.sqrt(low * high)
            early = _arrival(self.measure(_scaled(values, knob, middle), samples=samples)) < self.time
            low, high = (low, middle) if early else (middle, high)
        return _scaled(values, knob, high)

    def best(self, places: Floats, curves: list[Curve], hints: Sequence[Values]) -> Values:
        with progress.part(0, 2, "Tuning"):
            found = self.refine(self.ranked(places, curves)[:TRIES_A_ROUND])
        finalists = []
        for i, share in enumerate(WEAKER_PULLS if "rho" in found else [1.0]):
            with progress.part(len(WEAKER_PULLS) + i, 2 * len(WEAKER_PULLS), "Tuning"):
                values = self.paced(_scaled(found, "rho", share))
                finalists.append((values, self.measure(values)))
        safest = min(finalists, key=lambda one: self.cost(one[1]))
        finalists = [safest, *((hint, self.measure(hint)) for hint in hints)]
        return min(finalists, key=lambda one: self.cost(one[1], math.inf))[0]


def _between(low: float, high: float, share: float) -> float:
    return low * (high / low) ** share


def _scaled(values: Values, knob: str, factor: float) -> Values:
    return {name: value * (factor if name == knob else 1) for name, value in values.items()}


def _arrival(curve: Curve) -> float:
    """Of all the trials; twice the length of the run if never."""
    return float(np.fmin(simulation.crossing(curve.samples, curve.msd[0]), 2 * curve.samples[-1]))


def _mean_weight(rule: Filter, scenario: Scenario, misfit: float) -> float:
    """E[M(e)], roughly, while the taps are wrong by this much."""
    noise, shares = scenario.noise_levels()
    errors = noise[:, None] + misfit * np.linspace(-1.5, 1.5, 8)
    return max(float(shares @ rule.weight(errors).mean(axis=1)), simulation.SMALLEST)


def _set_common_time(searches: list[Search], explored: list[list[Curve]], samples: int) -> None:
    """A filter that cannot arrive in the first half sets no pace, and is only made accurate."""
    times = [SLACK * min(map(_arrival, curves)) for curves in explored]
    common = max((time for time in times if time <= samples / 2), default=math.nan)
    for search, time in zip(searches, times, strict=True):
        search.time = common if time <= common else math.nan


def tune(settings: Settings) -> Settings:
    """These settings, with the values that each racing filter did best with."""
    settings = settings.but(shared=False)
    if settings.work / settings.trials * (FIRST_TRIES * BATCH + ROUNDS * TRIES_A_ROUND * ROUND_TRIALS) > MOST_WORK:
        raise InputError("Tuning would take too long. Use fewer taps, samples or filters.")
    scenario = Scenario.part_of(settings, seed=settings.seed ^ 2**31, trials=FINAL_TRIALS)
    signals = [montecarlo.drawn(scenario, index) for index in range(FINAL_TRIALS)]
    tunable = [method for method in settings.racing()[::-1] if method.knobs]  # the paper's filter last
    searches = [Search(settings, method, signals, np.random.default_rng(scenario.seed)) for method in tunable]

    explored = []
    for i, search in enumerate(searches):
        with progress.part(i, 2 * len(searches), f"Exploring {search.method.name}"):
            explored.append(search.explore())
    _set_common_time(searches, [curves for _, curves in explored], settings.samples)

    hints: list[Values] = []
    for i, (search, tries) in enumerate(zip(searches, explored, strict=True)):
        with progress.part(len(searches) + i, 2 * len(searches), f"Refining {search.method.name}"):
            values = search.best(*tries, hints if search.method is PAPERS else [])
        if search.method is RIVALS["rgmcc"]:
            hints.append(values | {"lam": 0.0})  # it is a setting of the paper's filter too
        settings = settings.but(**search.held(values))
    return settings
