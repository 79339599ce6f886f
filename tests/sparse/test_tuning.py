from dataclasses import replace

import numpy as np
import pytest

from adaptcore import InputError
from adaptcore.core import progress
from adaptcore.lab import montecarlo
from adaptcore.lab.study import Verdict
from adaptcore.sparse import claims, own_rule, tuning
from adaptcore.sparse.experiment import PRESETS, Settings, as_case, run
from adaptcore.sparse.simulation import crossing

SMALL = Settings(taps=8, sparsity=1, samples=600, alpha=4.0, trials=200)


@pytest.fixture
def small_budget(monkeypatch):
    for name, value in {"FIRST_TRIES": 40, "ROUNDS": 3, "FINAL_TRIALS": 96}.items():
        monkeypatch.setattr(tuning, name, value)


def test_every_filter_gets_the_same_tries_on_other_seeds_and_the_same_speed(small_budget, monkeypatch, tmp_path):
    (tmp_path / "mine.py").write_text("def weight(e, beta): return 1 / (1 + beta * e * e)")
    monkeypatch.setenv(own_rule.VARIABLE, str(tmp_path / "mine.py"))
    seeds, tried, fractions, drawn, values_at = set(), [], [], montecarlo.drawn, tuning.Search.values_at
    with monkeypatch.context() as spying, progress.watch(lambda fraction, stage: fractions.append(fraction)):
        spying.setattr(montecarlo, "drawn", lambda source, i: seeds.add(source.seed) or drawn(source, i))
        spying.setattr(tuning.Search, "values_at", lambda s, place: tried.append(s.method.name) or values_at(s, place))
        tuned = tuning.tune(SMALL.but(rivals=("rgmcc",)))
    assert seeds and SMALL.seed not in seeds and len(set(tried)) == 3 and len(set(map(tried.count, tried))) == 1
    assert min(fractions) >= 0 and max(fractions) <= 1
    result = run(tuned)
    times = [curve.arrival for curve in result.curves.values()]
    assert max(times) < 1.3 * min(times) and result.lead("RGMCC-SPC").value > -0.5 and result.steady("Your rule") < -15


def test_filters_that_never_arrive_are_still_tuned(small_budget):
    hard = SMALL.but(snr=-10.0, samples=100, rivals=("lms",), lms_eta=1.0)
    assert run(tuning.tune(hard)).steady("LMS") < 1 < run(hard).steady("LMS")


def test_too_long_a_search_is_refused():
    with pytest.raises(InputError, match="too long"):
        tuning.tune(Settings(taps=128, samples=20_000))


@pytest.mark.parametrize("case", claims.CASES, ids=PRESETS)
def test_a_preset_is_a_fair_race(case):
    result = run(case)
    levels = {name: curve.steady_of_all.value for name, curve in result.curves.items()}
    assert levels["GRKRSL-SPC"] < levels["RGMCC-SPC"] + 0.5 and "Tuned alike" in result.summary
    # One slow trial moves the arrival of a hundred by a quarter, so take many short ones.
    starts = run(case.but(trials=600, samples=300, rivals=("rgmcc", "rgmccvc"))).curves.values()
    times = np.array([crossing(curve.samples, curve.msd[0]) for curve in starts])
    uneven = (case.noise, case.taps, case.alpha) == ("binary", 16, 6)  # GRKRSL-SPC is a quarter late; the docs say so
    assert times.max() < (1.3 if uneven else 1.15) * times.min(), times


def test_a_case_keeps_the_trials_seed_and_view():
    case = next(iter(PRESETS.values()))
    opened = as_case(Settings(trials=7, seed=3, view="loss"), case)
    assert (opened.trials, opened.seed, opened.view, opened.rho) == (7, 3, "loss", case.rho)


VERDICTS = {
    "Fig. 1": Verdict.REPRODUCED,
    "Fig. 3(a)": Verdict.TREND,
    "Fig. 3(b)": Verdict.TREND,
    "Fig. 3": Verdict.NOT_REPRODUCED,
    "Fig. 4(a)": Verdict.NOT_REPRODUCED,
    "Fig. 4(b)": Verdict.NOT_REPRODUCED,
    "Fig. 4": Verdict.NOT_REPRODUCED,
    "Table 2, divisions": Verdict.REPRODUCED,
    "Table 2": Verdict.TREND,
    "Fig. 3–4, Table 3, values": Verdict.MISSING,
}


@pytest.mark.parametrize("claim", [one for one in claims.PAPER.claims if one.where != "Table 3"], ids=lambda c: c.where)
def test_each_verdict(claim):
    finding, verdict = claim.judge(*map(run, claim.experiments))
    assert verdict == VERDICTS[claim.where], finding


@pytest.mark.parametrize(
    ("times", "expected"), [((100, 120, 140), Verdict.REPRODUCED), ((100, 120, 100), Verdict.NOT_REPRODUCED)]
)
def test_the_verdict_on_run_times_follows_the_clock(times, expected):
    claim = next(one for one in claims.PAPER.claims if one.where == "Table 3")
    result = replace(run(claim.experiments[0]), nanoseconds=dict(zip(claims.BY_COST, times, strict=True)))
    assert claim.judge(result)[1] == expected
