"""Ours: natural brightness and colour. Unmixing fixes neither, since a scene twice as bright may count half as much."""

import numpy as np

from adaptcore.core.checks import Floats

ABSENT = 0.15  # a shot with less of a scene than this, against its strongest, cannot tell its colour
SHADOWS, HIGHLIGHTS = 0.005, 0.9995  # quantiles; beyond them lie noise, ringing and dust
OVERFLOW = 0.03  # an output may pass black or white by this much through noise alone
UNEVEN = 0.7  # most photographs' highlights are closer than this; a wider gap suggests that the exposure changed
HEADROOM = 0.96  # the full-size picture reaches further than the small one that is measured
HIGHEST_BLACK = 0.13  # sensors add at most 2,048 of 16,384 levels; a higher floor is haze
SAME_FLOOR = 0.5  # black levels that agree within this share of themselves are one level
GAMMA = 2.2  # turns a ratio of light into one of brightness


def natural(W: Floats, samples: Floats, linear: bool, deep: bool) -> tuple[Floats, Floats]:
    """W rescaled, and offsets, both with a leading axis for colour. `samples` is (colour, shot, pixel)."""
    W = _as_first_shot_shows(W)
    outputs = np.sort(np.concatenate(W @ samples, axis=1, dtype=np.float32))  # far quicker than np.percentile
    low, high = (outputs[:, int(share * outputs.shape[1])].astype(float) for share in (SHADOWS, HIGHLIGHTS))
    white = W.mean(axis=0).sum(axis=1)
    black = _black_level(low, white) if deep else 0.0
    floor = np.where(low < -OVERFLOW * high, low, black * white)
    span, power = np.maximum(high - floor, 1e-30), GAMMA if linear else 1
    # White stays white if the shots are weighted means of the scenes. If not, give all scenes equal highlights.
    peaks = span / np.where(white > 0, white * (1 - black), 1e-30)
    if peaks.max() > (1 + OVERFLOW) ** power or peaks.min() < UNEVEN**power * peaks.max():
        together = np.abs(np.linalg.pinv(W.mean(axis=0))[0]) @ span
        peaks = np.full(len(span), min(together, HEADROOM**power))
    gain = peaks / span
    return W * gain[:, None], np.tile(-gain * floor, (len(W), 1))


def _as_first_shot_shows(W: Floats) -> Floats:
    """Each colour's rows scaled so that a scene has the colour it has in the first shot that shows it well."""
    mixing = np.abs(np.linalg.pinv(W))
    weakest = mixing.min(axis=0)
    shot = (weakest >= ABSENT * weakest.max(axis=0)).argmax(axis=0)
    return W * mixing[:, shot, np.arange(len(shot))][..., None]


def _black_level(low: Floats, white: Floats) -> float:
    """Raw data have a level added to every shot. It shows as the same floor under every scene."""
    floors = low / np.where(white > 0, white, np.inf)
    return float(floors.min()) if np.ptp(floors) < SAME_FLOOR * floors.min() < SAME_FLOOR * HIGHEST_BLACK else 0.0
