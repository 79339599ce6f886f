"""The error weighting M(e) in a local Python file, named by whoever starts the program and by nobody else.

The kernel never calls that code. It reads M from a table, so the function may use any Python.
"""

import inspect
import os
import runpy
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from adaptcore.core.errors import InputError

VARIABLE = "ADAPTCORE_RULE"  # in the environment, so that worker processes see it too
PARAMETERS = ("beta", "alpha", "lam")

# An even number of points, so that e = 0 is not among them. They are 0.0005 apart near 0, and 0.008 near 3.
_SQUEEZED = np.linspace(-1, 1, 4096).clip(-1 + 1e-4, 1 - 1e-4)
ERRORS = _SQUEEZED / (1 - np.abs(_SQUEEZED))


def use(path: str | os.PathLike[str]) -> None:
    """Race this file's `weight` from now on. Call it once, before the first run."""
    path = str(Path(path).resolve())
    table(path, beta=0.1, alpha=2.0, lam=1.0)
    os.environ[VARIABLE] = path


def in_use() -> str:
    """The file, or an empty string."""
    return os.environ.get(VARIABLE, "")


@cache
def _load(path: str) -> tuple[Callable[..., float], list[str]]:
    """The function, and the names of its parameters after the error."""
    try:
        weight = runpy.run_path(path).get("weight")
    except Exception as error:
        raise InputError(f"{Path(path).name} could not be loaded: {type(error).__name__}: {error}") from error
    names = list(inspect.signature(weight).parameters) if callable(weight) else []
    if not weight or not names or not set(names[1:]) <= set(PARAMETERS):
        raise InputError(f"{Path(path).name} must define weight(e), with any of {', '.join(PARAMETERS)} after e.")
    return weight, names[1:]


def table(path: str, **parameters: float) -> bytes:
    """M at each of ERRORS."""
    return _table(path, **{name: parameters[name] for name in _load(path)[1]})


@lru_cache(maxsize=64)
def _table(path: str, **parameters: float) -> bytes:
    weight, weights = _load(path)[0], []
    for error in ERRORS.tolist():
        try:
            weights.append(float(weight(error, **parameters)))
            if not 0 <= weights[-1] < np.inf:
                raise ValueError(f"a weight must be finite and at least 0, not {weights[-1]}")
        except Exception as cause:
            arguments = ", ".join([f"{error:.4g}", *(f"{name}={value:g}" for name, value in parameters.items())])
            raise InputError(f"weight({arguments}) in {Path(path).name} failed: {cause}") from cause
    return np.array(weights).tobytes()
