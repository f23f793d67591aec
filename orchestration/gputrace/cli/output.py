"""Query results as a table, CSV or JSON."""

import csv
import json
import math
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, Literal

from gputrace.progress import say
from gputrace.reports.document import Document
from gputrace.safe_text import printable
from gputrace.spreadsheet import escape_formula

TABLE_ROWS = 200
Row = Sequence[Any]
Format = Literal["table", "csv", "json"]


def print_rows(output_format: Format, names: list[str], rows: Iterable[Row]) -> None:
    printers = {"table": print_table, "csv": print_csv, "json": print_json}
    printers[output_format](names, rows)  # type: ignore[operator]


def print_csv(names: list[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_csv_cell(value) for value in row] for row in rows)


def print_json(names: list[str], rows: Iterable[Row]) -> None:
    keys = [name if name not in names[:place] else f"{name}_{place}" for place, name in enumerate(names)]
    opening = "["
    for row in rows:
        print(opening + json.dumps(dict(zip(keys, map(_json_value, row), strict=True)), ensure_ascii=False), end="")
        opening = ",\n "
    print("[]" if opening == "[" else "]")


def print_table(names: list[str], rows: Iterable[Row], title: str | None = None) -> None:
    shown = list(islice(rows, TABLE_ROWS + 1))
    columns = [[row[place] for row in shown] for place in range(len(names))]
    grouped = list(map(_has_large_counts, names, columns))
    cells = [list(map(_table_cell, row, grouped)) for row in shown[:TABLE_ROWS]]
    _draw(names, cells, [any(isinstance(v, int | float | Decimal) for v in column) for column in columns], title)
    if len(shown) > TABLE_ROWS:
        say(f"Only the first {TABLE_ROWS} rows are shown. --format csv prints them all.")


def print_text_table(names: list[str], rows: list[list[str]], text_columns: int) -> None:
    """Every row, of cells that are already text. Those after the first `text_columns` are numbers."""
    are_numbers = [at >= text_columns for at in range(len(names))]
    _draw(list(map(printable, names)), [list(map(printable, row)) for row in rows], are_numbers, None)


def print_document(document: Document) -> None:
    for line in filter(None, [document.title, document.subtitle, document.lead, *document.cautions]):
        print(printable(line))
    for table in document.tables:
        print(f"\n{printable(table.title)}")
        rows = [[("  " if row.kind == "item" else "") + row.cells[0], *row.cells[1:]] for row in table.rows]
        if any(row.note for row in table.rows):
            rows = [[cells[0], row.note, *cells[1:]] for cells, row in zip(rows, table.rows, strict=True)]
            print_text_table([table.headings[0], "", *table.headings[1:]], rows, table.text_columns + 1)
        else:
            print_text_table(table.headings or [""] * len(rows[0]), rows, table.text_columns)
        for note in table.notes:
            print(printable(note))


def _draw(names: list[str], rows: list[list[str]], are_numbers: list[bool], title: str | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD, show_header=any(names), show_edge=False, pad_edge=False, title=title, title_justify="left"
    )
    for name, is_number in zip(names, are_numbers, strict=True):
        table.add_column(Text(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def _has_large_counts(name: str, values: list[Any]) -> bool:
    """Such a column gets thousands separators throughout. Years and identifiers get none."""
    is_identifier = name.endswith(("_key", "_id", "_hour", "line"))
    return not is_identifier and any(type(value) is int and abs(value) >= 10_000 for value in values)


def _table_cell(value: Any, grouped: bool) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:,.5g}"
    if grouped and type(value) is int:
        return f"{value:,}"
    return "NULL" if value is None else printable(str(value))


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return escape_formula(value) if isinstance(value, str) else value


def _json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
