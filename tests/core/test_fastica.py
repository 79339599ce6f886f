import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import FastICA as Reference

from adaptcore import ConvergenceWarning, FastICA, InputError
from adaptcore.core import progress
from adaptcore.core.ica import equations, scores
from adaptcore.core.ica.estimator import CONTRASTS, METHODS
from adaptcore.core.ica.whitening import Whitened


def mixture(rng, n=3, count=5000):
    sources = np.column_stack([rng.laplace(size=count) if i % 2 else rng.uniform(-1, 1, count) for i in range(n)])
    mixing = rng.standard_normal((n, n)) + 2 * np.eye(n)
    return sources / sources.std(axis=0) @ mixing.T + rng.standard_normal(n), mixing


@pytest.mark.parametrize("contrast", CONTRASTS)
@pytest.mark.parametrize(
    ("method", "lam"), [("newton", 1), ("third-order", 1), ("third-order", -1), ("third-order-descent", 0.7)]
)
def test_every_step_matches_the_equations(rng, method, lam, contrast):
    X, starts = mixture(rng, count=3001)[0], rng.standard_normal((3, 3))
    ica = FastICA(method=method, contrast=contrast, lam=lam, polish=False, max_iter=5, w_init=starts)
    ica.fit_whitened(Whitened(X, 3))
    z, earlier = (X - X.mean(axis=0)) @ Whitened(X, 3).K.T, np.empty((0, 3))
    np.testing.assert_allclose(z.T @ z / len(z), np.eye(3), atol=1e-10)
    descents = 3 * (method == "third-order-descent")
    for start, found in zip(starts[:2], ica.extractions_, strict=False):
        order = None if method == "newton" else lam
        expected = equations.run(start, z, earlier, equations.CONTRASTS[contrast], order, descents, found.iterations)
        np.testing.assert_allclose(found.path, expected, atol=1e-8)
        assert found.passes == descents + found.iterations * (1 if method == "newton" else 2)
        earlier = np.vstack([earlier, expected[-1]])


@given(
    st.integers(0, 10**6),
    st.integers(2, 6),
    st.sampled_from(["auto", *METHODS]),
    st.sampled_from([("logcosh", "logcosh"), ("gauss", "exp")]),
)
def test_agrees_with_scikit_learn(seed, n, method, contrasts):
    X, mixing = mixture(np.random.default_rng(seed), n)
    ours = FastICA(method=method, contrast=contrasts[0]).fit(X)
    theirs = Reference(fun=contrasts[1], tol=1e-12, max_iter=1000, random_state=0).fit(X)
    assert scores.performance_index(ours.components_ @ theirs.mixing_) < 1e-4
    assert scores.performance_index(ours.components_ @ mixing) < 0.1


def test_large_data_split_over_threads_agree_too(rng):
    X = mixture(rng, 2, 600_001)[0]
    assert (
        scores.performance_index(FastICA().fit(X).components_ @ Reference(tol=1e-12, random_state=0).fit(X).mixing_)
        < 1e-5
    )


def test_twenty_seeds_give_one_sign_and_order(rng):
    X = mixture(rng)[0]
    results = [FastICA(random_state=seed).fit(X).components_ for seed in range(20)]
    np.testing.assert_allclose(results, [results[0]] * 20, atol=1e-4)


@pytest.mark.parametrize("units", [1e-9, 1e9, 1e-160, np.array([1e-6, 1, 1e6]), np.array([1e-200, 1, 1e200])])
def test_units_do_not_matter_and_the_transform_inverts(rng, units):
    X, mixing = mixture(rng)
    ica = FastICA()
    sources = ica.fit_transform(X * units)
    np.testing.assert_allclose(np.cov(sources.T, bias=True), np.eye(3), atol=1e-8)
    np.testing.assert_allclose(ica.inverse_transform(sources) / units, X, atol=1e-8)
    assert scores.performance_index(ica.components_ * units @ mixing) < 0.1


def test_fewer_components_than_columns(rng):
    X, mixing = mixture(rng, 2)
    spread = rng.standard_normal((2, 5))
    assert scores.performance_index(FastICA(2).fit(X @ spread).components_ @ spread.T @ mixing) < 0.1
    with pytest.raises(InputError, match="at most 2 components are possible, not 3"):
        FastICA(3).fit(X @ spread)


ROUNDINGS = {
    "none": lambda X: X,
    "tenths": lambda X: X.round(1),
    "whole numbers": lambda X: X.round().astype(int),
    "a converter's steps": lambda X: (X / 0.195).round() * 0.195,
    "four significant digits": lambda X: np.char.mod("%.4g", X).astype(float),
    "float32 on an offset": lambda X: (X + 1e5).astype(np.float32),
    "float16": lambda X: X.astype(np.float16),
}


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("count", [800, 9000])
def test_channels_that_sum_to_zero_give_one_component_fewer(rng, rounding, count):
    X = 20 * mixture(rng, 4, count)[0]
    referenced = X[:, :3] @ rng.standard_normal((3, 4))
    referenced -= referenced.mean(axis=1, keepdims=True)
    ica = FastICA().fit(rounded := ROUNDINGS[rounding](referenced))
    assert ica.components_.shape == (3, 4)
    np.testing.assert_allclose(ica.inverse_transform(ica.transform(rounded)), rounded, atol=0.6)
    assert len(FastICA().fit(ROUNDINGS[rounding](X)).components_) == 4


def test_an_average_taken_off_whole_numbers_rounds_alike_in_every_channel(rng):
    X = (30 * rng.laplace(size=(9000, 24)) @ (np.eye(24) + 0.2)).round()
    assert len(FastICA().fit((X - X.mean(axis=1, keepdims=True)).round()).components_) == 23


@pytest.mark.parametrize("kind", ["continuous", "binary", "rounded"])
def test_a_weak_source_is_not_taken_for_rounding(rng, kind):
    sources = rng.choice([-1.0, 1.0], (5000, 2)) if kind == "binary" else rng.laplace(size=(5000, 2))
    mixing = np.array([[1, 0.5], [1, 0.5001]])
    X = (sources @ mixing.T).round(6 if kind == "rounded" else 15)
    assert scores.performance_index(FastICA().fit(X).components_ @ mixing) < 0.1


def test_a_dead_channel_is_left_out(rng):
    X, mixing = mixture(rng)
    ica = FastICA().fit(np.column_stack([X, np.full(len(X), 7.0)]))
    assert scores.performance_index(ica.components_[:, :3] @ mixing) < 0.1 and not ica.mixing_[3].any()


@pytest.mark.parametrize("seed", range(5))
def test_converges_when_the_sources_swell_together_as_real_ones_do(seed):
    rng = np.random.default_rng(0)
    swell = np.exp(0.5 * rng.standard_normal((8000, 3)) @ rng.uniform(0, 1, (3, 12)))
    X = swell * rng.standard_normal((8000, 12)) @ rng.standard_normal((12, 12))
    ica = FastICA(random_state=seed)
    y = ica.fit_transform(X)
    slopes = np.tanh(y).T @ y / len(y)
    assert ica.converged_ and np.abs(slopes - slopes.T).max() < 2e-5  # symmetric FastICA's fixed point


@pytest.mark.parametrize("seed", range(3))
def test_many_flat_sources_are_found_among_peaky_ones(seed):
    X, mixing = mixture(np.random.default_rng(seed), 32)
    assert scores.sir_db(FastICA().fit(X).components_ @ mixing).min() > 10


@pytest.mark.parametrize("contrast", CONTRASTS)
def test_evidence_for_each_component(rng, contrast):
    sources = [rng.laplace(size=9000) * 9, rng.standard_normal(9000) * 3, rng.uniform(-1, 1, 9000)]
    ica = FastICA(contrast=contrast).fit(np.column_stack(sources))
    assert ica.gaussian_.tolist() == [False, True, False] and ica.settled_.all()
    assert ica.non_gaussianity_[0] > 10 and ica.non_gaussianity_[2] < -10


@pytest.mark.parametrize("contrast", CONTRASTS)
def test_a_pass_matches_numpy_far_into_the_tails(rng, contrast):
    data = Whitened(X := rng.standard_t(2, (1300, 6)))
    z, W = (X - data.mean) @ data.K.T, rng.standard_normal((5, 6))
    G, g, dg = (f(z @ W.T) for f in equations.CONTRASTS[contrast])
    expected = np.column_stack([g.T @ z / len(z), dg.mean(axis=0), G.mean(axis=0)])
    np.testing.assert_allclose(data.expect(W, CONTRASTS[contrast]), expected, rtol=1e-10, atol=1e-12)


def test_a_tight_tolerance_is_reached(rng):
    X = mixture(rng)[0]
    first, second = (FastICA(tol=1e-10, random_state=seed).fit(X).components_ for seed in range(2))
    np.testing.assert_allclose(first, second, atol=1e-9)


@pytest.mark.parametrize("polish", [True, False])
def test_progress_only_rises(rng, polish):
    fractions = []
    with progress.watch(lambda fraction, stage: fractions.append(fraction)):
        FastICA(polish=polish).fit(mixture(rng, 4, 150_000)[0])
    assert len(fractions) > 5 and fractions == sorted(fractions) and 0 <= fractions[0] < fractions[-1] <= 1


@pytest.mark.parametrize("seed", range(10))
def test_two_gaussian_sources_cannot_be_told_apart(seed):
    rng = np.random.default_rng(seed)
    with pytest.warns(ConvergenceWarning, match="cannot be told apart"):
        assert not FastICA().fit(rng.standard_normal((5000, 2)) @ [[1, 0.5], [0.3, 1]]).converged_


def test_the_search_does_not_make_wide_noise_look_like_sources(rng):
    with pytest.warns(ConvergenceWarning, match="cannot be told apart"):
        ica = FastICA().fit(np.column_stack([rng.laplace(size=(8000, 2)) * 9, rng.standard_normal((8000, 30))]))
    assert ica.gaussian_.tolist() == [False] * 2 + [True] * 30


def test_one_gaussian_source_is_fine(rng):
    assert (
        FastICA()
        .fit(np.column_stack([rng.standard_normal(5000), rng.laplace(size=5000)]) @ [[1, 0.5], [0.3, 1]])
        .converged_
    )


@pytest.mark.parametrize("polish", [True, False])
def test_the_iteration_limit_is_reported(rng, polish):
    with pytest.warns(ConvergenceWarning, match="not converged"):
        assert not FastICA(max_iter=1, polish=polish).fit(mixture(rng)[0]).converged_


def test_the_performance_index_by_hand():
    assert scores.performance_index(np.array([[0, -3.0], [2, 0]])) == 0
    assert scores.performance_index(np.array([[1, 0.1], [0.2, 1]])) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: FastICA(lam=0).fit(np.eye(3)), "lam"),
        (lambda: FastICA(method="magic").fit(np.eye(3)), "method must be one of"),
        (lambda: FastICA().fit(np.ones(9)), "a row for each sample"),
        (lambda: FastICA().fit(np.ones((2, 50))), "more samples than components"),
        (lambda: FastICA().fit([[1, 2], [3, np.inf], [0, 1]]), "NaN or infinity"),
        (lambda: FastICA(2).fit([[1, 0.1], [3, 0.1], [0, 0.1]]), "rank 1"),
        (lambda: FastICA().transform([[1, 2]]), "not fitted"),
        (lambda: FastICA().fit(np.ones((9, 2))), "rank 0"),
        (lambda: FastICA(w_init=np.ones((2, 2))).fit(np.eye(3)[:, :2]), "invertible 2×2"),
        (lambda: Whitened(np.eye(3)[:, :2]).expect(np.eye(40), 0), "W must have the shape"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_lam_whose_square_overflows_is_refused(rng):
    with pytest.raises(InputError, match="lam"):
        FastICA(method="third-order", lam=1e200).fit(rng.laplace(size=(500, 2)))


@pytest.mark.parametrize("lam", [1e-185, -1e-9])
def test_a_lam_whose_square_is_lost_in_rounding_does_not_seem_to_converge(rng, lam):
    with pytest.warns(ConvergenceWarning, match="not converged"):
        FastICA(method="third-order", lam=lam, polish=False).fit(rng.laplace(size=(500, 2)))
