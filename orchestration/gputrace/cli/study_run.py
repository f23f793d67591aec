"""What `predict`, `simulate` and `forecast` share: the jobs that they choose, and how they show their results."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from gputrace.cli import output
from gputrace.errors import GputraceError, UsageError
from gputrace.exports import destination
from gputrace.home.layout import Home
from gputrace.progress import count_text, say
from gputrace.safe_text import printable
from gputrace.spreadsheet import copy_to_csv
from gputrace.sql import OFFLINE
from gputrace.studies.arrivals import Arrivals, clusters_with_arrivals
from gputrace.warehouse.choice import chosen_clusters, chosen_source, holds_synthetic_data
from gputrace.warehouse.connection import explain_query_error, open_published
from gputrace.window import Window

EMPTY_WINDOW = "There are no jobs to work on: none that held a GPU was submitted in this window."
ONLY_IN_MARTS = ("is_fallback", "woken_nodes")


def names_in(text: str, known: Collection[str], flag: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in text.split(",")))
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"{flag} does not know {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return names


def note(text: str) -> None:
    say(printable(text))


def note_fallback(cluster: str, is_fallback: np.ndarray, noun: str, stand_in: str) -> None:
    if count := int(is_fallback.sum()):
        note(f"{cluster}: trees had too little history for {count_text(count, noun)}, so {stand_in} stood in.")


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

    def add(self, row: dict[str, Any], detail: pa.Table) -> None:
        self.rows.append(row)
        self.details += [detail] if self.out else []

    def show(self, output_format: output.Format) -> None:
        if self.out:
            self._write(self.out)
        rows = [[_rounded(name, value) for name, value in row.items()] for row in self.rows]
        output.print_rows(output_format, list(self.rows[0]), rows)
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


@dataclass(frozen=True)
class Choice:
    connection: duckdb.DuckDBPyConnection
    source: str
    clusters: list[str]
    window: Window

    def arrivals(self) -> Iterator[tuple[Arrivals, slice]]:
        """For each cluster with jobs in the window: all its jobs up to the window's end, and where the window is."""
        is_empty = True
        for cluster in self.clusters:
            jobs = Arrivals.read(self.connection, self.source, cluster)
            if jobs.part(wanted := jobs.positions(self.window)):
                is_empty = False
                yield jobs.part(slice(0, wanted.stop)), wanted
            elif len(self.clusters) > 1:
                note(f"{cluster} has no GPU job in this window.")
        if is_empty:
            raise GputraceError(EMPTY_WINDOW)


@contextmanager
def choosing(
    results: Results, source: str | None, cluster: str | None, since: str | None, until: str | None
) -> Iterator[Choice]:
    with open_published(results.home) as connection:
        try:
            name = chosen_source(connection, source)
            if not clusters_with_arrivals(connection, name):
                raise UsageError(f"{name} has no arrival times, so its jobs cannot be predicted or replayed.")
            dated = "select 1 from marts.jobs where source = ? and submitted_at is not null limit 1"
            results.has_dates = bool(connection.execute(dated, [name]).fetchall())
            results.is_synthetic = holds_synthetic_data(connection)
            partial = "select 1 from audit.coverage where source = ? and status = 'partial'"
            if not results.is_synthetic and connection.execute(partial, [name]).fetchall():
                note(f"Note: {name} is only partly loaded (see audit.coverage). Jobs that it lacks count for nothing.")
            window = Window.parse(since, until, has_dates=results.has_dates)
            yield Choice(connection, name, chosen_clusters(connection, name, cluster), window)
        except (duckdb.CatalogException, duckdb.BinderException) as error:
            raise GputraceError(
                f"{results.home.warehouse} lacks a table or column that this needs ({str(error).splitlines()[0]}). "
                "`gputrace build` brings it up to date, and needs no input files."
            ) from error
        except duckdb.Error as error:
            raise explain_query_error(results.home, error) from error


def _rounded(name: str, value: Any) -> Any:
    if not isinstance(value, float):
        return value
    is_whole = name.endswith("_s")
    rounded = Decimal(repr(value)).quantize(Decimal(1 if is_whole else "0.01"), ROUND_HALF_UP) + 0
    return int(rounded) if is_whole else rounded
