"""A sweep: an experiment's scores at every combination of the values of one or two settings."""

import inspect
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from itertools import product
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.threads import WORKERS, gather
from adaptcore.lab import montecarlo
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep_settings import SWEEP, Axes, Sweepable

Run = TypeVar("Run", bound=Callable[..., Any])

TURN_SECONDS = 0.2  # of work between two reports, or two frames
MOST_TASKS = 256  # enough to balance a cluster; each task carries the settings and the uploads


class Cell(NamedTuple):
    """`ok` is the run's. A `refusal` says why these values could not be run."""

    scores: dict[str, Score]
    ok: bool
    refusal: str = ""


def _cell(run: Callable[..., Any], settings: Sweepable, uploads: Sequence[Any], values: dict[str, Any]) -> Cell:
    try:
        single = settings.at(values)
        result = run(single, uploads=uploads) if single.needs_uploads else run(single)
        return Cell(result.scores(), bool(result.ok))
    except InputError as error:
        return Cell({}, False, str(error))


def _each(compute: Callable[[dict[str, Any]], Cell], batch: list[dict[str, Any]]) -> list[Cell]:
    with montecarlo.among_many():
        return list(map(compute, batch))


@dataclass(frozen=True)
class Sweep:
    """`cells` holds what is known so far, by place in `points`. Threads may fill it at the same time."""

    run: Callable[..., Any]
    settings: Sweepable
    axes: Axes
    uploads: Sequence[Any] = ()
    cells: dict[int, Cell] = field(default_factory=dict)

    @cached_property
    def points(self) -> list[dict[str, Any]]:
        """The last axis varies fastest."""
        return [dict(zip(self.axes, values, strict=True)) for values in product(*self.axes.values())]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @property
    def finished(self) -> bool:
        return len(self.cells) == self.size

    def advance(self, seconds: float = TURN_SECONDS) -> None:
        """Compute further cells on every core, and start none after so many seconds."""
        points, deadline = self.points, time.monotonic() + seconds
        waiting = iter([place for place in range(self.size) if place not in self.cells])

        def work() -> None:
            for place in waiting:
                self.cells[place] = _cell(self.run, self.settings, self.uploads, points[place])
                if time.monotonic() > deadline:
                    return

        # The first cell, which may have to compile, and cells with uploads, which may hold much memory, run alone.
        if self.uploads or not self.cells:
            work()
        else:
            gather(lambda _: montecarlo.among_many()(work)(), range(WORKERS), stage="Sweeping")

    def finish(self, executor: Executor | None = None) -> "Sweep":
        if executor is not None:
            points, length = self.points, math.ceil(self.size / MOST_TASKS)
            batches = [points[start : start + length] for start in range(0, self.size, length)]
            work = partial(_each, partial(_cell, self.run, self.settings, self.uploads))
            self.cells.update(enumerate(cell for done in gather(work, batches, executor, "Sweeping") for cell in done))
        while not self.finished:
            with progress.part(len(self.cells), self.size, "Sweeping"):
                self.advance()
        if not self.offered:
            raise InputError(self.cells[0].refusal)
        return self

    def known(self) -> list[tuple[int, Cell]]:
        return sorted(self.cells.copy().items())

    @property
    def offered(self) -> dict[str, Score]:
        """A score of each name, for its description. Cells may differ in which they have."""
        return {name: score for _, cell in self.known() for name, score in cell.scores.items()}

    @property
    def shown(self) -> str:
        """The name of the score that is drawn; empty until a cell has any."""
        names = self.offered
        return self.settings.sweep_score if self.settings.sweep_score in names else next(iter(names), "")

    def estimates(self, name: str) -> Floats:
        """(value, low, high) × cell. NaN where there is none."""
        table = np.full((3, self.size), np.nan)
        for place, cell in self.known():
            if name in cell.scores:
                table[:, place] = cell.scores[name].estimate
        return table

    @property
    def doubtful(self) -> list[int]:
        return [place for place, cell in self.known() if not cell.ok and not cell.refusal]

    @property
    def best(self) -> int | None:
        """The place of the best score. Doubtful cells are left out: the trials that survived would flatter them."""
        name = self.shown
        better = name and self.offered[name].better
        if not better:
            return None
        cost = self.estimates(name)[0] * (1 if better == "lower" else -1)
        cost[self.doubtful] = np.nan
        return int(np.nanargmin(cost)) if np.isfinite(cost).any() else None

    @property
    def ok(self) -> bool:
        """A sweep may well cross into failure. It is doubtful only if no cell is sound."""
        return not self.finished or any(cell.ok for _, cell in self.known())

    @property
    def summary(self) -> str:
        refusals = [cell.refusal for _, cell in self.known() if cell.refusal]
        doubtful = len(self.doubtful)
        parts = [
            "" if self.finished else f"{len(self.cells):,} of {self.size:,} cells so far.",
            self._finding(),
            f"Not ranked: {_cells(doubtful)} (×) with a failed or doubtful run." if doubtful else "",
            f"{_cells(len(refusals))} could not be run: {refusals[0]}" if refusals else "",
        ]
        return " ".join(filter(None, parts))

    def _finding(self) -> str:
        name, best = self.shown, self.best
        if not name:
            return ""
        score, estimates = self.offered[name], self.estimates(name)
        value, low, high = estimates
        if not np.isfinite(value).any():
            return f"No cell has a value for {score.title}."
        if best is None or np.nanmin(value) == np.nanmax(value):
            ends = dict.fromkeys(str(Estimate(end)) for end in (np.nanmin(value), np.nanmax(value)))
            return f"Over these cells, {score.title} is {' to '.join(ends)}."
        apart = (low > high[best]) | (high < low[best]) | np.isnan(low + low[best])  # NaN above means no upper end
        rivals = ~apart | (value == value[best])
        rivals[[best, *self.doubtful]] = False
        text = (
            f"{'Lowest' if score.better == 'lower' else 'Highest'} at {self.describe(best)} · "
            f"{score.title}: {Estimate(*estimates[:, best])}."
        )
        if rivals.any():
            return f"{text} In {_cells(rivals.sum())} more it is the same, or the intervals overlap."
        ranked = np.delete(low, self.doubtful)[np.isfinite(np.delete(value, self.doubtful))]
        return f"{text} No other interval overlaps its own." if ranked.size > 1 and np.isfinite(ranked).all() else text

    def describe(self, place: int) -> str:
        point = self.points[place]
        return ", ".join(f"{symbol} = {self.label(name, point[name])}" for name, symbol in self._symbols.items())

    @cached_property
    def _symbols(self) -> dict[str, str]:
        return {name: self.settings.swept_spec(name).label.partition(" · ")[0] for name in self.axes}

    def label(self, name: str, value: Any, digits: int = 4) -> str:
        if isinstance(value, str):
            return self.settings.spec(name).options[value]
        if isinstance(value, bool):
            return "on" if value else "off"
        return (str(value) if isinstance(value, int) else f"{value:.{digits}g}").replace("-", "−")

    def tables(self) -> dict[str, Table]:
        """A row for each cell that is known."""
        points, known = self.points, self.known()
        places = [place for place, _ in known]
        table: Table = {name: [points[place][name] for place in places] for name in self.axes}
        for name in self.offered:
            table |= zip((name, f"{name}_low", f"{name}_high"), self.estimates(name)[:, places], strict=True)
        table["ok"] = [cell.ok for _, cell in known]
        if any(cell.refusal for _, cell in known):
            table["refusal"] = [cell.refusal for _, cell in known]
        return {"sweep": table}


def _cells(count: int) -> str:
    return "1 cell" if count == 1 else f"{count:,} cells"


def sweepable(run: Run) -> Run:
    """Lets an experiment's `run` answer settings in the Sweep view. Its result needs `scores()`."""

    @wraps(run)
    def run_or_sweep(settings: Sweepable, *args: Any, **kwargs: Any) -> Any:
        if settings.view != SWEEP:
            return run(settings, *args, **kwargs)
        given = inspect.signature(run).bind(settings, *args, **kwargs).arguments
        return Sweep(run_or_sweep, settings, settings.axes, given.get("uploads", ())).finish(given.get("executor"))

    return cast(Run, run_or_sweep)
