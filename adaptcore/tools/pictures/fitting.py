"""Ours: finding how the shots were mixed. Models are tried from the simplest up, until the outputs are clean."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from adaptcore.core import progress
from adaptcore.files.raster import Pixels
from adaptcore.tools.pictures import changes, doubts, ghosts, unmixing
from adaptcore.tools.pictures.drifts import Drift, find_drifts
from adaptcore.tools.pictures.fades import FADE_EVIDENCE, Fade, find_fade
from adaptcore.tools.pictures.flaws import Flaws
from adaptcore.tools.pictures.highlights import find_highlights
from adaptcore.tools.pictures.mixture import Mixture
from adaptcore.tools.pictures.shots import Shots

CLEAN_DB = 35.0
RELIABLE_DB = 26.0  # benchmarks/accuracy.py reports how often this is right
HOPELESS_DB = 10.0  # real scenes come out better than this, even grainy ones
UNSURE_DB = 3.0  # the chance error of a clarity; a model that loses more is the wrong one
FEWER_DB = 6.0  # what fewer scenes must gain; fewer outputs have fewer chance ghosts
FADED_DB = 20.0  # a fade that leaves more has only smeared some other fault over the frame
# A tone curve must cut the outputs' dependence to a share that goes with their clarity: poor ones fit JPEG's errors.
LINEAR_WORTH = (15.0, 25.0), (0.62, 0.88)
REPAIR_WORTH = 0.99
COLOUR_EVIDENCE = 30.0  # chance and JPEG seldom give half of this
FADE_WORTH = 7.0  # times the power of its errors; JPEG can make a slight fade look sure, and its smooth parts a guess
ALIKE = 10.0  # the condition number of shots whose shares of the scenes differ by about a tenth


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

    @cached_property
    def flaws(self) -> Flaws:
        found = ghosts.measure(self.outputs, self.summed.small.seen, self.mixture.mixing)
        return found.plus(
            grain=doubts.grain(self.mixture, self.summed) / found.own,
            dependence=self.dependence**4,  # steep: only well above chance does it tell
        )

    def judged(self, fade: Fade | None, deep: bool) -> Flaws:
        """With the flaws that no other model would mend, too."""
        flaws = changes.added(self.flaws, self.outputs, self.summed.small.seen, self.mixture.mixing)
        return doubts.added(flaws, self.mixture, self.summed.small, fade, deep)

    @property
    def clarity_db(self) -> float:
        """By what can be seen in the outputs, which is what tells one model from another."""
        return self.flaws.without("fading", "hidden").clarity_db  # these are mostly a lack of evidence

    @property
    def clean(self) -> bool:
        """No tone curve or motion would make a difference that shows. None takes grain or chance dependence away."""
        return self.flaws.without("grain", "dependence").clarity_db >= CLEAN_DB

    @property
    def alike(self) -> bool:
        W = self.mixture.W.mean(axis=0)
        return bool(np.linalg.cond(W / np.linalg.norm(W, axis=1)[:, None]) > ALIKE)

    @property
    def drowned(self) -> bool:
        """Two scenes, in shots that differ by little but their noise: all that a richer model would fit."""
        return len(self.learnt.W) == 2 and self.alike and self.clarity_db < HOPELESS_DB

    def beats(self, other: "Fit", worth: float = 1.0) -> bool:
        return self.dependence < worth * other.dependence and self.clarity_db > other.clarity_db - UNSURE_DB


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

    def best(self) -> tuple[Fit, Fade | None]:
        """And a pair's fade, which may be too unsure to follow and yet enough for doubt."""
        curves = [False, True] if self.linear is None and self.flexible else [bool(self.linear)]
        bare = [Mixture(np.empty(0), np.empty(0), linear) for linear in curves]
        scenes = self.scenes or self._count(bare)
        highlights = find_highlights(self.shots, scenes, self.seed) if self.flexible else []
        bare = [replace(mixture, highlights=highlights) for mixture in bare]
        best, fade = self._fit(bare[0], scenes), None
        if not self.flexible or best.drowned:
            return best, fade
        if bare[1:] and not best.clean:
            light = self._fit(bare[1], scenes)
            best = light if light.beats(best, float(np.interp(light.clarity_db, *LINEAR_WORTH))) else best
        if len(self.shots.pixels) == 2:
            best, fade = self._repaired(best)
        # What no model fits can pass for a further scene. It then comes out as the ghosts of the real ones.
        for fewer in () if self.scenes else range(scenes - 1, 1, -1):
            if best.clarity_db < HOPELESS_DB:
                fit = self._fit(best.mixture, fewer)
                best = fit if fit.clarity_db > best.clarity_db + FEWER_DB else best
        return best, fade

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
        """With one matrix, or one for each colour if they surely differ."""
        summed = self._summed(mixture)
        learnt = unmixing.learn(summed, scenes, self.method, self.seed)
        fit = Fit(mixture.exposed(learnt.W, summed.small, self.deep), learnt, summed)
        if self.flexible and summed.pixels[0].ndim == 3 and not fit.drowned:
            by_colour, evidence = unmixing.for_each_colour(summed, learnt.W)
            if evidence > COLOUR_EVIDENCE:
                return replace(fit, mixture=mixture.exposed(by_colour, summed.small, self.deep))
        return fit

    def _repaired(self, start: Fit) -> tuple[Fit, Fade | None]:
        """The best of no repair, two motions and a fade; and the fade that was found."""
        ratios, best = unmixing.ratios(start.learnt.W), start
        for drift in () if start.clean else find_drifts(start.summed, ratios):
            if (fit := self._fit(replace(start.mixture, repair=drift), 2)).beats(best, REPAIR_WORTH):
                best = fit
        fade = find_fade(start.summed, ratios)  # even if clean: in smooth parts, a fade leaves no ghost to measure
        if fade and fade.evidence > FADE_EVIDENCE and _outweighs_its_errors(fade, start.summed.small):
            fit = self._fit(replace(start.mixture, repair=fade), 2)
            if fit.beats(best, REPAIR_WORTH) and fit.clarity_db > FADED_DB:
                best = fit
        if isinstance(best.mixture.repair, Drift):
            fade = find_fade(best.summed, unmixing.ratios(best.learnt.W))
        return best, fade


def _outweighs_its_errors(fade: Fade, small: Shots) -> bool:
    whole, *errors = fade.effects(small)
    return whole > FADE_WORTH * sum(errors)
