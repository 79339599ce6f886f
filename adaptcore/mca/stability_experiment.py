"""Where the weighted Möller rule is stable: the paper's fig. 1 and 2, the exact boundary, and simulation."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.mca import theory
from adaptcore.core.mca.kernels import Rule
from adaptcore.core.mca.state import target_axes
from adaptcore.lab import montecarlo
from adaptcore.lab.caching import shared
from adaptcore.lab.settings import choice, slider, switch, views
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.mca import curves
from adaptcore.mca.curves import Curves
from adaptcore.mca.simulation import ETA_RANGE, P_RANGE, STARTS, Model, Trial

MAP_P, MAP_ETA = np.linspace(*P_RANGE, 21), np.linspace(0.01, ETA_RANGE[1], 40)
FINE_P = np.linspace(*P_RANGE, 101)
ETAS = np.arange(1, round(1000 * ETA_RANGE[1]) + 1) / 1000  # among which the fastest is sought
MAP_STEPS, MAP_TRIALS = 200, 10
ON_TARGET = 0.8  # the squared cosine from which a column is bound for its own component, not another


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable, Model):
    page = "stability"
    unswept = ("lam", "weight", "limit")  # they only draw the surface and the paper's line

    known: bool = switch(True, "R is known", "The exact boundary is for a known R. A running estimate diverges sooner.")
    start: str = choice(
        "near", STARTS, "Start", "The exact boundary holds near the solution. A far start diverges sooner."
    )
    lam: float = slider(3.0, 0.1, 10, 0.1, "λ · eigenvalue of the surface", "The eigenvalue in δw = η·λ·d^(1−p).")
    weight: float = slider(4.0, 0.1, 10, 0.1, "d · weight of the surface", "The weight in δw = η·λ·d^(1−p).")
    limit: float = slider(
        0.5, 0.05, 2, 0.05, "Limit on δw", "The paper calls a setting feasible while δw stays below 0.5."
    )
    view: str = views(map="Map", sweep="Sweep")
    sweep_x: str = swept("eta:0.01:0.3:20:log")


@dataclass(frozen=True)
class Result:
    """`diverging` is the share of trials that blew up, by MAP_ETA and MAP_P."""

    settings: Settings
    point: Curves
    diverging: Floats

    def paper_eta(self, p: Floats) -> Floats:
        return theory.paper_eta(self.settings.eigenvalues, self.settings.d, p, self.settings.limit)

    def exact_eta(self, p: Floats) -> Floats:
        return theory.eta_limit(theory.modes(self.settings.eigenvalues, self.settings.d, p))

    @property
    def ok(self) -> bool:
        return not curves.trouble(self.settings, self.point)

    @property
    def summary(self) -> str:
        settings, point = self.settings, self.point
        allowed = float(self.paper_eta(np.array([settings.p]))[0])
        rule = (
            f"The paper's rule {'allows' if settings.eta <= allowed else 'forbids'} it: "
            f"its limit is {curves.rounded_down(allowed)}."
        )
        if trouble := curves.trouble(settings, point):
            return f"{trouble} {rule}"
        measured = "" if math.isnan(point.thousandfold.value) else f" ({point.thousandfold} measured)"
        return (
            f"Stable: the exact limit is η = {curves.rounded_down(settings.eta_max)}. Near the solution, with R known, "
            f"errors shrink a thousandfold in {curves.predicted_thousandfold(settings):,.0f} steps{measured}. {rule}"
        )

    def scores(self) -> dict[str, Score]:
        return curves.rate_scores(self.settings, self.point) | curves.scores(self.settings, self.point)

    def tables(self) -> dict[str, Table]:
        settings, point = self.settings, self.point
        p, eta = (grid.ravel().round(6) for grid in np.meshgrid(MAP_P, MAP_ETA))
        return {
            "boundary": {
                "p": FINE_P.round(6),
                "exact_eta_max": self.exact_eta(FINE_P),
                "paper_eta_max": self.paper_eta(FINE_P),
            },
            "map": {
                "p": p,
                "eta": eta,
                "share_diverging": self.diverging.ravel(),
                "delta_w": theory.delta_w(eta, p, settings.lam, settings.weight),
            },
            "run": curves.distance_table(settings, point),
        }


def _blow_ups(trial: Trial) -> NDArray[np.bool_]:
    return trial.start.blow_ups(MAP_ETA, MAP_P, trial.data)


@shared(32)
def _map(model: Model, executor: Executor | None) -> Floats:
    return np.mean(montecarlo.run_trials(_blow_ups, model.problem, executor), axis=0)


@sweepable
def run(settings: Settings, executor: Executor | None = None) -> Result:
    with progress.part(0, 2, "Simulating the map"):
        diverging = _map(
            Model.part_of(settings, p=Model.p, eta=Model.eta, steps=MAP_STEPS, trials=MAP_TRIALS), executor
        )
    with progress.part(1, 2, "Running this point"):
        return Result(settings, curves.simulate(Model.part_of(settings), executor), diverging)


def fastest(settings: Settings) -> Settings:
    """The (p, η) with the quickest linear rate at which every one of these trials reaches the solution."""
    candidates = []
    for p in np.linspace(*P_RANGE, 41).round(2).tolist():
        rates = theory.contraction(settings.but(p=p).modes, ETAS)
        candidates += [(rate, p, eta) for rate, eta in zip(rates.tolist(), ETAS.tolist(), strict=True) if rate < 1]
    problem, targets = settings.problem, target_axes(settings.eigenvalues, settings.r)

    def fails(trial: int, rule: Rule) -> bool:
        squares = montecarlo.drawn(problem, trial).walk(rule, np.array([settings.steps])).path[0] ** 2
        return not ((squares * targets).sum(axis=1) >= ON_TARGET * squares.sum(axis=1)).all()  # NaN if it diverged

    order = list(range(settings.trials))
    for _, p, eta in sorted(candidates):
        for place, trial in enumerate(order):
            progress.report(place / len(order), f"Trying p = {p:g}, η = {eta:g} on every trial")
            if fails(trial, Rule(eta, p)):
                order.insert(0, order.pop(place))  # the hardest start will likely fail the next one too
                break
        else:
            return settings.but(p=p, eta=eta)
    raise InputError(
        "No p and η within the sliders' range bring every trial to the solution. Try more steps, or a smaller start."
    )
