"""One-click lessons for the three minor-component pages."""

import numpy as np

from adaptcore.lab.study import Lesson
from adaptcore.mca.measures import COSINE

CURVES = (
    Lesson(
        "See W turn",
        "What is a minor component?",
        {"view": "space", "known": True, "eta": 0.01},
        "Press Play. Each column swings away from the cloud's long axis and stops on a thin one.",
        lambda r: (np.abs(r.path[-1]).argmax(axis=1) == [1, 0]).all() and r.ok,
    ),
    Lesson(
        "Small p is faster",
        "What does p change?",
        {"view": "several"},
        "Every d is at least 1, so a smaller p takes larger steps: p = 0.6 arrives first and p = 1.5 last.",
        lambda r: (np.diff([curves.reaches() for curves in r.by_p.values()]) > 0).all(),
    ),
    Lesson(
        "Past the boundary",
        "Can a good start save too large a step?",
        {"eta": 0.3, "known": True, "start": "near"},
        "No. Every trial starts beside the solution, and every one is thrown off it.",
        lambda r: len(r.curves.blow_ups) == r.settings.trials,
    ),
    Lesson(
        "A wild first estimate",
        "Why do trials fail so far below the limit?",
        {"eta": 0.05},
        "R̂ from a few samples can be huge, so some trials blow up in the first 20 steps. Turn on “R is known”.",
        lambda r: r.curves.blow_ups and max(r.curves.blow_ups) <= 20 and r.settings.eta < r.settings.eta_max / 4,
    ),
    Lesson(
        "Close eigenvalues",
        "What makes a problem hard?",
        {"spectrum": (1, 2, 3, 3.05, 7, 10), "known": True},
        "A small gap. With λ = 3 next to 3.05, w₁ is still turning when the other two have finished.",
        lambda r: r.curves.measures[0, COSINE, 0, -1] < 0.99 < r.curves.measures[0, COSINE, 1:, -1].min(),
    ),
)

STABILITY = (
    Lesson(
        "Just inside",
        "How exact is the boundary?",
        {"eta": 0.22},
        "The limit is 0.222. At 0.220 the distance still falls to nothing. Now type 0.223 for η.",
        lambda r: r.ok and r.point.distance.spread[0, -1] < 1e-9 and 0.222 < r.settings.eta_max < 0.223,
    ),
    Lesson(
        "The rule can be wrong",
        "Is δw ≤ 0.5 enough?",
        {"p": 1.5, "eta": 0.33},
        (
            "Not here. The point lies below the paper's dashed line, yet W never settles: "
            "the rule ignores the largest eigenvalue."
        ),
        lambda r: r.settings.eta < r.paper_eta(np.array([1.5]))[0] and not r.point.distance.spread[0, -1] < 1e-3,
    ),
    Lesson(
        "A far start",
        "Does the boundary hold from anywhere?",
        {"start": "orthonormal", "eta": 0.17},
        "No, it is local. From a random start the shading spreads below the solid line, and trials diverge here.",
        lambda r: r.point.blow_ups and r.settings.eta < r.settings.eta_max,
    ),
    Lesson(
        "No η will do",
        "Is a small enough step always safe?",
        {"spectrum": (0.4, 1.7, 7, 9), "n": 4, "p": 1.9},
        "Not for every p. With this spectrum the boundary drops to zero, and W drifts off the solution at any η.",
        lambda r: r.settings.eta_max == 0 and not r.point.distance.spread[0, -1] < r.point.distance.spread[0, 0],
    ),
)

IMAGE = (
    Lesson(
        "The paper's Table 1",
        "Why does the error rise with p?",
        {"view": "strip"},
        "After only 200 steps no run has converged, and a larger p has learnt less.",
        lambda r: (np.diff(r.errors_by_p) > 0).all() and min(r.errors_by_p) > 2 * r.blocks.error(r.exact_basis),
    ),
    Lesson(
        "Let it converge",
        "How much of a picture lies in its minor components?",
        {"image": "camera", "eta": 0.15, "steps": 2000, "view": "patterns"},
        "Press Play and watch the picture return. Removing three quarters of all directions gives an error under 5%.",
        lambda r: r.error < 5,
    ),
    Lesson(
        "The trend depends on r",
        "Is a small p always better?",
        {"view": "strip", "r": 3},
        "No. With three components the order reverses: p = 1.5 has a lower error than p = 0.6.",
        lambda r: r.errors_by_p[-1] < r.errors_by_p[0],
    ),
    Lesson(
        "Too large a step",
        "What does divergence look like?",
        {"image": "brick", "eta": 0.4, "p": 0.0},
        "W blows up within 50 steps, before it has learnt anything, so what it removes is arbitrary.",
        lambda r: 0 < r.learning.diverged_at < 50,
    ),
)
