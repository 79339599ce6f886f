"""identify_system: the echo path between two recordings, with every scale taken from the data."""

from dataclasses import dataclass

import numpy as np

from adaptcore.core import checks
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.progress import Listener, watch
from adaptcore.files import audio

MAX_TAPS = 4096


@dataclass(frozen=True)
class Identification:
    """recorded ≈ impulse_response * (played, delayed by `delay`) + residual.

    Attributes:
        impulse_response: n_taps long; tap 0 comes `delay` samples after the input. Zero if unrelated.
        delay: in samples of the recording. Negative if the recording started after the playback.
        residual: the recording less the echo.
        echo_reduction_db: recording over residual, while there is input, and leaving out clicks.
        related: False if the recording holds no echo of what was played.
        rate: the recording's sample rate, if it came from a file.
        verdict, notes: all this in words, and what was done to the inputs.
    """

    impulse_response: Floats
    delay: int
    recorded: Floats
    residual: Floats
    echo_reduction_db: float
    related: bool
    rate: int | None
    verdict: str
    notes: list[str]


def identify_system(
    x: audio.Source, d: audio.Source, n_taps: int = 128, progress: Listener | None = None
) -> Identification:
    """Find the path from what was played, `x`, to what was recorded, `d`.

    Each is a path, a binary file or an array. Clicks and bursts in the recording are ignored.
    `progress` is called with (fraction, stage); an exception from it stops the work.
    """
    from adaptcore.tools.echo.short_path import cancel_echo  # here, so that the app starts without SciPy

    n_taps = checks.integer("n_taps", n_taps, 1, MAX_TAPS)
    played, recorded = audio.as_sound(x, "x"), audio.as_sound(d, "d")
    source, notes = _at_recording_rate(played, recorded)
    for name, samples in ((played.name, source), (recorded.name, recorded.samples)):
        if samples.size < 4 * n_taps:
            raise InputError(f"{name} has {samples.size} samples; {n_taps} taps need at least {4 * n_taps}.")
        if np.ptp(samples) == 0:
            raise InputError(f"{name} is silent.")

    x_unit, d_unit = np.abs(source).max(), np.abs(recorded.samples).max()
    with watch(progress):
        taps, delay, residual, reduction, remarks = cancel_echo(source / x_unit, recorded.samples / d_unit, n_taps)
    related, rate = bool(taps.any()), recorded.rate
    peak = delay + int(np.abs(taps).argmax())
    when = f"{peak} samples" + (f" ({1000 * peak / rate:.1f} ms)" if rate else "")
    verdict = (
        f"The echo fell by {reduction:.1f} dB. It is strongest after {when}. "
        f"The response starts at sample {delay}, and {np.count_nonzero(taps)} of its {n_taps} taps are non-zero."
    )
    if not related:
        verdict = f"{played.name} and {recorded.name} are unrelated: the recording holds no echo of what was played."
    return Identification(
        taps * d_unit / x_unit,
        delay,
        recorded.samples,
        residual * d_unit,
        reduction,
        related,
        rate,
        verdict,
        notes + remarks,
    )


def _at_recording_rate(played: audio.Sound, recorded: audio.Sound) -> tuple[Floats, list[str]]:
    samples, notes = played.samples, [*played.notes, *recorded.notes]
    if played.rate and recorded.rate and played.rate != recorded.rate:
        samples = audio.resample(played, recorded.rate)
        notes.append(f"{played.name} was resampled from {played.rate} Hz to the recording's {recorded.rate} Hz.")
    if samples.size != recorded.samples.size:
        notes.append(
            f"The lengths differ ({samples.size:,} and {recorded.samples.size:,} samples); the overlap is used."
        )
    return samples, notes
