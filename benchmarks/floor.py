"""A build with no checks and no queries: it reads the input into a lake, and copies a finished warehouse's tables.

Run as `python floor.py SOURCE INPUT BUILT_HOME OUTPUT_FOLDER`. With no arguments it only starts up.
"""

import sys
from pathlib import Path

import duckdb
import pandas  # noqa: F401 (Arrow imports it on first use, which is start-up too)

from gputrace.home.budget import Budget
from gputrace.home.layout import Home
from gputrace.ingest.writer import PartitionWriter
from gputrace.sources import get_source
from gputrace.sql import literal
from gputrace.warehouse.connection import build_settings


def read(name: str, origin: str, home: Home, out: Path) -> None:
    source = get_source(name)
    for task in source.plan(source.request(origin, {}), home, []):
        (out / task.name).mkdir(parents=True)
        writer = PartitionWriter(out / task.name, source.schema.tables, Budget().threads, 1)
        source.read(task, home, writer)
        writer.finish()


def copy_tables(home: Home, out: Path) -> None:
    with duckdb.connect(out / "copy.duckdb", config=build_settings(Budget(), out / "spill")) as connection:
        connection.execute(f"attach {literal(home.warehouse)} as built (read_only)")
        for schema, name in connection.execute("select schema_name, table_name from duckdb_tables()").fetchall():
            connection.execute(f"create table {schema}_{name} as from built.{schema}.{name}")


if __name__ == "__main__" and sys.argv[1:]:
    built, folder = Home(Path(sys.argv[3])), Path(sys.argv[4])
    read(sys.argv[1], sys.argv[2], built, folder)
    copy_tables(built, folder)
