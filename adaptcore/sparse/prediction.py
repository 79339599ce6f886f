"""The theory's curve for a scenario, where the theory applies."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.sparse import theory
from adaptcore.sparse import simulation
from adaptcore.sparse.filters import Recursive
from adaptcore.sparse.scenario import Scenario

# Where the theory's assumptions end. Beyond each, it missed by over 1.5 dB in about half of random settings.
STRONGEST_PULL = 0.3  # of a small tap, in one update
FAINT_PULL, LEAST_HELD = 0.03, 0.7
MOST_UNEVEN = 10.0
MOST_TAPS_PER_MEMORY = 0.4
TRUE_TAP_SIGMAS = 3.0  # a true tap of this many σ feels 1% of the pull


class Theory(NamedTuple):
    """`msd` is in dB at the curves' samples. If it is None, `obstacle` completes “No theory is drawn: …”."""

    msd: Floats | None
    obstacle: str = ""

    @property
    def steady(self) -> float:
        return np.nan if self.msd is None else float(10 * np.log10(simulation.steady_part(10 ** (self.msd / 10))))


@lru_cache(maxsize=64)
def predicted(scenario: Scenario, recursive: Recursive) -> Theory:
    """The obstacles are judged from the settings alone, never from how well the simulation agrees."""
    rule, taps, sparsity = recursive.rule, scenario.taps, scenario.sparsity
    if scenario.colour:
        return Theory(None, "it needs white input")
    if scenario.change:
        return Theory(None, "it needs a system that does not change")
    if taps * (1 - rule.forgetting) > MOST_TAPS_PER_MEMORY:
        return Theory(None, "the memory is too short for so many taps")
    if recursive.pulls and TRUE_TAP_SIGMAS * rule.sigma > sparsity**-0.5:
        return Theory(None, "the pull reaches the true taps")
    with np.errstate(all="ignore"):
        found = theory.predict(rule, recursive.weight, *scenario.noise_levels(), taps, sparsity, scenario.samples)
    if found.pull > STRONGEST_PULL:
        return Theory(None, "the pull is too strong for it")
    if not found.msd[-1] < 1:
        return Theory(None, "its own recursion does not settle")
    if found.pull > FAINT_PULL and found.held < LEAST_HELD:
        return Theory(None, "single updates throw small taps out of the pull's reach")
    if found.unevenness > MOST_UNEVEN:
        return Theory(None, "too few samples carry the weight")
    return Theory(10 * np.log10(found.msd[simulation.marks(scenario)]))
