"""Simultaneous channels, gathered from sound files or from a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adaptcore.core.errors import InputError
from adaptcore.files import File, audio, memory, tables
from adaptcore.files.audio import Recording
from adaptcore.files.columns import Column
from adaptcore.files.tables import Table

MAX_CHANNELS = 256
MAX_NUMBERS = 128_000_000  # four million rows of 32 channels, or 22 minutes of stereo at 48 kHz
FEWEST_ROWS = 64  # the verdicts need parts to compare
FEWEST_ROWS_PER_CHANNEL = 4


@dataclass(frozen=True, eq=False)
class Channels:
    """`values` has a row for each instant. Sound has a `rate`.

    A table has its `columns`, of which `chosen` became the channels and `axis` holds the time.
    """

    values: np.ndarray
    names: tuple[str, ...]
    notes: tuple[str, ...]
    rate: int | None = None
    columns: tuple[Column, ...] = ()
    chosen: tuple[int, ...] = ()
    axis: Column | None = None


def read(file: File) -> Recording | Table:
    return tables.read_table(file) if tables.is_table(file.name) else audio.load(file)


def names_in(inputs: Sequence[Recording | Table]) -> list[str]:
    """Of all that can be chosen: a table's columns, or every channel of the sounds."""
    names: list[str] = []
    for one in inputs:
        if isinstance(one, Table):
            names += one.names
        elif (count := one.channels.shape[1]) == 1:
            names.append(one.name)
        else:
            names += [f"{one.name}, {i + 1}" if len(inputs) > 1 else f"channel {i + 1}" for i in range(count)]
    return names


def gather_channels(inputs: Sequence[Recording | Table], chosen: Sequence[int] | None = None) -> Channels:
    """One table, or any number of sounds. `chosen` indexes `names_in(inputs)`."""
    sounds = [one for one in inputs if isinstance(one, Recording)]
    if sounds and len(sounds) == len(inputs):
        return _of_sounds(sounds, chosen)
    if len(inputs) != 1 or not isinstance(table := inputs[0], Table):
        raise InputError("Give one table, or one or more sound files.")
    with memory.reserve(8 * len(table) * len(chosen or table.signals)):
        values, chosen = table.select(chosen), table.signals if chosen is None else chosen
    _check_size(table.name, *values.shape)
    axis = None if table.axis is None or table.axis in chosen else table.columns[table.axis]
    notes = table.notes + ((f"The axis is {axis.name}.",) if axis else ())
    return Channels(values, tuple(table.names[i] for i in chosen), notes, None, table.columns, tuple(chosen), axis)


def _of_sounds(sounds: Sequence[Recording], chosen: Sequence[int] | None) -> Channels:
    first, names = sounds[0], names_in(sounds)
    for sound in sounds:
        if sound.rate != first.rate:
            raise InputError(
                f"{first.name} has {first.rate} samples a second and {sound.name} has {sound.rate}. "
                "The channels must be sampled at the same instants, by one recorder."
            )
    if strays := [i + 1 for i in chosen or () if not 0 <= i < len(names)]:
        raise InputError(f"There is no channel {strays[0]}: there are {len(names)}.")
    lengths, picked = {len(sound.channels) for sound in sounds}, range(len(names)) if chosen is None else chosen
    _check_size(", ".join(sound.name for sound in sounds), min(lengths), len(picked))
    notes = [note for sound in sounds for note in sound.notes]
    notes += [f"The lengths differ; the first {min(lengths):,} samples of each are used."] * (len(lengths) > 1)
    values = first.channels
    if len(sounds) > 1 or chosen is not None:
        every = [channel[: min(lengths)] for sound in sounds for channel in sound.channels.T]
        with memory.reserve(values.itemsize * min(lengths) * len(picked)):
            values = np.stack([every[i] for i in picked], axis=1)
    return Channels(values, tuple(names[i] for i in picked), tuple(notes), first.rate)


def _check_size(name: str, rows: int, channels: int) -> None:
    if channels < 2:
        raise InputError(f"{name} gives one channel. Separating takes two or more, recorded at the same time.")
    if channels > MAX_CHANNELS:
        raise InputError(f"{name} gives {channels} channels, and the limit is {MAX_CHANNELS}.")
    if rows * channels > MAX_NUMBERS:
        raise InputError(f"{name} is longer than the limit of {MAX_NUMBERS:,} samples over all channels.")
    if rows < (fewest := max(FEWEST_ROWS, FEWEST_ROWS_PER_CHANNEL * channels)):
        raise InputError(f"{name} has {rows} samples; {channels} channels need at least {fewest}.")
