"""One-click lessons for the page on FastICA's convergence."""

from adaptcore.ica.experiment import DESCENT, NEWTON, THIRD
from adaptcore.lab.study import Lesson

CONVERGENCE = (
    Lesson(
        "A good start",
        "Does the method matter near a peak?",
        {"angle": 28.0},
        "Hardly. All three finish within five iterations, and Newton needs the fewest passes.",
        lambda r: (
            max(s.iterations for s in r.searches.values()) <= 5
            and min(r.searches, key=lambda name: r.searches[name].passes) == NEWTON
        ),
    ),
    Lesson(
        "A bad start",
        "What happens in a valley?",
        {"angle": 70.0},
        "The curvature J is near zero, so the first step is wild. With descent first, half the iterations are enough.",
        lambda r: (
            2 * r.searches[DESCENT].iterations <= min(r.searches[NEWTON].iterations, r.searches[THIRD].iterations)
        ),
    ),
    Lesson(
        "Fewer steps, more work",
        "Is the paper's method cheaper?",
        {"view": "tables", "starts": 32},
        "It takes the fewest iterations, and the steadiest number. But it makes more passes over the data than Newton.",
        lambda r: (
            min(r.restarts, key=lambda name: r.over_starts("iterations")[name].mean()) == DESCENT
            and min(r.restarts, key=lambda name: r.over_starts("iterations")[name].std()) == DESCENT
            and r.over_starts("passes")[DESCENT].mean() > r.over_starts("passes")[NEWTON].mean()
        ),
    ),
    Lesson(
        "Watch them unmix",
        "What does a step do to the pictures?",
        {"view": "pictures", "angle": 75.0},
        "Press Play. Whitening leaves the two pictures mixed; turning w pulls them apart.",
        lambda r: (
            abs(r.mixture.global_matrix(r.searches[DESCENT].path[0])).min() > 0.5
            and r.searches[DESCENT].performance_index < 0.1
        ),
    ),
)
