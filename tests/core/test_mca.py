import pickle
import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adaptcore import ConvergenceWarning, DivergenceError, InputError, MollerMCA, max_stable_eta
from adaptcore.core.mca import equations, theory
from adaptcore.core.mca.state import orthonormal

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
        assert not MollerMCA(2, max_iter=5).fit(data(rng)).converged_


def test_divergence_raises_and_keeps_the_state(rng):
    m = MollerMCA(3, eta=0.005).partial_fit(data(rng))
    before = m.W_
    with pytest.raises(DivergenceError, match="diverged at step 30"):
        m.partial_fit(1e4 * data(rng))
    np.testing.assert_array_equal(m.W_, before)


def test_says_when_no_eta_is_stable(rng):
    with pytest.raises(DivergenceError, match="no eta is stable"):
        MollerMCA(3, p=1.9).fit(data(rng, spectrum=[0.4, 1.7, 7, 9]))


def test_continues_after_pickling(rng):
    X, m = data(rng), MollerMCA(2, eta=0.005)
    copy = pickle.loads(pickle.dumps(m.partial_fit(X[:100])))
    np.testing.assert_array_equal(copy.partial_fit(X[100:]).W_, m.partial_fit(X[100:]).W_)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MollerMCA(0), "n_components"),
        (lambda: MollerMCA(eta=-1), "eta must be positive"),
        (lambda: MollerMCA(d=[2, 1]), "strictly increasing"),
        (lambda: MollerMCA(3, d=[1, 2]), "d has 2 entries"),
        (lambda: MollerMCA(3).fit(np.ones((9, 2))), "at most 2 components"),
        (lambda: MollerMCA().fit([[1, 2], [3, np.nan]]), r"NaN.*\[1, 1\]"),
        (lambda: MollerMCA().fit([1, 2, 3]), "2 dimension"),
        (lambda: MollerMCA().fit([["a", "b"]]), "real numbers"),
        (lambda: MollerMCA().fit(np.zeros((9, 2))), "all zero"),
        (lambda: MollerMCA().transform([[1, 2]]), "not fitted"),
        (lambda: MollerMCA().partial_fit([[1, 2]]).partial_fit([[1, 2, 3]]), "3 columns"),
        (lambda: MollerMCA(w_init=np.zeros((2, 1))).fit([[1, 2]]), "independent"),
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
