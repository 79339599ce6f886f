"""What the third-order FastICA paper claims, and how each claim is judged."""

import numpy as np

from adaptcore.core.ica import scores
from adaptcore.ica.experiment import DESCENT, NEWTON, THIRD, Result, Settings
from adaptcore.lab import intervals
from adaptcore.lab.study import Claim, Paper, Verdict, listed, verdict

EIGHT, MANY = Settings(view="tables"), Settings(view="tables", starts=100)
LAMBDAS = [Settings(view="tables", lam=lam) for lam in (-1.0, 0.1, 0.5, 1.0, 2.0)]
CLEAN_DB = 15  # a ghost this far down is hard to see
SAME_SHARE = 0.1  # indices within this share of each other are "almost the same"
ORDER = "for Newton, third order, and third order with descent"


def _means(result: Result, quantity: str) -> dict[str, float]:
    return {name: float(values.mean()) for name, values in result.over_starts(quantity).items()}


def _listed_means(result: Result, quantity: str) -> str:
    return listed((str(intervals.mean(values)) for values in result.over_starts(quantity).values()), "s")


def _clearly_more(result: Result, quantity: str, first: str, second: str) -> bool:
    """Paired by start."""
    counts = result.over_starts(quantity)
    return intervals.difference(counts[first], counts[second]).low > 0


def _separates(result: Result) -> tuple[str, Verdict]:
    sir = [scores.sir_db(result.mixture.global_matrix(search.path[-1])).min() for search in result.searches.values()]
    return (
        f"The worse ghost is {listed(sir, '.0f')} dB down, {ORDER}. We chose two nearly uncorrelated pictures.",
        verdict(min(sir) > CLEAN_DB),
    )


def _same_index(result: Result) -> tuple[str, Verdict]:
    index = list(_means(result, "performance_index").values())
    return f"PI is {listed(index, '.4f')}, {ORDER}.", verdict(np.ptp(index) < SAME_SHARE * min(index))


def _values(result: Result) -> tuple[str, Verdict]:
    return (
        f"Mean iterations over 8 starts: {_listed_means(result, 'iterations')}, {ORDER}.",
        Verdict.MISSING,
    )


def _fewer(result: Result) -> tuple[str, Verdict]:
    text = f"Mean iterations over {result.settings.starts} starts: {_listed_means(result, 'iterations')}, {ORDER}."
    beaten = [_clearly_more(result, "iterations", name, DESCENT) for name in (NEWTON, THIRD)]
    return text, verdict(all(beaten), any(beaten))


def _steadier(result: Result) -> tuple[str, Verdict]:
    spread = {name: values.std() for name, values in result.over_starts("iterations").items()}
    steadiest = spread[DESCENT] < min(spread[NEWTON], spread[THIRD])
    return f"The iterations' standard deviation is {listed(spread.values(), '.2f')}, {ORDER}.", verdict(
        steadiest and result.over_starts("converged")[DESCENT].all(), steadiest
    )


def _costs(result: Result) -> tuple[str, Verdict]:
    text = f"Mean passes over the data: {_listed_means(result, 'passes')}, {ORDER}."
    return text, verdict(_clearly_more(result, "passes", DESCENT, THIRD))


def _any_lambda(*results: Result) -> tuple[str, Verdict]:
    shares = [_means(result, "converged")[THIRD] for result in results]
    text = (
        f"For λ = {listed([result.settings.lam for result in results], 'g')}, "
        f"{listed(shares, '.0%')} of the starts converge."
    )
    return text, verdict(min(shares) == 1, min(shares) > 0.5)


PAPER = Paper(
    "Third-order FastICA",
    (
        "Ji Ce, Hu Xiang-nan and Zhu Li-chun, “Improved higher order FastICA "
        "algorithm based on initial value sensitivity”, 2011."
    ),
    (
        Claim(
            "Fig. 1–4",
            "Both the basic and the improved method separate two mixed pictures.",
            [Settings(view="pictures")],
            _separates,
        ),
        Claim("Table 1", "The three methods reach almost the same PI.", [EIGHT], _same_index),
        Claim("Tables 1–2, values", "The printed PI and iteration counts.", [EIGHT], _values),
        Claim("Table 2", "The improved method needs fewer iterations.", [MANY], _fewer),
        Claim(
            "Table 2, section 4", "It converges from any start, in a steadier number of iterations.", [MANY], _steadier
        ),
        Claim("Section 3.2", "The descent steps cost some time.", [MANY], _costs),
        Claim("Eq. 12", "The iteration converges for any λ but 0.", LAMBDAS, _any_lambda),
    ),
    (
        (
            "Eq. 12–13 are missing from our copy. We use a Newton-like family of order three that fits the text; "
            "λ = 1 is the Potra–Pták method."
        ),
        "Eq. 14 is missing. We turn w up the negentropy's slope by π/8, π/16 and π/32.",
        "Eq. 15 is missing. We use Amari's index.",
        "The paper's two pictures are unknown to us.",
    ),
)
