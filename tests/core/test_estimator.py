"""What both transformers promise."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from adaptcore import GRKRSL, ConvergenceWarning, FastICA, InputError, MollerMCA

EXPECTED_FAILURES = {"check_dtype_object": "A dict among the numbers raises InputError, as all bad input does."}


@pytest.fixture
def X(rng):
    return rng.laplace(size=(2000, 3)) @ [[1, 0.5, 0], [0.3, 1, 0.2], [0.1, 0, 2]]


@pytest.mark.filterwarnings("ignore::UserWarning")  # the checks' tiny tables look Gaussian
@pytest.mark.parametrize(
    "estimator", [MollerMCA(), MollerMCA(center=True), FastICA(), FastICA(method="third-order")], ids=repr
)
def test_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator, expected_failed_checks=EXPECTED_FAILURES)
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == set(EXPECTED_FAILURES)


def test_both_work_in_a_cloned_pipeline(X):
    pipeline = clone(make_pipeline(FastICA(3, lam=0.5), MollerMCA())).set_params(fastica__n_components=2)
    assert repr(pipeline[0]) == "FastICA(n_components=2, lam=0.5)"
    assert pipeline.fit(X).transform(X).shape == (len(X), 1)
    assert pipeline[0].components_.shape == (2, 3)


def test_fit_reads_the_attributes(X):
    ica, mca = FastICA(method="newton"), MollerMCA()
    ica.max_iter, mca.n_components = 1, 2
    assert mca.fit(X).components_.shape == (2, 3)
    with pytest.warns(ConvergenceWarning, match="not converged in 1 iterations"):
        ica.fit_transform(X)
    with pytest.raises(InputError, match="not 'maxiter'"):
        ica.set_params(maxiter=3)


@pytest.mark.parametrize("kind", [FastICA, MollerMCA])
def test_any_container_gives_the_same_result(X, kind):
    X = (100 * X).round()
    frame = pd.DataFrame(X).astype({0: "Int64"})
    for same in (X.astype(np.int16), X.astype(">f4"), np.asfortranarray(X), X.tolist(), frame, np.ma.array(X)):
        np.testing.assert_allclose(kind().fit_transform(same), kind().fit_transform(X), atol=1e-6)


def test_masked_entries_are_refused_everywhere(X):
    masked = np.ma.masked_greater(X, 5)
    for call, arguments in [
        (FastICA().fit, [masked]),
        (FastICA().fit(X).transform, [masked]),
        (MollerMCA().fit, [list(masked)]),
        (MollerMCA().partial_fit, [masked]),
        (GRKRSL(4).run, [masked[:, 0], X[:, 1]]),
    ]:
        with pytest.raises(InputError, match="masked entries"):
            call(*arguments)


@pytest.mark.parametrize(
    "estimator",
    ["MollerMCA(2, center=True).partial_fit(X)", "FastICA().fit(X)", "FastICA(contrast='gauss', polish=False).fit(X)"],
)
def test_the_same_result_without_the_compiler(estimator):
    data = "np.random.default_rng(0).laplace(size=(500, 2)) @ [[1, 0.5], [0.3, 1]]"
    program = (
        f"import numpy as np; from adaptcore import FastICA, MollerMCA; X = {data}; "
        f"print(*{estimator}.components_.flat)"
    )
    plain = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    compiled = eval(estimator, globals(), {"X": eval(data)})
    np.testing.assert_allclose(np.array(plain.split(), float), compiled.components_.ravel(), atol=1e-4)
