"""Independent components of sound or of a table's columns, and the channels without some of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica.estimator import FastICA
from adaptcore.core.ica.whitening import Whitened
from adaptcore.files import audio, memory, tables
from adaptcore.files.columns import Column
from adaptcore.tools.signals import verdicts
from adaptcore.tools.signals.channels import Channels
from adaptcore.tools.signals.verdicts import Kind, Verdict

Signal = Callable[[slice], Floats]  # some rows of a signal with several columns

BLOCK = 2**20  # numbers made at a time
UNMIXED = 0.99  # of a channel's variance in one component
PEAK = 0.9  # of a component as sound, whose own scale means nothing
DIGITS = 7  # written in a table, counted from the size of a column's variation
_EVIDENCE_BYTES = 200_000_000
_CSV_BYTES = 14  # a number


@dataclass(frozen=True, eq=False)
class Separation:
    """components = (values − mean) @ unmixing.T, at unit variance and strongest first; `mixing` leads back.

    Only these matrices are kept. Signals are made from them for the rows that are asked for.
    """

    channels: Channels
    mean: Floats
    unmixing: Floats
    mixing: Floats
    deviations: Floats
    verdicts: Sequence[Verdict]
    summary: str

    @property
    def reliable(self) -> bool:
        return all(verdict.kind == Kind.CLEAR for verdict in self.verdicts)

    @property
    def shares(self) -> Floats:
        """[channel, component]: the share of the channel's variance that is the component's."""
        return _shares(self.mixing, self.deviations)

    def components(self, rows: slice = slice(None)) -> Floats:
        return (self.channels.values[rows] - self.mean) @ self.unmixing.T

    def cleaned(self, dropped: Sequence[int], rows: slice = slice(None)) -> Floats:
        """The channels less these components. Whatever no component holds stays."""
        values, gone = self.channels.values[rows], list(dropped)
        return values - ((values - self.mean) @ self.unmixing[gone].T) @ self.mixing[:, gone].T

    def blocks(self, multiple: int = 1) -> Iterator[slice]:
        length, width = self.channels.values.shape
        step = max(1, BLOCK // width // multiple) * multiple
        return (slice(start, start + step) for start in range(0, length, step))

    def files(self, dropped: Sequence[int]) -> dict[str, Callable[[], bytes]]:
        """Each is made on demand."""
        files: dict[str, Callable[[], bytes]]
        if self.channels.rate is None:
            files = {"sources.csv": self._sources_csv, "cleaned.csv": partial(self._cleaned_csv, dropped)}
        else:
            files = {f"source-{i + 1}.wav": partial(self._source_wav, i) for i in range(len(self.unmixing))}
            files["cleaned.wav"] = partial(self._wav, partial(self.cleaned, dropped), len(self.mean))
        return {name: make for name, make in files.items() if dropped or not name.startswith("cleaned")}

    def _source_wav(self, index: int) -> bytes:
        def source(rows: slice) -> Floats:
            return (self.channels.values[rows] - self.mean) @ self.unmixing[[index]].T

        gain = PEAK / max(np.abs(source(rows)).max() for rows in self.blocks())
        return self._wav(lambda rows: gain * source(rows), 1)

    def _wav(self, signal: Signal, width: int) -> bytes:
        with memory.reserve(2 * 4 * width * len(self.channels.values)):  # float32 samples, and the file
            samples = np.empty((len(self.channels.values), width), np.float32)
            for rows in self.blocks():
                samples[rows] = signal(rows)
            return audio.encode(samples, self.channels.rate or 1)

    def _sources_csv(self) -> bytes:
        axis = [self.channels.axis] if self.channels.axis else []
        names = [column.name for column in axis] + [f"source-{i + 1}" for i in range(len(self.unmixing))]
        return self._csv(names, lambda rows: [*_cells(axis, rows), *self.components(rows).round(DIGITS).T])

    def _cleaned_csv(self, dropped: Sequence[int]) -> bytes:
        """The whole table, with the channels replaced."""
        columns = self.channels.columns
        decimals = (DIGITS - np.floor(np.log10(np.where(self.deviations > 0, self.deviations, 1e-9)))).astype(int)

        def block(rows: slice) -> list[np.ndarray]:
            cells = _cells(columns, rows)
            for i, values, places in zip(self.channels.chosen, self.cleaned(dropped, rows).T, decimals, strict=True):
                cells[i] = values.round(places)
            return cells

        return self._csv([column.name for column in columns], block)

    def _csv(self, names: Sequence[str], block: Callable[[slice], list[np.ndarray]]) -> bytes:
        with memory.reserve(_CSV_BYTES * len(names) * len(self.channels.values)):
            return tables.encode(names, map(block, self.blocks()))


def _cells(columns: Sequence[Column], rows: slice) -> list[np.ndarray]:
    return [(column.values if column.text is None else column.text)[rows] for column in columns]


def _shares(mixing: Floats, deviations: Floats) -> Floats:
    return (mixing / np.where(deviations > 0, deviations, np.inf)[:, None]) ** 2


def separate(channels: Channels, n_components: int | None = None) -> Separation:
    """By default, as many components as the channels hold."""
    values, width = channels.values, len(channels.names)
    if n_components is not None and not 2 <= n_components <= width:
        raise InputError(f"Ask for at least 2 components, and no more than the {width} channels; not {n_components}.")
    if (varying := np.count_nonzero(np.ptp(values, axis=0))) < 2:
        raise InputError(f"Separating takes two channels that vary, but {width - varying} of the {width} are constant.")
    with memory.reserve(4 * values.size + _EVIDENCE_BYTES):
        with progress.part(0, 4, "Separating", length=3):
            ica, deviations, rank = _fit(values, n_components)
        with progress.part(3, 4, "Checking the components"):
            judged, summary = verdicts.judge(ica, channels)
    notes = [summary, *channels.notes]
    if rank < width:
        notes.append(f"The {width} channels hold only {rank} signals: some are constant, or mixtures of the others.")
    if _shares(ica.mixing_, deviations).max(axis=1).min() > UNMIXED and rank == width:
        notes.append("Each component is nearly one channel as it was, so there was little to unmix.")
    return Separation(channels, ica.mean_, ica.components_, ica.mixing_, deviations, judged, " ".join(notes))


def _fit(values: np.ndarray, n_components: int | None) -> tuple[FastICA, Floats, int]:
    """Also each channel's deviation, and the number of signals that the channels hold."""
    data = Whitened(values, None, np.float32)
    rank, deviations = data.channels, np.hypot.reduce(data.colouring, axis=1)
    if rank < 2:
        raise InputError("The channels are copies of one signal, so there is nothing to separate.")
    if n_components and n_components < rank:
        del data  # before another is made
        data = Whitened(values, n_components, np.float32)
    return FastICA().fit_whitened(data), deviations, rank
