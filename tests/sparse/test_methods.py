import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import adaptcore
from adaptcore import InputError
from adaptcore.core.sparse import equations
from adaptcore.lab import montecarlo
from adaptcore.sparse import figures, own_rule
from adaptcore.sparse.experiment import Settings, run
from adaptcore.sparse.filters import Gradient

EXAMPLE = Path(__file__).parents[2] / "examples" / "cauchy_rule.py"


def rows(signals, taps):
    X = np.zeros(taps)
    for x, d in zip(signals.x, signals.d, strict=True):
        X = np.r_[x, X[:-1]]
        yield X, d


@pytest.mark.parametrize(("rule", "update"), [(Gradient(0.01), equations.lms), (Gradient(0.3, True), equations.nlms)])
def test_lms_and_nlms_follow_their_equations(rule, update):
    signals, omega = montecarlo.drawn(Settings(samples=200), 0), np.zeros(30)
    for X, d in rows(signals, 30):
        omega = update(omega, X, d, rule.eta)
    np.testing.assert_allclose(rule.run(30, signals.x, signals.d, 50).path[-1], omega, atol=1e-10)


def test_a_new_baseline_is_one_line():
    line = '"krsl": Method("KRSL-SPC", lambda s: robust(s, alpha=2.0)),'
    program = f"""
import adaptcore.sparse.methods as methods
source = open(methods.__file__, encoding="utf-8").read()
exec(source.replace("RIVALS = {{", "RIVALS = {{" + {line!r}), vars(methods))
from adaptcore import catalog
from adaptcore.sparse.experiment import Settings
for view in ("learning", "loss", "cost", "sweep"):
    result = catalog.run(Settings(rivals=("krsl",), alpha=3.0, trials=2, samples=300, view=view))
    assert "KRSL-SPC'" in repr(catalog.board(result)).replace("GRKRSL", ""), view
    assert result.summary and result.tables()
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(adaptcore.__file__).parents[1])


@pytest.fixture
def use(monkeypatch, tmp_path):
    monkeypatch.setenv(own_rule.VARIABLE, "")

    def write(source):
        (tmp_path / "mine.py").write_text(source, "utf-8")
        own_rule.use(tmp_path / "mine.py")

    return write


def test_your_rule_follows_the_equations_and_is_raced_and_swept(use):
    use(EXAMPLE.read_text("utf-8"))
    s = Settings(trials=4, samples=600, yours_beta=0.3, yours_rho=1.0)
    result, omega, P = run(s), np.zeros(30), s.yours_p0 * np.eye(30)
    for X, d in rows(result.signals, 30):
        e = d - omega @ X
        *_, P, _, omega = equations.update(omega, P, X, e, 1 / (1 + 0.3 * e * e), s.forgetting, 1.0, s.sigma)
    np.testing.assert_allclose(result.tables()["taps"]["Your rule"], omega, atol=1e-4)
    assert "Your rule" in [trace["name"] for trace in figures.board(result).panels[0].figure["data"]]
    assert len(set(run(s.but(view="sweep", sweep_x="yours_beta:0.1,1")).tables()["sweep"]["Your rule"])) == 2
    assert pickle.loads(pickle.dumps(s.rules())) == s.rules()


def test_the_papers_weight_as_your_rule_gives_the_papers_curve(use):
    use("from adaptcore.core.sparse.equations import weight")
    result = run(Settings(shared=True, trials=4, rho=10.0))
    assert result.steady("Your rule") == pytest.approx(result.steady(), abs=0.01)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def weight(e:", "SyntaxError"),
        ("weight = 3", "must define weight"),
        ("def weight(e, gamma): return 1", "must define weight"),
        ("def weight(e): return e", "at least 0"),
        ("def weight(e): pass", r"weight\(.*\) in mine.py failed"),
        ("import math\ndef weight(e): return math.exp(e * e)", "range error"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(use, source, cause):
    with pytest.raises(InputError, match=cause):
        use(source)
    assert not own_rule.in_use()


def test_the_command_races_the_rule_that_its_flag_names(tmp_path):
    command = ["run", "/sparse-filter?trials=2&samples=200", "--rule", str(EXAMPLE), "-o", str(tmp_path)]
    subprocess.run([sys.executable, "-m", "adaptcore", *command], check=True, cwd=EXAMPLE.parents[1])
    assert "Your rule_mean_db" in (tmp_path / "msd.csv").read_text("utf-8-sig")
    assert "cauchy" not in (tmp_path / "settings.json").read_text("utf-8")
