"""A document of sentences and tables, for a terminal or for a page that stands alone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from gputrace.findings.charts import Row

NOT_MEASURED, NOT_STATED = "n/a", "(not stated)"
Cell = Callable[[Row], str]


@dataclass(frozen=True)
class TableRow:
    cells: list[str]
    kind: Literal["plain", "heading", "item", "total"] = "plain"  # a heading's numbers are the sums of its items
    note: str = ""  # explains the first cell


@dataclass(frozen=True)
class Table:
    title: str
    headings: list[str]
    rows: list[TableRow]
    notes: list[str] = field(default_factory=list)
    text_columns: int = 1  # the others hold numbers


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    lead: str  # the one thing to know, if there is one
    cautions: list[str]
    tables: list[Table]
    built_at: datetime  # when the warehouse was


def table_of(
    title: str, cells: dict[str, Cell], rows: Iterable[Row], notes: Iterable[str] = (), text_columns: int = 1
) -> Table:
    """A row that has `is_total` is shown as a total."""
    shown = [
        TableRow([cell(row) for cell in cells.values()], "total" if "is_total" in row else "plain") for row in rows
    ]
    return Table(title, list(cells), shown, list(notes), text_columns)


def text(key: str) -> Cell:
    return lambda row: NOT_STATED if row[key] is None else str(row[key])


def number(key: str, decimals: int = 1) -> Cell:
    return lambda row: NOT_MEASURED if row[key] is None else f"{row[key]:,.{decimals}f}"
