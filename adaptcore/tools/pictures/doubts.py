"""Ours: the flaws that no ghost shows. Each is an estimate of its power in each output."""

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import resize
from adaptcore.tools.pictures import ghosts
from adaptcore.tools.pictures.fades import Fade
from adaptcore.tools.pictures.flaws import Flaws
from adaptcore.tools.pictures.mixture import Mixture
from adaptcore.tools.pictures.shots import Shots

ROUNDING = 1 / 12 / 255**2  # the power of rounding to 8 bits; JPEG's errors in colour, which `grain` misses, go with it
DARKEST = 0.01  # as light; below this, clipping at black takes as much noise as the curve adds
EVEN_ODDS = 12.0  # the evidence at which a fade is as likely real as not


def grain(mixture: Mixture, shots: Shots) -> Floats:
    """Fine texture looks like grain too, so the smoothest output speaks for all."""
    grey = Mixture(mixture.W.mean(axis=0)[None], mixture.offsets.mean(axis=0)[None], mixture.linear)
    gains = _gains(mixture)
    outputs = (grey.scene(i, shots.greys) for i in range(len(gains)))
    powers = [ghosts.grain_power(one, shots.seen * ((one > 0) & (one < 1))) for one in outputs]  # clipping hides it
    return (powers / gains).min() * _noise_gains(mixture, shots.small)


def added(flaws: Flaws, mixture: Mixture, small: Shots, fade: Fade | None, deep: bool) -> Flaws:
    """With what the shots leave open, whichever model is fitted to them. `fade` was found, if not followed."""
    burnt = _burnt(mixture, flaws.places.shape) / flaws.own[:, None, None]
    flaws = flaws.plus_mapped("burnt", burnt).plus(
        rounding=(not deep) * ROUNDING * _noise_gains(mixture, small) / flaws.own,
        leftover=_leftover(mixture, small) / flaws.own,
    )
    if not fade:
        return flaws
    whole, noise, misfit = fade.effects(small)
    if mixture.repair is fade:
        return flaws.plus(followed=noise, uneven=misfit)
    return flaws.plus(unfollowed=whole * fade.evidence**2 / (fade.evidence**2 + EVEN_ODDS**2))


def _gains(mixture: Mixture) -> Floats:
    return (mixture.W**2).sum(axis=2).mean(axis=0)


def _noise_gains(mixture: Mixture, small: Shots) -> Floats:
    """A bright scene's noise is far larger as light, and then falls in the other's shadows, which the curve lifts."""
    if not mixture.linear:
        return _gains(mixture)
    shots = np.array([small.samples(planes)[:, ::7] for planes in small.colours()])
    scenes = mixture.W @ shots + mixture.offsets[..., None]
    in_shots, in_scenes = (np.clip(light, DARKEST, 1) ** (2 - 2 / 2.4) for light in (shots, scenes))  # slopes, squared
    return (mixture.W**2 @ in_shots / in_scenes).mean(axis=(0, 2))


def _burnt(mixture: Mixture, grid: tuple[int, ...]) -> Floats:
    """For each output, tile by tile."""
    W = mixture.W.mean(axis=0)
    power = np.zeros((len(W), *grid))
    for one in mixture.highlights:
        power += W[:, one.clipped, None, None] ** 2 * np.atleast_3d(resize(one.doubt, *grid[::-1])).mean(axis=2)
    return power


def _leftover(mixture: Mixture, small: Shots) -> Floats:
    """What spare shots hold beyond the scenes may be a further scene, and is in the outputs as well."""
    power = 0.0
    for W, planes in zip(mixture.W, small.colours(), strict=True):
        if len(W) < len(planes):
            blurred = small.samples([cv2.GaussianBlur(plane, (0, 0), 2) for plane in planes])
            power += np.linalg.eigvalsh(np.cov(blurred))[: -len(W)].sum() / len(mixture.W)
    return power * _gains(mixture)
