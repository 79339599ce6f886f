"""One-click lessons for the sparse-filter page."""

import numpy as np

from adaptcore.core.sparse import equations
from adaptcore.lab.study import Lesson

FILTER = (
    Lesson(
        "Outliers wreck RLS",
        "What does one bad sample in five do?",
        {"outlier_rate": 0.2},
        "Press Play. RLS ends worse than guessing zero, while the robust filters get below −15 dB.",
        lambda r: (
            r.steady("RLS") > 0 and all(r.steady(name) < -15 for name in ("GRKRSL-SPC", "RGMCC-SPC", "RGMCCVC-SPC"))
        ),
    ),
    Lesson(
        "Why they are ignored",
        "How does the filter know an outlier?",
        {"view": "loss", "noise": "gaussian"},
        "It does not. Its weight M(e) simply falls to nothing beyond |e| = 4, where RLS still gives full weight.",
        lambda r: equations.weight(4.0, r.settings.lam, r.settings.alpha, r.settings.beta) < 1e-6,
    ),
    Lesson(
        "What sparsity buys",
        "When does the pull towards zero help?",
        {"view": "sparsity"},
        "When most taps are zero. With one tap in 30, GRKRSL-SPC is over 5 dB better than with all of them.",
        lambda r: r.sweep["GRKRSL-SPC"][0] < r.sweep["GRKRSL-SPC"][-1] - 5,
    ),
    Lesson(
        "Noise off centre",
        "What if the noise is not centred on zero?",
        {"offset": 2.0},
        "A kernel at zero then rejects good samples. Only RGMCCVC-SPC, whose centre moves, gets below −15 dB.",
        lambda r: [name for name in r.curves if r.steady(name) < -15] == ["RGMCCVC-SPC"],
    ),
    Lesson(
        "The system changes",
        "Can it follow a sudden change?",
        {"change": True, "samples": 3000},
        "The deviation leaps above 0 dB halfway. Forgetting then lets GRKRSL-SPC get back below −15 dB.",
        lambda r: np.max(r.curves["GRKRSL-SPC"].msd[0, 100:]) > 0 and r.steady() < -15,
    ),
)
