"""Tables of numbers, from text, workbooks and array files. The parsers are imported on first use."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.files import File, FileSource, arrays, memory, read_file
from adaptcore.files.columns import (
    Column,
    as_times,
    columns_of,
    is_axis,
    is_blank,
    is_counter,
    is_words,
    named,
    unnamed,
)

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".asc", ".xlsx", ".xlsm", ".xls", ".ods", ".npy", ".npz", ".mat")
MAX_CELLS = 64_000_000
MAX_COLUMNS = 1024
MAX_UNPACKED_BYTES = 1_000_000_000

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PEAK_OVER_UNPACKED = 3  # a cell takes 8 bytes here, and seldom under 3 in a file


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with distinct names. `axis` is the column of times or counts, and `signals` count by default."""

    name: str
    columns: tuple[Column, ...]
    axis: int | None
    signals: tuple[int, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def rate(self) -> float | None:
        """Rows to a unit of the axis. None for a counter."""
        if self.axis is None or is_counter(times := self.columns[self.axis].values):
            return None
        return float((len(times) - 1) / (times[-1] - times[0]))

    def index(self, text: str) -> int:
        return position(self.names, text, self.name)

    def select(self, columns: Sequence[int] | None = None) -> Floats:
        """(rows, columns), all finite. By default, of the signals."""
        chosen = self.signals if columns is None else columns
        if not chosen:
            raise InputError(f"{self.name} has no column of measurements.")
        if strays := [i + 1 for i in chosen if not 0 <= i < len(self.columns)]:
            raise InputError(f"{self.name} has no column {strays[0]}: it has {len(self.columns)}.")
        checked = [*chosen, self.axis] if columns is None and self.axis is not None else chosen
        if faults := [(fault, i) for i in checked if (fault := self.columns[i].fault)]:
            (row, text), i = min(faults)
            where = f"row {row}, column {i + 1}" + (f" ({self.names[i]})" if self.names[i] != unnamed(i) else "")
            raise InputError(
                f"{self.name}: {where} " + (f'holds "{text[:40]}", not a number.' if text else "is empty.")
            )
        return np.stack([self.columns[i].values for i in chosen], axis=1, dtype=float)


def position(names: Sequence[str], text: str, owner: str) -> int:
    """The index of the column with this name, or this number from 1."""
    if (text := text.strip()) in names:
        return names.index(text)
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return int(text) - 1
    raise InputError(f"{owner} has no column {text}. It has {len(names)}: {', '.join(names)[:200]}.")


def is_table(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def read_table(source: FileSource) -> Table:
    """A gap or a word is refused only by `select`, so that it does no harm in a column that is not used."""
    file = read_file(source, "The table")
    try:
        size = arrays.unpacked_size(file)
        if size > MAX_UNPACKED_BYTES:
            raise InputError(f"{file.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB.")
        with memory.reserve(_PEAK_OVER_UNPACKED * size):
            columns, notes = _columns(file)
    except (InputError, ImportError):
        raise
    except Exception as error:  # parsers raise anything from IndexError to BadZipFile on damaged data
        raise InputError(f"{file.name} is not a table, or is damaged: {error}") from None
    return table_of(file.name, columns, notes)


def table_of(name: str, columns: Sequence[Column], notes: Sequence[str] = ()) -> Table:
    """Names the columns, and finds those that are no measurements."""
    columns = named([column for column in columns if column.name or not is_blank(column)])
    columns = [as_times(column) for column in columns]
    axes = [i for i, column in enumerate(columns) if is_axis(column, first=i < 2)]
    axis = min(axes, key=lambda i: is_counter(columns[i].values), default=None)
    words = [i for i, column in enumerate(columns) if i not in axes and is_words(column)]
    if words:
        notes = [*notes, f"Left out, for holding no numbers: {', '.join(columns[i].name for i in words)}."]
    signals = tuple(i for i in range(len(columns)) if i not in (*axes, *words))
    return Table(name, tuple(columns), axis, signals, tuple(notes))


def _columns(file: File) -> tuple[list[Column], list[str]]:
    if file.data.startswith((arrays.NPY_MARK, arrays.MAT_MARK)) or arrays.is_npz(file) or file.name.endswith(".mat"):
        variables, notes = arrays.read(file)
        _check_size(file.name, len(variables[0][1]), sum(array.shape[1] for _, array in variables))
        return [column for name, array in variables for column in columns_of(array, name)], notes
    if file.data.startswith(_WORKBOOK_MARKS):
        text, notes = _sheet_as_text(file)
        return _text_columns(text, ","), notes
    return _text_columns(file), []


def _text_columns(file: File, separator: str | None = None) -> list[Column]:
    from adaptcore.files import cells

    layout = cells.layout_of(file, separator)
    _check_size(file.name, 1, len(layout.names))
    columns = cells.read_columns(file, layout, MAX_CELLS // len(layout.names))
    _check_size(file.name, len(columns[0].values), len(columns))
    return columns


def _sheet_as_text(file: File) -> tuple[File, list[str]]:
    """The fullest sheet as CSV, so that titles, headers and gaps are treated as in any other table."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    _check_size(file.name, sheet.height, sheet.width)
    text = io.StringIO()
    csv.writer(text).writerows(sheet.iter_rows() if sheet.height else ())
    notes = [f"Of {file.name}, the sheet {sheet.name} is used."] * (len(book.sheet_names) > 1)
    return File(file.name, text.getvalue().encode("utf-8-sig")), notes


def _check_size(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Give each sample a row.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells.")


def as_text(cell: str) -> str:
    """Marked as text, if a spreadsheet would run it."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def encode(names: Sequence[str], blocks: Iterable[Sequence[np.ndarray]]) -> bytes:
    """A long table as CSV, from blocks of its columns. In UTF-8, with the mark that Excel needs. NaN leaves a gap."""
    import pyarrow
    from pyarrow.csv import WriteOptions, write_csv

    header, file = io.StringIO(), io.BytesIO()
    csv.writer(header, lineterminator="\n").writerow(map(as_text, names))
    file.write(header.getvalue().encode("utf-8-sig"))
    for block in blocks:
        cells = [list(map(as_text, column)) if column.dtype == object else column for column in block]
        table = pyarrow.table([pyarrow.array(column, from_pandas=True) for column in cells], names)
        write_csv(table, file, WriteOptions(include_header=False))
    return file.getvalue()
