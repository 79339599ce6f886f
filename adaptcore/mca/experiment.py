"""The paper's Examples 1 and 2: learning curves of the weighted Möller rule."""

import math
from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Self

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.lab import montecarlo
from adaptcore.lab.settings import views
from adaptcore.lab.study import Table
from adaptcore.mca.measures import COSINE, EIGENVALUE, MEASURES, NORM
from adaptcore.mca.simulation import Curves, Model, explain_divergence, log_marks, simulate

PAPER_P = (0.6, 0.8, 1.0, 1.2, 1.5)


@dataclass(frozen=True, kw_only=True)
class Settings(Model):
    page = "minor-components"

    view: str = views(learning="Learning", eigenvalues="Eigenvalues", several="Several p", space="In 3-D")

    def draft(self, moved: Collection[str]) -> Self:
        quick = super().draft(moved)
        return quick.but(trials=min(quick.trials, 5)) if self.view == "several" else quick

    def in_three_dimensions(self) -> Model:
        """The two smallest eigenvalues and the largest, and two columns."""
        low, weights = self.eigenvalues, self.d[:2] if self.r > 1 else (self.d[0], min(2 * self.d[0], 100))
        r = 2 if weights[1] > weights[0] else 1
        return Model.part_of(self, n=3, r=r, spectrum=(low[0], low[1], low[-1]), weights=tuple(weights[:r]))


@dataclass(frozen=True)
class Result:
    """`model` is what `curves` simulates. The view "several" fills `by_p`, and "space" `path` (Wᵀ by step)."""

    settings: Settings
    model: Model
    curves: Curves
    by_p: dict[float, Curves]
    path: Floats | None

    @property
    def ok(self) -> bool:
        return not any(
            curves.blow_ups or math.isnan(curves.reaches(0.99)) for curves in self.by_p.values() or [self.curves]
        )

    @property
    def summary(self) -> str:
        if self.by_p:
            return (
                "Steps to a mean cosine of 0.99 · "
                + "; ".join(f"p = {p:g}: {_brief(c)}" for p, c in self.by_p.items())
                + "."
            )
        model, curves = self.model, self.curves
        if curves.blow_ups:
            rest = " The averages leave them out." if len(curves.blow_ups) < model.trials else ""
            return explain_divergence(model, curves.blow_ups) + rest
        if model.eta > model.eta_max:
            return f"Not converged: η is above {model.eta_max:.3g}, the exact limit at this p, so W keeps swinging."
        if math.isnan(step := curves.reaches(0.99)):
            return (
                f"Not converged: after {model.steps:,} steps the mean cosine is "
                f"{curves.mean(COSINE)[-1]:.3f}. Raise η or the steps."
            )
        return (
            f"The mean direction cosine passes 0.99 at step {step:,.0f}, and no trial diverges. "
            f"Near the solution η may go up to {model.eta_max:.3g}."
        )

    def tables(self) -> dict[str, Table]:
        curves, blow_ups = self.curves, self.curves.blow_ups
        table: Table = {"step": curves.steps}
        for m, measure in enumerate(MEASURES):
            for i in range(self.model.r):
                for s, statistic in enumerate(("mean", "p10", "p90")):
                    table[f"{measure}_{i + 1}_{statistic}"] = curves.measures[s, m, i]
        table["diverged_so_far"] = [sum(end <= step for end in blow_ups) for step in curves.steps]
        tables = {"curves": table}
        if self.by_p:
            averages = {"DM": COSINE, "NM": NORM, "EM": EIGENVALUE}
            tables["several-p"] = {"step": curves.steps}
            for p, other in self.by_p.items():
                tables["several-p"] |= {f"{name}_p{p:g}": other.mean(measure) for name, measure in averages.items()}
                tables["several-p"][f"diverged_p{p:g}"] = [len(other.blow_ups)] * len(curves.steps)
        return tables


def _brief(curves: Curves) -> str:
    step, lost = curves.reaches(0.99), len(curves.blow_ups)
    return ("never" if math.isnan(step) else f"{step:,.0f}") + (
        f" ({lost} of {curves.trials} diverged)" if lost else ""
    )


def run(settings: Settings, executor: Executor | None = None) -> Result:
    model = settings.in_three_dimensions() if settings.view == "space" else Model.part_of(settings)
    by_p, path = {}, None
    if settings.view == "several":
        for i, p in enumerate(PAPER_P):
            with progress.part(i, len(PAPER_P), f"p = {p:g}"):
                by_p[p] = simulate(model.but(p=p), executor)
    if settings.view == "space":
        path = montecarlo.drawn(model.problem, 0).walk(model.rule, log_marks(model.steps)).path
    return Result(settings, model, simulate(model, executor), by_p, path)
