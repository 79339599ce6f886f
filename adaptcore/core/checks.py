"""Argument checks shared by the estimators."""

import math
import sys
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adaptcore.core.errors import InputError

Floats = NDArray[np.float64]
_REAL = float | Real  # float first: the abstract test is slow


def real_array(name: str, value: ArrayLike) -> np.ndarray:
    """The value as an array of real numbers, in its own type."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    if array.size == 0:
        raise InputError(f"{name} is empty.")
    return array


def finite_array(name: str, value: ArrayLike, ndim: int) -> Floats:
    """The value as a contiguous float64 array. It may share memory with the argument."""
    array = real_array(name, value)
    if array.ndim != ndim:
        raise InputError(f"{name} must have {ndim} dimension(s), but its shape is {array.shape}.")
    finite = np.isfinite(array)
    if not finite.all():
        where = ", ".join(map(str, np.argwhere(~finite)[0]))
        raise InputError(f"{name} contains NaN or infinity, first at [{where}].")
    return np.require(array, np.float64, ["C", "W"])


def sample_rows(value: ArrayLike, n_columns: int) -> Floats:
    """Samples for an estimator that already knows its number of columns."""
    rows = finite_array("X", value, 2)
    if rows.shape[1] != n_columns:
        raise InputError(f"X has {rows.shape[1]} columns, but this estimator needs {n_columns}.")
    return rows


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, _REAL) or not abs(value) <= sys.float_info.max:  # type: ignore[operator]
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if not low <= float(value) <= high:
        span = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise InputError(f"{name} must be {span}, not {value}.")
    return float(value)


def positive(name: str, value: object, high: float = math.inf) -> float:
    """A finite number in (0, high]."""
    if number(name, value) <= 0:
        raise InputError(f"{name} must be positive, not {value}.")
    return number(name, value, 0, high)


def integer(name: str, value: object, low: int, high: float = math.inf) -> int:
    """A whole number in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    if not low <= int(value) <= high:
        span = f"at least {low}" if high == math.inf else f"between {low} and {high}"
        raise InputError(f"{name} must be {span}, not {value}.")
    return int(value)


def one_of(name: str, value: object, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}; not {value!r}.")
    return value


def generator(random_state: int | np.random.Generator | None) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(f"random_state must be a seed, a Generator or None, not {random_state!r}.") from None
