"""How much of each side's density is the other side's ink, seen through the paper."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from adaptcore.core import progress
from adaptcore.core.threads import gather
from adaptcore.files.raster import Pixels, resize
from adaptcore.tools.leaves.ink import Bare, Side, above_paper, blur, mean_of, widen
from adaptcore.tools.leaves.registration import fetch

FAINT = 0.02  # of full ink: about the least difference that shows
GRAIN = 0.08  # of full ink: fainter marks are the paper's own, and cast no ghost
OWN_INK = 0.2  # of full ink: a mark this dark, which no ghost explains, is a side's own
HAIRLINE = 8.0  # times the grain: so is a fainter mark that stands out this sharply
DARKEST_GHOST = 0.6  # of the ink behind it: a darker mark is unlikely to be its ghost
SLACKS = (0, 0, 6)  # for each rough round, by how many times its usual error a ghost may be darker than expected
SPREADS = (0.8, 2.0, 5.0)  # paper scatters light and soaks up ink, so a ghost is a sum of these blurs of the ink
GAIN_REACHES = (40.0, 10.0, 4.0)  # its strength varies from place to place, word to word and stroke to stroke
GAIN_PRIOR = 0.3  # where there is less than this of the page's average evidence, the wider reach decides
LARGEST_GAIN = 4.0
SAMPLE = np.s_[::3, ::3]  # enough pixels for a figure of the whole page
STAGE = "Learning the show-through"


class Leak(NamedTuple):
    """The ghost on one side: its density in each colour, the ink that casts it, and where it could be seen."""

    colours: list[Pixels]
    behind: Pixels
    bare: Bare


class _Guess(NamedTuple):
    """A side's own density, and where its own ink is."""

    own: Pixels
    inked: np.ndarray


def leaks(sides: list[Side], places: tuple[Pixels, Pixels], full_ink: float) -> list[Leak]:
    """Each side's ghost. `places` gives, for each side's pixels, the (x, y) behind them.

    A ghost follows from the other side's own ink, which is only known without its ghost. So this goes in rounds.
    The rough ones keep to the widest reach: a gain that follows single strokes could explain pale writing away.
    """

    def first_guess(i: int) -> _Guess:
        own = sides[i].density * too_dark_for_a_ghost(sides[i], fetch(sides[1 - i].density, places[i]))
        return _Guess(own, own > OWN_INK * full_ink)

    def leak_into(i: int, colours: list[Pixels], reaches: Sequence[float]) -> Leak:
        behind = fetch(np.maximum(guesses[1 - i].own - GRAIN * full_ink, 0), places[i])
        bare = Bare(~widen(guesses[i].inked, 1))
        return Leak(_ghosts(colours, behind, bare, full_ink, reaches), behind, bare)

    def better_guess(slack: float, i: int) -> _Guess:
        darkness = mean_of(sides[i].colours)
        return _unexplained(darkness, leak_into(i, [darkness], GAIN_REACHES[:1]), full_ink, slack)

    guesses = gather(first_guess, (0, 1))
    for index, slack in enumerate(SLACKS):
        with progress.part(index, len(SLACKS) + 1, STAGE):
            guesses = gather(partial(better_guess, slack), (0, 1))
    with progress.part(len(SLACKS), len(SLACKS) + 1, STAGE):
        return gather(lambda i: _restrained(leak_into(i, sides[i].colours, GAIN_REACHES), sides[i], full_ink), (0, 1))


def too_dark_for_a_ghost(side: Side, behind: Pixels) -> np.ndarray:
    return side.density > DARKEST_GHOST * widen(behind, 1)


def _unexplained(darkness: Pixels, leak: Leak, full_ink: float, slack: float) -> _Guess:
    """Own ink is what the ghost leaves over, beyond how wrong the ghost can be on this leaf."""
    ghost = leak.colours[0]
    own, allowed = above_paper(darkness - ghost), slack * _usual_error(darkness, leak) * ghost
    sharp = own - blur(own, 3)
    hairline = HAIRLINE * np.median(np.abs(sharp[SAMPLE])) + FAINT * full_ink
    return _Guess(own, (own > np.maximum(OWN_INK * full_ink, allowed)) | (sharp > np.maximum(hairline, allowed / 2)))


def _usual_error(darkness: Pixels, leak: Leak) -> float:
    """As a share of the ghost, where that is strong. Own ink only darkens, so the light side shows the error alone."""
    ghost, left = leak.colours[0][SAMPLE], leak.bare.marks(darkness - leak.colours[0])[SAMPLE]
    strong = (ghost > np.quantile(ghost, 0.98)) & (leak.bare.mask[SAMPLE] > 0)
    return max(0.0, -float(np.quantile(left[strong] / ghost[strong], 0.1))) if strong.any() else 0.0


def _ghosts(
    colours: list[Pixels], behind: Pixels, bare: Bare, full_ink: float, reaches: Sequence[float]
) -> list[Pixels]:
    """For each colour, the blur of `behind` that best explains the marks on the bare paper."""
    heavy = behind * np.minimum(behind / full_ink, 1)  # a wet stroke soaks through more than its darkness suggests
    shapes = [blur(ink, spread) for ink in (behind, heavy) for spread in SPREADS]
    basis, triangle = np.linalg.qr(np.column_stack([bare.marks(shape)[SAMPLE].ravel() for shape in shapes]))
    ghosts = []
    for colour in colours:
        seen = bare.marks(colour)
        weights = scipy.optimize.nnls(triangle, basis.T @ seen[SAMPLE].ravel())[0]
        ghost = sum((float(weight) * shape for weight, shape in zip(weights, shapes, strict=True)), np.zeros_like(seen))
        ghosts.append(ghost * _gain(seen, bare.marks(ghost), reaches))
    return ghosts


def _gain(seen: Pixels, expected: Pixels, reaches: Sequence[float]) -> Pixels:
    """The local least-squares ratio of the two, each reach correcting the wider one as far as it has evidence."""
    height, width = seen.shape
    shared, energy = (resize(product, width // 2, height // 2) for product in (seen * expected, expected * expected))
    prior, gain = GAIN_PRIOR * float(energy.mean()) + 1e-12, np.ones_like(energy)
    for reach in reaches:
        gain = (blur(shared, reach / 2) + prior * gain) / (blur(energy, reach / 2) + prior)
    return resize(np.clip(gain, 0, LARGEST_GAIN), width, height)


def _restrained(leak: Leak, side: Side, full_ink: float) -> Leak:
    """No ghost shows through a side's own full ink, and removing one leaves no patch lighter than the paper."""
    ghost = mean_of(leak.colours)
    own = above_paper(mean_of(side.colours) - ghost)
    share = 1 - np.clip((own / full_ink - OWN_INK) / (1 - OWN_INK), 0, 1)
    lighter = np.maximum(leak.bare.mean(own) - blur(own, 1), 0)
    share *= np.clip(1 - lighter / (ghost + FAINT * full_ink), 0, 1)
    return leak._replace(colours=[np.multiply(colour, share, dtype=np.float32) for colour in leak.colours])
