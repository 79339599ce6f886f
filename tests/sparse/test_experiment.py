import numpy as np
import pytest
import recursion

from adaptcore.lab import montecarlo
from adaptcore.sparse import experiment, scenario


def test_msd_is_averaged_before_the_logarithm():
    settings = experiment.Settings(trials=3, taps=16, samples=200, sparsity=3, rho=1.0, colour=0.5, change=True)
    squares = []
    for trial in range(3):
        drawn = montecarlo.drawn(settings, trial)
        squares.append(
            (
                (recursion.grkrsl(drawn.x, drawn.d, 16, *settings.rules()["GRKRSL-SPC"][:8])[0] - drawn.systems[1]) ** 2
            ).sum()
        )
        assert np.count_nonzero(drawn.systems[1]) == 3
    assert experiment.run(settings).curves["GRKRSL-SPC"].msd[0, -1] == pytest.approx(10 * np.log10(np.mean(squares)))


def test_stable_noise_has_its_characteristic_function(rng):
    noise = scenario.Scenario(noise="stable", outlier_rate=0.0, samples=20_000).draw(rng).noise
    for t in (0.5, 2.0, 4.0):
        assert np.cos(t * noise).mean() == pytest.approx(np.exp(-((t / 2) ** scenario.STABLE_INDEX)), abs=0.015)
