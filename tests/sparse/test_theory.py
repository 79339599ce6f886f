from itertools import product

import numpy as np
import pytest

from adaptcore.sparse.experiment import Settings, run
from adaptcore.sparse.scenario import NOISES

KERNELS = [
    {"lam": 4.0, "alpha": 2.0, "beta": 0.35, "rho": 70.0},
    {"lam": 2.0, "alpha": 4.0, "beta": 0.1, "rho": 20.0, "p0": 0.1},
]


# The last, α = 4 with a pull in α-stable noise, is beyond the theory: see below.
@pytest.mark.parametrize(("noise", "kernel", "pull"), list(product(NOISES, KERNELS, [0, 1]))[:-1])
def test_the_steady_value_is_within_one_and_a_half_decibels(noise, kernel, pull):
    result = run(Settings(noise=noise, rivals=(), trials=40, **kernel | {"rho": pull * kernel["rho"]}))
    predicted = result.tables()["msd"]["GRKRSL-SPC_theory_db"]
    assert predicted[0] == 0 and abs(predicted[-50:].mean() - result.steady()) < 1.5
    assert "misses" not in result.summary


def test_for_least_squares_it_is_the_textbooks_formula():
    settings = Settings(lam=0.0, beta=0.001, rho=0.0, taps=8, noise="gaussian", outlier_rate=0.0, p0=1.0, samples=4000)
    assert run(settings.but(trials=1)).theory.steady == pytest.approx(10 * np.log10(8 * 0.005 / 1.995), abs=0.3)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"colour": 0.5}, "white input"),
        ({"change": True, "rho": 0.0}, "does not change"),
        ({"forgetting": 0.95, "rho": 0.0}, "memory is too short"),
        ({"sigma": 0.3}, "reaches the true taps"),
        ({"lam": 7.0, "beta": 0.63, "rho": 2000.0, "p0": 0.001}, "too strong"),
        (KERNELS[1] | {"noise": "stable"}, "out of the pull's reach"),
        ({"alpha": 8.0, "snr": 20.0, "rho": 0.0}, "too few samples"),
        ({"lam": 1.0}, "failed trials"),
    ],
)
def test_where_it_does_not_apply_none_is_drawn_and_the_reason_is_given(changes, reason):
    result = run(Settings(rivals=(), trials=5, **changes))
    assert reason in result.summary and "GRKRSL-SPC_theory_db" not in result.tables()["msd"]
