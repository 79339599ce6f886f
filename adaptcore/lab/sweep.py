"""A sweep: an experiment's scores at every combination of the values of one or two settings."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial, wraps
from itertools import product
from typing import Any, TypeVar, cast

from adaptcore.core.threads import gather
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep_settings import SWEEP, Sweepable

Run = TypeVar("Run", bound=Callable[..., Any])


@dataclass(frozen=True)
class Sweep:
    settings: Sweepable
    cells: list[dict[str, Score]]
    ok = True

    @property
    def summary(self) -> str:
        return f"{len(self.cells)} cells."

    def tables(self) -> dict[str, Table]:
        axes = self.settings.axes
        table: Table = dict(zip(axes, zip(*product(*axes.values()), strict=True), strict=True))
        for name in self.cells[0]:
            for i, suffix in enumerate(("", "_low", "_high")):
                table[name + suffix] = [cell[name].estimate[i] for cell in self.cells]
        return {"sweep": table}


def _scores(run: Callable[..., Any], uploads: Sequence[Any], settings: Sweepable) -> dict[str, Score]:
    return (run(settings, uploads) if settings.needs_uploads else run(settings)).scores()


def sweepable(run: Run) -> Run:
    """Lets an experiment's `run` answer settings in the Sweep view. Its result needs `scores()`."""

    @wraps(run)
    def run_or_sweep(settings: Sweepable, *args: Any, **kwargs: Any) -> Any:
        if settings.view != SWEEP:
            return run(settings, *args, **kwargs)
        given = [*args, *kwargs.values()]
        executor = next((one for one in given if isinstance(one, Executor)), None)
        uploads = next((one for one in given if isinstance(one, Sequence)), ())
        axes, single = settings.axes, settings.but(view=next(iter(settings.spec("view").options)))
        cells = [single.but(**dict(zip(axes, values, strict=True))) for values in product(*axes.values())]
        return Sweep(settings, gather(partial(_scores, run_or_sweep, uploads), cells, executor, "Sweeping"))

    return cast(Run, run_or_sweep)
