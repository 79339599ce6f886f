import pickle
import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.base import clone

from adaptcore import ConvergenceWarning, DivergenceError, InputError, MollerMCA, max_stable_eta
from adaptcore.core.mca import equations, theory
from adaptcore.core.mca.kernels import Rule
from adaptcore.core.mca.state import State, orthonormal

SPECTRUM, D = np.array([1.0, 2, 3, 5, 7, 10]), [1.0, 2, 4]


def data(rng, count=3000, spectrum=SPECTRUM):
    return (
        rng.standard_normal((count, len(spectrum))) * np.sqrt(spectrum) @ orthonormal(rng, len(spectrum), len(spectrum))
    )


@pytest.mark.parametrize(
    ("n", "r", "p", "forgetting"),
    [(6, 3, 0.6, 1), (6, 3, 1.5, 0.98), (2, 1, 1, 1), (8, 8, 1, 1), (12, 4, 1, 1), (19, 4, 0, 1)],
)
def test_matches_the_equations_in_any_blocks(rng, n, r, p, forgetting):
    X, start, d = data(rng, 400, np.linspace(0.5, 3, n)), orthonormal(rng, n, r), np.linspace(1, 4, r)
    m = MollerMCA(r, p=p, eta=0.002, d=d, w_init=start, forgetting=forgetting)
    for block in np.split(X, [1, 150]):
        m.partial_fit(block)
    *_, (expected, _) = equations.run(X, start, d, p, 0.002, forgetting)
    np.testing.assert_allclose(m.W_, expected, atol=1e-10)


@given(st.integers(0, 10**6), st.integers(2, 8), st.sampled_from([1e-6, 1.0, 1e6]), st.floats(0, 1))
def test_fit_agrees_with_eigh_at_any_scale(seed, n, scale, p):
    rng = np.random.default_rng(seed)
    X, r = scale * data(rng, 1000, np.cumsum(rng.uniform(0.3, 2, n))), int(rng.integers(1, n + 1))
    m = MollerMCA(r, p=p).fit(X)
    values, vectors = np.linalg.eigh(X.T @ X / len(X))
    assert m.converged_
    np.testing.assert_allclose(m.eigenvalues_, values[:r], rtol=1e-9)
    np.testing.assert_allclose(np.abs(m.transform(X)), np.abs(X @ vectors[:, :r]), atol=1e-5 * scale)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_streaming_without_eta_is_safe_at_any_scale(rng, scale):
    m = MollerMCA(2).partial_fit(np.zeros((5, 6))).partial_fit(scale * data(rng, 20_000))
    assert m.converged_
    np.testing.assert_allclose(m.eigenvalues_ / scale**2, [1, 2], rtol=0.05)


def test_finds_an_exact_null_direction(rng):
    X = rng.standard_normal((500, 2)) @ [[1, 0, 1], [0, 1, 1]]
    np.testing.assert_allclose(np.abs(MollerMCA().fit(X).components_[0]), 3**-0.5, atol=1e-6)


def test_equal_eigenvalues_share_a_subspace():
    m = MollerMCA(2).fit(np.diag([1.0, 1, 3, 4]))
    assert m.converged_
    assert np.abs(m.components_[:, 2:]).max() < 1e-6


def test_says_when_it_has_not_converged(rng):
    with pytest.warns(ConvergenceWarning, match="not converged after 5 steps"):
        assert not MollerMCA(2, eta=0.001).fit(data(rng, 5)).converged_


def test_max_iter_passes_over_the_table_until_it_converges(rng):
    X = data(rng, 200)
    m = MollerMCA(2, eta=0.005, max_iter=1000).fit(X)
    assert m.converged_ and m.n_iter_ in range(400, 20_000, 200)
    np.testing.assert_allclose(m.eigenvalues_, np.linalg.eigvalsh(X.T @ X / len(X))[:2], rtol=0.02)


def test_divergence_raises_and_keeps_the_state(rng):
    m = MollerMCA(3, eta=0.005).partial_fit(data(rng))
    before = m.W_
    with pytest.raises(DivergenceError, match="diverged at step 30"):
        m.partial_fit(1e4 * data(rng))
    np.testing.assert_array_equal(m.W_, before)


def test_says_when_no_eta_is_stable():
    assert max_stable_eta([0.4, 1.7, 7, 9], D, p=1.9) == 0


def test_the_batch_fit_is_the_rules_fixed_point_and_a_stream_continues_from_it(rng):
    X = data(rng)
    m = MollerMCA(d=D).fit(X[:2000])
    R = X[:2000].T @ X[:2000] / 2000
    np.testing.assert_allclose(equations.direction(m.W_, R, D, 1.0), 0, atol=1e-12)
    assert m.partial_fit(X[2000:]).converged_
    np.testing.assert_allclose(m.eigenvalues_, np.linalg.eigvalsh(X.T @ X / len(X))[:3], rtol=1e-3)


def assert_matches_the_svd(m, X):
    _, singular, directions = np.linalg.svd(X, full_matrices=False)
    r = len(m.components_)
    assert m.converged_
    np.testing.assert_allclose(np.abs((m.components_ * directions[::-1][:r]).sum(axis=1)), 1, atol=1e-6)
    np.testing.assert_allclose(m.eigenvalues_, singular[::-1][:r] ** 2 / len(X), rtol=1e-3)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", "linnerud"])
@pytest.mark.parametrize("center", [False, True])
def test_unscaled_real_tables(name, center):
    X = getattr(datasets, f"load_{name}")().data
    assert_matches_the_svd(MollerMCA(2, center=center).fit(X), X - center * X.mean(axis=0))


@given(st.integers(0, 10**6), st.integers(2, 9), st.floats(0, 11))
def test_fit_agrees_with_the_svd_at_any_conditioning(seed, n, decades):
    rng = np.random.default_rng(seed)
    X = data(rng, 300, np.logspace(0, -2 * decades, n))
    assert_matches_the_svd(MollerMCA(int(rng.integers(1, n + 1))).fit(X), X)


def hard_tables(rng):
    small = rng.standard_normal((30_000, 2)) @ [[1, 0.5], [0, 0.1]]
    return np.column_stack([small, 1.7e9 + np.arange(len(small))]), data(rng, 30_000, [1e6, 1e-6, 1e-12])


@pytest.mark.parametrize("which", range(2), ids=["unix times", "sliver"])
def test_small_directions_beside_a_huge_one(rng, which):
    X = hard_tables(rng)[which]
    assert_matches_the_svd(MollerMCA(2).fit(X), X)
    streamed, truth = MollerMCA().partial_fit(X), np.linalg.svd(X, full_matrices=False)[2][-1]
    assert abs(streamed.components_[0] @ truth) < 0.999 and not streamed.converged_


def test_directions_lost_in_rounding_are_not_called_converged(rng):
    with pytest.warns(ConvergenceWarning, match="lost in rounding"):
        assert not MollerMCA().fit(rng.standard_normal((100, 3)) * [1, 0.1, 1e18]).converged_


@pytest.mark.parametrize("count", [1, 500])
def test_any_direction_of_a_true_null_space_is_right(rng, count):
    X = rng.standard_normal((count, 1)) * [1, 2, 0, 5]
    m = MollerMCA(2).fit(X)
    assert m.converged_ and np.abs(m.transform(X)).max() < 1e-12


@pytest.mark.parametrize("fit", [MollerMCA.fit, MollerMCA.partial_fit])
def test_center_finds_a_small_plane_at_map_coordinates(rng, fit):
    axes, place = orthonormal(rng, 3, 3), np.array([5e5, 4.2e6, 300])
    X = rng.standard_normal((5000, 3)) * [1e-3, 1, 2] @ axes + place
    m = fit(MollerMCA(center=True), X)
    assert m.converged_ and abs(m.components_[0] @ axes[0]) > 1 - 1e-6
    np.testing.assert_allclose(m.mean_, X.mean(axis=0), atol=1e-6, rtol=0)
    assert m.transform(X).std() == pytest.approx(1e-3, rel=0.05) and abs(m.transform(X).mean()) < 1e-6


def test_streams_and_batches_forget_alike(rng):
    X = data(rng, 4000, [0.1, 2, 3]) + np.linspace(0, 5, 4000)[:, None]
    values = np.linalg.eigvalsh(np.cov(X.T, aweights=0.999 ** np.arange(len(X))[::-1], bias=True))
    streamed = MollerMCA(forgetting=0.999, center=True).partial_fit(X[:7]).partial_fit(X[7:])
    assert streamed.eigenvalues_[0] == pytest.approx(values[0], rel=1e-3)
    assert clone(streamed).fit(X).eigenvalues_[0] == pytest.approx(values[0], rel=1e-9)


@pytest.mark.parametrize("fit", [MollerMCA.fit, MollerMCA.partial_fit])
@pytest.mark.parametrize("scale", [1e-160, 1e-300, 1e160])
def test_size_does_not_matter(rng, fit, scale):
    X = data(rng)
    np.testing.assert_allclose(fit(MollerMCA(), X * scale).components_, fit(MollerMCA(), X).components_, atol=1e-9)


def test_pisarenko_finds_a_440_hz_tone():
    tone = np.sin(2 * np.pi * 440 / 44100 * np.arange(4410))
    a, b, c = MollerMCA().fit(np.lib.stride_tricks.sliding_window_view(tone, 3)).components_[0]
    assert np.arccos(-b / (a + c)) * 44100 / (2 * np.pi) == pytest.approx(440, abs=1e-6)


def test_continues_after_pickling(rng):
    X, m = data(rng), MollerMCA(2, eta=0.005)
    copy = pickle.loads(pickle.dumps(m.partial_fit(X[:100])))
    np.testing.assert_array_equal(copy.partial_fit(X[100:]).W_, m.partial_fit(X[100:]).W_)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MollerMCA(0).fit(np.eye(4)), "n_components"),
        (lambda: MollerMCA(eta=-1).fit(np.eye(4)), "eta must be positive"),
        (lambda: MollerMCA(d=[2, 1]).fit(np.eye(4)), "strictly increasing"),
        (lambda: MollerMCA(3, d=[1, 2]).fit(np.eye(4)), "d has 2 entries"),
        (lambda: MollerMCA(3).fit(np.ones((9, 2))), "at most 2 components"),
        (lambda: MollerMCA().fit([[1, 2], [3, np.nan]]), r"NaN.*\[1, 1\]"),
        (lambda: MollerMCA().fit([1, 2, 3]), "2 dimension"),
        (lambda: MollerMCA().fit([["a", "b"]]), "real numbers"),
        (lambda: MollerMCA().fit(np.zeros((9, 2))), "all zero"),
        (lambda: MollerMCA().transform([[1, 2]]), "not fitted"),
        (lambda: MollerMCA().partial_fit([[1, 2]]).partial_fit([[1, 2, 3]]), "3 features"),
        (lambda: MollerMCA().partial_fit([[1, 2]]).set_params(n_components=2).partial_fit([[1, 2]]), "afresh"),
        (lambda: MollerMCA(center=True).fit([[1, 2], [1, 2]]), "one sample, repeated"),
        (lambda: MollerMCA(center=True).fit([[1, 2], [1, np.inf]]), r"infinity.*\[1, 1\]"),
        (lambda: State(np.eye(3), np.ones(2)).advance(Rule(0.1, 1.0), 5), "d must have the shape"),
        (lambda: State(np.eye(3), np.ones(3)).advance(Rule(0.1, 1.0), np.ones((5, 40))), "X must have the shape"),
        (lambda: MollerMCA(w_init=np.zeros((2, 1))).partial_fit([[1, 2]]), "independent"),
        (lambda: max_stable_eta([1, 2], D, 1), "only 2 eigenvalues"),
        (lambda: max_stable_eta([-1, 2, 3], D, 1), "negative"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def random_problem(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 7))
    r = int(rng.integers(1, n + 1))
    spectrum, d = np.cumsum(rng.uniform(0.4, 2, n)), np.cumsum(rng.uniform(0.5, 1.5, r))
    return rng, spectrum, d, rng.uniform(0, 2), np.eye(n)[:, r - 1 :: -1] * np.sqrt(d)


@given(st.integers(0, 10**6))
def test_modes_equal_a_numerical_jacobian(seed):
    _, spectrum, d, p, W = random_problem(seed)
    nudges = 1e-6 * np.eye(W.size).reshape(-1, *W.shape)
    R = np.diag(spectrum)
    jacobian = [
        (equations.direction(W + h, R, d, p) - equations.direction(W - h, R, d, p)).ravel() / 2e-6 for h in nudges
    ]
    numerical, ours = np.linalg.eigvals(jacobian), theory.modes(spectrum, d, p)
    for part in (np.real, np.imag):
        np.testing.assert_allclose(np.sort(part(ours)), np.sort(part(numerical)), atol=1e-5)


@given(st.integers(0, 10**6))
def test_iteration_converges_just_inside_the_boundary_and_not_outside(seed):
    rng, spectrum, d, p, solution = random_problem(seed)
    p = min(p, 1.0)
    limit, start = max_stable_eta(rng.permutation(spectrum), d, p), 1e-5 * rng.standard_normal(solution.shape)

    def distance(eta):
        W = solution + start
        for _ in range(2000):
            W = W + eta * equations.direction(W, np.diag(spectrum), d, p)
            if np.abs(W - solution).max() > 1e-2:
                break
        return np.abs(W - solution).max()

    assert distance(0.98 * limit) < np.abs(start).max()
    assert distance(1.02 * limit) > 1e-2


def test_the_example_tracks_its_line_where_least_squares_does_not(capsys):
    runpy.run_path("examples/drifting_line.py")
    true, tracked, ordinary = np.loadtxt(capsys.readouterr().out.splitlines()[1:]).T
    np.testing.assert_allclose(tracked, true, rtol=0.06)
    assert (ordinary < 0.85 * true).all()
