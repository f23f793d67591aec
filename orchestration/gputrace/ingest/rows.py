"""Rows on their way from a file to the lake."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.ingest.text.decoding import BAD_BYTE_MARK, NOT_UTF8

MAX_PIECES = 16


class Reject(NamedTuple):
    line: int | None
    reason: str
    raw_text: str | None
    is_known_defect: bool = False


@dataclass
class Rows:
    """Some of a file's rows: those still good, with a `line` column, and those rejected so far."""

    file: str
    table: pa.Table
    read: int  # counted before anything is parsed, so that a lost row shows
    rejects: list[Reject] = field(default_factory=list)
    raw_text: Callable[[int], str | None] = lambda line: None
    summarised: int = 0  # rows taken out of `table` because sums of them are stored instead
    bad_bytes: str | None = None  # a message about the first value that was not valid text

    def reject(self, mask: pa.Array, reason: str, *, known_defect: bool = False) -> None:
        """Move the rows where `mask` is true to the rejects."""
        if not pc.any(mask).as_py():
            return
        mask = pc.fill_null(mask, False)
        lines = self.table["line"].filter(mask).to_pylist()
        self.rejects += [Reject(line, reason, self.raw_text(line), known_defect) for line in lines]
        self.table = _without(self.table, np.asarray(mask))

    def reject_at(self, reasons: dict[int, str]) -> None:
        """Move rows to the rejects by their positions in `table`, each with its own reason."""
        if not reasons:
            return
        lines = self.table["line"].take(list(reasons)).to_pylist()
        self.rejects += [Reject(n, why, self.raw_text(n)) for n, why in zip(lines, reasons.values(), strict=True)]
        self.table = self.table.filter(~np.isin(np.arange(self.table.num_rows), list(reasons)))

    def reject_totals(self, column: str, record: str = "a record") -> None:
        """A spreadsheet's row of totals would pass for one very large machine or job."""
        is_total = pc.match_substring_regex(self.table[column], r"(?i)^((grand |sub)?totals?|sum)\b")
        self.reject(is_total, f"the row is a total, not {record}; delete it")

    def note_bad_bytes(self) -> None:
        """Such a row is kept, since its other fields are good. Columns that are not loaded do not matter."""
        found = [
            (line, field.name)
            for field in self.table.schema
            if field.type == pa.string()
            for line in self.table["line"].filter(pc.match_substring(self.table[field.name], BAD_BYTE_MARK)).to_pylist()
        ]
        if found:
            line, column = min(found)
            self.bad_bytes = f"{self.file}, line {line}: {column} {NOT_UTF8}."

    def set(self, name: str, values: pa.Array | str | int) -> None:
        """Add or replace a column. A single value fills it."""
        if isinstance(values, str | int):
            values = pa.repeat(values, self.table.num_rows)
        others = self.table.drop_columns([name]) if name in self.table.column_names else self.table
        self.table = others.append_column(name, values)


def _without(table: pa.Table, is_dropped: np.ndarray) -> pa.Table:
    """Dropped rows mostly lie together, and cutting around them copies nothing."""
    edges = np.flatnonzero(np.diff(is_dropped, prepend=True, append=True))
    if not 0 < len(edges) <= 2 * MAX_PIECES:
        return table.filter(~is_dropped)
    return pa.concat_tables(table.slice(start, end - start) for start, end in edges.reshape(-1, 2).tolist())
