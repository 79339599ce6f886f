"""A table's column, and telling a time or a counter from a measurement."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

_FEWEST_FOR_AN_AXIS = 5  # rows; fewer rise evenly by chance
_USUAL_STEPS = 0.9  # the share of an axis's steps that are near the usual one; the rest are pauses or restarts
_AXIS_NAME = re.compile(r"(t|n|i|s|ms|secs?|seconds|(time|date|zeit|temps)\w*|index|sample|frame)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """`values` are NaN where a cell holds no number, and `fault` is the first such cell's row and text.

    A column of words or dates also keeps its `text`.
    """

    name: str
    values: np.ndarray = field(repr=False)
    fault: tuple[int, str] | None = None
    text: np.ndarray | None = field(default=None, repr=False)


def columns_of(array: np.ndarray, name: str = "") -> list[Column]:
    """The columns of a matrix, without a copy."""
    columns = []
    for i, values in enumerate(array.T):
        bad = np.flatnonzero(~np.isfinite(values))
        label = f"{name} {i + 1}" if name and array.shape[1] > 1 else name
        columns.append(Column(label, values, (int(bad[0]) + 1, str(values[bad[0]])) if bad.size else None))
    return columns


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def named(columns: list[Column]) -> list[Column]:
    names: list[str] = []
    for i, column in enumerate(columns):
        name = " ".join(column.name.split()) or unnamed(i)
        while name in names:
            name += f" ({i + 1})"
        names.append(name)
    return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]


def is_blank(column: Column) -> bool:
    return column.text is None and column.fault is not None and not column.fault[1] and _has_no_number(column)


def is_words(column: Column) -> bool:
    """With even one number, it is a measurement with gaps."""
    dates = column.fault is None
    return is_blank(column) or (column.text is not None and (dates or _has_no_number(column)))


def _has_no_number(column: Column) -> bool:
    return not np.isfinite(column.values).any()


def as_times(column: Column) -> Column:
    """ISO dates or clock times, as seconds from the first. Other dates stay words: 01/02 can be read two ways."""
    if column.text is None or not re.match(r"\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d", column.text[0]):
        return column
    import pandas as pd

    if ":" in column.text[0][:3]:
        times = pd.to_timedelta(column.text, errors="coerce")
    else:
        times = pd.to_datetime(column.text, errors="coerce", format="ISO8601", utc=True)
    return (
        column if times.hasnans else replace(column, values=np.asarray((times - times[0]).total_seconds()), fault=None)
    )


def is_counter(values: np.ndarray) -> bool:
    """It may start again, as a packet's number does."""
    return bool(np.mean(np.diff(values) == 1) >= _USUAL_STEPS and not (values % 1 > 0).any())


def is_axis(column: Column, first: bool) -> bool:
    """A counter; or a column that never falls, and is named as time is, or rises evenly."""
    values = column.values[np.isfinite(column.values)].astype(float)
    if len(values) < _FEWEST_FOR_AN_AXIS or values.min() == values.max():
        return False
    steps = np.diff(values)
    if steps.min() < 0:
        return is_counter(values)
    if column.text is not None or _AXIS_NAME.match(column.name):
        return True
    # Rounding can make the steps uneven, but it leaves every value within a step of the straight line.
    off_line = np.abs(values - np.linspace(values[0], values[-1], len(values))).max()
    straight = off_line <= steps[steps > 0].min() <= np.ptp(values) / (_FEWEST_FOR_AN_AXIS - 1)
    steady = np.mean(np.abs(steps - np.median(steps)) < np.median(steps) / 2) >= _USUAL_STEPS
    return bool(straight or (first and steady))
