"""What the GRKRSL-SPC paper claims, and how each claim is judged."""

import numpy as np

from adaptcore.core.sparse import equations
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.study import Claim, Paper, Verdict, listed, verdict
from adaptcore.sparse import cost
from adaptcore.sparse.experiment import PRESETS, Result, Settings
from adaptcore.sparse.methods import GRKRSL_SPC

CLEAR_DB = 1.0  # a smaller gain is within the scatter between runs of the tuner
SLIGHT_DB = 0.3  # and a smaller one within that between seeds
CLEAR_TIME = 0.1  # a smaller share is within the scatter between timings
TRIALS = 100
BASELINES = ("RGMCC-SPC", "RGMCCVC-SPC")
BY_COST = ("RGMCC-SPC", GRKRSL_SPC, "RGMCCVC-SPC")
CASES = [settings.but(trials=TRIALS) for settings in PRESETS.values()]
COSTS = [settings.but(view="cost") for settings in CASES if settings.alpha == 4]


def _cases(noise: str, *taps: int) -> list[Settings]:
    return [settings for settings in CASES if settings.noise == noise and settings.taps in taps]


def _gain(result: Result) -> Estimate:
    return result.lead(min(BASELINES, key=result.steady))


def _flatter(result: Result) -> tuple[str, Verdict]:
    s = result.settings
    losses = [equations.loss(np.array(0.5), s.lam, alpha, s.beta).item() for alpha in (2, 4, 6)]
    return f"At e = 0.5 the loss is {listed(losses, '.4f')} above its minimum, for α = 2, 4 and 6.", verdict(
        (np.diff(losses) < 0).all()
    )


def _more_accurate(*results: Result) -> tuple[str, Verdict]:
    gains = [_gain(result) for result in results]
    text = f"Tuned alike, it gains {listed(map(str, gains), 's')} dB on the better baseline, for α = 2, 4 and 6."
    large = [gain.low > CLEAR_DB for gain in gains]
    return f"{text} Only a gain beyond {CLEAR_DB:g} dB counts.", verdict(
        all(large), any(large) and all(gain.value > -CLEAR_DB for gain in gains)
    )


def _gain_grows(*results: Result) -> tuple[str, Verdict]:
    gains = np.reshape([_gain(result).value for result in results], (-1, 3)).mean(axis=0)
    return f"The mean gain is {listed(gains, '+.1f')} dB, for α = 2, 4 and 6.", verdict(
        gains[1:].min() > gains[0] + CLEAR_DB, gains[1:].min() > gains[0] + SLIGHT_DB
    )


def _high_alpha(*results: Result) -> tuple[str, Verdict]:
    levels = np.reshape([result.steady() for result in results], (-1, 3)).mean(axis=0)
    return f"The mean steady MSD is {listed(levels, '.1f')} dB, for α = 2, 4 and 6.", verdict(
        levels[1:].max() < levels[0] - CLEAR_DB, levels[1:].max() < levels[0] - SLIGHT_DB
    )


def _counts(result: Result, kind: str) -> list[int]:
    return [cost.operations(result.settings.rules()[name], result.settings.taps)[kind] for name in BY_COST]


def _divisions(result: Result) -> tuple[str, Verdict]:
    counts = _counts(result, "divisions")
    return (
        f"RGMCC, GRKRSL and RGMCCVC take {listed(counts, 'd')} a sample by our count: the gain's. "
        "Constants such as 1/μ are worked out beforehand.",
        verdict(len(set(counts)) == 1),
    )


def _operations(result: Result) -> tuple[str, Verdict]:
    products, sums = _counts(result, "multiplications"), _counts(result, "additions")
    text = f"RGMCC, GRKRSL and RGMCCVC take {listed(products, 'd')} multiplications, and {listed(sums, 'd')} additions."
    text += " Our moving centre may be cheaper than the paper's."
    return text, verdict(
        (np.diff(products) > 0).all() and (np.diff(sums) > 0).all(), products[0] < products[1] and sums[0] < sums[1]
    )


def _times(*results: Result) -> tuple[str, Verdict]:
    times = np.mean([[result.nanoseconds[name] for name in BY_COST] for result in results], axis=0)
    text = (
        f"RGMCC, GRKRSL and RGMCCVC take {listed(times, '.0f')} ns a sample. Gaps under {CLEAR_TIME:.0%} do not count."
    )
    return text, verdict((times[1:] / times[:-1] > 1 + CLEAR_TIME).all())


def _values(*results: Result) -> tuple[str, Verdict]:
    return (
        f"At α = 4, the four cases settle at {listed([result.steady() for result in results], '.1f')} dB.",
        Verdict.MISSING,
    )


PAPER = Paper(
    "GRKRSL-SPC",
    "Wang Dai-li, Wang Shi-yuan, Zhang Tao and Qi Le-tian, “Generalized recursive kernel risk-sensitive algorithm "
    "for sparse system identification” (title translated), Journal of Southwest University 44(4), 2022.",
    (
        Claim("Fig. 1", "A larger α makes the loss flatter for small errors.", [Settings(view="loss")], _flatter),
        Claim(
            "Fig. 3(a)",
            "At one speed it is clearly the most accurate: 1/16, binary noise.",
            _cases("binary", 16),
            _more_accurate,
        ),
        Claim("Fig. 3(b)", "The same for 5/30, binary noise.", _cases("binary", 30), _more_accurate),
        Claim("Fig. 3", "Its lead is largest at α = 4 and 6.", _cases("binary", 16, 30), _gain_grows),
        Claim(
            "Fig. 4(a)", "It is the most accurate for 1/16, sinusoidal noise.", _cases("sinusoidal", 16), _more_accurate
        ),
        Claim("Fig. 4(b)", "The same for 5/30, sinusoidal noise.", _cases("sinusoidal", 30), _more_accurate),
        Claim("Fig. 4", "In sinusoidal noise, α = 4 and 6 beat α = 2.", _cases("sinusoidal", 16, 30), _high_alpha),
        Claim("Table 2, divisions", "The three filters need equally many divisions.", COSTS[:1], _divisions),
        Claim(
            "Table 2",
            "It needs more multiplications and additions than RGMCC-SPC, and fewer than RGMCCVC-SPC.",
            COSTS[:1],
            _operations,
        ),
        Claim("Table 3", "The run times are in that order too.", COSTS, _times),
        Claim("Fig. 3–4, Table 3, values", "The printed MSDs and parameters.", COSTS, _values),
    ),
    (
        "The gain G (eq. 20) is missing from our copy. We derive it from the inversion lemma.",
        "The penalty's gradient h′ (eq. 13) is missing. We use that of the correntropy-induced metric.",
        (
            "Both baselines are rebuilt from their description, as settings of the same recursion. "
            "The moving centre is a running Huber mean."
        ),
        (
            "The parameters and the noise model are lost. "
            "We add 6% of outliers of deviation 15, and tune every filter with the same effort, to one speed "
            "and on other seeds. Rare trials that lose a tap are counted apart."
        ),
        "Fig. 2 is a block diagram, and Table 1 is the algorithm itself.",
    ),
)
