"""What can honestly be said of each component, and of them all."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from adaptcore.core.ica.estimator import FastICA
from adaptcore.tools.signals import evidence
from adaptcore.tools.signals.channels import Channels

LEAST_AGREEMENT = 0.97  # what differs between two fits is then 12 dB below the component
SURELY_NOT_GAUSSIAN = 5.5  # standard errors: the fit seeks them out, and reaches 4 on one short noise in fifty
MOST_SHARED = 0.03  # a leak at −15 dB
MOST_LOCKED = 0.003  # lower, since this sees only the moments at which the leak dominates
WEAK_LINK = 0.5  # of both ends' strongest; a weaker one is a leak between two groups, and does not join them
OUT_OF_PHASE = 0.15  # of what is shared; a delay of one sample in speech at 16 kHz gives a fifth
MOST_FOR_ECHOES = 8  # channels; the search for far echoes takes a transform for each pair


class Kind(StrEnum):
    CLEAR = "clear"
    UNSETTLED = "not converged"
    NOISE = "noise-like"
    DELAYED = "delayed"
    UNSTABLE = "unstable"
    LINKED = "linked"


_DOUBTS = {
    Kind.DELAYED: "still mixed because of delays. The channels hear a sound at different times, as with microphones "
    "apart, echoes or a late start, and no weighted sum of channels can undo that",
    Kind.NOISE: "too like Gaussian noise to be told apart",
    Kind.UNSTABLE: "not found again from half of the recording; a longer one or fewer components may help",
    Kind.UNSETTLED: "not converged",
}


class Verdict(NamedTuple):
    """`agreement` is the correlation with which the component is found again from half of the recording."""

    kind: Kind
    reason: str
    agreement: float


def judge(ica: FastICA, channels: Channels) -> tuple[list[Verdict], str]:
    """Each component's verdict, and a summary."""
    values, sound = channels.values, channels.rate is not None
    parts = evidence.excerpts(lambda rows: ica.transform(values[rows]), len(values), len(ica.components_))
    agreement = evidence.agreement(parts)
    gaussian = ica.gaussian_ | (np.abs(ica.non_gaussianity_) < SURELY_NOT_GAUSSIAN) | evidence.gaussian(parts)
    linked, delayed = _links(ica, channels, parts, agreement < LEAST_AGREEMENT)

    def finding(i: int) -> tuple[Kind, str]:
        # In a table, delays are seldom a fault of the recording: a heartbeat, say, reaches the skin in several phases.
        if sound and delayed[i].any():
            return Kind.DELAYED, f"It shares a signal with {_numbered(delayed[i])}, at a delay."
        if gaussian[i] and gaussian.sum() > 1:
            return Kind.NOISE, "Like at least one other, it could be Gaussian noise; any blend of those fits as well."
        if not ica.settled_[i]:
            return Kind.UNSETTLED, "It was still changing when the search ended."
        if agreement[i] < LEAST_AGREEMENT:
            return Kind.UNSTABLE, "It comes out differently from half of the recording."
        if linked[i].any():
            return Kind.LINKED, f"It shares a signal with {_numbered(linked[i])}."
        if gaussian[i]:
            return Kind.CLEAR, "It could be Gaussian noise: it is what the other components leave."
        return Kind.CLEAR, "It is found again from half of the recording, and shares little with the others."

    verdicts = [Verdict(*finding(i), float(agreement[i])) for i in range(len(parts))]
    return verdicts, _summary(np.array([verdict.kind for verdict in verdicts]), linked, delayed)


def _links(ica: FastICA, channels: Channels, parts: np.ndarray, unstable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs of components share a signal, and which of those do so at a delay."""
    shared, values = evidence.sharing(parts), channels.values
    strength = np.max([shared.filtered / MOST_SHARED, shared.together / MOST_SHARED, shared.locked / MOST_LOCKED], 0)
    strongest = strength.max(axis=1)
    linked = (strength > 1) & (strength >= WEAK_LINK * np.minimum.outer(strongest, strongest))
    delayed = linked & (shared.filtered > MOST_SHARED) & (shared.delayed > OUT_OF_PHASE * shared.filtered)
    if values.shape[1] <= MOST_FOR_ECHOES:
        middle = values[max(0, len(values) - evidence.MOST_SAMPLES) // 2 :][: evidence.MOST_SAMPLES]
        delayed |= evidence.far_echoes(ica.transform(middle).T)
        # Delays that mirror each other cancel in the phases, so the doubt that they cause is explained apart.
        doubted = linked.any(axis=1) | unstable
        if channels.rate and doubted.any() and evidence.out_of_step(middle.T):
            delayed |= np.outer(doubted, doubted) & ~np.eye(len(parts), dtype=bool)
    return linked | delayed, delayed


def _summary(kinds: np.ndarray, linked: np.ndarray, delayed: np.ndarray) -> str:
    clear, count = kinds == Kind.CLEAR, len(kinds)
    if clear.all():
        return f"{'Both' if count == 2 else f'All {count}'} components are clear."
    opening = "Doubtful: no component stands clear of the others."
    if clear.any():
        opening = f"Partly doubtful: of {count}, {_numbered(clear)} {'is' if clear.sum() == 1 else 'are'} clear."
    groups = [
        f"{_numbered(group).capitalize()} share a signal"
        + (" at a delay" if delayed[group].any() else ", as with more sources than channels")
        + ": drop or keep them together."
        for group in _groups(linked)
        if Kind.LINKED in kinds[group]
    ]
    doubts = [f"{_numbered(kinds == kind).capitalize()}: {text}." for kind, text in _DOUBTS.items() if kind in kinds]
    return " ".join([opening, *groups, *doubts])


def _groups(linked: np.ndarray) -> np.ndarray:
    """A row for each set of components that links connect, in the order of their first members."""
    reached = np.linalg.matrix_power(linked | np.eye(len(linked), dtype=bool), len(linked))
    return np.unique(reached, axis=0)[::-1]


def _numbered(chosen: Iterable[bool], most: int = 6) -> str:
    numbers = [str(i + 1) for i, yes in enumerate(chosen) if yes]
    *others, last = numbers if len(numbers) <= most else [*numbers[: most - 1], f"{len(numbers) - most + 1} more"]
    return f"components {', '.join(others)} and {last}" if others else f"component {last}"
