"""One-click lessons for the sparse-filter page."""

import numpy as np

from adaptcore.lab.study import Lesson
from adaptcore.sparse.methods import GRKRSL_SPC

FILTER = (
    Lesson(
        "Outliers wreck RLS",
        "What does one bad sample in five do?",
        {"outlier_rate": 0.2},
        "Press Play. RLS ends worse than guessing zero, while the robust filters get below −15 dB.",
        lambda r: r.steady("RLS") > 0 and max(r.steady(), r.steady("RGMCC-SPC")) < -15,
    ),
    Lesson(
        "Why they are ignored",
        "How does the filter know an outlier?",
        {"view": "loss"},
        "It does not. Its weight M(e) simply falls below 1% of its peak at |e| = 5, where RLS still gives full weight.",
        lambda r: (M := r.settings.rules()[GRKRSL_SPC].weight(np.linspace(0, 5, 99)))[-1] < 0.01 * M.max(),
    ),
    Lesson(
        "What sparsity buys",
        "When does the pull towards zero help?",
        {"view": "sweep", "sweep_x": "sparsity:1:30:8", "rivals": ()},
        "When most taps are zero. With one tap in 30, GRKRSL-SPC ends over 10 dB lower than with all of them.",
        lambda r: (levels := r.tables()["sweep"][GRKRSL_SPC])[0] < levels[-1] - 10,
    ),
    Lesson(
        "Noise off centre",
        "What if the noise is not centred on zero?",
        {"offset": 2.0, "rivals": ("rgmcc", "rgmccvc", "rls")},
        "A kernel at zero then rejects good samples. Only RGMCCVC-SPC, whose centre moves, gets below −15 dB.",
        lambda r: r.steady("RGMCCVC-SPC") < -15 < min(map(r.steady, (GRKRSL_SPC, "RGMCC-SPC", "RLS"))),
    ),
    Lesson(
        "The system changes",
        "Can it follow a sudden change?",
        {"change": True, "samples": 3000},
        "The deviation leaps above 0 dB halfway. Forgetting then lets GRKRSL-SPC get back below −15 dB.",
        lambda r: np.max(r.curves[GRKRSL_SPC].typical[0, 100:]) > 0 and r.steady() < -15,
    ),
)
