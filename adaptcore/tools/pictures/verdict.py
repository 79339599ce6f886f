"""A separation in words, for a photographer: whether to trust it, and what was done to the shots."""

import math

import numpy as np

from adaptcore.tools.pictures import alignment, geometry
from adaptcore.tools.pictures.drifts import Drift
from adaptcore.tools.pictures.fades import Fade
from adaptcore.tools.pictures.fitting import RELIABLE_DB, Fit
from adaptcore.tools.pictures.flaws import Flaws
from adaptcore.tools.pictures.mixture import Mixture
from adaptcore.tools.pictures.stack import Layer

NOTICED = alignment.Motion(right=0.05, down=0.05, degrees=0.05, zoom=0.001)  # less would be printed as none

SAME_PICTURE = (
    "carry the same picture, or are too alike to tell apart, so there is nothing to separate. "
    "Change the polariser or the light more between the shots."
)
CAUSES = {
    "alike": "the shots are too alike, which magnifies their faults; change the polariser or the light more",
    "burnt": "ghosts may remain, probably because highlights are burnt out in some shots; try a shorter exposure",
    "grain": "the outputs are grainy, probably because one scene is faint; try a lower ISO, or less compression",
    "even": "ghosts may remain, probably because the scenes resemble each other; try shots that differ more",
    "displaced": "ghosts may remain, probably because a scene moved between the shots; try a tripod",
    "focus": "ghosts may remain, probably because the focus changed between the shots; try manual focus",
    "uneven": "ghosts may remain, probably because the balance of the scenes varies across the frame, as an uneven "
    "reflection or changed tones make it; try a tighter crop, and no HDR or filters",
    "tone": "ghosts may remain, probably because the tones were changed; try 16-bit exports without HDR or filters",
    "local": "ghosts may remain in places, probably because something moved there or its light changed; "
    "try again with all held still",
    "hidden": "one scene has too little detail to show whether its ghost is gone; try a crop with more of its edges",
    "leftover": "the shots differ by more than these scenes explain; try setting a higher number of scenes",
}
SAME_CAUSE = {"rounding": "grain", "fading": "hidden", "unfollowed": "uneven", "followed": "uneven"}
# These pass for other flaws too, so this share of the worst one names them.
TELLING_SHARES = {"burnt": 0.3, "grain": 0.05, "focus": 0.2}
LOCAL_LEAD = 20.0  # every flaw shows in places too, so a local change is named if it is this many times all the rest


def listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


def nothing_mixed(unrelated: list[int], names: list[str]) -> str:
    if len(unrelated) < len(names):
        return f"{names[unrelated[0]]} shares no detail with the others, so it is no mixture of their scenes: omit it."
    return (
        "Nothing is mixed here: these pictures share no detail, so they are not mixtures of the same scenes; "
        "use shots that each show both scenes."
    )


def sentence(fit: Fit, flaws: Flaws) -> str:
    if flaws.clarity_db < RELIABLE_DB:
        return f"Doubtful: {CAUSES[_cause(fit, flaws)]}."
    if not fit.learnt.converged:
        return "Not converged: the search did not settle, so do not rely on these outputs; try another seed."
    return "Looks reliable: little ghosting or grain was found in the outputs."


def _cause(fit: Fit, flaws: Flaws) -> str:
    if fit.alike:
        return "alike"
    powers = flaws.worst
    local, rest, enough = powers.pop("local"), sum(powers.values()), 10 ** (-RELIABLE_DB / 10)
    causes = {
        cause: sum(power for kind, power in powers.items() if SAME_CAUSE.get(kind, kind) == cause) for cause in CAUSES
    }
    if rest < enough or (local > LOCAL_LEAD * rest and max(causes["burnt"], causes["grain"]) < enough):
        return "local"
    worst = max(causes, key=causes.__getitem__)
    return next((cause for cause, share in TELLING_SHARES.items() if causes[cause] > share * causes[worst]), worst)


def motion(layer: Layer, first: Layer) -> alignment.Motion:
    """In the pixels of the files."""
    found, scale = alignment.describe(layer.warp, first.shape, layer.shape), layer.picture.scale
    zoom = found.zoom * scale / first.picture.scale
    return alignment.Motion(found.right * scale, found.down * scale, found.degrees, zoom)


def notes(layers: list[Layer], mixture: Mixture, unseen: float) -> list[str]:
    """What was done. `unseen` is the share of the frame that some shot misses."""
    names, (_, scenes, count) = [layer.picture.name for layer in layers], mixture.W.shape
    told = [note for layer in layers for note in layer.picture.notes]
    if len({layer.picture.pixels.ndim for layer in layers}) > 1:
        told.append("Some of the pictures are grey, so all are treated as grey.")
    for layer, name in zip(layers, names, strict=True):
        if lay := _in_words(motion(layer, layers[0])):
            told.append(f"{name} was aligned to the first picture: its scene lay {lay}.")
    if unseen:
        told.append(
            f"A margin of {unseen:.1%} of the frame is missing from some picture, and repeats the nearest pixels."
        )
    if scenes < count:
        told.append(f"The {count} shots were unmixed into {scenes} scenes.")
    if mixture.linear:
        told.append("The scenes were taken to add as light, before the camera's tone curve.")
    if mixture.by_colour:
        told.append("Each colour was unmixed apart, as after a change of white balance.")
    told += [
        f"{names[one.clipped]} is burnt out in {one.share:.1%} of the frame, where the outputs are an estimate."
        for one in mixture.highlights
    ]
    return told + _repair_notes(mixture.repair, layers)


def _repair_notes(repair: Drift | Fade | None, layers: list[Layer]) -> list[str]:
    if isinstance(repair, Drift):
        to_frame = geometry.to_frame(layers[0].shape)
        one, other = (
            motion(Layer(layers[1].picture, warp=layers[1].warp @ np.linalg.inv(to_frame) @ warp @ to_frame), layers[0])
            for warp in repair.warps
        )
        apart = math.hypot(one.right - other.right, one.down - other.down)
        return [f"The scenes moved {apart:.1f} px against each other between the shots, and each was followed."]
    return ["The balance of the scenes varies across the frame, and was followed."] if repair else []


def _in_words(motion: alignment.Motion) -> str:
    parts = []
    if abs(motion.right) >= NOTICED.right or abs(motion.down) >= NOTICED.down:
        sideways, upright = "right" if motion.right > 0 else "left", "down" if motion.down > 0 else "up"
        parts.append(f"{abs(motion.right):.1f} px {sideways} and {abs(motion.down):.1f} px {upright}")
    if abs(motion.degrees) >= NOTICED.degrees:
        parts.append(f"turned {motion.degrees:.1f}°")
    if abs(motion.zoom - 1) >= NOTICED.zoom:
        parts.append(f"at {motion.zoom:.1%} of the size")
    return ", ".join(parts)
