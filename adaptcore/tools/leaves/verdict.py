"""Judging a cleaned leaf by the marks that are left where the other side has ink."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from adaptcore.files.raster import Pixels, shrink_to
from adaptcore.tools.leaves.ink import SURE_INK, Bare, Side, above_paper, blur, mean_of, widen
from adaptcore.tools.leaves.leak import FAINT, GRAIN, OWN_INK, Leak, too_dark_for_a_ghost

INK_BEHIND = 0.25  # of full ink
PLAIN = 0.1  # of full ink: a ghost this dark is plain to see
NOTICED = 0.04  # of full ink
ENOUGH_DB = 5.0  # a ghost that can still be seen must have fallen by this much
TOO_DARK = 0.3  # of a side's own ink: a darker ghost is hard to tell from it
LOST_GAIN = 0.25  # of the page's average
MOST_MISSED = 0.12  # of the ghost's area
MAP_SIDE, MAP_REACH = 128, 12.0

UNMATCHED = (
    "No faint copy of either side's writing was found on the other, so both are left as they were. "
    "Perhaps nothing shows through, or they are not the two sides of one leaf, scanned upright and at a similar size."
)


class Ghost(NamedTuple):
    """A side's ghost before and after cleaning, as a share of full ink, and a map of what is left.

    `missed` is the share of its area in which it is still noticed, and `too_dark` means that it rivals the writing.
    """

    before: float
    after: float
    missed: float
    too_dark: bool
    left: Pixels

    @property
    def removed_db(self) -> float:
        """What lies far below sight cannot be measured, so it earns nothing."""
        return 20 * math.log10(max(self.before, FAINT / 4) / max(self.after, FAINT / 4))


def measure(side: Side, leak: Leak, full_ink: float) -> Ghost:
    """The variance of the bare paper where ink lies behind it, beyond its variance elsewhere."""
    # A blot that the fit has left alone, as perhaps the side's own, still counts if it could be a ghost.
    surely_own = too_dark_for_a_ghost(side, leak.behind) & (side.density > GRAIN * full_ink)
    bare, backed = (leak.bare.mask > 0) | ~widen(surely_own, 1), widen(leak.behind > INK_BEHIND * full_ink, 1)
    inner = np.zeros_like(bare)
    inner[side.middle] = True
    haunted, clear = bare & backed, bare & ~widen(backed, 3)

    def excess(density: Pixels) -> Pixels:
        paper = blur(density * clear, 2 * MAP_REACH) / (blur(clear.astype(np.float32), 2 * MAP_REACH) + 1e-6)
        energy = ((density - paper) / full_ink) ** 2
        return (energy - energy[clear & inner].sum() / max(1, np.count_nonzero(clear & inner))) * haunted

    ghost = mean_of(leak.colours)
    own = above_paper(mean_of(side.colours) - ghost)
    before, after = excess(own + ghost), excess(own)
    count = max(np.count_nonzero(haunted & inner), 0.002 * bare.size)  # a speck or two is no ghost
    local = blur(after, MAP_REACH) / (blur(haunted.astype(np.float32), MAP_REACH) + 0.05)
    was, now = (math.sqrt(max(0, energy[inner].sum()) / count) for energy in (before, after))
    local = np.maximum(local, _lost(side, leak, full_ink) * np.float32(was**2))
    missed = np.count_nonzero(haunted & inner & (local > NOTICED**2)) / count
    left = np.sqrt(np.clip(shrink_to(local, MAP_SIDE) / PLAIN**2, 0, 1))
    own_ink = replace(side, density=own).full_ink / full_ink
    too_dark = own_ink > OWN_INK and was > TOO_DARK * own_ink  # a blank side has no writing to lose
    return Ghost(was, now, missed, too_dark, left)


def _lost(side: Side, leak: Leak, full_ink: float) -> np.ndarray:
    """Where the bare paper does not follow the ink behind it. A ghost out of place passes for the side's own ink."""
    bare = Bare(~widen(side.density > SURE_INK * full_ink, 1))  # not the fit's, which is chosen to agree with it
    seen, expected = (bare.marks(density) for density in (side.density, blur(leak.behind, 1)))
    shared, energy = (blur(product, 2 * MAP_REACH) for product in (seen * expected, expected * expected))
    return (energy > energy.mean() / 2) & (shared < LOST_GAIN * energy * max(0, shared.sum()) / (energy.sum() + 1e-12))


def judge(ghosts: Sequence[Ghost]) -> tuple[bool, str]:
    """Whether the result is reliable, and the sentence that says so."""
    front, back = map(_change, ghosts)
    evidence = f"the show-through {front} on the front, and {back} on the back"
    if any(ghost.too_dark for ghost in ghosts):
        return False, (
            "Doubtful: the ink has come through so darkly that it is hard to tell which side a stroke is on. "
            "Check the writing against the scans."
        )
    if any(ghost.missed > MOST_MISSED or (ghost.after > FAINT and ghost.removed_db < ENOUGH_DB) for ghost in ghosts):
        return False, (
            f"Doubtful: {evidence}, but marks remain. "
            "The likely causes are blots, stains, or a fold: if the sheet was not flat, scan it again."
        )
    return True, f"Looks reliable: {evidence}."


def _change(ghost: Ghost) -> str:
    if ghost.removed_db >= 1:
        return f"is about {ghost.removed_db:.0f} dB fainter"
    return "is no fainter" if ghost.before > FAINT else "was too faint to measure"
