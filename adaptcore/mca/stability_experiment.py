"""Where the weighted Möller rule is stable: the paper's fig. 1 and 2, the exact boundary, and simulation."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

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
from adaptcore.lab.settings import choice, slider, switch
from adaptcore.lab.study import Table
from adaptcore.mca.simulation import ETA_RANGE, P_RANGE, STARTS, Model, Trial, explain_divergence, log_marks, summarise

MAP_P, MAP_ETA = np.linspace(*P_RANGE, 21), np.linspace(0.01, ETA_RANGE[1], 40)
FINE_P = np.linspace(*P_RANGE, 101)
MAP_STEPS, MAP_TRIALS = 200, 10
FLOOR = 1e-12  # distances below this are rounding


@dataclass(frozen=True, kw_only=True)
class Settings(Model):
    page = "stability"

    known: bool = switch(True, "R is known", "The exact boundary is for a known R. A running estimate diverges sooner.")
    start: str = choice(
        "near", STARTS, "Start", "The exact boundary holds near the solution. A far start diverges sooner."
    )
    lam: float = slider(3.0, 0.1, 10, 0.1, "λ · eigenvalue of the surface", "The eigenvalue in δw = η·λ·d^(1−p).")
    weight: float = slider(4.0, 0.1, 10, 0.1, "d · weight of the surface", "The weight in δw = η·λ·d^(1−p).")
    limit: float = slider(
        0.5, 0.05, 2, 0.05, "Limit on δw", "The paper calls a setting feasible while δw stays below 0.5."
    )


@dataclass(frozen=True)
class Point:
    """`distance` from the solution is (mean, low, high) × step, over the trials that did not diverge."""

    steps: NDArray[np.int64]
    distance: Floats
    lost: Floats
    blow_ups: list[int]

    @property
    def thousandfold(self) -> float:
        """Measured steps for the distance to fall from 10⁻⁴ to 10⁻⁷."""
        if not self.distance[0, -1] < 1e-7:
            return math.nan
        falling = np.maximum.accumulate(-np.log10(self.distance[0]))
        return float(np.diff(np.interp([4, 7], falling, self.steps))[0])


@dataclass(frozen=True)
class Result:
    """`diverging` is the share of trials that blew up, by MAP_ETA and MAP_P."""

    settings: Settings
    point: Point
    diverging: Floats

    def paper_eta(self, p: Floats) -> Floats:
        return theory.paper_eta(self.settings.eigenvalues, self.settings.d, p, self.settings.limit)

    def exact_eta(self, p: Floats) -> Floats:
        return theory.eta_limit(theory.modes(self.settings.eigenvalues, self.settings.d, p))

    @property
    def ok(self) -> bool:
        return not self.point.blow_ups and self.settings.eta < self.settings.eta_max

    @property
    def summary(self) -> str:
        settings, point = self.settings, self.point
        allowed = float(self.paper_eta(np.array([settings.p]))[0])
        rule = f"The paper's rule {'allows' if settings.eta <= allowed else 'forbids'} it (η ≤ {allowed:.3g})."
        if point.blow_ups:
            return f"{explain_divergence(settings, point.blow_ups)} {rule}"
        if not self.ok:
            return (
                f"Not converged: η is above {settings.eta_max:.3g}, the exact limit at this p, so W keeps swinging. "
                f"{rule}"
            )
        measured = "" if math.isnan(point.thousandfold) else f" ({point.thousandfold:,.0f} measured)"
        predicted = thousandfold(float(theory.contraction(settings.modes, settings.eta)))
        return (
            f"Stable: the exact limit is η = {settings.eta_max:.3g}. "
            f"With R known, errors shrink a thousandfold in {predicted:,.0f} steps{measured}. {rule}"
        )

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
            "run": {
                "step": point.steps,
                **{f"distance_{name}": row for name, row in zip(("mean", "p10", "p90"), point.distance, strict=True)},
                "diverged_so_far": [sum(end <= step for end in point.blow_ups) for step in point.steps],
            },
        }


def thousandfold(contraction: float) -> float:
    return math.log(1e-3) / math.log(max(contraction, 1e-3)) if contraction < 1 else math.inf


def _distance(rule: Rule, marks: NDArray[np.int64], targets: Floats, trial: Trial) -> tuple[Floats, int]:
    """‖W − W*‖ / ‖W*‖, to the nearest solution W*."""
    walk, d = trial.walk(rule, marks), trial.start.d
    squares = walk.path**2
    along, astray = np.einsum("mik,ik->mi", squares, targets), np.einsum("mik,ik->m", squares, 1 - targets)
    distance = np.sqrt((astray + ((np.sqrt(along) - np.sqrt(d)) ** 2).sum(axis=1)) / d.sum())
    return np.maximum(distance, FLOOR), walk.diverged_at


@shared(128)
def _point(model: Model, executor: Executor | None) -> Point:
    marks, targets = log_marks(model.steps), target_axes(model.eigenvalues, model.r)
    outcomes = montecarlo.run_trials(partial(_distance, model.rule, marks, targets), model.problem, executor)
    return Point(marks, *summarise(outcomes))


def _blow_ups(trial: Trial) -> NDArray[np.bool_]:
    return trial.start.blow_ups(MAP_ETA, MAP_P, trial.data)


@shared(32)
def _map(model: Model, executor: Executor | None) -> Floats:
    return np.mean(montecarlo.run_trials(_blow_ups, model.problem, executor), axis=0)


def run(settings: Settings, executor: Executor | None = None) -> Result:
    with progress.part(0, 2, "Simulating the map"):
        diverging = _map(Model.part_of(settings, p=1.0, eta=0.015, steps=MAP_STEPS, trials=MAP_TRIALS), executor)
    with progress.part(1, 2, "Running this point"):
        return Result(settings, _point(Model.part_of(settings), executor), diverging)


def fastest(settings: Settings) -> Settings:
    """The (p, η) with the quickest linear rate at which every one of these trials reaches the solution."""
    etas, candidates = np.arange(1, round(1000 * ETA_RANGE[1]) + 1) / 1000, []
    for p in np.linspace(*P_RANGE, 41).round(2).tolist():
        rates = theory.contraction(settings.but(p=p).modes, etas)
        candidates += [(rate, p, eta) for rate, eta in zip(rates.tolist(), etas.tolist(), strict=True) if rate < 1]
    problem, targets = settings.problem, target_axes(settings.eigenvalues, settings.r)

    def fails(trial: int, rule: Rule) -> bool:
        squares = montecarlo.drawn(problem, trial).walk(rule, np.array([settings.steps])).path[0] ** 2
        return not ((squares * targets).sum(axis=1) >= 0.8 * squares.sum(axis=1)).all()  # NaN if it diverged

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
