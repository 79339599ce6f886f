"""The paper's experiment: GRKRSL-SPC and its baselines identify a sparse system in impulsive noise."""

import json
import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from adaptcore.core import progress
from adaptcore.core.sparse.state import FilterRun
from adaptcore.lab import intervals, montecarlo
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep import sweepable
from adaptcore.sparse import cost, methods, simulation
from adaptcore.sparse.methods import GRKRSL_SPC
from adaptcore.sparse.prediction import Theory, predicted
from adaptcore.sparse.scenario import Scenario, Signals
from adaptcore.sparse.settings import Settings
from adaptcore.sparse.simulation import LEVEL_DB, Curve, learning_curve

PRESETS_FILE = Path(__file__).with_name("presets.json")  # written by examples/tune_cases.py
PRESETS = {
    f"{s.sparsity}/{s.taps}, {s.noise} noise, α = {s.alpha:g}": s
    for s in (Settings(**values) for values in json.loads(PRESETS_FILE.read_text()))
}
VIEWING = ("trials", "seed", "view", "sweep_x", "sweep_y", "sweep_score")  # not part of a case
THEORY_TOLERANCE_DB = 1.5
LEARNT_DB = -3.0  # above this, over half of the system's energy is still wrong


def as_case(settings: Settings, case: Settings) -> Settings:
    """The case, looked at as these settings are."""
    return case.but(**{name: getattr(settings, name) for name in VIEWING})


@dataclass(frozen=True)
class Result:
    """`nanoseconds` holds the time of a sample, in the view "cost"."""

    settings: Settings
    curves: dict[str, Curve]
    nanoseconds: dict[str, float]

    @cached_property
    def signals(self) -> Signals:
        """The first trial's."""
        return montecarlo.drawn(Scenario.part_of(self.settings), 0)

    @cached_property
    def first_runs(self) -> dict[str, FilterRun]:
        s, every = self.settings, simulation.every(self.settings)
        return {name: rule.run(s.taps, self.signals.x, self.signals.d, every) for name, rule in s.rules().items()}

    @cached_property
    def theory(self) -> Theory:
        curve = self.curves[GRKRSL_SPC]
        if curve.stalled or curve.blown_up or (curve.lost_or_late and curve.kept.all()):
            return Theory(None, "it leaves out failed trials")
        return predicted(Scenario.part_of(self.settings, trials=1, seed=0), methods.robust(self.settings))

    def steady(self, name: str = GRKRSL_SPC) -> float:
        return self.curves[name].steady.value

    def lead(self, rival: str) -> Estimate:
        return self.curves[GRKRSL_SPC].lead_over(self.curves[rival])

    @property
    def rivals(self) -> list[str]:
        """The best first."""
        return sorted(self.curves.keys() - {GRKRSL_SPC}, key=lambda name: (self.steady(name), name))

    @property
    def ok(self) -> bool:
        return not any(curve.stalled or curve.blown_up for curve in self.curves.values()) and self.steady() < LEARNT_DB

    @property
    def summary(self) -> str:
        parts = [*self._failures(), self._outcome(), self._speeds(), *self._lost_taps(), self._theory(), self._origin()]
        return " ".join(filter(None, parts))

    def _failures(self) -> list[str]:
        among, failures = f"of {self.settings.trials} trials", []
        for name, curve in self.curves.items():
            if curve.blown_up:
                failures.append(f"{name} blew up in {curve.blown_up} {among}.")
            elif curve.stalled:
                failures.append(f"{name} stalled in {curve.stalled} {among}, taking most errors for outliers.")
        return failures

    def _outcome(self) -> str:
        steady = self.curves[GRKRSL_SPC].steady
        if steady.value >= 0:
            return f"{GRKRSL_SPC} is no better than guessing zero."
        if steady.value >= LEARNT_DB:
            return f"{GRKRSL_SPC} has learnt little: it ends at {steady} dB."
        text, rivals = f"{GRKRSL_SPC} ends at {steady} dB", self.rivals
        if not rivals or self.curves[rivals[0]].blown_up:
            return f"{text}."
        rival, lead = rivals[0], self.lead(rivals[0])
        if math.isnan(lead.margin):
            return f"{text} and {rival} at {self.curves[rival].steady} dB; one trial cannot tell which is better."
        if not lead.clear:
            return f"{text}, with no clear difference from {rival} ({lead} dB)."
        if lead.value > 0:
            return f"{text}, ahead of {rival} by {lead} dB."
        return f"{text}, behind {rival} by {self.curves[rival].lead_over(self.curves[GRKRSL_SPC])} dB."

    def _speeds(self) -> str:
        """A lead means little unless the speeds are alike."""
        times = [self.curves[name].arrival for name in (GRKRSL_SPC, *self.rivals[:1])]
        if len(times) < 2 or np.isnan(times).any():
            return ""
        return f"They reach {Estimate(LEVEL_DB)} dB after {times[0]:.0f} and {times[1]:.0f} samples."

    def _lost_taps(self) -> list[str]:
        return [
            f"{name} lost a true tap{', or found it late,' if curve.lost_or_late > curve.lost else ''} in "
            f"{curve.lost_or_late} of {self.settings.trials} trials{'' if curve.kept.all() else ', counted apart'}."
            for name, curve in self.curves.items()
            if curve.lost_or_late and not (curve.stalled or curve.blown_up)
        ]

    def _theory(self) -> str:
        if self.theory.msd is None:
            return f"No theory is drawn: {self.theory.obstacle}."
        misses = abs(self.theory.steady - self.steady()) > THEORY_TOLERANCE_DB
        return f"Theory predicts {Estimate(round(self.theory.steady, 1))} dB{', which misses' if misses else ''}."

    def _origin(self) -> str:
        s = self.settings
        if as_case(s, Settings(rivals=s.rivals)) == s:
            return "We chose a case in which λ helps."
        if methods.YOURS.name in self.curves:  # which was not tuned with them
            return ""
        cases = (case for case in PRESETS.values() if (case.lam, case.rho) == (s.lam, s.rho))
        return "Tuned alike on other seeds." if any(as_case(s, case) == s for case in cases) else ""

    def scores(self) -> dict[str, Score]:
        curves, trials = self.curves.items(), self.settings.trials
        scores = {name: Score("steady MSD (dB)", curve.steady_of_all, name) for name, curve in curves}
        for name, curve in curves:
            scores |= {
                f"{name}_kept_db": Score("steady MSD, rare lost taps apart (dB)", curve.steady, name),
                f"{name}_samples": Score(f"samples to {Estimate(LEVEL_DB)} dB", Estimate(curve.arrival), name),
                f"{name}_lost_percent": Score(
                    "trials with a lost tap (%)", intervals.percent(curve.lost, trials), name
                ),
            }
        for name in list(self.curves)[1:]:
            scores[f"lead_over_{name}_db"] = Score(f"lead of {GRKRSL_SPC} (dB)", self.lead(name), name, "higher")
        return scores

    def tables(self) -> dict[str, Table]:
        taps: Table = {"tap": np.arange(self.settings.taps), "true": self.signals.systems[-1]}
        taps |= {name: run.path[-1] for name, run in self.first_runs.items()}
        tables = {"msd": self._msd_table(), "steady": self._steady_table(), "taps": taps}
        if self.nanoseconds:
            tables["operations"] = cost.operations_table(self.settings.rules(), self.settings.taps)
            tables["timing"] = {"filter": list(self.nanoseconds), "ns per sample": list(self.nanoseconds.values())}
        return tables

    def _msd_table(self) -> Table:
        table: Table = {"sample": self.curves[GRKRSL_SPC].samples}
        statistics = ("mean", "p10", "p90", "kept", "kept_low", "kept_high")[: 6 if self.settings.trials > 1 else 4]
        for name, curve in self.curves.items():
            table |= zip((f"{name}_{one}_db" for one in statistics), [*curve.msd, *curve.typical], strict=False)
        return table if self.theory.msd is None else table | {f"{GRKRSL_SPC}_theory_db": self.theory.msd}

    def _steady_table(self) -> Table:
        curves = self.curves.values()
        table: Table = {
            "filter": list(self.curves),
            "steady MSD (dB)": [curve.steady_of_all.value for curve in curves],
            f"samples to {LEVEL_DB:g} dB": [curve.speed for curve in curves],
            "stalled trials": [curve.stalled for curve in curves],
            "trials that blew up": [curve.blown_up for curve in curves],
            "trials with a lost tap": [curve.lost for curve in curves],
            "trials counted apart": [int((~curve.kept).sum()) for curve in curves],
            "steady MSD of kept trials (dB)": [curve.steady.value for curve in curves],
        }
        return table | {"± (dB)": [curve.steady.margin for curve in curves]} if self.settings.trials > 1 else table


@sweepable
def run(settings: Settings, executor: Executor | None = None) -> Result:
    scenario, rules, curves = Scenario.part_of(settings), settings.rules(), {}
    for i, (name, rule) in enumerate(rules.items()):
        with progress.part(i, len(rules), f"Running {name}"):
            curves[name] = learning_curve(scenario, rule, executor)
    timed = settings.view == "cost"
    times = cost.nanoseconds_per_sample(rules, settings.taps, montecarlo.drawn(scenario, 0)) if timed else {}
    return Result(settings, curves, times)
