"""Tune the paper's twelve cases, as the page's Tune button would, and store them as its presets."""

import json
from itertools import product

from adaptcore.sparse.experiment import PRESETS_FILE, Settings, run
from adaptcore.sparse.tuning import tune


def main() -> None:
    rows = []
    for noise, (sparsity, taps), alpha in product(("binary", "sinusoidal"), ((1, 16), (5, 30)), (2.0, 4.0, 6.0)):
        case = {"noise": noise, "sparsity": sparsity, "taps": taps, "alpha": alpha, "samples": 2000}
        tuned = tune(Settings().but(**case, rivals=("rgmcc", "rgmccvc", "rls")))
        knobs = [name for method in tuned.racing() for name in method.knobs.values()]
        rows.append(json.dumps({name: getattr(tuned, name) for name in (*case, "rivals", *knobs)}))
        print(case, run(tuned.but(trials=200)).summary, flush=True)
    PRESETS_FILE.write_text("[\n  " + ",\n  ".join(rows) + "\n]\n")


if __name__ == "__main__":
    main()
