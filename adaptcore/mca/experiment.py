"""The paper's Examples 1 and 2: learning curves of the weighted Möller rule."""

import math
from collections.abc import Collection, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.files import tables
from adaptcore.lab import intervals, montecarlo
from adaptcore.lab.settings import positions, switch, views
from adaptcore.lab.study import Score, Table, listed
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.mca import table_fit
from adaptcore.mca.curves import (
    ARRIVED,
    STATISTICS,
    Curves,
    distance_table,
    log_marks,
    rounded_down,
    scores,
    simulate,
    trouble,
)
from adaptcore.mca.measures import COSINE, EIGENVALUE, MEASURES, NORM
from adaptcore.mca.simulation import Model

PAPER_P = (0.6, 0.8, 1.0, 1.2, 1.5)
AVERAGES = {"DM": COSINE, "NM": NORM, "EM": EIGENVALUE}  # over the columns: eq. 23–25
SEVERAL_DRAFT_TRIALS = 5  # six models are run, not one


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable, Model):
    page = "minor-components"
    unswept = ("own", "scaled")  # a sweep is of the simulation

    view: str = views(
        learning="Learning",
        eigenvalues="Eigenvalues",
        several="Several p",
        space="In 3-D",
        table="Fit a table",
        sweep="Sweep",
    )
    sweep_x: str = swept("p:0.4:1.8:15")
    own: bool = switch(False, "Use my table", "Otherwise a generated example is fitted.")
    columns: tuple[int, ...] = positions(
        tables.MAX_COLUMNS, "Columns", "Those that are fitted. The equation is solved for the last one."
    )
    scaled: bool = switch(
        False, "Columns have different units", "Measure the distances in each column's own standard deviation."
    )

    @property
    def needs_uploads(self) -> bool:
        return self.own and self.view == "table"

    def draft(self, moved: Collection[str], runs: int = 1) -> Self:
        quick = super().draft(moved, runs)
        return quick.but(trials=min(quick.trials, SEVERAL_DRAFT_TRIALS)) if self.view == "several" else quick

    def in_three_dimensions(self) -> Model:
        """The two smallest eigenvalues and the largest, and two columns."""
        heaviest = self.spec("weights").high
        low, weights = self.eigenvalues, self.d[:2] if self.r > 1 else (self.d[0], min(2 * self.d[0], heaviest))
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
        return not any(_failure(self.model.but(p=p), curves) for p, curves in self.by_p.items()) and not self._failure

    @property
    def _failure(self) -> str:
        return _failure(self.model, self.curves)

    @property
    def summary(self) -> str:
        model, arrival = self.model, self.curves.arrival
        if self.by_p:
            each = "; ".join(f"p = {p:g}: {_brief(model.but(p=p), curves)}" for p, curves in self.by_p.items())
            yours = f"At your p = {model.p:g}: {self._failure}" if self._failure else self._against_another_p()
            return f"Steps to a mean cosine of {ARRIVED} · {each}. {yours}"
        outcome = self._failure or (
            f"The mean direction cosine passes {ARRIVED} at step {self.curves.reaches():,.0f}, and no trial diverges. "
            + ("" if math.isnan(arrival.low) else f"The median trial takes {arrival} steps. ")
            + f"Near the solution, with R known, η may go up to {rounded_down(model.eta_max)}."
        )
        if (model.n, model.r) == (self.settings.n, self.settings.r):
            return outcome
        return (
            f"To fit in 3-D this is another problem: n = 3, r = {model.r}, "
            f"with the eigenvalues {listed(model.eigenvalues, '.3g')}. {outcome}"
        )

    def _against_another_p(self) -> str:
        """Paired with the modified Möller algorithm, or with the paper's first p if that is the one chosen."""
        p, other = self.model.p, PAPER_P[0] if self.model.p == 1 else 1.0
        delays = self.curves.arrivals - self.by_p[other].arrivals
        delay = intervals.median(delays)
        if np.isnan([*delays, delay.low]).any():
            return f"Your p = {p:g} takes {self.curves.reaches():,.0f}."
        if not delay.clear:
            return f"Trial by trial, there is no clear difference between your p = {p:g} and p = {other:g}."
        gap, side = intervals.median(np.sign(delay.value) * delays), "behind" if delay.value > 0 else "ahead of"
        return f"Trial by trial, your p = {p:g} is {side} p = {other:g} by a median of {gap} steps."

    def scores(self) -> dict[str, Score]:
        return scores(self.model, self.curves)

    def tables(self) -> dict[str, Table]:
        curves = self.curves
        table: Table = {"step": curves.steps}
        rows = np.concatenate([curves.measures, curves.by_column.interval[1:]])
        for m, measure in enumerate(MEASURES):
            for i in range(self.model.r):
                table |= {f"{measure}_{i + 1}_{statistic}": rows[s, m, i] for s, statistic in enumerate(STATISTICS)}
        table["diverged_so_far"] = curves.diverged_so_far
        tables = {"curves": table, "distance": distance_table(self.model, curves)}
        if self.by_p:
            several: Table = {"step": curves.steps}
            for p, other in (self.by_p | {self.model.p: curves}).items():
                for name, m in AVERAGES.items():
                    ends = zip(("", "_low", "_high"), other.overall.interval[:, m], strict=True)
                    several |= {f"{name}_p{p:g}{end}": row for end, row in ends}
                several[f"diverged_p{p:g}"] = [len(other.blow_ups)] * len(curves.steps)
            tables["several-p"] = several
        return tables


def _failure(model: Model, curves: Curves) -> str:
    """Empty if every trial stayed finite, and their mean converged."""
    if cause := trouble(model, curves):
        return cause + (" The averages leave them out." if 0 < len(curves.blow_ups) < model.trials else "")
    if math.isnan(curves.reaches()):
        return (
            f"Not converged: after {model.steps:,} steps the mean cosine is "
            f"{math.floor(1000 * curves.mean(COSINE)[-1]) / 1000}. Raise η or the steps."
        )
    return ""


def _brief(model: Model, curves: Curves) -> str:
    step, lost = curves.reaches(), len(curves.blow_ups)
    note = f" ({lost} of {model.trials} diverged)" if lost else "" if model.stable else " (unstable)"
    return ("never" if math.isnan(step) else f"{step:,.0f}") + note


@sweepable
def run(settings: Settings, executor: Executor | None = None, uploads: Sequence[tables.Table] = ()) -> Any:
    """A `Result`; in the view "table" a `table_fit.Result`, and in "sweep" a `Sweep`."""
    if settings.view == "table":
        return table_fit.run(settings, uploads)
    model = settings.in_three_dimensions() if settings.view == "space" else Model.part_of(settings)
    by_p, path = {}, None
    if settings.view == "several":
        for i, p in enumerate(PAPER_P):
            with progress.part(i, len(PAPER_P), f"p = {p:g}"):
                by_p[p] = simulate(model.but(p=p), executor)
    if settings.view == "space":
        path = montecarlo.drawn(model.problem, 0).walk(model.rule, log_marks(model.steps)).path
    return Result(settings, model, simulate(model, executor), by_p, path)
