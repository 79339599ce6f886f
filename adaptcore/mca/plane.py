"""Ours: the plane that fits a table best, by total least squares. Its normal is the minor component."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.mca.estimator import MollerMCA
from adaptcore.core.threads import gather
from adaptcore.files import File, memory, tables
from adaptcore.lab import intervals
from adaptcore.lab.intervals import Estimate

MOST_COLUMNS = 100  # the work grows with their square
BLOCKS = 30  # runs of rows that are left out in turn; runs, because neighbouring rows are often alike
SPARE_ROWS = 2  # beyond one a column: one to show any scatter, and one to leave out
COPIES = 3  # of the rows, at the peak
LARGEST = 1e30  # of a value, and the reverse for a column's range: what a chart can hold
DEPENDENT = 1e-9  # a singular value below this share of the largest is rounding, for columns of equal spread
EXAMPLE_SLOPES, EXAMPLE_INTERCEPT, EXAMPLE_NOISE = (0.8, -0.5), 2.0, 0.5


@dataclass(frozen=True)
class Plane:
    """normal·(x − mean)/units = 0, with `units` 1 or each column's deviation.

    `coefficients` solve that for the last column: a slope for each other one, then the intercept. `ordinary` are
    those of ordinary least squares. `widest` is the direction of most spread. `tilt` is the normal's margin in
    degrees, and 90 if the rows leave it free. An `upright` plane may be parallel to the last column's axis,
    and then cannot be solved for it.
    """

    mean: Floats
    units: Floats
    normal: list[Estimate]
    coefficients: list[Estimate]
    ordinary: Floats
    widest: Floats
    tilt: float
    distances: Floats
    upright: bool

    @property
    def direction(self) -> Floats:
        return np.array([entry.value for entry in self.normal])


@cache
def example() -> tables.Table:
    """Points of a plane, measured with the same noise in all three columns."""
    rng = np.random.default_rng(0)
    across = rng.standard_normal((400, 2)) * [1.3, 1.0]
    rows = np.column_stack([across, across @ EXAMPLE_SLOPES + EXAMPLE_INTERCEPT])
    rows += EXAMPLE_NOISE * rng.standard_normal(rows.shape)
    lines = ["x,y,z", *(",".join(f"{value:.4f}" for value in row) for row in rows)]
    return tables.read_table(File("The example", "\n".join(lines).encode()))


def check(table: tables.Table, columns: list[int], rows: Floats) -> None:
    count, width = rows.shape
    if not 2 <= width <= MOST_COLUMNS:
        raise InputError(f"A fit takes 2 to {MOST_COLUMNS} columns, not {width}. Choose which of {table.name} count.")
    if count < width + SPARE_ROWS:
        raise InputError(f"{table.name} has {count} rows; {width} columns need at least {width + SPARE_ROWS}.")
    for column, low, high in zip(columns, rows.min(axis=0), rows.max(axis=0), strict=True):
        subject = f"{table.name}: the column {table.names[column]}"
        if low == high:
            raise InputError(f"{subject} is constant. Leave it out.")
        if max(-low, high) > LARGEST or high - low < 1 / LARGEST:
            raise InputError(f"{subject} runs from {low:.3g} to {high:.3g}. Give it in a unit nearer to 1.")


def fit(rows: Floats, scaled: bool) -> Plane:
    """`scaled` measures distances in each column's own deviation. The intervals are the jackknife's."""
    with memory.reserve(COPIES * rows.nbytes):
        mean, count = rows.mean(axis=0), len(rows)
        centred = rows - mean
        factors = gather(_factor, np.array_split(centred, min(BLOCKS, count)), stage="Fitting")
        whole = _triangle(np.vstack(factors))[1:, 1:]
        deviations = np.linalg.norm(whole, axis=0) / math.sqrt(count)
        units = deviations if scaled else np.ones_like(mean)
        centred /= units
        mca = MollerMCA(center=True).fit(centred)
    normal = mca.components_[0] * math.copysign(1, mca.components_[0, -1])
    others = [_without(factors, i, mean, scaled, normal) for i in range(len(factors))]
    with np.errstate(all="ignore"):  # an upright plane has no slopes
        normal_margins, margins = (
            (len(factors) - 1) * intervals.margin(np.array(each)) for each in zip(*others, strict=True)
        )
    standardised = whole / deviations
    spreads = np.linalg.svd(standardised, compute_uv=False)
    fixed = mca.converged_ and spreads[-2] > DEPENDENT * spreads[0]
    shares = np.abs(normal) * deviations / units
    slopes = np.linalg.lstsq(standardised[:, :-1], whole[:, -1])[0] / deviations[:-1]
    return Plane(
        mean,
        units,
        list(map(intervals.around, normal, normal_margins)),
        list(map(intervals.around, _solved(normal / units, mean), margins)),
        np.r_[slopes, mean[-1] - slopes @ mean[:-1]],
        np.linalg.svd(whole / units)[2][0],
        math.degrees(math.asin(min(1.0, float(np.linalg.norm(normal_margins))))) if fixed else 90.0,
        centred @ normal,
        not abs(normal[-1]) > normal_margins[-1] or shares[-1] < DEPENDENT * shares.max(),
    )


def _triangle(rows: Floats) -> Floats:
    """It stands for these rows in any least-squares problem, and unlike XᵀX it keeps their small directions."""
    return np.asarray(np.linalg.qr(rows, "r"))


def _factor(block: Floats) -> Floats:
    """With a column of ones in front, the rest of the triangle is about the rows' mean."""
    return _triangle(np.column_stack([np.ones(len(block)), block]))


def _without(factors: list[Floats], i: int, mean: Floats, scaled: bool, normal: Floats) -> tuple[Floats, Floats]:
    """The normal and the coefficients without block i."""
    factor = _triangle(np.vstack(factors[:i] + factors[i + 1 :]))
    lengths = np.linalg.norm(factor[1:, 1:], axis=0)
    units = np.where(scaled & (lengths > 0), lengths, 1)
    own = np.linalg.svd(factor[1:, 1:] / units)[2][-1]
    return own * math.copysign(1, own @ normal), _solved(own / units, mean + factor[0, 1:] / factor[0, 0])


def _solved(normal: Floats, point: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.r_[-normal[:-1], normal @ point] / normal[-1]
