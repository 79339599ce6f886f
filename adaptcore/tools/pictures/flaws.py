"""What is wrong with the outputs, kind by kind, and how much each kind counts.

Ghosts can be measured only at edges, while most of their power lies in smooth parts, so each kind has a weight.
benchmarks/calibration.py fits them on mixtures with a known truth, and benchmarks/accuracy.py reports on others.
"""

from dataclasses import dataclass, replace

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels

WEIGHTS = {
    "even": 0.58,
    "displaced": 31.0,
    "focus": 2.4,
    "fading": 0.0053,
    "tone": 0.1,
    "local": 520.0,
    "hidden": 0.24,
    "dependence": 190.0,
    "grain": 1.5,
    "rounding": 0.35,
    "burnt": 0.045,
    "leftover": 2.6,
    "unfollowed": 0.93,
    "followed": 0.039,
    "uneven": 2.7,
}
CLEAREST = 1e-6  # 60 dB
PLAIN_GHOST = 0.02  # 17 dB down: full strength on the map, unless a twentieth of it is worse


@dataclass(frozen=True)
class Flaws:
    """Each kind's power in each output, before its weight, over that output's `own`.

    `places` is the weighted power of the ghosts, tile by tile.
    """

    powers: dict[str, Floats]
    own: Floats
    places: Floats

    @property
    def map(self) -> Pixels:
        return np.minimum(self.places / max(PLAIN_GHOST, np.percentile(self.places, 95)), 1, dtype=np.float32)

    def plus(self, **more: Floats | float) -> "Flaws":
        added = {kind: np.broadcast_to(power, self.own.shape) for kind, power in more.items()}
        return replace(self, powers=self.powers | added)

    def without(self, *kinds: str) -> "Flaws":
        return self.plus(**dict.fromkeys(kinds, 0.0))

    @property
    def worst(self) -> dict[str, float]:
        """The weighted powers in the worst output."""
        weighted = np.array([WEIGHTS[kind] * power for kind, power in self.powers.items()])
        return dict(zip(self.powers, weighted[:, weighted.sum(axis=0).argmax()].tolist(), strict=True))

    @property
    def clarity_db(self) -> float:
        return float(-10 * np.log10(np.clip(sum(self.worst.values()), CLEAREST, 1)))
