"""Argument checks shared by the estimators. Some messages hold the phrases that scikit-learn's checks look for."""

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
    if any(map(np.ma.is_masked, value if isinstance(value, list | tuple) else [value])):
        raise InputError(f"{name} has masked entries. Drop them, or fill them in, first.")
    if hasattr(value, "toarray"):
        raise InputError(f"{name} is a sparse matrix; pass {name}.toarray().")
    try:
        array = np.asarray(value)
        if array.dtype == object:  # such as a table whose columns differ in type
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not a rectangular array of real numbers: {error}") from None
    if array.dtype.kind == "c":
        raise InputError(f"{name} must hold real numbers. Complex data not supported.")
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
    return contiguous(array)


def contiguous(array: np.ndarray) -> Floats:
    """The one kind of array that the kernels are compiled for."""
    return np.array(array, np.float64, order="C", copy=None if array.flags.writeable else True)


def table(X: ArrayLike) -> np.ndarray:
    """X as a row for each sample, in its own type. It may still hold NaN, which a caller's first pass finds free."""
    if (shape := getattr(X, "shape", ()))[1:] == (0,):
        raise InputError(f"X is empty. It has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    rows = real_array("X", X)
    if rows.ndim != 2:
        raise InputError(
            f"X must have 2 dimensions, not the shape {rows.shape}. Reshape your data to a row for each sample."
        )
    return rows


def shaped(name: str, value: ArrayLike, *shape: int | None) -> Floats:
    """The value as a kernel's argument, which nothing bounds-checks. None stands for any length."""
    array = contiguous(np.asarray(value))
    if array.ndim != len(shape) or any(size not in (None, has) for size, has in zip(shape, array.shape, strict=True)):
        raise InputError(f"{name} must have the shape {shape}, not {array.shape}.".replace("None", "any"))
    return array


def squared_safely(sums: ArrayLike) -> bool:
    """Whether these sums of squares are far from both underflow and overflow."""
    return bool(np.logical_and(np.greater(sums, 1e-100), np.less(sums, 1e100)).all())


def unit_of(values: Floats) -> float:
    """A power of two near the largest size. Dividing by it rounds nothing, and makes the values safe to square."""
    return math.ldexp(0.5, math.frexp(max(values.max(), -values.min(), sys.float_info.min))[1])


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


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
