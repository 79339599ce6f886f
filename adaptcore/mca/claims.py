"""What the weighted Möller paper claims, and how each claim is judged."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.mca.theory import contraction, delta_w
from adaptcore.lab.study import Claim, Paper, Verdict, listed, verdict
from adaptcore.mca import experiment, image_experiment, stability_experiment
from adaptcore.mca.curves import ARRIVED, Curves, predicted_thousandfold, rounded_down
from adaptcore.mca.experiment import AVERAGES, Result
from adaptcore.mca.measures import COSINE, EIGENVALUE, NORM, NORM_RATIO, ORTHOGONALITY, RAYLEIGH
from adaptcore.mca.stability_experiment import ETAS, FINE_P, MAP_ETA, MAP_P

EXAMPLE_1 = [experiment.Settings(p=0.6), experiment.Settings(p=1.5)]
EIGENVALUES = [settings.but(view="eigenvalues") for settings in EXAMPLE_1]
EXAMPLE_2 = experiment.Settings(view="several")
LOUDER = EXAMPLE_2.but(spectrum=tuple(2 * value for value in EXAMPLE_2.spectrum), trials=100)
SEEDS = range(3)  # how much a mean of 20 trials swings depends on the seed
FAR_APART = [experiment.Settings(spectrum=tuple(np.geomspace(low, 1000 * low, 6).round(3))) for low in (1, 0.01)]
AT_THEIR_BEST = [
    settings.but(eta=ETAS[contraction(settings.modes, ETAS).argmin()])
    for settings in (stability_experiment.Settings(p=p) for p in (0.6, 1.0, 1.5))
]

# What the paper's words are taken to mean.
ABOUT_A_THOUSAND = 300, 3000  # half a decade to each side, on its logarithmic axis
ABOUT_FOUR = 3, 5
SETTLED = 0.01  # the share of a norm, or the overlap, that a figure would not show
SAME_EIGENVALUE = 0.05  # R̂ from 3,000 samples is itself 3% off
SAME_ERROR = 0.5  # percentage points
MIDWAY = 100  # steps: past the wild first estimates, and before any p has converged
SWING_DIGITS = 4  # a smaller swing would not show either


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
    steps, (low, high) = np.array([result.curves.reaches() for result in results]), ABOUT_A_THOUSAND
    text = (
        f"The mean cosine passes {ARRIVED} at steps {listed(steps, ',.0f')}; "
        f"the median trial at {listed([str(result.curves.arrival) for result in results], 's')}."
    )
    return text, verdict(((low <= steps) & (steps <= high)).all(), np.isfinite(steps).all())


def _norms(*results: Result) -> tuple[str, Verdict]:
    gap = max(np.abs(_final(result, NORM) / np.sqrt(result.model.d) - 1).max() for result in results)
    return f"The final norms are within {gap:.2%} of √d.", verdict(gap < SETTLED)


def _eigenvalues(*results: Result) -> tuple[str, Verdict]:
    found = np.array([_final(result, RAYLEIGH)[::-1] for result in results])
    text = (
        f"The Rayleigh quotients end at {listed(found[0], '.2f')} for p = 0.6, "
        f"and {listed(found[1], '.2f')} for p = 1.5. The paper plots eq. 20, which is d times that: "
        f"{listed(_final(results[0], EIGENVALUE)[::-1], '.2f')}."
    )
    return text, verdict(np.allclose(found, results[0].model.eigenvalues[:3], rtol=SAME_EIGENVALUE))


def _orthogonal(*results: Result) -> tuple[str, Verdict]:
    overlap = max(_final(result, ORTHOGONALITY).max() for result in results)
    return f"The largest final overlap is {overlap:.4f}.", verdict(overlap < SETTLED)


def _swing(*results: Result) -> tuple[str, Verdict]:
    low, high = (np.ptp(result.curves.measures[0, NORM_RATIO]) for result in results)
    return f"From our orthonormal start it spans {low:.3f} at p = 0.6, and {high:.3f} at p = 1.5.", verdict(
        ABOUT_FOUR[0] < high / low < ABOUT_FOUR[1], high > low
    )


def _fall_back(curves: Floats) -> float:
    """How far a curve moves against its own overall change; the mean of that, for several."""
    travelled = np.abs(np.diff(curves)).sum(axis=-1)
    return round(float(np.mean(travelled - np.abs(curves[..., -1] - curves[..., 0])) / 2), SWING_DIGITS)


def _smoother(*results: Result) -> tuple[str, Verdict]:
    def roughness(curves: Curves) -> list[float]:
        steepest = np.abs(np.diff(curves.measures[0, COSINE]) / np.diff(curves.steps)).max()
        return [steepest, *(_fall_back(curves.measures[0, measure]) for measure in (NORM, EIGENVALUE))]

    found = np.reshape([roughness(result.curves) for result in results], (len(SEEDS), 2, -1))
    (cosines, norms, eigenvalues), smoother = found.mean(axis=0).T, (found[:, 0] < found[:, 1]).all(axis=0)
    text = (
        f"At p = 0.6 and 1.5, the cosine's steepest slope is {listed(cosines, '.3f')} a step; the norms swing back "
        f"by {listed(norms, '.3f')}, and eq. 20's eigenvalues by {listed(eigenvalues, '.1f')}. "
        f"Of these three, {smoother.sum()} favour p = 0.6 with each of {len(SEEDS)} seeds."
    )
    return text, verdict(smoother.all(), smoother.mean() > 0.5)


def _graded(result: Result) -> tuple[str, Verdict]:
    at = np.searchsorted(result.curves.steps, MIDWAY)
    rows = np.array([[curves.mean(measure)[at] for curves in result.by_p.values()] for measure in AVERAGES.values()])
    found = "; ".join(f"{name} is {listed(row, '.3f')}" for name, row in zip(AVERAGES, rows, strict=True))
    ordered = np.abs(np.sign(np.diff(rows)).sum(axis=1)) == rows.shape[1] - 1
    return f"At step {result.curves.steps[at]}, as p rises: {found}.", verdict(ordered.all(), ordered.any())


def _wider(*results: Result) -> tuple[str, Verdict]:
    swings = np.array(
        [
            [[_fall_back(curves.mean(m)) for curves in result.by_p.values()] for m in (COSINE, NORM)]
            for result in results
        ]
    )
    (cosine, norm), wider = swings.mean(axis=0), swings[..., -1] > swings[..., 0]
    text = (
        f"As p rises, DM swings back by {listed(cosine, '.4f')}, and NM by {listed(norm, '.4f')}. "
        f"Of {len(results)} seeds, p = 1.5 swings more than 0.6 with {wider[:, 0].sum()} in DM, "
        f"and {wider[:, 1].sum()} in NM."
    )
    return text, verdict((np.diff(swings) > 0).all(), wider.all())


def _far_apart(upwards: Result, downwards: Result) -> tuple[str, Verdict]:
    lost = [len(result.curves.blow_ups) for result in (upwards, downwards)]
    text = (
        f"With eigenvalues from 1 to 1,000, {lost[0]} of {upwards.model.trials} trials diverge. From 0.01 to 10, "
        f"{lost[1]} do, and the mean cosine reaches {downwards.curves.mean(COSINE)[-1]:.2f}."
    )
    return text, verdict(all(lost), any(lost))


def _lower_p(*results: stability_experiment.Result) -> tuple[str, Verdict]:
    models = [result.settings for result in results]
    steps = [predicted_thousandfold(model) for model in models]
    text = (
        f"At p = {listed([model.p for model in models], 'g')}, η may go up to "
        f"{listed([rounded_down(model.eta_max) for model in models], 's')}. With the best η for each, "
        f"errors shrink a thousandfold in {listed(steps, '.0f')} steps."
    )
    return text, verdict((np.diff(steps) > 0).all(), steps[0] < steps[-1])


def _first_to_fail(result: Result) -> tuple[str, Verdict]:
    lost = [len(curves.blow_ups) for curves in result.by_p.values()]
    text = (
        f"With the input power doubled, {listed(lost, 'd')} of {result.settings.trials} "
        "trials diverge, for p from 0.6 to 1.5."
    )
    return text, verdict(lost[-1] > lost[0] and (np.diff(lost) >= 0).all(), lost[-1] > lost[0])


def _table_1(result: image_experiment.Result) -> tuple[str, Verdict]:
    errors = result.errors_by_p
    on_pixels = [result.blocks.pixel_error(learning.basis()) for learning in result.by_p.values()]
    text = (
        f"{listed(errors, '.1f')}% on {result.settings.image.capitalize()}'s centred, unit-length blocks; on the "
        f"picture's own pixels, {listed(on_pixels, '.1f')}%. The paper does not say which it means, and gives no r: "
        f"we chose {result.settings.r} because the trend appears there."
    )
    return text, verdict(np.allclose(errors, image_experiment.TABLE_1, atol=SAME_ERROR), (np.diff(errors) > 0).all())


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
        Claim(
            "Remark 5, spread",
            "Eigenvalues that differ by orders of magnitude easily cause divergence.",
            FAR_APART,
            _far_apart,
        ),
        Claim(
            "Remark 5, advice",
            "For the best result, lower p and raise η as far as it will go.",
            AT_THEIR_BEST,
            _lower_p,
        ),
        Claim("Fig. 3", "At p = 0.6 and 1.5 the directions settle after about a thousand steps.", EXAMPLE_1, _speed),
        Claim("Fig. 4, theorems 1–2", "For every p the norms stay bounded, and settle at √d.", EXAMPLE_1, _norms),
        Claim("Fig. 5", "Each component finds a different minor eigenvalue: 1, 2 and 3.", EIGENVALUES, _eigenvalues),
        Claim("Fig. 6", "The components end orthogonal.", EXAMPLE_1, _orthogonal),
        Claim("Fig. 7", "The norm ratio swings about four times as widely at p = 1.5 as at 0.6.", EIGENVALUES, _swing),
        Claim(
            "Example 1",
            "The cosine, norm and eigenvalue curves are smoother at p = 0.6 than at 1.5.",
            [settings.but(seed=seed) for seed in SEEDS for settings in EXAMPLE_1],
            _smoother,
        ),
        Claim(
            "Fig. 8–10, order",
            "The mean cosine DM, norm NM and eigenvalue EM change by degrees as p goes from 0.6 to 1.5.",
            [EXAMPLE_2],
            _graded,
        ),
        Claim(
            "Fig. 8–9, swing",
            "DM and NM oscillate more widely as p goes from 0.6 to 1.5.",
            [EXAMPLE_2.but(seed=seed) for seed in SEEDS],
            _wider,
        ),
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
        "The paper has no measure of a swing. We add up how far a mean curve moves against its overall change.",
        "The largest d takes the smallest eigenvalue, so columns are paired with eigenvectors in reverse.",
        "The paper calls both the norm ratio and η·λ·d^(1−p) “δw”. We keep the name for the second.",
        (
            "The dimension, the larger eigenvalues and the start are not given. "
            "We use (1, 2, 3, 5, 7, 10) and a random orthonormal start."
        ),
    ),
)
