"""The paper's experiment: GRKRSL-SPC and its baselines identify a sparse system in impulsive noise."""

import json
import math
from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.sparse.estimator import GRKRSL
from adaptcore.core.sparse.kernels import Rule
from adaptcore.lab import montecarlo
from adaptcore.lab.settings import box, numbers, slider, views
from adaptcore.lab.study import Table
from adaptcore.sparse import cost
from adaptcore.sparse.scenario import Scenario, Signals
from adaptcore.sparse.simulation import LEVEL_DB, Curve, learning_curve

GRKRSL_SPC = "GRKRSL-SPC"
SWEEP_LAM, SWEEP_ALPHA = (0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0), (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0)
SPARSITY_POINTS = 8
# In units of `Settings.work`, of which a core does about 5e9 a second.
DRAFT_WORK, MOST_WORK = 2.5e8, 6e11


@dataclass(frozen=True, kw_only=True)
class Settings(Scenario):
    page = "sparse-filter"

    lam: float = slider(
        2.0,
        0,
        8,
        0.1,
        "λ · risk sensitivity",
        "How much more a moderate error counts than a small one. 0 gives RGMCC-SPC.",
    )
    alpha: float = slider(
        4.0,
        1,
        8,
        0.1,
        "α · kernel shape",
        "2 is a Gaussian kernel. Higher is flatter near zero, with a sharper cut-off.",
    )
    beta: float = slider(0.1, 0.01, 2, 0.01, "β · kernel sharpness", "Errors far beyond β^(−1/α) are ignored.")
    rho: float = slider(
        20.0,
        0,
        500,
        1,
        "ρ · pull towards zero",
        "The strength of the sparsity penalty. Too much for σ makes small taps oscillate.",
    )
    sigma: float = slider(0.05, 0.01, 0.5, 0.01, "σ · reach of the pull", "Taps much larger than σ are left alone.")
    forgetting: float = slider(0.995, 0.9, 1, 0.001, "μ · forgetting factor", "The memory is about 1/(1 − μ) samples.")
    p0: float = box(0.1, 0.001, 1000, "p₀ · initial P", "P starts as p₀·I. Larger values make the first steps bolder.")
    rgmcc: tuple[float, ...] = numbers(
        (), 0, 1000, (0, 3), "RGMCC-SPC's own β, ρ, p₀", "Leave it empty to share those above."
    )
    rgmccvc: tuple[float, ...] = numbers(
        (), 0, 1000, (0, 4), "RGMCCVC-SPC's own β, ρ, p₀, centre rate", "Leave it empty to share those above."
    )
    view: str = views(
        learning="Learning",
        loss="Loss",
        shape="Sweep λ, α",
        sparsity="Sweep sparsity",
        cost="Cost",
    )

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in ("own", "echo_taps")}  # now on /echo

    def validate(self) -> None:
        for name in ("rgmcc", "rgmccvc"):
            own, spec = getattr(self, name), self.spec(name)
            if own and (len(own) != spec.length[1] or own[2] < 0.001 or max(own[3:], default=0) > 1):
                raise InputError(
                    f"{name} must be empty, or hold {spec.label}; with p₀ at least 0.001 and a rate of at most 1."
                )
        if self.work > MOST_WORK:
            raise InputError(
                f"trials: at most {int(self.trials * MOST_WORK / self.work)} fit "
                "in this view with these taps and samples."
            )

    def rules(self) -> dict[str, Rule]:
        """The filters that are compared. A new baseline is a new line here."""

        def robust(own: tuple[float, ...] = ()) -> dict[str, Any]:
            shared = {name: getattr(self, name) for name in ("alpha", "beta", "forgetting", "rho", "sigma", "p0")}
            return shared | dict(zip(("beta", "rho", "p0", "centre_rate"), own, strict=False))

        return {
            GRKRSL_SPC: GRKRSL(1, lam=self.lam, **robust()).rule,
            "RGMCC-SPC": GRKRSL.rgmcc(1, **robust(self.rgmcc)).rule,
            "RGMCCVC-SPC": GRKRSL.rgmccvc(1, **robust(self.rgmccvc)).rule,
            "RLS": GRKRSL.rls(1, self.forgetting, self.p0).rule,
        }

    @property
    def work(self) -> float:
        curves = {"shape": 4 + len(SWEEP_LAM) * len(SWEEP_ALPHA), "sparsity": 4 + 4 * SPARSITY_POINTS}.get(self.view, 4)
        return curves * self.trials * self.samples * (self.taps**2 + 600)

    def draft(self, moved: Collection[str]) -> Self:
        # New signals leave no curve in the cache, so they get fewer trials.
        affordable = DRAFT_WORK * (1 if Scenario.specs().keys().isdisjoint(moved) else 0.4)
        # The (λ, α) sweep does not depend on λ or α, so fewer trials would only redo what is cached.
        share = 1 if self.view == "shape" else affordable / self.work
        return self.but(trials=min(self.trials, max(2, int(self.trials * share))))


def _presets() -> dict[str, Settings]:
    tuned = (
        Settings(trials=100, samples=2000, **values)
        for values in json.loads(Path(__file__).with_name("presets.json").read_text())
    )
    return {f"{s.sparsity}/{s.taps}, {s.noise} noise, α = {s.alpha:g}": s for s in tuned}


PRESETS = _presets()  # the paper's cases, as tuned by benchmarks/tune_filters.py


@dataclass(frozen=True)
class Result:
    """`signals` are the first trial's. `sweep` holds steady MSDs in a sweep view, and `nanoseconds` times in "cost"."""

    settings: Settings
    curves: dict[str, Curve]
    signals: Signals
    sweep: Table
    nanoseconds: dict[str, float]

    def steady(self, name: str = GRKRSL_SPC) -> float:
        return self.curves[name].steady_db

    @property
    def ok(self) -> bool:
        return not any(curve.stalled for curve in self.curves.values()) and self.steady() < 0

    @property
    def summary(self) -> str:
        s = self.settings
        levels = ", ".join(f"{name} {curve.steady_db:.1f} dB" for name, curve in self.curves.items()).replace(
            " -", " −"
        )
        if any(
            s.but(trials=preset.trials, seed=preset.seed, view=preset.view) == preset for preset in PRESETS.values()
        ):
            return (
                f"Steady MSD: {levels}. The robust filters were tuned alike, to one speed, on another seed. "
                f"{self._trouble}"
            ).strip()
        untuned = (
            "" if s.rgmcc or s.rgmccvc else "The robust filters share β and ρ here; the paper's cases tune each one."
        )
        return f"Steady MSD: {levels}. {self._trouble or untuned}".strip()

    @property
    def _trouble(self) -> str:
        trials = self.settings.trials
        for name, curve in self.curves.items():
            if curve.stalled:
                return (
                    f"{name} stalled in {curve.stalled} of {trials} trials: "
                    "it takes nearly every error for an outlier. Lower β or ρ."
                )
        for name, curve in self.curves.items():
            if curve.trapped:
                return f"In {curve.trapped} of {trials} trials {name} holds a true tap near zero. A smaller ρ frees it."
        return (
            f"{GRKRSL_SPC} is no better than guessing zero: try a smaller ρ or β, or a longer memory μ."
            if self.steady() >= 0
            else ""
        )

    def tables(self) -> dict[str, Table]:
        curves = self.curves
        msd: Table = {"sample": curves[GRKRSL_SPC].samples}
        for name, curve in curves.items():
            msd |= {
                f"{name}_{statistic}_db": row for statistic, row in zip(("mean", "p10", "p90"), curve.msd, strict=True)
            }
        steady: Table = {
            "filter": list(curves),
            "steady MSD (dB)": [curve.steady_db for curve in curves.values()],
            f"samples to {LEVEL_DB:g} dB": [curve.speed for curve in curves.values()],
            "stalled trials": [curve.stalled for curve in curves.values()],
            "trials with a lost tap": [curve.trapped for curve in curves.values()],
        }
        taps: Table = {"tap": np.arange(self.settings.taps), "true": self.signals.systems[-1]}
        tables = {"msd": msd, "steady": steady, "taps": taps | {name: curve.path[-1] for name, curve in curves.items()}}
        if self.sweep:
            tables["sweep"] = self.sweep
        if self.nanoseconds:
            tables["operations"] = cost.operations_table(self.settings.rules(), self.settings.taps)
            tables["timing"] = {"filter": list(self.nanoseconds), "ns per sample": list(self.nanoseconds.values())}
        return tables


def _steady(points: list[tuple[Scenario, Rule]], executor: Executor | None) -> Floats:
    levels = []
    for i, (scenario, rule) in enumerate(points):
        with progress.part(i, len(points), "Sweeping"):
            levels.append(learning_curve(scenario, rule, executor).steady_db)
    return np.array(levels)


def _sweep(settings: Settings, executor: Executor | None) -> Table:
    scenario, rules = Scenario.part_of(settings), settings.rules()
    if settings.view == "shape":
        alphas, lams = zip(*product(SWEEP_ALPHA, SWEEP_LAM), strict=True)
        points = [
            (scenario, rules[GRKRSL_SPC]._replace(lam=lam, alpha=alpha))
            for lam, alpha in zip(lams, alphas, strict=True)
        ]
        return {"lam": lams, "alpha": alphas, "steady_msd_db": _steady(points, executor)}
    if settings.view == "sparsity":
        counts = sorted({math.ceil(count) for count in np.linspace(1, settings.taps, SPARSITY_POINTS)})
        levels = _steady(
            [(scenario.but(sparsity=count), rule) for rule in rules.values() for count in counts], executor
        )
        return {"sparsity": counts, **dict(zip(rules, levels.reshape(len(rules), -1), strict=True))}
    return {}


def run(settings: Settings, executor: Executor | None = None) -> Result:
    scenario, rules, curves = Scenario.part_of(settings), settings.rules(), {}
    for i, (name, rule) in enumerate(rules.items()):
        with progress.part(i, len(rules), f"Running {name}"):
            curves[name] = learning_curve(scenario, rule, executor)
    signals = montecarlo.drawn(scenario, 0)
    times = cost.nanoseconds_per_sample(rules, settings.taps, signals) if settings.view == "cost" else {}
    return Result(settings, curves, signals, _sweep(settings, executor), times)
