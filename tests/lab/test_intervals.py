import math

import numpy as np
import pytest
from scipy import stats

from adaptcore.lab import intervals
from adaptcore.lab.intervals import Estimate


def test_means_and_paired_differences_match_scipy(rng):
    first, second = rng.normal(size=(2, 12))
    assert intervals.mean(first)[1:] == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())
    assert intervals.difference(first, second)[1:] == pytest.approx(
        stats.ttest_rel(first, second).confidence_interval()
    )


@pytest.mark.parametrize("count", [0, 3, 20])
def test_a_share_matches_wilson(count):
    expected = stats.binomtest(count, 20).proportion_ci(method="wilson")
    assert intervals.percent(count, 20) == pytest.approx((5 * count, 100 * expected.low, 100 * expected.high))


@pytest.mark.parametrize("count", [6, 20, 101])
def test_a_median_matches_scipy(rng, count):
    samples = rng.lognormal(size=count)
    expected = (np.median(samples), *stats.quantile_test(samples).confidence_interval())
    assert intervals.median(samples) == pytest.approx(expected)


def test_a_median_counts_never_as_latest():
    assert intervals.median([1, 2, 3, 4, 5, np.nan, np.nan]) == pytest.approx((4, 1, np.nan), nan_ok=True)
    assert math.isnan(intervals.median([1, 2, 3, 4, 5]).low)


def test_a_difference_in_decibels_holds_the_truth_19_times_in_20(rng):
    shared = rng.lognormal(sigma=0.5, size=(2000, 20))
    first, second = 2 * shared * rng.gamma(8, size=shared.shape), shared * rng.gamma(8, size=shared.shape)
    found = np.array(list(map(intervals.difference_db, first, second)))
    assert 0.93 < np.mean((found[:, 1] < 10 * np.log10(2)) & (10 * np.log10(2) < found[:, 2])) < 0.97


def test_one_trial_has_no_interval_and_nothing_is_clear():
    assert math.isnan(intervals.mean([3]).low)
    assert not intervals.difference([3], [1]).clear
    assert math.isnan(intervals.decibels([]).value)


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(1.234, 0.834, 1.634), "1.2 ± 0.4"),
        (Estimate(-20.123, -20.243, -20.003), "−20.12 ± 0.12"),
        (Estimate(0, 0, 16.1), "0 (0 to 16)"),
        (Estimate(1234.5), "1,234"),
        (Estimate(2, 2, 2), "2"),
        (Estimate(1e16, 0.9e16, 1.1e16), "1e+16 ± 1e+15"),
        (Estimate(math.nan), "none"),
    ],
)
def test_an_estimate_is_written_to_its_margin(estimate, text):
    assert str(estimate) == text
