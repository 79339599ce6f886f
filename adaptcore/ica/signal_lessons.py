"""Lessons on separating signals."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.ica.signal_examples import band_sources, heart_sources
from adaptcore.lab.study import Lesson
from adaptcore.tools.signals.verdicts import Kind


def _likeness(signals: Floats, sources: Floats) -> Floats:
    """[signal, source]: the size of their correlation."""
    return np.abs(np.corrcoef(signals.T, sources.T)[: signals.shape[1], signals.shape[1] :])


LESSONS = (
    Lesson(
        "Find the child's heartbeat",
        "Can a faint heartbeat be heard beneath a strong one?",
        {"drop": (1, 2, 4), "stop": 0.5},
        "Without the mother's heart, the noise and the hum, every electrode shows the child's quicker beat.",
        lambda r: _likeness(r.found.cleaned(r.dropped), heart_sources())[:, 1].min() > 0.99,
    ),
    Lesson(
        "Take a band apart",
        "Three microphones each hear all three instruments. Can each be heard alone?",
        {"example": "band"},
        "Each component is one instrument. Listen to them below the chart.",
        lambda r: r.ok and _likeness(r.found.components(), band_sources()).max(axis=0).min() > 0.99,
    ),
    Lesson(
        "Move the microphones apart",
        "What if each microphone hears the farther instrument a millisecond late?",
        {"example": "apart"},
        "No weighted sum of the channels can cancel a delayed copy, so the components stay mixed.",
        lambda r: (
            all(verdict.kind == Kind.DELAYED for verdict in r.found.verdicts)
            and _likeness(r.found.components(), band_sources()).max() < 0.95
        ),
    ),
)
