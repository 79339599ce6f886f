"""What was played and what was recorded, from sounds, tables or arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.files import audio, is_file, read_file, tables
from adaptcore.tools.echo import stft

COPY = 1e-5  # of its power: a channel that differs from another by less holds nothing new
CANCELLED = 0.1  # of the power that the loudest channel alone would give their mean
BLOCK = 2**18  # samples that are widened to double precision at once

Source = audio.Source | audio.Recording | tables.Table


@dataclass(frozen=True, eq=False)
class Signal:
    """`samples` has a column for each channel. A table has a `pace`, in rows to a unit of its time, but no `rate`."""

    samples: np.ndarray
    name: str
    rate: int | None
    pace: float | None
    notes: tuple[str, ...]

    def with_samples(self, samples: np.ndarray, note: str) -> "Signal":
        return replace(self, samples=samples, notes=(*self.notes, note))


def read(source: Source, name: str = "The file") -> audio.Recording | tables.Table:
    if isinstance(source, tables.Table):
        return source
    if is_file(source):
        source = read_file(source, name)
        if tables.is_table(source.name):
            return tables.read_table(source)
    return audio.load(source, name)


def _whole(source: audio.Recording | tables.Table) -> Signal:
    if isinstance(source, tables.Table):
        return Signal(source.select(), source.name, None, source.rate, source.notes)
    return Signal(source.channels, source.name, source.rate, source.rate, source.notes)


def _halves(source: audio.Recording | tables.Table, columns: Sequence[int | str]) -> tuple[Signal, Signal]:
    """The last of the columns is the output. They are counted from 1."""
    if isinstance(source, tables.Table):
        kind, chosen = "column", [source.index(str(column)) for column in columns] or list(source.signals)
        labels = [f"{source.names[i]} of {source.name}" for i in chosen]
    else:
        kind, numbers = "channel", [str(i + 1) for i in range(source.channels.shape[1])]
        if strays := [column for column in columns if str(column) not in numbers]:
            raise InputError(f"{source.name} has no channel {strays[0]}: it has {len(numbers)}.")
        chosen = [int(number) - 1 for number in columns or numbers]
        labels = [f"channel {i + 1} of {source.name}" for i in chosen]
    if columns and not 2 <= len(chosen) == len(set(chosen)):
        raise InputError(f"Choose two or more different {kind}s of {source.name}: the input, and last the output.")
    if len(chosen) < 2:
        raise InputError(
            f"Two recordings are needed, what was played and what was recorded, or one file with a {kind} for each. "
            f"{source.name} holds {'only one' if chosen else 'none'}."
        )
    if len(chosen) > 2 and not columns:
        raise InputError(f"{source.name} has {len(chosen)} {kind}s. Choose the input, and then the output.")
    played, note = " and ".join(labels[:-1]), f"The input is {' and '.join(labels[:-1])}, and the output {labels[-1]}."
    if isinstance(source, tables.Table):
        x, d, rate = source.select(chosen[:-1]), source.select(chosen[-1:]), None
    else:  # views where possible: an hour is large
        x = source.channels[:, chosen[0], None] if len(chosen) == 2 else source.channels[:, chosen[:-1]]
        d, rate = source.channels[:, chosen[-1], None], source.rate
    return Signal(x, played, rate, None, (*source.notes, note)), Signal(d, labels[-1], rate, None, ())


def read_pair(x: Source, d: Source | None, columns: Sequence[int | str]) -> tuple[Signal, Signal]:
    if d is None:
        return _halves(read(x, "x"), columns)
    if columns:
        raise InputError("Columns are chosen only within one file that holds both the input and the output.")
    return _whole(read(x, "x")), _whole(read(d, "d"))


def _products(samples: np.ndarray) -> np.ndarray:
    """The sums of the channels' products, at unit size."""
    unit = max(float(samples.max()), -float(samples.min())) or 1.0
    blocks = (samples[start:stop].astype(float) / unit for start, stop in stft.pieces(len(samples), BLOCK))
    return np.sum([block.T @ block for block in blocks], axis=0)


def distinct_channels(played: Signal) -> Signal:
    """Mono that was saved as stereo has one path, not two."""
    if (count := played.samples.shape[1]) == 1:
        return played
    products = _products(played.samples)
    power = products.diagonal()
    loudest = int(power.argmax())
    if (power * power[loudest] - products[loudest] ** 2 > COPY * power[loudest] ** 2).any():
        return played
    note = f"The {count} channels of {played.name} hold one sound, so the response is to channel {loudest + 1}."
    return played.with_samples(played.samples[:, loudest, None], note)


def one_channel(recorded: Signal) -> Signal:
    if (count := recorded.samples.shape[1]) == 1:
        return recorded
    products = _products(recorded.samples)
    loudest = int(products.diagonal().argmax())
    if products.sum() < CANCELLED * products[loudest, loudest]:
        note = f"The {count} channels of {recorded.name} cancel each other, so only the loudest is used."
        return recorded.with_samples(recorded.samples[:, loudest, None], note)
    note = f"The {count} channels of {recorded.name} were averaged."
    return recorded.with_samples(recorded.samples.mean(axis=1, keepdims=True), note)
