"""What an identification found, in plain words."""

from typing import TYPE_CHECKING

import numpy as np

from adaptcore.tools.echo.inputs import Signal

if TYPE_CHECKING:
    from adaptcore.tools.echo.cancel import Cancellation

POOR_DB = 6.0  # a smaller reduction is hardly worth having
MODEST_DB = 15.0  # a smaller figure is often set by what else the recording holds
NARROW = 0.8  # of the recording's band; every converter loses the last tenth
UNEQUAL = 0.005  # of the recording's length
MOST_JUMPS = 3  # that are listed


def _span(samples: float, rate: int | None) -> str:
    return f"{1000 * samples / rate:.1f} ms" if rate else f"{samples:.0f} samples"


def on_inputs(played: Signal, recorded: Signal, step: float, length: int, rate: int | None) -> list[str]:
    notes, count = [], len(recorded.samples)
    if step != 1:
        rates = f"from {step * rate:.0f} Hz to the recording's {rate} Hz" if rate else "to the recording's times"
        notes.append(f"{played.name} was resampled {rates}.")
    if abs(length - count) > UNEQUAL * count:
        notes.append(f"The lengths differ ({length:,} and {count:,} samples); the overlap is used.")
    return notes


def on_echo(found: "Cancellation", strongest: int, played: str, recorded: str, rate: int | None) -> str:
    (taps, delay), reduction = found.response, found.energies.reduction_db
    length, when = taps.shape[1], f"{abs(strongest)} samples" + (f" ({_span(abs(strongest), rate)})" if rate else "")
    words = [
        f"The echo fell by {reduction:.1f} dB{', or more if noise or a talker hides it' * (reduction < MODEST_DB)}."
    ]
    if found.swapped:
        otherwise = ", unless the recording began after the playback" * (strongest < 0)
        words.insert(0, f"{played} and {recorded} look swapped{otherwise}. Try them the other way round.")
    if strongest >= 0:
        words.append(f"It is strongest after {when}.")
    else:
        words.append(
            f"It is strongest {when} before its sound" + ("." if found.swapped else ": the recording began late.")
        )
    if len(taps) > 1:
        words.append(f"Each of the {len(taps)} channels has its own response of {length} taps, from sample {delay}.")
    elif taps.all():
        words.append(f"The response starts at sample {delay}, and has {length} taps.")
    else:
        words.append(
            f"The response starts at sample {delay}, and {np.count_nonzero(taps)} of its {length} taps are non-zero."
        )
    return " ".join(words)


def on_path(found: "Cancellation", played: str, step: float, rate: int | None) -> list[str]:
    notes, alignment = [], found.alignment
    if alignment and alignment.drift:
        ppm, change = 1e6 * abs(alignment.drift), "grows" if alignment.drift > 0 else "shrinks"
        notes.append(f"The delay {change} steadily, as when two clocks drift {ppm:.0f} ppm apart. This was corrected.")
    if jumps := alignment and alignment.jumps:
        listed = [
            f"{'up' if size > 0 else 'down'} by {_span(abs(size), rate)} at "
            + (f"{jump_at / rate:.1f} s" if rate else f"sample {jump_at}")
            for jump_at, size in jumps[:MOST_JUMPS]
        ]
        more = [f"and {len(jumps) - MOST_JUMPS} more"] * (len(jumps) > MOST_JUMPS)
        notes.append(f"The delay jumps {', '.join(listed + more)}. This was followed.")
    if alignment and found.moving:
        notes.append(
            "No fixed response fits the whole recording, so the residual follows the changes. "
            "The response fits only a part of it."
        )
    if (share := min(found.played_share, step)) < NARROW:
        top = f"{share * rate / 2000:.1f} kHz" if rate else f"{share / 2:.2f} of the sample rate"
        notes.append(
            f"{played} holds almost nothing above {top}, so the response is known only in the band below that."
        )
    if found.open_length_db:
        taps = found.response.taps.shape[1]
        notes.append(
            f"With the length left automatic, not {taps} taps, the echo falls by {found.open_length_db:.1f} dB."
        )
    return notes
