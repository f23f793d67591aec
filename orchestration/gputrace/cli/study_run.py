"""What `predict`, `simulate` and `forecast` share: the jobs that they choose, and how they show their results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from gputrace.cli import output
from gputrace.exports import destination
from gputrace.home.layout import Home
from gputrace.progress import say
from gputrace.spreadsheet import copy_to_csv
from gputrace.sql import OFFLINE
from gputrace.studies.choice import Choice, choosing, note
from gputrace.studies.trees import fallback_text

TablePrinter = Callable[[list[str], list[list[Any]]], None]
ONLY_IN_MARTS = ("is_fallback", "woken_nodes")


def note_fallback(cluster: str, is_fallback: np.ndarray, noun: str, stand_in: str) -> None:
    if count := int(is_fallback.sum()):
        note(f"{cluster}: {fallback_text(count, noun, stand_in)}")


@dataclass
class Results:
    """The summary rows to print, and the detail for `--out`."""

    home: Home
    out: Path | None
    is_synthetic: bool = False
    has_dates: bool = True
    rows: list[dict[str, Any]] = field(default_factory=list)
    details: list[pa.Table] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.out = self.out and destination.checked(self.out, self.home, is_folder=False)

    @contextmanager
    def choosing(
        self, source: str | None, cluster: str | None, since: str | None, until: str | None
    ) -> Iterator[Choice]:
        with choosing(self.home, source, cluster, since, until) as choice:
            self.has_dates, self.is_synthetic = choice.has_dates, choice.is_synthetic
            yield choice

    def add(self, row: dict[str, Any], detail: pa.Table | None) -> None:
        self.rows.append(row)
        if self.out:
            self.details.append(detail)

    def show(self, output_format: output.Format, print_table: TablePrinter = output.print_table) -> None:
        if self.out:
            self._write(self.out)
        names, rows = list(self.rows[0]), [[_rounded(*item) for item in row.items()] for row in self.rows]
        if output_format == "table":
            print_table(names, rows)
        else:
            output.print_rows(output_format, names, rows)
        if self.is_synthetic:
            say("Note: this warehouse holds synthetic data.")

    def _write(self, path: Path) -> None:
        detail = pa.concat_tables(self.details)
        unwanted = (*ONLY_IN_MARTS, *["_offset_s"] * self.has_dates)
        with destination.workspace(path.parent) as staged, duckdb.connect(config=dict(OFFLINE)) as connection:
            connection.register("detail", detail.select([n for n in detail.column_names if not n.endswith(unwanted)]))
            copy_to_csv(connection, "detail", staged / path.name)
            label = path.with_name(f"{path.name}.{destination.NOTE_NAME}")
            destination.deliver([staged / path.name], staged, path.parent, label, needs_note=self.is_synthetic)


def _rounded(name: str, value: Any) -> Any:
    if not isinstance(value, float):
        return value
    is_whole = name.endswith("_s")
    rounded = Decimal(repr(value)).quantize(Decimal(1 if is_whole else "0.01"), ROUND_HALF_UP) + 0
    return int(rounded) if is_whole else rounded
