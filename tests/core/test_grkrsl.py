import pickle

import numpy as np
import pytest
import recursion
from hypothesis import given
from hypothesis import strategies as st

from adaptcore import GRKRSL, ConvergenceWarning, InputError


def signals(rng, count=800, taps=(0, 0, 0.9, 0, -0.4)):
    x = rng.standard_normal(count)
    noise = np.where(rng.random(count) < 0.06, 15 * rng.standard_normal(count), rng.choice([-1.0, 1.0], count))
    return x, np.convolve(x, taps)[:count] + noise


# p0 = 0.02: with ρ = 30 and a large P the printed recursion is chaotic, and differs from itself under rounding.
@pytest.mark.parametrize("taps", [1, 7, 16, 30])
@pytest.mark.parametrize(
    "make",
    [
        lambda taps: GRKRSL(taps, p0=0.02),
        lambda taps: GRKRSL(taps, lam=5, alpha=1.5, beta=0.4, rho=1, p0=1),
        lambda taps: GRKRSL(taps, alpha=6, beta=0.02, rho=0, forgetting=0.99),
        lambda taps: GRKRSL.rgmcc(taps, alpha=2, rho=5, sigma=0.1),
        lambda taps: GRKRSL.rgmccvc(taps, rho=1),
        lambda taps: GRKRSL.rls(taps),
    ],
)
def test_matches_the_literal_recursion_in_any_blocks(rng, make, taps):
    (x, d), f = signals(rng), make(taps)
    runs = [f.run(*block) for block in zip(np.split(x, [1, 3, 300]), np.split(d, [1, 3, 300]), strict=True)]
    weights, outputs = recursion.grkrsl(x, d, taps, *f.rule)
    np.testing.assert_allclose(f.weights, weights, atol=1e-8)
    np.testing.assert_allclose(np.concatenate([run.output for run in runs]), outputs, atol=1e-8)
    np.testing.assert_allclose(np.concatenate([run.error for run in runs]), d - outputs, atol=1e-8)


def test_rls_is_weighted_least_squares(rng):
    (x, d), f = signals(rng), GRKRSL.rls(9, forgetting=0.99, p0=2.0)
    f.run(x, d)
    X, weight = (
        np.column_stack([np.r_[np.zeros(k), x[: x.size - k]] for k in range(9)]),
        0.99 ** np.arange(x.size)[::-1],
    )
    correlation = X.T * weight @ X + 0.99**x.size / 2 * np.eye(9)
    np.testing.assert_allclose(f.weights, np.linalg.solve(correlation, X.T * weight @ d), atol=1e-10)
    np.testing.assert_allclose(f.P, np.linalg.inv(correlation), atol=1e-10)
    np.testing.assert_array_equal(f.P, f.P.T)


def test_tap_zero_is_the_newest_sample(rng):
    f = GRKRSL(3)
    f.run(*signals(rng, 3000, [1, 0.5, 0]))
    np.testing.assert_allclose(f.weights, [1, 0.5, 0], atol=0.15)


@pytest.mark.parametrize("alpha", [1.0, 2.0, 4.0])
@pytest.mark.parametrize(
    "lull", [np.zeros(10**6), np.sin(0.3 * np.arange(10**6)), np.full(10**5, 1e-9)], ids=["silence", "tone", "hum"]
)
def test_stays_finite_through_a_lull_and_adapts_again(rng, lull, alpha):
    f = GRKRSL(8, alpha=alpha, forgetting=0.99, rho=3)
    f.run(*signals(rng))
    assert np.isfinite(f.run(lull, np.convolve(lull, [0, 0, 0.9, 0, -0.4])[: lull.size]).output).all()
    x = rng.standard_normal(5000)
    f.run(x, np.convolve(x, [0.6, 0, 0, -0.7])[: x.size] + 0.5 * rng.standard_normal(x.size))
    np.testing.assert_allclose(f.weights, [0.6, 0, 0, -0.7, 0, 0, 0, 0], atol=0.3)


def test_a_stall_is_reported(rng):
    x, d = signals(rng)
    with pytest.warns(ConvergenceWarning, match="stalled"):
        assert GRKRSL(8).run(1e4 * x, 1e4 * d).stalled


def test_continues_after_pickling(rng):
    (x, d), f = signals(rng), GRKRSL(5)
    f.run(x[:99], d[:99])
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(f)).run(x[99:], d[99:]).output, f.run(x[99:], d[99:]).output
    )


@given(st.integers(0, 10**6), st.floats(0, 8), st.floats(0.5, 8), st.floats(0.9, 1), st.floats(0, 500))
def test_any_parameters_give_finite_numbers(seed, lam, alpha, forgetting, rho):
    run = GRKRSL(12, lam, alpha, forgetting=forgetting, rho=rho).advance(*signals(np.random.default_rng(seed)))
    assert np.isfinite(run.output).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: GRKRSL(0), "n_taps"),
        (lambda: GRKRSL(2.5), "whole number"),
        (lambda: GRKRSL(4, forgetting=1.1), "forgetting"),
        (lambda: GRKRSL(4, alpha=float("nan")), "alpha"),
        (lambda: GRKRSL(4).run([1, 2], [1]), "equally long"),
        (lambda: GRKRSL(4).run([1, np.nan], [1, 2]), "x contains NaN"),
        (lambda: GRKRSL(4).run([[1, 2]], [[1, 2]]), "1 dimension"),
        (lambda: GRKRSL.rls(4).run([1e200] * 9, [1e200] * 9), "overflowed"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
