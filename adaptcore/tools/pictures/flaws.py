"""What is wrong with the outputs, kind by kind, and how much each kind counts.

Ghosts can be measured only at edges, while most of their power lies in smooth parts, so each kind has a weight.
benchmarks/calibration.py fits them on mixtures with a known truth, and benchmarks/accuracy.py reports on others.
"""

from dataclasses import dataclass, replace

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels

WEIGHTS = {
    "even": 0.29,
    "displaced": 12.0,
    "focus": 3.2,
    "fading": 0.0084,
    "tone": 0.12,
    "local": 20.0,
    "hidden": 1.1,
    "dependence": 46.0,
    "grain": 2.3,
    "rounding": 0.33,
    "burnt": 0.082,
    "leftover": 3.3,
    "unfollowed": 1.0,
    "followed": 0.077,
    "uneven": 5.8,
}
CLEAREST = 1e-6  # 60 dB


@dataclass(frozen=True)
class Flaws:
    """Each kind's power in each output, before its weight, over that output's `own`. `map` shows where ghosts are."""

    powers: dict[str, Floats]
    own: Floats
    map: Pixels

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
