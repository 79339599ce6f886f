"""`adaptcore.sweep`: any experiment's scores over one or two of its settings."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from adaptcore import catalog
from adaptcore.core.errors import InputError
from adaptcore.lab.study import Table
from adaptcore.lab.sweep import Sweep
from adaptcore.lab.sweep_settings import Sweepable


def sweep(
    settings: Sweepable,
    values: Mapping[str, Iterable[Any]],
    executor: Executor | None = None,
    uploads: Sequence[Any] = (),
) -> Table:
    """Run the experiment at every combination of these values of one or two settings.

    Gives columns with a row for each combination: the swept settings, each score with the ends of its
    95% interval (`name`, `name_low`, `name_high`), and `ok`. A row holds the scores of the single run with those
    settings, on any executor. A combination that cannot be run has NaN, and its reason under `refusal`.
    """
    if not isinstance(settings, Sweepable):
        raise InputError(f"settings must be an experiment's Settings, not {type(settings).__name__}.")
    if not isinstance(values, Mapping) or len(values) not in (1, 2):
        raise InputError("A sweep takes one or two settings, each with a list of values: {'p': [0.6, 1.5]}.")
    axes = {name: _checked(settings, name, given) for name, given in values.items()}
    return Sweep(catalog.experiment_for(settings).run, settings, axes, uploads).finish(executor).tables()["sweep"]


def _checked(settings: Sweepable, name: str, given: Any) -> tuple[Any, ...]:
    spec, given = settings.swept_spec(name), given.tolist() if isinstance(given, np.ndarray) else given
    if isinstance(given, str) or not isinstance(given, Iterable) or not (values := tuple(given)):
        raise InputError(f"{name} needs a list of one or more values, not {given!r}.")
    return tuple(spec.check(name, value) for value in values)
