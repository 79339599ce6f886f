"""Ours: finding how the shots were mixed. Models are tried from the simplest up, until the outputs are clean."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels
from adaptcore.tools.pictures import exposure, ghosts, repairs, unmixing
from adaptcore.tools.pictures.highlights import Highlights, find_highlights
from adaptcore.tools.pictures.shots import Shots
from adaptcore.tools.pictures.stack import to_linear, to_srgb

CLEAN_DB = 35.0  # no richer model would make a difference that shows
RELIABLE_DB = 25.5  # benchmarks/accuracy.py reports how often this is right
HOPELESS_DB = 10.0  # real scenes come out better than this, even grainy ones
NOISY_DB, NOISY_WORTH = 15.0, 0.7  # in outputs this poor, a tone curve that cuts less has fitted JPEG's errors
UNSURE_DB = 3.0  # the chance error of a clarity; a tone curve that loses more is the wrong one
FEWER_DB = 6.0  # what fewer scenes must gain; fewer outputs have fewer chance ghosts
# An addition to the model must cut the outputs' dependence to this share; less is chance, or JPEG's errors.
LINEAR_WORTH, COLOUR_WORTH, DRIFT_WORTH = 0.88, 0.94, 0.94
# In fine texture even a large fade cuts little, so its own evidence counts too, for it or against.
EVEN_EVIDENCE, FULL_EVIDENCE, EVIDENCE_WEIGHT = 7.0, 60.0, 1 / 15
ALIKE = 10.0  # the condition number of shots whose shares of the scenes differ by about a tenth
# The weights of the flaws that are no ghosts. They were fitted together with those in ghosts.py.
GRAIN_WEIGHT, DEPENDENCE_WEIGHT, RIVAL_WEIGHT = 6.0, 59.0, 4.2
FADED_WEIGHT = 700.0  # a fade absorbs the ghosts that can be measured, so an even one that remains stands for many
RIVAL_REACH = 0.03  # a model that costs this much more than the best counts 1/e as much
NO_RIVAL = 0.01  # a model that counts less is not compared
STRONGEST_RATIO = 20.0  # of a scene's strength in two shots; beyond it, one shot has none of the scene


@dataclass(frozen=True)
class Mixture:
    """How to unmix, at any size: restore highlights, undo sRGB if `linear`, repair, then W·shots + offsets.

    W is (colour, scene, shot) and `offsets` is (colour, scene).
    """

    W: Floats
    offsets: Floats
    linear: bool = False
    highlights: Sequence[Highlights] = ()
    repair: repairs.Repair | None = None

    @property
    def by_colour(self) -> bool:
        return not np.allclose(self.W, self.W[0])

    def summed(self, shots: list[Pixels], to_frame: Floats) -> list[Pixels]:
        """The shots as plain sums of the scenes."""
        for highlight in self.highlights:
            shots = highlight.apply(shots, to_frame)
        shots = list(map(to_linear, shots)) if self.linear else shots
        return self.repair.apply(shots, to_frame) if self.repair else shots

    def scene(self, index: int, summed: list[Pixels]) -> Pixels:
        weights, offsets = self.W[:, index].T, self.offsets[:, index]
        total: Any  # OpenCV's stubs lose the type
        if len(offsets) == 1:  # grey takes one pass
            total = cv2.addWeighted(summed[0], weights[0, 0], summed[1], weights[1, 0], offsets[0])
        else:
            total = cv2.transform(summed[0], np.column_stack([np.diag(weights[0]), offsets]))
            total += cv2.transform(summed[1], np.diag(weights[1]))
        for shot, by_colour in zip(summed[2:], weights[2:], strict=True):
            total += cv2.transform(shot, np.diag(by_colour))
        np.clip(total, 0, 1, out=total)
        return to_srgb(total) if self.linear else total


@dataclass(frozen=True, eq=False)
class Fit:
    """A mixture, the search that led to it, and the shots as it sums them."""

    mixture: Mixture
    learnt: unmixing.Unmixing
    summed: Shots = field(repr=False)

    @cached_property
    def outputs(self) -> list[Pixels]:
        return [self.mixture.scene(i, self.summed.small.pixels) for i in range(len(self.learnt.W))]

    @cached_property
    def dependence(self) -> float:
        return ghosts.dependence(self.outputs, self.summed.small.usable)

    @property
    def cost(self) -> float:
        worth, repair = LINEAR_WORTH**self.mixture.linear * COLOUR_WORTH**self.mixture.by_colour, self.mixture.repair
        if isinstance(repair, repairs.Fade):
            worth *= (np.clip(repair.evidence, 1e-3, FULL_EVIDENCE) / EVEN_EVIDENCE) ** EVIDENCE_WEIGHT
        return self.dependence / worth / DRIFT_WORTH ** isinstance(repair, repairs.Drift)

    @cached_property
    def flaws(self) -> ghosts.Flaws:
        seen = self.summed.small.seen
        found = ghosts.measure(self.outputs, seen, np.linalg.pinv(self.mixture.W.mean(axis=0)))
        own = np.square([ghosts.contrast(output, seen) for output in self.outputs])
        return found.plus(
            grain=GRAIN_WEIGHT * self._grain() / own,
            faded=FADED_WEIGHT * found.powers["even"] * isinstance(self.mixture.repair, repairs.Fade),
            dependence=DEPENDENCE_WEIGHT * self.dependence**4,  # steep: only well above chance does it tell
        )

    def flaws_beside(self, others: Sequence["Fit"]) -> ghosts.Flaws:
        """A model that fits about as well, and gives other pictures, may be the true one."""
        doubt, usable = 0.0, self.summed.small.usable
        for other in others:
            chance = math.exp(min(0, 1 - other.cost / self.cost) / RIVAL_REACH)
            if other is not self and chance > NO_RIVAL and len(other.outputs) == len(self.outputs):
                gaps = (ghosts.difference(*pair, usable) for pair in zip(other.outputs, self.outputs, strict=True))
                doubt = max(doubt, chance * max(gaps))
        return self.flaws.plus(rival=RIVAL_WEIGHT * doubt)

    @property
    def alike(self) -> bool:
        W = self.mixture.W.mean(axis=0)
        return bool(np.linalg.cond(W / np.linalg.norm(W, axis=1)[:, None]) > ALIKE)

    @property
    def drowned(self) -> bool:
        """Two scenes, in shots that differ by little but their noise: all that a richer model would fit."""
        return len(self.learnt.W) == 2 and self.alike and self.flaws.clarity_db < HOPELESS_DB

    def _grain(self) -> Floats:
        """Each output's grain. Fine texture looks like grain too, so the smoothest output speaks for all."""
        W, offsets = self.mixture.W.mean(axis=0), self.mixture.offsets.mean(axis=0)
        grey, gains = Mixture(W[None], offsets[None], self.mixture.linear), (W * W).sum(axis=1)
        powers = [ghosts.grain_power(grey.scene(i, self.summed.greys), self.summed.seen) for i in range(len(W))]
        return gains * (powers / gains).min()


@dataclass(frozen=True)
class Search:
    """`linear` and `scenes` are found from the data if None. Unless `flexible`, one matrix describes everything."""

    shots: Shots
    deep: bool
    method: str
    seed: int
    linear: bool | None
    scenes: int | None
    flexible: bool
    tried: list[Fit] = field(default_factory=list, repr=False)

    def best(self) -> Fit:
        highlights = find_highlights(self.shots) if self.flexible else []
        curves = [False, True] if self.linear is None and self.flexible else [bool(self.linear)]
        bare = [Mixture(np.empty(0), np.empty(0), linear, highlights) for linear in curves]
        scenes = self.scenes or self._count(bare)
        best = self._fit(bare[0], scenes)
        if best.drowned:
            return best
        if bare[1:] and best.flaws.clarity_db < CLEAN_DB:
            light = self._fit(bare[1], scenes)
            sure = light.flaws.clarity_db > NOISY_DB or light.cost < NOISY_WORTH * best.cost
            if sure and light.flaws.clarity_db > best.flaws.clarity_db - UNSURE_DB:
                best = _cheapest(best, light)
        if self.flexible and len(self.shots.pixels) == 2 and best.flaws.clarity_db < CLEAN_DB:
            best = _cheapest(best, *self._repaired(best))
        # What no model fits can pass for a further scene. It then comes out as the ghosts of the real ones.
        for fewer in range(scenes - 1, 1, -1) if self.flexible and not self.scenes else ():
            if best.flaws.clarity_db < HOPELESS_DB:
                fit = self._fit(best.mixture, fewer)
                best = fit if fit.flaws.clarity_db > best.flaws.clarity_db + FEWER_DB else best
        return best

    def _count(self, bare: list[Mixture]) -> int:
        """Under the wrong tone curve, spare shots seem to hold a further scene."""
        if len(self.shots.pixels) == 2:
            return 2
        return max(2, min(unmixing.count_scenes(self._summed(mixture)) for mixture in bare))

    def _summed(self, mixture: Mixture) -> Shots:
        progress.report(0.5, "Learning the mixture")
        pixels = mixture.summed(self.shots.pixels, self.shots.to_frame)
        return self.shots if pixels is self.shots.pixels else replace(self.shots, pixels=pixels)

    def _fit(self, mixture: Mixture, scenes: int) -> Fit:
        """The better of one matrix and one for each colour."""
        summed = self._summed(mixture)
        learnt = unmixing.learn(summed, scenes, self.method, self.seed)
        fit = Fit(exposed(mixture, learnt.W, summed.small, self.deep), learnt, summed)
        self.tried.append(fit)
        if not self.flexible or summed.pixels[0].ndim == 2 or fit.drowned:
            return fit
        by_colour = exposed(mixture, unmixing.for_each_colour(summed, learnt.W), summed.small, self.deep)
        self.tried.append(replace(fit, mixture=by_colour))
        return _cheapest(fit, self.tried[-1])

    def _repaired(self, start: Fit) -> Iterator[Fit]:
        ratios = _ratios(start.learnt.W)
        for drift in repairs.find_drifts(start.summed, ratios):
            yield self._fit(replace(start.mixture, repair=drift), 2)
        for fade in repairs.find_fades(start.summed, ratios):
            # One that leaves much has only smeared some local fault over the frame.
            if (fit := self._fit(replace(start.mixture, repair=fade), 2)).flaws.clarity_db > NOISY_DB:
                yield fit


def _cheapest(*fits: Fit) -> Fit:
    return min(fits, key=lambda fit: fit.cost)


def exposed(mixture: Mixture, W: Floats, small: Shots, deep: bool) -> Mixture:
    """The mixture with this matrix, or one for each colour, at natural brightness."""
    samples = np.array([small.samples(planes) for planes in small.colours()])
    W, offsets = exposure.natural(np.broadcast_to(W, (len(samples), *W.shape[-2:])), samples, mixture.linear, deep)
    return replace(mixture, W=W, offsets=offsets)


def _ratios(W: Floats) -> Floats:
    """Each scene's strength in the second shot over that in the first."""
    first, second = np.linalg.pinv(W)
    return second / np.maximum(first, np.abs(second) / STRONGEST_RATIO)
