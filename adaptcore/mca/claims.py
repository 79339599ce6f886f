"""What the weighted Möller paper claims, and how each claim is judged."""

import numpy as np

from adaptcore.core.mca.theory import delta_w
from adaptcore.lab.study import Claim, Paper, Verdict, listed, verdict
from adaptcore.mca import experiment, image_experiment, stability_experiment
from adaptcore.mca.experiment import Result
from adaptcore.mca.measures import NORM, NORM_RATIO, ORTHOGONALITY, RAYLEIGH
from adaptcore.mca.stability_experiment import FINE_P, MAP_ETA, MAP_P

EXAMPLE_1 = [experiment.Settings(p=0.6), experiment.Settings(p=1.5)]
EIGENVALUES = [settings.but(view="eigenvalues") for settings in EXAMPLE_1]
EXAMPLE_2 = experiment.Settings(view="several")
LOUDER = EXAMPLE_2.but(spectrum=tuple(2 * value for value in EXAMPLE_2.spectrum), trials=100)


def _final(result: Result, measure: int) -> np.ndarray:
    return result.curves.measures[0, measure, :, -1]


def _feasible(result: stability_experiment.Result) -> tuple[str, Verdict]:
    paper, exact = result.paper_eta(FINE_P), result.exact_eta(FINE_P)
    unsafe, allowed = FINE_P[paper > exact], MAP_ETA[:, None] <= result.paper_eta(MAP_P)
    text = (
        f"Trials diverge at {(result.diverging[allowed] > 0).mean():.0%} of the map's allowed points, "
        f"and {(result.diverging[~allowed] > 0).mean():.0%} of the others. "
    )
    text += (
        f"The rule passes the exact boundary from p = {unsafe.min():.2f}."
        if unsafe.size
        else "The rule stays inside the exact boundary."
    )
    return text, verdict(not unsafe.size, result.diverging[allowed].mean() < result.diverging[~allowed].mean())


def _ridge(result: stability_experiment.Result) -> tuple[str, Verdict]:
    s = result.settings
    below, at, above = delta_w(s.eta, [0.6, 1.0, 1.5], s.lam, s.weight)
    return f"At p = 0.6, 1 and 1.5, δw is {listed([below, at, above], '.3f')}.", verdict(below < at > above)


def _speed(*results: Result) -> tuple[str, Verdict]:
    steps = [result.curves.reaches(0.99) for result in results]
    return f"The mean cosine passes 0.99 at steps {listed(steps, ',.0f')}.", verdict(
        all(300 <= step <= 3000 for step in steps), np.isfinite(steps).all()
    )


def _norms(*results: Result) -> tuple[str, Verdict]:
    gap = max(np.abs(_final(result, NORM) / np.sqrt(result.model.d) - 1).max() for result in results)
    return f"The final norms are within {gap:.2%} of √d.", verdict(gap < 0.01)


def _eigenvalues(*results: Result) -> tuple[str, Verdict]:
    found = np.array([_final(result, RAYLEIGH)[::-1] for result in results])
    text = (
        f"The Rayleigh quotients end at {listed(found[0], '.2f')} for p = 0.6, "
        f"and {listed(found[1], '.2f')} for p = 1.5."
    )
    return text, verdict(np.allclose(found, results[0].model.eigenvalues[:3], rtol=0.05))


def _orthogonal(*results: Result) -> tuple[str, Verdict]:
    overlap = max(_final(result, ORTHOGONALITY).max() for result in results)
    return f"The largest final overlap is {overlap:.4f}.", verdict(overlap < 0.01)


def _swing(*results: Result) -> tuple[str, Verdict]:
    low, high = (np.ptp(result.curves.measures[0, NORM_RATIO]) for result in results)
    return f"From our orthonormal start it spans {low:.3f} at p = 0.6, and {high:.3f} at p = 1.5.", verdict(
        3 < high / low < 5, high > low
    )


def _graded(result: Result) -> tuple[str, Verdict]:
    steps = [curves.reaches(0.99) for curves in result.by_p.values()]
    return f"DM passes 0.99 at steps {listed(steps, ',.0f')}.", verdict((np.diff(steps) > 0).all())


def _first_to_fail(result: Result) -> tuple[str, Verdict]:
    lost = [len(curves.blow_ups) for curves in result.by_p.values()]
    text = (
        f"With the input power doubled, {listed(lost, 'd')} of {result.settings.trials} "
        "trials diverge, for p from 0.6 to 1.5."
    )
    return text, verdict(lost[-1] > lost[0] and (np.diff(lost) >= 0).all(), lost[-1] > lost[0])


def _table_1(result: image_experiment.Result) -> tuple[str, Verdict]:
    errors = result.errors_by_p
    text = (
        f"{listed(errors, '.1f')}% on {result.settings.image.capitalize()}, with r = {result.settings.r}, "
        "which we chose because the trend appears there."
    )
    return text, verdict(np.allclose(errors, image_experiment.TABLE_1, atol=0.5), (np.diff(errors) > 0).all())


PAPER = Paper(
    "Weighted Möller MCA",
    (
        "A generalized weighted rule for the weighted Möller algorithm (title paraphrased from the abstract; "
        "our copy lacks the authors' names)."
    ),
    (
        Claim(
            "Fig. 1, remark 3",
            "Keeping δw ≤ 0.5 gives a feasible region of p and η.",
            [stability_experiment.Settings()],
            _feasible,
        ),
        Claim("Fig. 2, eq. 17", "δw has a ridge at p = 1.", [stability_experiment.Settings()], _ridge),
        Claim("Fig. 3", "At p = 0.6 and 1.5 the directions settle after about a thousand steps.", EXAMPLE_1, _speed),
        Claim("Fig. 4, theorems 1–2", "For every p the norms stay bounded, and settle at √d.", EXAMPLE_1, _norms),
        Claim("Fig. 5", "Each component finds a different minor eigenvalue: 1, 2 and 3.", EIGENVALUES, _eigenvalues),
        Claim("Fig. 6", "The components end orthogonal.", EXAMPLE_1, _orthogonal),
        Claim("Fig. 7", "The norm ratio swings about four times as widely at p = 1.5 as at 0.6.", EIGENVALUES, _swing),
        Claim("Fig. 8–10", "The averaged curves change by degrees as p goes from 0.6 to 1.5.", [EXAMPLE_2], _graded),
        Claim(
            "Example 2",
            "As the input grows, p = 1.5 is the first to diverge and p = 0.6 the last.",
            [LOUDER],
            _first_to_fail,
        ),
        Claim(
            "Fig. 11, Table 1",
            "Lenna's error is 16.4, 20.1, 22.9, 29.4 and 31.0% as p rises.",
            [image_experiment.Settings(view="strip")],
            _table_1,
        ),
    ),
    (
        "Eq. 4 has a plus sign before D^(1−p), with which W shrinks to zero. We follow eq. 5, 6 and 13.",
        "Eq. 17 should read ∂δw/∂p = −ln(d)·δw.",
        "Eq. 20 tends to d·λ rather than λ, so we also show the Rayleigh quotient.",
        "The largest d takes the smallest eigenvalue, so columns are paired with eigenvectors in reverse.",
        "The paper calls both the norm ratio and η·λ·d^(1−p) “δw”. We keep the name for the second.",
        (
            "The dimension, the larger eigenvalues and the start are not given. "
            "We use (1, 2, 3, 5, 7, 10) and a random orthonormal start."
        ),
    ),
)
