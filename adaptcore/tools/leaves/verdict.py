"""Judging a cleaned leaf by the marks that are left where the other side has ink."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from adaptcore.files.raster import Pixels, shrink_to
from adaptcore.tools.leaves.ink import Side, blur, mean_of, widen
from adaptcore.tools.leaves.leak import Leak

INK_BEHIND = 0.25  # of full ink
UNSEEN = 0.02  # of full ink: a fainter ghost is lost in the paper's grain
PLAIN = 0.1  # of full ink: a ghost this dark is plain to see
ENOUGH_DB = 5.0
TOO_DARK = 0.45  # of full ink: a darker ghost is hard to tell from a side's own writing
MAP_SIDE, MAP_REACH = 128, 12.0

UNMATCHED = (
    "Neither picture shows the other's writing, so both are left as they were: "
    "either nothing shows through, or they are not the two sides of one leaf."
)


class Ghost(NamedTuple):
    """A side's ghost before and after cleaning, as a share of full ink, and a map of what is left."""

    before: float
    after: float
    left: Pixels

    @property
    def removed_db(self) -> float:
        """What lies far below sight cannot be measured, so it earns nothing."""
        return 20 * math.log10(max(self.before, UNSEEN / 4) / max(self.after, UNSEEN / 4))


def measure(side: Side, leak: Leak, full_ink: float) -> Ghost:
    """The variance of the bare paper where ink lies behind it, beyond its variance elsewhere."""
    bare, backed = leak.bare.mask > 0, widen(leak.behind > INK_BEHIND * full_ink, 1)
    inner = np.zeros_like(bare)
    inner[side.middle] = True
    haunted, clear = bare & backed, bare & ~widen(backed, 3)

    def excess(density: Pixels) -> Pixels:
        paper = blur(density * clear, 2 * MAP_REACH) / (blur(clear.astype(np.float32), 2 * MAP_REACH) + 1e-6)
        energy = ((density - paper) / full_ink) ** 2
        return (energy - energy[clear & inner].sum() / max(1, np.count_nonzero(clear & inner))) * haunted

    before, after = excess(side.density), excess(side.density - mean_of(leak.colours))
    count = max(np.count_nonzero(haunted & inner), 0.002 * bare.size)  # a speck or two is no ghost
    local = blur(after, MAP_REACH) / (blur(haunted.astype(np.float32), MAP_REACH) + 0.05)
    left = np.sqrt(np.clip(shrink_to(local, MAP_SIDE) / PLAIN**2, 0, 1))
    return Ghost(*(math.sqrt(max(0, energy[inner].sum()) / count) for energy in (before, after)), left)


def judge(ghosts: Sequence[Ghost]) -> tuple[bool, str]:
    """Whether the result is reliable, and the sentence that says so."""
    front, back = (
        f"is {ghost.removed_db:.0f} dB fainter"
        if ghost.before > UNSEEN and ghost.removed_db >= 0.5
        else "was already too faint to see"
        if ghost.before <= UNSEEN
        else "is no fainter"
        for ghost in ghosts
    )
    evidence = f"the show-through {front} on the front, and {back} on the back"
    if any(ghost.before > TOO_DARK for ghost in ghosts):
        return False, (
            "Doubtful: the ink has come through so darkly that it is hard to tell which side a stroke is on. "
            "Check the writing against the scans."
        )
    if any(ghost.after > PLAIN or (ghost.after > UNSEEN and ghost.removed_db < ENOUGH_DB) for ghost in ghosts):
        return False, (
            f"Doubtful, so expect ghosts: {evidence}. "
            "Ink that has soaked through unevenly, stains and a sheet that was not flat all leave marks."
        )
    return True, f"Looks reliable: {evidence}."
