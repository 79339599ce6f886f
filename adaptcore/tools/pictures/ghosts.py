"""Ours: measuring what is wrong with the outputs, from the outputs alone.

A ghost is one output's detail in another. Regress each output's detail on the ways in which another's can appear in
it, trusting most the places where only that other has detail.
"""

from itertools import combinations, permutations

import cv2
import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.raster import Pixels, average, resize, to_grey
from adaptcore.tools.pictures import geometry
from adaptcore.tools.pictures.flaws import CLEAREST, WEIGHTS, Flaws
from adaptcore.tools.pictures.shots import WHOLE

# Each kind of ghost: its terms in `_Detail.terms`, and whether it counts by the hole that it leaves. What a ghost takes
# from its own scene is missing there, which is the worse by the ratio of the two scenes' powers in the shots.
KINDS = {
    "even": (slice(0, 1), False),
    "displaced": (slice(1, 3), False),
    "focus": (slice(3, 4), True),
    "fading": (slice(4, 6), True),
    "tone": (slice(6, 8), True),
}
LEAST_SHOWN = 0.25  # of a scene's strongest share; a first shot with less of it passes on no more error
TILE = 32  # pixels a side
HALVINGS = 3  # sizes at which detail is taken; smooth scenes have some only at the last
FLAT = 0.02  # of an output's contrast: weaker detail is mostly rounding
STRONG, CROSS = 4.0, 0.5  # detail under this many flat levels may be noise; under this share of the other's, its ghost
DAMPING = 100.0  # pixels' worth of evidence that there is no ghost
QUIET_SHARE = 10  # per cent; the flattest parts of a picture show its grain
GRAIN_BLUR = 1.5  # pixels; finer grain is not seen at the size of a screen
PATCH = 6  # pixels a side, in which `dependence` compares detail
FAINT_DETAIL = 0.15  # of an output's usual detail; fainter is mostly rounding


def measure(outputs: list[Pixels], seen: Pixels, mixing: Floats) -> Flaws:
    """`outputs` are small pictures, and shots = `mixing` · outputs."""
    contrasts = [contrast(output, seen) for output in outputs]
    scenes = [_Scene(to_grey(output) / unit, seen) for output, unit in zip(outputs, contrasts, strict=True)]
    shown = shares(mixing) * contrasts
    kinds = [*KINDS, "hidden"]  # hidden: the ghosts of a faint scene that too few edges could rule out
    weights = np.array([WEIGHTS[kind] for kind in kinds])[:, None, None]
    holes = np.array([by_hole for _, by_hole in KINDS.values()] + [True])
    tiles = np.zeros((len(scenes), len(kinds), *scenes[0].grid))
    for i, j in permutations(range(len(scenes)), 2):
        found = scenes[i].ghosts_of(scenes[j], (shown[i] / shown[j]) ** 2)
        # Only the worst of each output counts: a sum over many scenes would be mostly chance.
        for output, part in ((i, ~holes), (j, holes)):
            if (weights * found)[part].sum() > (weights * tiles[output])[part].sum():
                tiles[output, part] = found[part]
    places = (weights * tiles)[:, :-1].sum(axis=1).max(axis=0)
    powers = dict(zip(kinds, tiles.mean(axis=(2, 3)).T, strict=True))
    return Flaws(powers, np.square(contrasts), places)


def shares(mixing: Floats) -> Floats:
    """How much of each output the shots hold, as far as that passes errors on."""
    return np.maximum(np.abs(mixing[0]), LEAST_SHOWN * np.abs(mixing).max(axis=0))


def dependence(outputs: list[Pixels], usable: Pixels) -> float:
    """The information that the outputs' details share, patch by patch and colour by colour.

    Chance gives every model of one set of shots the same share of it, so it ranks models more finely than `measure`.
    """
    details = [_detail(output, 1.5) for output in outputs]
    details = [one / contrast(one, usable) for one in details]  # not the outputs': false shading would raise that
    size = usable.shape[1] // PATCH, usable.shape[0] // PATCH
    energies = [resize(one * one, *size) + FAINT_DETAIL**2 for one in details]
    kept = resize(usable, *size)
    shared = [
        -np.log1p(-(resize(details[i] * details[j], *size) ** 2) / (energies[i] * energies[j]))
        for i, j in combinations(range(len(outputs)), 2)
    ]
    return float(np.array(shared)[:, kept >= np.median(kept)].mean()) + CLEAREST


def grain_power(grey: Pixels, seen: Pixels) -> float:
    """The power of the noise that a light blur leaves, taking the finest detail of the flattest parts for noise."""
    second = np.array([1, -2, 1], np.float32) / 6**0.5  # passes white noise at full power
    fine = cv2.sepFilter2D(grey, -1, second, second)
    energy, inside = (average(one, min(TILE // 2, *grey.shape)) for one in (np.square(fine, out=fine), seen))
    return float(np.percentile(energy[inside >= np.median(inside)], QUIET_SHARE)) / (4 * np.pi * GRAIN_BLUR**2)


def ghost_weight(own: Pixels, other: Pixels, flat: Pixels | float, noise: Pixels | float, cross: float) -> Pixels:
    """From two details' energies: how well a ghost of the other would show at each pixel.

    Own detail under `flat` is as good as none. The other's may be noise under `noise`, and a ghost under `cross` · own.
    """
    return other / ((own + flat) * (other + noise + cross * own))


def contrast(pixels: Pixels, mask: Pixels) -> float:
    return float(np.sqrt(np.square(cv2.meanStdDev(pixels, mask=mask.astype(np.uint8))[1]).mean())) + 1e-10


def _detail(pixels: Pixels, shading: float) -> Pixels:
    return pixels - cv2.GaussianBlur(pixels, (0, 0), shading)


class _Detail:
    """An output at one size, split into shading and detail."""

    def __init__(self, centred: Pixels, seen: Pixels, scale: float) -> None:
        self.detail = _detail(centred, 1.0)
        self.shading = centred - self.detail
        self.energy: np.ndarray = cv2.blur(self.detail * self.detail, (3, 3))
        self.inside = cv2.erode((seen > WHOLE).view(np.uint8), np.ones((5, 5), np.uint8), borderValue=(0,))
        self.flat = (FLAT * scale) ** 2
        self.own_terms = _own_terms(self.detail, self.detail, scale)

    def terms(self, host: "_Detail") -> Pixels:
        """How this detail can appear in the host: as `_own_terms` has it, or with a strength that follows a tone."""
        return np.array([*self.own_terms, self.detail * host.shading, self.detail * self.shading])


def _own_terms(centred: Pixels, whole: Pixels, scale: float) -> list[Pixels]:
    """A picture; its slopes and curvature, which displace or blur it; and it fading across and down."""
    x, y = geometry.places(centred.shape, geometry.to_frame(centred.shape))
    slopes = [cv2.Sobel(centred, -1, *way, ksize=1, scale=scale / 2) for way in ((1, 0), (0, 1))]
    return [centred, *slopes, cv2.Laplacian(centred, -1, scale=scale**2 / 2), whole * x, whole * y]  # type: ignore[list-item]


class _Scene:
    """One output in grey, at unit contrast."""

    def __init__(self, grey: Pixels, seen: Pixels) -> None:
        self.grid = [max(1, round(side / TILE)) for side in seen.shape]
        self.centred = (grey - cv2.mean(grey, seen.astype(np.uint8))[0]) * seen
        self.whole_terms = _own_terms(self.centred, grey * seen, 1)
        sides = {geometry.reduced(seen, seen.size**0.5 / 2**level).shape for level in range(HALVINGS)}
        self.levels = [
            _Detail(resize(self.centred, width, height), resize(seen, width, height), height / len(seen))
            for height, width in sorted(sides, reverse=True)
        ]

    def ghosts_of(self, other: "_Scene", stronger: float) -> Floats:
        """The power of each kind of ghost, then of hidden ones, in each tile.

        `stronger` is this scene's power in the shots over the other's.
        """
        systems = []
        for own, theirs in zip(self.levels, other.levels, strict=True):
            terms = theirs.terms(own)
            weight = own.inside * ghost_weight(own.energy, theirs.energy, own.flat, STRONG * own.flat, CROSS)
            systems.append((terms, terms * weight, own.detail))
        normal = sum(_rows(weighted) @ _rows(terms).T for terms, weighted, _ in systems)
        shared = sum(_rows(weighted) @ detail.ravel() for _, weighted, detail in systems)
        uncertainty = np.linalg.inv(normal + DAMPING * np.eye(len(terms)))
        strengths = (uncertainty @ shared).astype(np.float32)
        whole = np.array([*other.whole_terms, other.centred * self.centred, other.centred**2 / 2])
        powers = []
        for part, by_hole in KINDS.values():
            ghost = np.tensordot(strengths[part], whole[part], 1)
            powers.append(stronger**by_hole * resize((ghost - ghost.mean()) ** 2, *self.grid[::-1]))
        tone = KINDS["tone"][0]
        hidden = stronger * np.vdot(uncertainty[tone, tone], np.cov(_rows(whole[tone])))
        return np.array([*powers, np.full(self.grid, hidden)])


def _rows(terms: Pixels) -> Pixels:
    return terms.reshape(len(terms), -1)
