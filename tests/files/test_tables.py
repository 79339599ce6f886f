import datetime
import io
import pickle

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from adaptcore import InputError
from adaptcore.files import File, cells, tables

SIGNALS = np.random.default_rng(0).normal(0, 20, (40, 3)).round(4)
TIME = np.arange(40) / 250
NAMES = ("time", "Fp1 µV", "Größe", "=C3")
ROWS = np.c_[TIME, SIGNALS].tolist()


def text(rows=ROWS, header=NAMES, separator=",", decimal=".", above="", end="\n"):
    def cell(value):
        written = value if isinstance(value, str) else repr(value).replace(".", decimal)
        return f'"{written}"' if separator[0] in written else written

    return above + "".join(separator.join(map(cell, row)) + end for row in [header] * bool(header) + list(rows))


def read(content, name="mine.csv"):
    return tables.read_table(File(name, content.encode() if isinstance(content, str) else content))


def saved(save, *arguments, **keywords):
    save(file := io.BytesIO(), *arguments, **keywords)
    return file.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in rows:
        sheet.append(row)
    return saved(book.save)


@given(
    style=st.sampled_from([*((s, ".") for s in (",", ", ", ";", "\t", " ", "   ", "|")), *((s, ",") for s in ",;\t")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from(["", "\n\n", "Ward 3, night; 12 May\n\n", "sep=;\n", "# rate: 250\n# gain: 2\n"]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
)
def test_however_it_was_saved_the_table_is_the_same(style, encoding, above, end):
    table = read(text(ROWS, NAMES, *style, above, end).encode(encoding))
    assert (table.names, table.axis, table.rate) == (NAMES, 0, pytest.approx(250))
    np.testing.assert_allclose(table.select(), SIGNALS, rtol=1e-14)


@pytest.mark.parametrize(
    ("data", "names"),
    [
        (saved(np.savetxt, ROWS, "%10.4f"), ("column 1", "column 2")),
        (saved(np.savetxt, ROWS, header="t a b c"), ("t", "a")),
        (text(header=NAMES[1:], separator=" ").replace('"Fp1 µV"', "Fp1"), ("column 1", "Fp1")),
        (text(header=(), above="My data\n"), ("column 1", "column 2")),
        (text(header=("0", "1", "2", "3")), ("0", "1")),
        (text(header=("t", "450", "520", "630")), ("t", "450")),
        (text([["s", "mV", "mV", "mV"], *ROWS]), NAMES[:2]),
        (text(end=",\n") + ",,,,\n", NAMES[:2]),
        (text(header=("t", "t", "t", "t")), ("t", "t (2)")),
        (text().replace("-", "−"), NAMES[:2]),
        (workbook([["A title"], [], [None, *NAMES[:3], "C3"], *([None, *row] for row in ROWS)]), NAMES[:2]),
        (saved(np.save, ROWS), ("column 1", "column 2")),
        (saved(np.save, np.transpose(ROWS)), ("column 1", "column 2")),
        (saved(np.save, np.rec.fromrecords(ROWS, names="t,a,b,c")), ("t", "a")),
        (saved(np.savez_compressed, t=TIME, x=SIGNALS, rate=250), ("t", "x 1")),
        (saved(savemat, {"EEG": {"times": TIME, "data": SIGNALS.T, "srate": 250}}), ("EEG.times", "EEG.data 1")),
    ],
    ids=range(16),
)
def test_other_layouts_and_formats(data, names):
    table = read(data)
    assert (table.names[:2], table.axis) == (names, 0)
    np.testing.assert_allclose(table.select(), SIGNALS, rtol=1e-14)


@pytest.mark.parametrize(("marks", "separator"), [(",.", "\t"), (".,", ";"), ("\u00a0,", ";"), ("'.", ";")])
def test_marks_between_thousands(marks, separator):
    rows = [[f"{100 * value:,.2f}".translate(str.maketrans(",.", marks)) for value in row] for row in SIGNALS]
    np.testing.assert_allclose(read(text(rows, (), separator)).select(), 100 * SIGNALS)


@pytest.mark.parametrize("decimal", ".,")
def test_a_long_silence_at_the_start_hides_no_decimals(decimal):
    table = read(text([[0, 0, 0]] * 500 + SIGNALS.round(3).tolist(), (), ";", decimal))
    np.testing.assert_allclose(table.select()[500:], SIGNALS.round(3))


START = datetime.datetime(2024, 1, 2, 3, 4, 5)


@pytest.mark.parametrize(
    "axis",
    [
        np.arange(40).tolist(),
        (np.arange(40) % 32).tolist(),
        (np.arange(40) / 256).round(2).tolist(),
        (1.7e9 + TIME + (TIME > 0.1)).tolist(),
        [str(START + datetime.timedelta(seconds=t)) for t in TIME],
        [str((START + datetime.timedelta(seconds=i)).time()) for i in range(40)],
    ],
    ids=range(6),
)
def test_a_time_or_a_counter_is_the_axis(axis):
    table = read(text([[at, *row] for at, row in zip(axis, SIGNALS.tolist(), strict=True)], ()))
    assert (table.axis, table.signals) == (0, (1, 2, 3))


@pytest.mark.parametrize("column", [np.sort(SIGNALS[:, 0]), TIME * 25 % 1, 1.0 * (TIME > 0.1), 0 * TIME])
def test_a_measurement_is_no_axis(column):
    assert read(text(np.c_[column, SIGNALS].tolist(), ())).signals == (0, 1, 2, 3)


def test_labels_are_left_out_and_columns_can_be_chosen():
    table = read(text([[*row, "rest"] for row in ROWS], (*NAMES, "task")))
    assert (table.signals, table.notes) == ((1, 2, 3), ("Left out, for holding no numbers: task.",))
    np.testing.assert_allclose(table.select([table.index("Größe"), table.index("1")]), np.c_[SIGNALS[:, 1], TIME])


@pytest.mark.parametrize("row", [0, 1, 39])
@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "inf", "1.5.2"])
@pytest.mark.parametrize("excel", [False, True])
def test_a_gap_or_a_word_is_named_by_row_and_column(row, cell, excel, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_AT_A_TIME", 64)
    rows = [list(row) for row in ROWS]
    rows[row][2] = cell
    table = read(workbook([[], ["Title"], [*NAMES[:3], "C3"], *rows]) if excel else text(rows, above="\nTitle\n"))
    fault = f'holds "{cell}"' if cell else "is empty"
    with pytest.raises(InputError, match=rf"mine.csv: row {row + 4}, column 3 \(Größe\) {fault}"):
        table.select()
    np.testing.assert_allclose(table.select([1, 3]), SIGNALS[:, [0, 2]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("just some words", "holds no columns of numbers"),
        (bytes(range(256)) * 9, "not a table|no columns of numbers"),
        ("a\tb\n" + "1,234\t5,678\n2,345\t999\n" * 5, 'the comma in "1,234" may mark decimals or thousands'),
        ("1,5 2,25\n3,5 -1,75\n" * 9, "row 1, column 2 holds"),
        (text().replace(".", ","), "commas seem to mark both decimals and cells"),
        (text([[*row, "NA" if row[0] else 1.5] for row in ROWS], ()), 'row 2, column 5 holds "NA"'),
        (text(ROWS * 10) + "1,2,3,4,5\n", "row 402 has 5 cells"),
        (saved(np.save, np.array([{}, {}])), "holds Python objects"),
        (pickle.dumps(ROWS), "not a table|no columns of numbers"),
        (saved(np.save, np.array([[1, 2], [3, np.nan], [4, 5]])), 'row 2, column 2 holds "nan"'),
        (saved(np.save, ROWS)[:-9], "is not a table, or is damaged"),
        (workbook(ROWS)[:-99], "is not a table, or is damaged"),
        (b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
        (text([[1.5] * 1025] * 2, ()), "the limit is 1,024"),
    ],
    ids=range(14),
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(InputError, match=f"mine.csv.*({cause})"):
        read(data).select()


@pytest.mark.parametrize("data", [text(), saved(np.save, ROWS), workbook(ROWS)], ids=range(3))
def test_the_limit_on_cells(data, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100 cells"):
        read(data)
