"""Running gputrace in the test's own process, where Dagster, dbt and GX are imported only once."""

import contextlib
import io
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq

import gputrace
from gputrace.cli.main import main
from gputrace.home.catalog import REJECTS
from gputrace.home.layout import Home
from gputrace.ingest.schema import raw_tables
from gputrace.ingest.source import Request
from gputrace.ingest.writer import PartitionWriter
from gputrace.pipeline.build import Build
from gputrace.pipeline.load import Settings
from gputrace.sources import get_source

COMMAND = [sys.executable, "-m", "gputrace"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def cli(*args, expect=0):
    """Run a command as a user would."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["gputrace", *map(str, args)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            outcome = Outcome(stop.code or 0, out.getvalue(), err.getvalue())
    assert outcome.status == expect, outcome.err
    return outcome


def build(home, source=None, origin=None, settings=None, **options):
    """The steps of `gputrace build` without the Dagster run around them, which is quicker. Errors are raised."""
    with Build.open(Home.locate(home), settings or Settings()) as opened:
        if source:
            opened.add(source, Request.typed(origin and str(origin), options), lambda question: None)
        else:
            for held in opened.catalog.sources:
                opened.add_refresh(held)
        for planned in list(opened.tasks):
            opened.ingest(planned)
        opened.publish()
    return opened


def rows(home, sql, *parameters):
    with gputrace.connect(home) as connection:
        return connection.execute(sql, parameters).fetchall()


def marts(home):
    """Every mart's rows, to compare two warehouses. Sums may differ in their last bits."""
    tables = {}
    with gputrace.connect(home) as connection:
        names = connection.execute("select table_name from duckdb_tables() where schema_name = 'marts'").fetchall()
        for (name,) in names:
            found = connection.execute(f"select * from marts.{name}").fetchall()
            rounded = [tuple(round(v + 1.37e-9, 5) if isinstance(v, float) else v for v in row) for row in found]
            tables[name] = sorted(rounded, key=repr)
    return tables


@dataclass
class Read:
    tables: dict  # name to a list of dicts
    rejects: list
    counts: dict
    warnings: list


def read(folder, source_name, origin, max_rejects=1, **options):
    """Only plan and read, with no checks and no warehouse: milliseconds. Partitions are joined together."""
    source, home, result = get_source(source_name), Home(Path(folder) / "read-home"), Read({}, [], {}, [])
    home.root.mkdir(parents=True, exist_ok=True)
    for task in source.plan(Request.typed(origin and str(origin), options), home, []):
        out = home.scratch / f"{task.name}-{len(list(home.scratch.glob('*')))}"
        out.mkdir(parents=True)
        writer = PartitionWriter(out, raw_tables(source_name), 2, max_rejects)
        source.read(task, home, writer)
        writer.finish()
        for file in out.glob("*.parquet"):
            found = result.rejects if file.stem == REJECTS else result.tables.setdefault(file.stem, [])
            found += pq.ParquetFile(file).read().to_pylist()
        result.counts |= {(task.name, table): counts for table, counts in writer.counts.items()}
        result.warnings += writer.warnings
    return result
