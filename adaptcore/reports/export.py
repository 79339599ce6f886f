"""Results as files: CSV, and Python that reproduces them."""

import csv
import io
import textwrap
from typing import Any

import numpy as np

from adaptcore import catalog
from adaptcore.files.tables import as_text
from adaptcore.lab import links
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Result, Table
from adaptcore.reports import slides


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return value.item() if isinstance(value, np.generic) else value


def to_csv(table: Table) -> bytes:
    """At full precision, in UTF-8 with the mark that Excel needs."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table)
    writer.writerows([_csv_cell(value) for value in row] for row in zip(*table.values(), strict=True))
    return text.getvalue().encode("utf-8-sig")


def to_python(settings: BaseSettings) -> str:
    """A program that computes this result."""
    module, kind = catalog.experiment_for(settings).run.__module__, type(settings).__name__
    # Not broken at spaces, so that each `name=value` stays whole.
    fields = (f"{name}={value!r},".replace(" ", "\0") for name, value in settings.values().items())
    arguments = textwrap.fill(
        " ".join(fields),
        76,
        initial_indent="    ",
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = [f"from {module} import {kind}, run", "", f"settings = {kind}(", arguments.replace("\0", " "), ")"]
    if settings.needs_uploads:
        lines[:0] = ["from adaptcore.catalog import experiment_for", "from adaptcore.files import read_file"]
        lines += ['paths = ["first", "second"]  # your files', "read = experiment_for(settings).read"]
        lines += ["result = run(settings, uploads=[read(read_file(path)) for path in paths])"]
    else:
        lines += ["result = run(settings)"]
    return "\n".join([*lines, "print(result.summary)", "tables = result.tables()", ""])


def everything(result: Result, script: str | None = None) -> dict[str, bytes]:
    """All of a result's files, by name."""
    return (
        {"settings.json": links.to_json(result.settings).encode(), "summary.txt": f"{result.summary}\n".encode()}
        | {f"{name}.csv": to_csv(table) for name, table in result.tables().items()}
        | {"figures.html": slides.of_result(result, script)}
        | {name: make() for name, make in catalog.files(result).items()}
    )
