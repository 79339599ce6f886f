"""Tables and whole pages in HTML."""

import html
from collections.abc import Iterable

from adaptcore.lab import charts
from adaptcore.lab.study import Table

_STYLE = """
body { font: 16px system-ui; max-width: 72em; margin: 1em auto; padding: 0 1em }
td, th { padding: .3em .8em; text-align: left; border-bottom: 1px solid #ccc }
main { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: 0 1em }
main > * { grid-column: span 6; margin: .3em 0 }
h1, h3 { margin: .2em 0 }
label:not([hidden]) { display: flex; gap: 1em; position: sticky; top: 0; z-index: 1; background: #fff; padding: .4em 0 }
input { flex: 1 }
output { width: 8em }
"""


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
