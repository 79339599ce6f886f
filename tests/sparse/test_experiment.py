import re

import numpy as np
import pytest
import recursion

from adaptcore import InputError, catalog
from adaptcore.lab import links, montecarlo
from adaptcore.sparse import experiment, figures, one_update, scenario
from adaptcore.sparse.settings import Settings
from adaptcore.sparse.simulation import Trial, curve_of


def test_msd_is_averaged_before_the_logarithm():
    settings = experiment.Settings(trials=3, taps=16, samples=200, sparsity=3, rho=1.0, colour=0.5, change=True)
    squares = []
    for trial in range(3):
        drawn = montecarlo.drawn(settings, trial)
        squares.append(
            (
                (recursion.grkrsl(drawn.x, drawn.d, 16, *settings.rules()["GRKRSL-SPC"].rule[:8])[0] - drawn.systems[1])
                ** 2
            ).sum()
        )
        assert np.count_nonzero(drawn.systems[1]) == 3
    assert experiment.run(settings).curves["GRKRSL-SPC"].msd[0, -1] == pytest.approx(10 * np.log10(np.mean(squares)))


def test_stable_noise_has_its_characteristic_function(rng):
    noise = scenario.Scenario(noise="stable", outlier_rate=0.0, samples=20_000).draw(rng).noise
    for t in (0.5, 2.0, 4.0):
        assert np.cos(t * noise).mean() == pytest.approx(np.exp(-((t / 2) ** scenario.STABLE_INDEX)), abs=0.015)


def summary(**settings):
    return experiment.run(Settings(**settings)).summary


def test_snr_scales_the_ordinary_noise_alone():
    loud, quiet = (montecarlo.drawn(scenario.Scenario(snr=snr), 0).noise for snr in (0.0, 20.0))
    np.testing.assert_allclose(quiet, np.where(abs(loud) == 1, loud / 10, loud))


def test_the_default_shows_the_papers_filter_ahead_and_says_that_it_was_chosen():
    result = experiment.run(Settings())
    assert list(result.curves) == ["GRKRSL-SPC", "RGMCC-SPC", "RLS"] and result.lead("RGMCC-SPC").low > 1
    assert re.search("ahead of RGMCC-SPC by .* ± .*Theory predicts .* dB. We chose", result.summary)
    assert result.curves["GRKRSL-SPC"].arrival == pytest.approx(result.curves["RGMCC-SPC"].arrival, rel=0.1)
    assert "We chose" not in summary(lam=4.1)


def test_the_sentence_follows_the_paired_difference():
    assert "behind RGMCC-SPC by" in summary(lam=8.0)
    assert "no clear difference from RGMCC-SPC" in summary(lam=0.0, shared=True, beta=0.05, rho=10.0, p0=0.1)
    assert "one trial cannot tell" in summary(trials=1)
    assert "no better than guessing zero" in summary(snr=-10.0, forgetting=0.9, rho=0.0)


def test_a_lost_tap_is_counted_apart_and_makes_no_false_lead():
    ordinary = [Trial(np.full(201, 0.001 * (1 + i % 3 / 10)), False, False, False) for i in range(20)]
    lost = Trial(np.ones(201), False, True, True)
    good, unlucky, bad = (curve_of(Settings(), [lost] * count + ordinary[count:]) for count in (0, 1, 10))
    assert unlucky.steady_of_all.value > good.steady.value + 15
    assert good.lead_over(unlucky).value == pytest.approx(0) and unlucky.lost == 1
    assert good.lead_over(bad).low > 20  # half of the trials are no accident
    assert re.search(
        r"RGMCC-SPC lost a true tap.* in \d+ of 60 trials, counted apart", summary(rgmcc_rho=31.0, trials=60)
    )


def test_the_interval_covers_the_mean_of_many_trials():
    base = Settings(taps=8, samples=400, rho=0.0, rivals=())
    truth = experiment.run(base.but(trials=1000, seed=999)).steady()
    found = [experiment.run(base.but(seed=seed)).curves["GRKRSL-SPC"].steady for seed in range(100)]
    assert 86 <= sum(one.low < truth < one.high for one in found) < 100


@pytest.mark.parametrize("view", ["learning", "loss", "cost"])
@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"rivals": ("lms",), "lms_eta": 2.0}, "LMS blew up in 3 of 3 trials"),
        (
            {"taps": 24, "noise": "sinusoidal", "outlier_rate": 0.25, "outlier_size": 82.0, "offset": -3.0}
            | {"samples": 100, "seed": 1401, "lam": 0.0, "alpha": 8.0, "beta": 1.0, "rho": 0.0, "sigma": 0.5}
            | {"forgetting": 0.9, "p0": 1.0, "rgmcc": (0, 0, 1)},
            "RGMCC-SPC blew up",
        ),
        ({"lam": 1.0}, "has learnt little"),
        ({"beta": 10.0, "alpha": 8.0, "offset": 3.0}, "GRKRSL-SPC stalled in 3 of 3"),
    ],
)
def test_a_failure_is_explained_and_drawn(changes, said, view):
    result = experiment.run(Settings(trials=3, view=view, **changes))
    assert said in result.summary and not result.ok
    assert figures.board(result).panels and one_update.explain(result, 1.0)


@pytest.mark.parametrize("changes", [{"snr": 40.0, "outlier_rate": 0.0}, {"outlier_size": 100.0, "outlier_rate": 0.5}])
def test_the_axis_holds_every_curve(changes):
    result = experiment.run(Settings(trials=3, **changes))
    low, high = figures.board(result).panels[0].figure["layout"]["yaxis"]["range"]
    levels = [curve.typical[0] for curve in result.curves.values()]
    assert low <= np.min(levels) and np.max(levels) <= high and not (np.min(levels) > -40 and np.max(levels) < 15)


@pytest.mark.parametrize("sample", [1, 2, 8, 333, 1600])
def test_the_explained_update_is_the_one_that_was_run(sample):
    result = experiment.run(Settings(trials=2))
    path = result.settings.rules()["GRKRSL-SPC"].run(30, result.signals.x, result.signals.d, 1)
    np.testing.assert_allclose(one_update.update_at(result, sample)[1].omega, path.path[sample - 1], atol=1e-8)
    lines = one_update.explain(result, sample / 1600)
    assert lines[0].endswith(f"= {path.error[sample - 1]:.3g}".replace("-", "−")) and len(lines) <= 8
    assert figures.board(result, sample / 1600).clock == f"sample {sample:,}"


def test_large_outliers_are_marked_as_ignored_and_ordinary_samples_are_not():
    result = experiment.run(Settings(trials=2))
    skipped = one_update.ignored(result.settings.rules()["GRKRSL-SPC"], result.first_runs["GRKRSL-SPC"].error)[400:]
    size = abs(result.signals.noise[400:])
    assert skipped[size > 7].all() and skipped.any() and not skipped[size == 1].any()


def test_the_lists_of_old_links_become_settings():
    opened = links.from_link("/sparse-filter?beta=0.2&rho=7&p0=3&rgmcc=0.05,20,0.2&rgmccvc=", catalog.KINDS)
    rules = {
        name: (one.rule.beta, one.rule.rho, one.rule.p0, one.rule.centre_rate) for name, one in opened.rules().items()
    }
    assert list(rules.values()) == [(0.2, 7, 3, 0), (0.05, 20, 0.2, 0), (0.2, 7, 3, 0.005), (0, 0, 3, 0)]
    assert Settings(rgmcc=(), rgmccvc=()).shared
    for bad in ("1,2", "a,b,c"):
        with pytest.raises(InputError, match="rgmcc"):
            links.from_link(f"/sparse-filter?rgmcc={bad}", catalog.KINDS)
