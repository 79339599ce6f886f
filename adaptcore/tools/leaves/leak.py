"""How much of each side's density is the other side's ink, seen through the paper."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from adaptcore.core import progress
from adaptcore.core.threads import gather
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.leaves.ink import Bare, Side, blur, mean_of, widen
from adaptcore.tools.leaves.registration import fetch

GRAIN = 0.08  # of full ink: fainter marks are the paper's own, and cast no ghost
OWN_INK = 0.2  # of full ink: a mark this dark, which no ghost explains, is a side's own
HAIRLINE = 8.0  # times the grain: so is a fainter mark that stands out this sharply
DARKEST_GHOST = 0.6  # of the ink behind it: a darker mark cannot be its ghost
SPREADS = (0.8, 2.0, 5.0)  # paper scatters light and soaks up ink, so a ghost is a sum of these blurs of the ink
GAIN_REACHES = (40.0, 10.0, 4.0)  # its strength varies from place to place, word to word and stroke to stroke
GAIN_PRIOR = 0.3  # where there is less than this of the page's average evidence, the wider reach decides
LARGEST_GAIN = 4.0
FAINT = 0.02  # of full ink: about the least difference that shows


class Leak(NamedTuple):
    """The ghost on one side: its density in each colour, the ink that casts it, and where it could be seen."""

    colours: list[Pixels]
    behind: Pixels
    bare: Bare


def leaks(sides: list[Side], places: tuple[Pixels, Pixels]) -> list[Leak]:
    """Each side's ghost. `places` gives, for each side's pixels, the (x, y) behind them.

    A ghost follows from the other side's own ink, which is only known without its ghost. So this takes two rounds.
    """
    full_ink = max(side.full_ink for side in sides)
    dominant = [sides[i].density > DARKEST_GHOST * widen(fetch(sides[1 - i].density, places[i]), 1) for i in (0, 1)]

    def leak_into(i: int, colours: list[Pixels], own: list[Pixels]) -> Leak:
        behind = fetch(np.maximum(own[1 - i] - GRAIN * full_ink, 0), places[i])
        bare = Bare(~widen(dominant[i] & _inked(own[i], full_ink), 1))
        return Leak(_ghosts(colours, behind, bare, full_ink), behind, bare)

    own = [side.density * mask for side, mask in zip(sides, dominant, strict=True)]
    with progress.part(0, 2, "Learning the show-through"):
        own = gather(lambda i: sides[i].density - leak_into(i, [sides[i].density], own).colours[0], (0, 1))
    with progress.part(1, 2, "Learning the show-through"):
        return gather(lambda i: _restrained(leak_into(i, sides[i].colours, own), sides[i], full_ink), (0, 1))


def _inked(own: Pixels, full_ink: float) -> np.ndarray:
    sharp = own - blur(own, 3)
    return (own > OWN_INK * full_ink) | (sharp > HAIRLINE * np.median(np.abs(sharp[::4, ::4])) + FAINT * full_ink)


def _ghosts(colours: list[Pixels], behind: Pixels, bare: Bare, full_ink: float) -> list[Pixels]:
    """For each colour, the blur of `behind` that best explains the marks on the bare paper."""
    heavy = behind * np.minimum(behind / full_ink, 1)  # a wet stroke soaks through more than its darkness suggests
    shapes = [blur(ink, spread) for ink in (behind, heavy) for spread in SPREADS]
    some = np.s_[::3, ::3]
    basis, triangle = np.linalg.qr(np.column_stack([bare.marks(shape)[some].ravel() for shape in shapes]))
    ghosts = []
    for colour in colours:
        seen = bare.marks(colour)
        weights = nnls(triangle, basis.T @ seen[some].ravel())[0]
        ghost = sum((float(weight) * shape for weight, shape in zip(weights, shapes, strict=True)), np.zeros_like(seen))
        ghosts.append(ghost * _gain(seen, bare.marks(ghost)))
    return ghosts


def _gain(seen: Pixels, expected: Pixels) -> Pixels:
    """The local least-squares ratio of the two, each reach correcting the wider one as far as it has evidence."""
    height, width = seen.shape
    shared, energy = (resize(product, width // 2, height // 2) for product in (seen * expected, expected * expected))
    prior, gain = GAIN_PRIOR * float(energy.mean()) + 1e-12, np.ones_like(energy)
    for reach in GAIN_REACHES:
        gain = (blur(shared, reach / 2) + prior * gain) / (blur(energy, reach / 2) + prior)
    return resize(np.clip(gain, 0, LARGEST_GAIN), width, height)


def _restrained(leak: Leak, side: Side, full_ink: float) -> Leak:
    """No ghost shows through a side's own full ink, and removing one leaves no patch lighter than the paper."""
    ghost = mean_of(leak.colours)
    own = side.density - ghost
    share = 1 - np.clip((own / full_ink - OWN_INK) / (1 - OWN_INK), 0, 1)
    lighter = np.maximum(leak.bare.mean(own) - blur(own, 1), 0)
    share *= np.clip(1 - lighter / (ghost + FAINT * full_ink), 0, 1)
    return leak._replace(colours=[colour * share for colour in leak.colours])
