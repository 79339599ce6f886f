"""The cells of a delimited text: its dialect, where the numbers start, and each column's name and values.

charset-normalizer finds the encoding, CleverCSV the separator, and pandas parses.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd

from adaptcore.core import progress
from adaptcore.core.errors import InputError
from adaptcore.files import File
from adaptcore.files.columns import Column

_SAMPLE_LINES = 300  # these decide the layout; a title can take up to half of them
_DIALECT_CHARACTERS = 20_000
_CELLS_AT_A_TIME = 2**20
# A table has too few letters to tell more encodings apart. The numbers are the same in all that are left out.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


class Style(NamedTuple):
    """A way of writing numbers."""

    decimal: str
    thousands: str

    def numbers(self, cells: pd.Series) -> np.ndarray:
        """NaN for each cell that is no finite number in this style."""
        if cells.dtype.kind not in "iuf":
            text = cells.astype(str).str.strip().str.replace("−", "-")
            grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({self.thousands}\d{{3}})+([{self.decimal}]\d*)?")
            text = text.where(~grouped, text.str.replace(self.thousands, "", regex=True))
            text = text.str.translate(str.maketrans(",.", ".,")) if self.decimal == "," else text
            cells = pd.to_numeric(text, errors="coerce")
        values = cells.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)


_POINT, _COMMA = Style(".", "[, '’\u00a0\u202f]"), Style(",", "[. '’\u00a0\u202f]")


@dataclass(frozen=True)
class Layout:
    """`skipped` counts the lines above the data. `wordy` lists the columns that hold no numbers."""

    encoding: str
    separator: str
    style: Style
    skipped: int
    names: list[str]
    wordy: list[int]


def layout_of(file: File, separator: str | None = None) -> Layout:
    found = charset_normalizer.from_bytes(file.data, cp_isolation=_ENCODINGS, threshold=1).best()
    encoding = "utf_8_sig" if found is None or found.encoding == "utf_8" else found.encoding
    lines = [line.strip(" \r\n") for line in islice(_text(file, encoding), _SAMPLE_LINES)]
    separator = separator or _separator([line for line in lines[len(lines) // 2 :] if line])
    lines = [line.replace("\t", " ") for line in lines] if separator == " " else lines
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    filled = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    rows = [row for _, row in filled]
    cells = pd.DataFrame(dict(enumerate(zip_longest(*rows, fillvalue=""))), dtype=str)
    style, numbers = _style(cells, separator, file)

    body = slice(len(cells) // 2, None)
    numeric = 2 * np.isfinite(numbers[body]).sum(axis=0) > (cells[body] != "").sum().to_numpy()
    if not numeric.any():
        raise InputError(f"{file.name} holds no columns of numbers.")
    start = _first_data_row(numbers, numeric, (cells != "").to_numpy())
    above, width = rows[:start], max(map(len, rows[start:]))
    if separator == "," and above and _split_at_decimals(above[-1], numbers[start:, :width]):
        raise InputError(
            f"{file.name} has {len(above[-1])} names over {width} columns, so its commas seem to mark both decimals "
            "and cells. Save it with semicolons or tabs between the cells."
        )
    wordy = [i for i in range(width) if not numeric[i] and _holds_words(cells[i][start:])]
    return Layout(encoding, separator, style, filled[start][0] - 1, _names(above, width, numeric[:width]), wordy)


def _separator(lines: list[str]) -> str:
    """Commas and spaces also occur within numbers, so they are offered only if no other separator is on every line."""
    offered = [mark for mark in ";\t|" if all(mark in line for line in lines)] or list(",;\t| ")
    sample = re.sub(" +", " ", "\n".join(lines))[:_DIALECT_CHARACTERS]
    dialect = clevercsv.Detector().detect(sample, delimiters=offered, method="consistency")
    return dialect and dialect.delimiter or offered[0]


def _text(file: File, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(file.data), encoding, errors="replace")


def _style(cells: pd.DataFrame, separator: str, file: File) -> tuple[Style, np.ndarray]:
    """The style in which more cells are numbers, and those numbers."""
    flat = pd.Series(cells.to_numpy().ravel(), dtype=str)
    point, comma = (style.numbers(flat) for style in (_POINT, _COMMA))
    lead = np.isfinite(comma).sum() - np.isfinite(point).sum()
    two_ways = flat[(np.abs(point - comma) > 0) & flat.str.contains(",")]
    if lead == 0 and len(two_ways) and separator != ";":
        raise InputError(
            f'{file.name}: the comma in "{two_ways.iloc[0]}" may mark decimals or thousands. '
            "Save it with decimal points, and no marks between thousands."
        )
    if lead == 0 and separator != ",":  # the fractions may begin further down
        lead = len(two_ways) or file.data.count(b",") - file.data.count(b".")
    style, numbers = (_COMMA, comma) if lead > 0 else (_POINT, point)
    return style, numbers.reshape(cells.shape)


def _split_at_decimals(header: list[str], numbers: np.ndarray) -> bool:
    """Whole numbers under about half as many names."""
    width, title = numbers.shape[1], len(header) == 1 and " " in header[0]
    whole = bool((numbers % 1 == 0).all() and (numbers[:, -1] >= 0).all())
    return whole and not title and width / 2 <= len(header) < width


def _first_data_row(numbers: np.ndarray, numeric: np.ndarray, filled: np.ndarray) -> int:
    """The first row with all its numbers, or an earlier one that has some: a gap there must not pass for a header."""
    values, words = numbers[:, numeric], (filled & np.isnan(numbers))[:, numeric]
    counts, fractions = np.isfinite(values).sum(axis=1), (values % 1 > 0).any(axis=1)
    start = int((counts >= np.median(counts[len(counts) // 2 :])).argmax())
    while start and counts[start - 1] >= max(1, counts[start] / 2):
        start -= 1
    # Channels are often named by number: "time, 450, 520", or pandas' "0, 1, 2".
    row = values[start]
    named_by_number = words[start, 0] or (len(row) > 1 and np.array_equal(row, np.arange(len(row))))
    return start + bool(named_by_number and not fractions[start] and fractions[start + 1 : start + 2].any())


def _holds_words(cells: pd.Series) -> bool:
    """Digits with separators among them are numbers that were split in the wrong place, which must not pass."""
    split_wrongly = cells.str.fullmatch(r"[-+.,\deE]*[\s;|][-+.,\deE\s;|]*")
    return bool(2 * split_wrongly.sum() < (cells != "").sum())


def _names(above: list[list[str]], width: int, numeric: np.ndarray) -> list[str]:
    """From the nearest row above the data that names the columns apart. A row of units does not."""
    headers = []
    for row in above[:-3:-1]:
        row = [row[0].lstrip("#% "), *row[1:]] if row[0] not in ("#", "%") or len(row) <= width else row[1:]
        row = [""] * (len(row) == width - 1 and bool(numeric[-1])) + row  # R and pandas leave the index unnamed
        named = [name for name, number in zip(row, numeric, strict=False) if name and number]
        if not any(row[width:]) and len(named) >= max(numeric.sum() - 1, min(numeric.sum(), 2)):
            headers.append((len(set(named)) < len(named), (row + [""] * width)[:width]))
    return min(headers, key=lambda header: header[0])[1] if headers else [""] * width


def read_columns(file: File, layout: Layout, most_rows: int) -> list[Column]:
    """Stops soon after `most_rows`. Empty rows are left out."""
    width = len(layout.names)
    values: list[list[np.ndarray]] = [[] for _ in range(width)]
    texts: dict[int, list[np.ndarray]] = {i: [] for i in layout.wordy}
    faults: dict[int, tuple[int, str]] = {}
    for chunk in _chunks(file, layout):
        for i in range(width):
            if i in texts:
                texts[i].append(chunk[i].fillna("").to_numpy(object))
            values[i].append(layout.style.numbers(chunk[i]))
            if i not in faults and (bad := np.isnan(values[i][-1])).any():
                cell = chunk[i].iloc[bad.argmax()]
                faults[i] = layout.skipped + chunk.index[bad.argmax()] + 1, "" if pd.isna(cell) else str(cell).strip()
        if sum(map(len, values[0])) > most_rows:
            break
    return [
        Column(name, np.concatenate(values.pop(0)), faults.get(i), np.concatenate(texts[i]) if i in texts else None)
        for i, name in enumerate(layout.names)
    ]


def _chunks(file: File, layout: Layout) -> Iterator[pd.DataFrame]:
    text, width = _text(file, layout.encoding), len(layout.names)
    for _ in range(layout.skipped):
        text.readline()
    options: dict[str, Any] = {
        "sep": r"\s+" if layout.separator == " " else layout.separator,
        "decimal": layout.style.decimal,
        "names": range(width),
        "dtype": dict.fromkeys(layout.wordy, str),
        "chunksize": max(1, _CELLS_AT_A_TIME // width),
    }
    as_written = {"skip_blank_lines": False, "keep_default_na": False, "na_values": [""], "low_memory": False}
    try:
        for chunk in pd.read_csv(text, skipinitialspace=True, **options, **as_written):
            progress.report(text.buffer.tell() / len(file.data), "Reading the table")  # type: ignore[attr-defined]
            yield chunk.dropna(how="all")
    except pd.errors.ParserError as error:
        if long := re.search(r"line (\d+), saw (\d+)", str(error)):
            row = layout.skipped + int(long[1])
            raise InputError(f"{file.name}: row {row} has {long[2]} cells, where the others have {width}.") from None
        raise InputError(f"{file.name} is not a table: {error}") from None
