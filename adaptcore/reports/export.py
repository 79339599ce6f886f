"""Results as files: CSV, HTML figures, and Python that reproduces them."""

import csv
import html
import io
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np

from adaptcore import catalog
from adaptcore.files.locations import plotly_script
from adaptcore.lab import charts, links
from adaptcore.lab.charts import Panel
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Result, Table

_STYLE = (
    "body{font:15px system-ui;max-width:62em;margin:2em auto} td,th{padding:.3em "
    ".8em;text-align:left;border-bottom:1px solid #ccc}"
)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return (
            f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
        )  # or a spreadsheet would run it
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
        lines += ["result = run(settings, [read(read_file(path)) for path in paths])"]
    else:
        lines += ["result = run(settings)"]
    return "\n".join([*lines, "print(result.summary)", "tables = result.tables()", ""])


def html_table(table: Table, raw_columns: Iterable[str] = ()) -> str:
    head = "".join(f"<th>{html.escape(name)}</th>" for name in table)
    columns = [
        values if name in raw_columns else [html.escape(charts.cell(value)) for value in values]
        for name, values in table.items()
    ]
    rows = "".join(
        "<tr>" + "".join(f"<td>{entry}</td>" for entry in row) + "</tr>" for row in zip(*columns, strict=True)
    )
    return f"<table><tr>{head}</tr>{rows}</table>"


def html_page(title: str, body: str) -> bytes:
    return (
        f'<!doctype html><meta charset="utf-8"><title>{title}</title> <style>{_STYLE}</style><h1>{title}</h1>{body}'
    ).encode()


def _html_panel(index: int, panel: Panel) -> str:
    from plotly.io import to_html

    heading = f"<h3>{html.escape(panel.title)}</h3>"
    if panel.figure is None:
        return heading + html_table(panel.table or {})
    figure = panel.figure | {"layout": panel.figure["layout"] | {"template": {"layout": charts.TEMPLATE}}}
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg"},
    }
    return heading + to_html(
        figure,
        config,
        include_plotlyjs=False,
        full_html=False,
        validate=False,
        default_height=panel.height + 80,
        div_id=f"figure-{index}",
    )


def to_html(result: Result, script: str | None = None) -> bytes:
    """Interactive figures that work offline. plotly.js is inside, unless `script` gives its relative address."""
    library = (
        f'<script src="{script}"></script>' if script else f"<script>{plotly_script().read_text('utf-8')}</script>"
    )
    panels = "".join(_html_panel(*numbered) for numbered in enumerate(catalog.board(result).panels))
    return html_page(result.settings.page, f"{library}<p>{html.escape(result.summary)}</p>{panels}")


def everything(result: Result, script: str | None = None) -> dict[str, bytes]:
    """All of a result's files, by name."""
    return (
        {"settings.json": links.to_json(result.settings).encode(), "summary.txt": f"{result.summary}\n".encode()}
        | {f"{name}.csv": to_csv(table) for name, table in result.tables().items()}
        | {"figures.html": to_html(result, script)}
        | {name: make() for name, make in catalog.files(result).items()}
    )
