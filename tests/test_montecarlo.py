import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from adaptcore import montecarlo, progress
from adaptcore.mca import experiment as mca
from adaptcore.mca import stability_experiment as stability
from adaptcore.sparse import experiment as sparse
from adaptcore.sparse.scenario import Scenario

RUNS = [
    (mca, mca.Settings(trials=7, steps=300, view="several")),
    (stability, stability.Settings(trials=7, steps=100)),
    (sparse, sparse.Settings(trials=7, samples=200, view="sparsity")),
]


def assert_same_on(executor):
    for module, settings in RUNS:
        np.testing.assert_equal(module.run(settings, executor).tables(), module.run(settings).tables())


@pytest.mark.parametrize("workers", [1, 5])
def test_any_number_of_workers_gives_the_same_numbers(workers, monkeypatch):
    with ThreadPoolExecutor(workers) as executor:
        assert_same_on(executor)
    expected = montecarlo.run_trials(lambda signals: signals.d.sum(), Scenario(trials=9))
    monkeypatch.setattr(montecarlo, "WORKERS", workers)
    assert montecarlo.run_trials(lambda signals: signals.d.sum(), Scenario(trials=12))[:9] == expected


def test_a_dask_cluster_gives_the_same_numbers():
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        assert_same_on(client.get_executor())


def test_work_that_nobody_waits_for_stops():
    done = []

    def leave(fraction, stage):
        raise TimeoutError

    with pytest.raises(TimeoutError), progress.watch(leave):
        montecarlo.run_trials(lambda signals: done.append(signals.d[0]), Scenario(trials=1000, samples=20_000))
    assert len(done) < 500


def test_importing_the_package_loads_neither_streamlit_nor_plotly():
    code = "import sys, adaptcore; print(*{'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == ""
