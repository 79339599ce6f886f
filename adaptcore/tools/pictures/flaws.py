"""What is wrong with the outputs, kind by kind, and how much each kind counts.

Ghosts can be measured only at edges, while most of their power lies in smooth parts, so each kind has a weight.
benchmarks/calibration.py fits them on mixtures with a known truth, and benchmarks/accuracy.py reports on others.
"""

from dataclasses import dataclass, replace

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels

WEIGHTS = {
    "even": 1.3,
    "displaced": 13.0,
    "focus": 1.9,
    "fading": 0.0038,
    "tone": 0.098,
    "local": 570.0,
    "hidden": 0.32,
    "dependence": 230.0,
    "grain": 2.5,
    "rounding": 0.25,
    "burnt": 0.008,  # the fit gives 0.005, which trusts several results of about 21 dB
    "leftover": 2.2,
    "unfollowed": 0.69,
    "followed": 0.029,
    "uneven": 3.8,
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

    def plus_mapped(self, kind: str, tiles: Floats) -> "Flaws":
        """With a kind that is known for each output tile by tile, and so shows on the map too."""
        places = self.places + WEIGHTS[kind] * tiles.max(axis=0)
        return replace(self, places=places).plus(**{kind: tiles.mean(axis=(1, 2))})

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
