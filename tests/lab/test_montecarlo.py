from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from adaptcore.core import progress
from adaptcore.lab import montecarlo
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


def test_kept_random_data_equal_fresh_ones():
    fresh, again, kept = (montecarlo.drawn(Scenario(seed=987), 4) for _ in range(3))
    assert kept is again
    np.testing.assert_equal(vars(kept), vars(fresh))
