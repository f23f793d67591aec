"""One UTC day of one cluster while it is fetched. Its tables wait as Parquet files until the reader takes them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from gputrace.home.layout import Home
from gputrace.home.removals import Removals
from gputrace.ingest.erasing import Erasable, plan_edit
from gputrace.ingest.prometheus import series
from gputrace.ingest.prometheus.labels import Labels
from gputrace.ingest.prometheus.saved import SavedReply
from gputrace.ingest.prometheus.server import Selector, Series, Server
from gputrace.ingest.rows import Rows
from gputrace.ingest.source import Task
from gputrace.ingest.writer import PartitionWriter
from gputrace.sql import literal, parquet_scan


@dataclass
class Day:
    server: Server | SavedReply
    since_s: int
    until_s: int
    connection: duckdb.DuckDBPyConnection
    folder: Path
    stored: dict[str, Path]  # the lake's files of this day, by table
    erasable: Mapping[str, Erasable] = field(default_factory=dict)
    removals: Removals = field(default_factory=Removals)
    new_rows: dict[str, int] = field(default_factory=dict)  # how many the server gave, by table
    rows: dict[str, int] = field(default_factory=dict)  # how many there are with the stored ones
    marks: dict[str, str] = field(default_factory=dict)  # a fingerprint of each table's rows
    last_samples: dict[str, datetime] = field(default_factory=dict)
    log: series.SeriesLog = field(default_factory=series.SeriesLog)
    has_readings: bool = False  # whether any GPU has a utilisation, in the fetched or the stored rows
    needs_readings: bool = True  # false if it is known that nothing held a GPU
    problems: list[str] = field(default_factory=list)  # what the server's series lack, for warnings

    def pages(self, selector: Selector, *, only_last: bool = False) -> Iterator[list[Series]]:
        return self.server.pages(selector, self.since_s, self.until_s, only_last=only_last)

    def each_series(self, selector: Selector, *, only_last: bool = False) -> Iterator[Series]:
        """Yields a series once for each page that has it, and keeps its labels."""
        for page in self.pages(selector, only_last=only_last):
            for one in page:
                self.log.note(selector.metric, one)
                yield one

    def add_series(self, as_stored: Callable[[Labels], Labels]) -> None:
        self.connection.register("logged", self.log.table(as_stored))
        self.add(series.TABLE, "from logged", key="metric, labels", fullness="last_at - first_at", time="last_at")

    def add(self, table: str, query: str, *, key: str, fullness: str, time: str, order: str = "") -> None:
        """The server forgets, and the lake may be the only copy. So a stored row gives way only to a fuller one."""
        sql, file = self.connection, self.folder / f"{table}.parquet"
        self.new_rows[table] = sql.execute(f"create or replace table fetched as {query}").fetchall()[0][0]
        # The stored rows have aliases for erased names. The new rows need them too, or both would be kept.
        if self.removals and table in self.erasable:
            edit = plan_edit(sql, "fetched", self.erasable[table], self.removals)
            sql.execute(f"create or replace table fetched as {edit.rows}")
        rows = "from fetched"
        if table in self.stored:
            rows = f"""
                select * exclude (is_new) from (
                    select *, true as is_new from fetched union all by name
                    select * exclude (cluster), false as is_new from {parquet_scan(self.stored[table])}
                ) qualify row_number() over (partition by {key} order by {fullness} desc, is_new) = 1
            """
        sql.execute(f"copy (from ({rows}) order by {order or key}) to {literal(file)} (format parquet)")
        totals = f"select count(*), sum(hash(stored)), max({time}) from {parquet_scan(file)} as stored"
        count, mark, last = sql.execute(totals).fetchall()[0]
        self.rows[table], self.marks[table] = count, f"{count}/{mark}"
        self.last_samples[table] = last or datetime.min
        sql.execute("drop table fetched")


class FetchedDay(NamedTuple):
    """The payload of a day's task."""

    folder: Path
    facts: dict[str, Any]
    warnings: list[str]


def read_fetched_day(task: Task, home: Home, writer: PartitionWriter) -> None:
    """The rows were fetched while the build was planned."""
    folder, facts, warnings = task.payload
    writer.facts |= facts
    writer.warnings += warnings
    # Unlike glob, iterdir fails if the folder is gone. The day would otherwise be stored as answered and empty.
    for file in sorted(path for path in folder.iterdir() if path.suffix == ".parquet"):
        writer.count_file(file.stem)
        for batch in pq.ParquetFile(file).iter_batches(250_000):
            rows = Rows(file.name, pa.table(batch), len(batch))
            rows.set("cluster", task.request.options["cluster"])
            writer.add(file.stem, rows)
