"""One UTC day of one cluster while it is fetched. Its tables wait as Parquet files until the reader takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from gputrace.home.layout import Home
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
    new_rows: dict[str, int] = field(default_factory=dict)  # how many the server gave, by table
    rows: int = 0  # how many there are with the stored ones
    marks: dict[str, str] = field(default_factory=dict)  # a fingerprint of each table's rows
    last_samples: dict[str, datetime] = field(default_factory=dict)

    def pages(self, selector: Selector, *, only_last: bool = False) -> Iterator[list[Series]]:
        return self.server.pages(selector, self.since_s, self.until_s, only_last=only_last)

    def add(self, table: str, query: str, *, key: str, fullness: str, time: str) -> None:
        """The server forgets, and the lake may be the only copy. So a stored row gives way only to a fuller one."""
        sql, file = self.connection, self.folder / f"{table}.parquet"
        self.new_rows[table] = sql.execute(f"create or replace table fetched as {query}").fetchall()[0][0]
        rows = "from fetched"
        if table in self.stored:
            rows = f"""
                select * exclude (is_new) from (
                    select *, true as is_new from fetched union all by name
                    select * exclude (cluster), false as is_new from {parquet_scan(self.stored[table])}
                ) qualify row_number() over (partition by {key} order by {fullness} desc, is_new) = 1
            """
        sql.execute(f"copy (from ({rows}) order by {key}) to {literal(file)} (format parquet)")
        totals = f"select count(*), sum(hash(stored)), max({time}) from {parquet_scan(file)} as stored"
        count, mark, last = sql.execute(totals).fetchall()[0]
        self.rows, self.marks[table] = self.rows + count, f"{count}/{mark}"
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
