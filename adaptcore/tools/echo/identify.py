"""identify_system: the echo path between two recordings, with the length and the method taken from the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from adaptcore.core import checks, threads
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.progress import Listener, report, watch
from adaptcore.files import memory
from adaptcore.tools.echo import inputs, verdict
from adaptcore.tools.echo.inputs import Signal

if TYPE_CHECKING:
    from adaptcore.tools.echo.cancel import Cancellation

MAX_TAPS = 4096
MAX_CHANNELS = 6  # that were played
MAX_WORK = 800_000_000  # samples at the recording's rate × channels²: 69 minutes of stereo at 48 kHz
MAX_LENGTH = MAX_WORK // 4
FEWEST_SAMPLES, FEWEST_FOR_SEVERAL = 32, 4096  # only the bands take several channels, and they need more
HOP_SECONDS, HOPS = 0.016, (8, 16, 32, 64, 128, 256, 384, 512, 768, 1536)  # samples; these transform quickly
USUAL_RATE, LOWEST_RATE = 16_000, 8000  # the first is assumed for an array, and the second for anything slower
FEWEST_HOPS = 128  # a brief recording gets shorter ones
PIECE_BYTES = 350_000  # for each sample of a hop and each channel, while a piece is worked on
SHORT_BYTES = 300  # for each sample of the excerpt that a short path is learnt from


class OverTime(NamedTuple):
    """About every 64 ms: the sample, the level of the echo and of what is left of it, and the delay."""

    sample: Floats
    echo_db: Floats
    left_db: Floats
    delay: Floats


@dataclass(frozen=True)
class Identification:
    """recorded ≈ impulse_response * (played, delayed by `delay`) + residual. Times are in samples of the recording.

    Attributes:
        impulse_response: tap 0 comes `delay` samples after the input. It has a column for each channel, if several
            different ones were played. Zero if unrelated.
        delay: at the start. Negative if the recording started after the playback.
        residual: the recording less the echo.
        echo_reduction_db: the echo's energy over what is left of it. An estimate, which errs low.
        related: False if the recording holds no echo of what was played.
        fixed: True if the residual comes from this one response; False if it follows the path through time.
        drift_ppm: by how many samples in a million the delay grows.
        jumps: the sample and the size of each jump in the delay.
        swapped: the two look as if they were given in the wrong order.
        rate: the recording's sample rate, if known.
        verdict, notes: all this in words, and what was done to the inputs.
    """

    impulse_response: Floats
    delay: int
    recorded: np.ndarray
    residual: np.ndarray
    echo_reduction_db: float
    related: bool
    rate: int | None
    verdict: str
    notes: list[str]
    over_time: OverTime
    fixed: bool = True
    drift_ppm: float = 0.0
    jumps: tuple[tuple[int, float], ...] = ()
    swapped: bool = False


def identify_system(
    x: inputs.Source,
    d: inputs.Source | None = None,
    n_taps: int | None = None,
    progress: Listener | None = None,
    *,
    rate: int | None = None,
    columns: Sequence[int | str] = (),
) -> Identification:
    """Find the path from what was played, `x`, to what was recorded, `d`, and remove the echo.

    Each is a sound file, a table or an array. Clicks and a talker near the microphone are ignored, and kept.

    Args:
        d: leave it out if `x` holds both, as two channels or columns.
        n_taps: the response's length. By default the data decide.
        progress: is called with (fraction, stage); an exception from it stops the work.
        rate: the sample rate of an array or a table, in Hz.
        columns: those of a single `x` to use, by name or number from 1: the input, and last the output.
    """
    from adaptcore.tools.echo.cancel import Canceller, Track  # here, so that the app starts without SciPy

    n_taps = None if n_taps is None else checks.integer("n_taps", n_taps, 1, MAX_TAPS)
    rate = None if rate is None else checks.integer("rate", rate, 1)
    with watch(progress):
        played, recorded = inputs.read_pair(x, d, columns)
        paces = [one.rate or rate or one.pace for one in (played, recorded)]
        step = paces[0] / paces[1] if paces[0] and paces[1] else 1.0
        step, rate = 1.0 if np.isclose(step, 1, rtol=1e-6) else step, recorded.rate or rate
        _check(played, recorded, step, n_taps)
        hop = _hop(rate, len(recorded.samples))
        with memory.reserve(_peak_bytes(played, recorded, step, hop)):
            played, recorded = inputs.distinct_channels(played), inputs.one_channel(recorded)
            source, heard = Track.of(played.samples, step), Track.of(recorded.samples)
            residual = np.empty(len(heard), recorded.samples.dtype)
            found = Canceller(source, heard, hop, residual).run(n_taps)
        report(1.0, "Done")
    notes = [*played.notes, *recorded.notes, *verdict.on_inputs(played, recorded, step, len(source), rate)]
    if found is None:
        return _unrelated(played, recorded, n_taps, rate, notes)
    return _described(found, played, recorded, residual, (source.unit, heard.unit), step, rate, notes)


def _check(played: Signal, recorded: Signal, step: float, n_taps: int | None) -> None:
    channels = played.samples.shape[1]
    needs = [(4 * n_taps, f"{n_taps} taps need") if n_taps else (FEWEST_SAMPLES, "a response needs")]
    needed, who = max(needs + [(FEWEST_FOR_SEVERAL, "several inputs need")] * (channels > 1))
    if channels > MAX_CHANNELS:
        raise InputError(f"{played.name} has {channels} channels, and the limit is {MAX_CHANNELS}.")
    most = min(MAX_LENGTH, MAX_WORK // channels**2)
    for one, length in ((played, round(len(played.samples) / step)), (recorded, len(recorded.samples))):
        if length > most:
            raise InputError(f"{one.name} is longer than the limit of {most:,} samples at the recording's rate.")
        if length < needed:
            raise InputError(f"{one.name} has {length} samples; {who} at least {needed}.")
        if all(channel.min() == channel.max() for channel in one.samples.T):
            raise InputError(f"{one.name} is silent.")


def _hop(rate: int | None, length: int) -> int:
    wanted = min(HOP_SECONDS * max(rate or USUAL_RATE, LOWEST_RATE), length / FEWEST_HOPS)
    return min(HOPS, key=lambda hop: abs(hop - wanted))


def _peak_bytes(played: Signal, recorded: Signal, step: float, hop: int) -> float:
    """The residual, or the two whitened signals before it; a mix of the channels; and the pieces in work."""
    length, (count, channels) = max(len(played.samples) / step, len(recorded.samples)), recorded.samples.shape
    whole = max(4 * length, count * recorded.samples.itemsize) + (channels > 1) * count * recorded.samples.itemsize
    pieces = min(threads.WORKERS, count / (1024 * hop))
    bands = (0.2 + pieces) * PIECE_BYTES * hop * played.samples.shape[1]
    return whole + max(bands, SHORT_BYTES * min(length, 2**20))


def _unrelated(
    played: Signal, recorded: Signal, n_taps: int | None, rate: int | None, notes: list[str]
) -> Identification:
    samples, nothing = recorded.samples[:, 0], OverTime(*np.empty((4, 0)))
    words = f"{played.name} and {recorded.name} are unrelated: the recording holds no echo of what was played."
    return Identification(np.zeros(n_taps or 1), 0, samples, samples.copy(), 0.0, False, rate, words, notes, nothing)


def _described(
    found: "Cancellation",
    played: Signal,
    recorded: Signal,
    residual: np.ndarray,
    units: tuple[float, float],
    step: float,
    rate: int | None,
    notes: list[str],
) -> Identification:
    (taps, delay), energies, alignment = found.response, found.energies, found.alignment
    strongest = delay + int((taps**2).sum(axis=0).argmax())
    delays = alignment.delay_at(energies.times) if alignment else np.full(energies.times.size, float(strongest))
    echo_db, left_db = (
        10 * np.log10(energy + 1e-12 * energies.echo.max()) + 20 * np.log10(units[1]) for energy in energies[1:]
    )
    return Identification(
        impulse_response=(taps[0] if len(taps) == 1 else taps.T) * (units[1] / units[0]),
        delay=delay,
        recorded=recorded.samples[:, 0],
        residual=residual,
        echo_reduction_db=energies.reduction_db,
        related=True,
        rate=rate,
        verdict=verdict.on_echo(found, strongest, played.name, recorded.name, rate),
        notes=notes + verdict.on_path(found, played.name, step, rate),
        over_time=OverTime(energies.times, echo_db, left_db, delays),
        fixed=alignment is None,
        drift_ppm=1e6 * alignment.drift if alignment else 0.0,
        jumps=alignment.jumps if alignment else (),
        swapped=found.swapped,
    )
