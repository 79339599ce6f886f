import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import recursion
from hypothesis import given
from hypothesis import strategies as st

from adaptcore import GRKRSL, ConvergenceWarning, InputError
from adaptcore.core.sparse import equations
from adaptcore.core.sparse.state import State


def signals(rng, count=800, taps=(0, 0, 0.9, 0, -0.4)):
    x = rng.standard_normal(count)
    noise = np.where(rng.random(count) < 0.06, 15 * rng.standard_normal(count), rng.choice([-1.0, 1.0], count))
    return x, np.convolve(x, taps)[:count] + noise


# p0 = 0.02: with ρ = 30 and a large P the printed recursion is chaotic, and differs from itself under rounding.
@pytest.mark.parametrize("taps", [1, 7, 16, 30, 41])
@pytest.mark.parametrize(
    "make",
    [
        lambda taps: GRKRSL(taps, p0=0.02),
        lambda taps: GRKRSL(taps, lam=5, alpha=1.5, beta=0.4, rho=1, p0=1),
        lambda taps: GRKRSL(taps, alpha=6, beta=0.02, rho=0, forgetting=0.99),
        lambda taps: GRKRSL.rgmcc(taps, alpha=2, rho=5, sigma=0.1),
        lambda taps: GRKRSL.rgmccvc(taps, rho=1, beta=0.1),
        lambda taps: GRKRSL.rls(taps),
    ],
)
def test_matches_the_literal_recursion_in_any_blocks(rng, make, taps):
    (x, d), f = signals(rng), make(taps)
    runs = [f.run(*block) for block in zip(np.split(x, [1, 3, 300]), np.split(d, [1, 3, 300]), strict=True)]
    weights, outputs = recursion.grkrsl(x, d, taps, *f.rule[:8])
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


@pytest.mark.parametrize("beta", [0.1, None])
@pytest.mark.parametrize("alpha", [1.0, 2.0, 4.0])
@pytest.mark.parametrize(
    "lull", [np.zeros(10**5), np.sin(0.3 * np.arange(3 * 10**5)), np.full(10**5, 1e-9)], ids=["silence", "tone", "hum"]
)
def test_stays_finite_through_a_lull_and_adapts_again(rng, lull, alpha, beta):
    f = GRKRSL(8, alpha=alpha, beta=beta, forgetting=0.99, rho=3)
    f.run(*signals(rng))
    assert np.isfinite(f.run(lull, np.convolve(lull, [0, 0, 0.9, 0, -0.4])[: lull.size]).output).all()
    x = rng.standard_normal(5000)
    f.run(x, np.convolve(x, [0.6, 0, 0, -0.7])[: x.size] + 0.5 * rng.standard_normal(x.size))
    np.testing.assert_allclose(f.weights, [0.6, 0, 0, -0.7, 0, 0, 0, 0], atol=0.3)


def test_a_stall_is_reported(rng):
    x, d = signals(rng)
    with pytest.warns(ConvergenceWarning, match="stalled"):
        assert GRKRSL(8, beta=0.1).run(1e4 * x, 1e4 * d).stalled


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
        (lambda: GRKRSL(0).run([1], [1]), "n_taps"),
        (lambda: GRKRSL(2.5).weights, "whole number"),
        (lambda: GRKRSL(4, forgetting=1.1).run([1], [1]), "forgetting"),
        (lambda: GRKRSL(4, alpha=float("nan")).run([1], [1]), "alpha"),
        (lambda: GRKRSL(4).run([1, 2], [1]), "equally long"),
        (lambda: GRKRSL(4).advance(np.ones(3), np.ones(9000)), "equally long"),
        (lambda: GRKRSL(4).advance(np.ones((3, 3)), np.ones((3, 3))), "1 dimension"),
        (lambda: GRKRSL(4).advance(np.ones(3), np.ones(3), -1), "record_every"),
        (lambda: State(4, 1.0).advance(GRKRSL(4).rule, np.ones(3), np.ones(9000)), "equally long"),
        (lambda: GRKRSL(4).run([1, np.nan], [1, 2]), "x contains NaN"),
        (lambda: GRKRSL(4).run([[1, 2]], [[1, 2]]), "1 dimension"),
        (lambda: GRKRSL.rls(4).run([1e200] * 9, [1e200] * 9), "overflowed"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_attributes_are_read_at_each_run(rng):
    (x, d), f = signals(rng), GRKRSL(3, beta=0.1)
    f.n_taps, f.rho = 5, 0.0
    np.testing.assert_array_equal(f.run(x, d).output, GRKRSL(5, beta=0.1, rho=0.0).run(x, d).output)
    f.n_taps = 500
    with pytest.raises(InputError, match="has run with 5"):
        f.run(x, d)
    f.n_taps, f.beta = 5, None
    with pytest.raises(InputError, match="given and measured"):
        f.run(x, d)


def test_an_overflow_leaves_the_filter_as_it_was(rng):
    (x, d), f, twin = signals(rng), GRKRSL.rls(5), GRKRSL.rls(5)
    f.run(x, d), twin.run(x, d)
    with pytest.raises(InputError, match="overflowed"):
        f.run(1e200 * x, 1e200 * d)
    np.testing.assert_array_equal(f.run(x, d).output, twin.run(x, d).output)


def speech(rng):
    """Coloured syllables and near-silent pauses through an echo, with steady noise and clicks."""
    loudness = np.repeat(rng.choice([0.002, 0.3, 1.0], 20), 1000)
    x = np.r_[np.zeros(50), 0.1 * loudness * np.convolve(rng.standard_normal(20_000), 0.8 ** np.arange(30), "same")]
    taps = np.zeros(16)
    taps[[2, 7, 11]] = 0.8, -0.4, 0.2
    echo = np.convolve(x, taps)[: x.size]
    return x, echo + echo.std() * np.where(rng.random(x.size) < 0.02, 10, 0.03) * rng.standard_normal(x.size), taps


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [GRKRSL, GRKRSL.rgmcc, GRKRSL.rgmccvc, lambda taps: GRKRSL(taps, alpha=2.0)])
def test_self_scaling_learns_the_same_weights_at_any_scale_and_beats_rls(make, seed):
    x, d, taps = speech(np.random.default_rng(seed))
    path = make(16).run(x, d, 100).path
    for in_x, in_d in [(1e-3, 1e-3), (32767, 32767), (1, 32767), (1e20, 1e-20)]:
        np.testing.assert_allclose(make(16).run(in_x * x, in_d * d, 100).path * in_x / in_d, path, atol=1e-7)
    rls = GRKRSL.rls(16, p0=1 / x.var()).run(x, d, 100).path
    ours, theirs = (((one[100:] - taps) ** 2).sum(axis=1).mean() for one in (path, rls))
    assert ours < 0.01 and ours < theirs / 100


def test_self_scaling_gives_the_same_in_any_blocks(rng):
    (x, d, _), f = speech(rng), GRKRSL(16)
    cuts = [*range(1, 100), 5000]
    outputs = [f.run(*block).output for block in zip(np.split(x, cuts), np.split(d, cuts), strict=True)]
    np.testing.assert_allclose(np.concatenate(outputs), GRKRSL(16).run(x, d).output, atol=1e-9)


def test_self_scaling_cancels_a_faint_tone_that_changes():
    time = np.arange(20_000)
    d = 1e-3 * np.where(time < 10_000, np.sin(0.3 * time + 1), 2 * np.sin(0.3 * time - 1))
    error = GRKRSL(16).run(1e-3 * np.sin(0.3 * time), d).error
    assert abs(error[5000:10_000]).max() < 1e-6 and abs(error[15_000:]).max() < 1e-6


@pytest.mark.parametrize("before", [0.0, 1e-4])
def test_self_scaling_starts_when_a_muted_microphone_opens(rng, before):
    x, d = signals(rng, 9000)
    d[:4000] *= before
    f = GRKRSL(5)
    f.run(x, d)
    np.testing.assert_allclose(f.weights, [0, 0, 0.9, 0, -0.4], atol=0.15)


def test_the_weight_and_the_pull_are_the_gradients_of_the_papers_costs():
    e, step = np.linspace(0.1, 3, 9), 1e-6
    slope = (equations.loss(e + step, 3, 2.5, 0.4) - equations.loss(e - step, 3, 2.5, 0.4)) / (2 * step)
    np.testing.assert_allclose(slope, 2.5 * 0.4 * equations.weight(e, 3, 2.5, 0.4) * e, rtol=1e-6)

    def cim(omega):
        return np.mean(1 - np.exp(-(omega**2) / 2)) / np.sqrt(2 * np.pi)

    slopes = [(cim(e + step * unit) - cim(e - step * unit)) / (2 * step) for unit in np.eye(9)]
    np.testing.assert_allclose(equations.penalty_gradient(e, 1.0), slopes, rtol=1e-5)


def test_runs_without_the_compiler():
    program = (
        "import numpy as np; from adaptcore import GRKRSL; x = np.random.default_rng(0).normal(size=(2, 200))\n"
        "for beta in (0.1, None): print(*GRKRSL(19, beta=beta, rho=1).run(x[0], x[0] + 0.3 * x[1]).output)"
    )
    plain, compiled = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"NUMBA_DISABLE_JIT": off}).split()
        for off in "10"
    )
    np.testing.assert_allclose(np.array(plain, float), np.array(compiled, float), atol=1e-8)
