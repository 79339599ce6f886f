"""Tune the paper's twelve cases, as the page's Tune button would, and store them as its presets."""

import json
from itertools import product
from statistics import median

from adaptcore.lab import montecarlo
from adaptcore.sparse.experiment import PRESETS_FILE, Settings, run
from adaptcore.sparse.methods import Method
from adaptcore.sparse.scenario import Scenario
from adaptcore.sparse.simulation import crossing, curve_of, learning_curve, trial
from adaptcore.sparse.tuning import tune

CHECK_TRIALS, CHECK_SEED = 1000, 2**30  # neither the tuner's seed nor one that is shown
WEAKER = 0.85
START_SAMPLES, PACES = 300, (0.75, 1.0, 1.3, 1.7)  # every case arrives by then; factors on p₀


def made_safe(case: Settings) -> Settings:
    """The tuner's 240 trials miss a pull that loses one tap in 500. Weaken each until it loses none in 1,000."""
    checked = Scenario.part_of(case, trials=CHECK_TRIALS, seed=CHECK_SEED)
    for method in case.racing():
        while (name := method.knobs.get("rho")) and learning_curve(checked, method.make(case)).lost_or_late:
            case = case.but(**{name: float(f"{WEAKER * getattr(case, name):.3g}")})
    return case


def paced_again(case: Settings) -> Settings:
    """A weaker pull changes the speed. Bring each robust filter back to the middle one's, by its p₀."""
    start = Scenario.part_of(case, trials=CHECK_TRIALS // 2, seed=CHECK_SEED, samples=START_SAMPLES)
    signals = [montecarlo.drawn(start, index) for index in range(start.trials)]
    robust = [method for method in case.racing() if "rho" in method.knobs]

    def arrival(method: Method, p0: float) -> float:
        rule = method.make(case.but(**{method.knobs["p0"]: p0}))
        curve = curve_of(start, [trial(start, rule, one) for one in signals])
        return min(START_SAMPLES, crossing(curve.samples, curve.msd[0]))

    common = median(arrival(method, getattr(case, method.knobs["p0"])) for method in robust)
    for method in robust:
        name = method.knobs["p0"]
        tries = [float(f"{factor * getattr(case, name):.3g}") for factor in PACES]
        case = case.but(**{name: min(tries, key=lambda p0: abs(arrival(method, p0) - common))})
    return case


def main() -> None:
    rows = []
    for noise, (sparsity, taps), alpha in product(("binary", "sinusoidal"), ((1, 16), (5, 30)), (2.0, 4.0, 6.0)):
        case = {"noise": noise, "sparsity": sparsity, "taps": taps, "alpha": alpha, "samples": 2000}
        tuned = paced_again(made_safe(tune(Settings().but(**case, rivals=("rgmcc", "rgmccvc", "rls")))))
        knobs = [name for method in tuned.racing() for name in method.knobs.values()]
        rows.append(json.dumps({name: getattr(tuned, name) for name in (*case, "rivals", *knobs)}))
        print(case, run(tuned.but(trials=200)).summary, flush=True)
    PRESETS_FILE.write_text("[\n  " + ",\n  ".join(rows) + "\n]\n")


if __name__ == "__main__":
    main()
