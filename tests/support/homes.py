"""Running gputrace in the test's own process, where Dagster, dbt and GX are imported only once."""

import contextlib
import io
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq

import gputrace
from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.cli.main import main
from gputrace.home.catalog import REJECTS
from gputrace.home.layout import Home
from gputrace.ingest.writer import PartitionWriter
from gputrace.reports.site import keeping_status_pages_true
from gputrace.sources import get_source
from gputrace.warehouse.events import Built

FIRST_RELEASE = "76e41a9def81449f58740c3efe12f496ab876aa8"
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
    assert outcome.status == expect, outcome.err + outcome.out[-2000:]
    return outcome


def ingest(opened, source, origin=None, **options):
    request = get_source(source).request(origin and str(origin), options)
    return opened.ingest(source, opened.plan(source, request, lambda question: None))


def finish(opened):
    """Transform and publish. Returns the slices that were rebuilt, by model."""
    events = list(opened.transform()) if opened.needs_draft() else []
    opened.publish()
    return {e.node.name: list(e.slices) for e in events if isinstance(e, Built) and e.seconds is not None}


def build(home, source=None, origin=None, settings=None, **options):
    """The steps of `gputrace build` without the Dagster run around them, which is quicker. Errors are raised."""
    with Build.open(Home.locate(home), settings or Settings()) as opened, keeping_status_pages_true(opened.home):
        if source:
            ingest(opened, source, origin, **options)
        for held in [] if source else opened.refreshed_sources():
            opened.ingest(held, opened.plan_refresh(held))
        return finish(opened)


def build_all(home, **origins):
    """Several sources with one transformation."""
    with Build.open(Home.locate(home), Settings()) as opened:
        for source, origin in origins.items():
            ingest(opened, source, origin)
        return finish(opened)


def run_steps(opened, tasks):
    """What a command's Dagster run does."""
    for source, own in tasks.items():
        opened.ingest(source, own)
    finish(opened)


def report(home, *flags):
    """`gputrace report`, with empty PDFs. Drawing them is a third of its time, and the demo has real ones."""
    with mock.patch("matplotlib.backends.backend_pdf.FigureCanvasPdf.print_pdf", lambda _, to, **__: Path(to).touch()):
        return cli("report", "--home", home, *flags)


def rows(home, sql, *parameters):
    with gputrace.connect(home) as connection:
        return connection.execute(sql, parameters).fetchall()


def marts(home, schemas=("marts",)):
    """Every mart's rows, to compare two warehouses. Sums may differ in their last bits."""
    tables = {}
    with gputrace.connect(home) as connection:
        names = connection.execute("select schema_name, table_name from duckdb_tables()").fetchall()
        for schema, name in (pair for pair in names if pair[0] in schemas):
            columns = [
                f'round("{column}" + 1.37e-9, 5)' if kind in ("DOUBLE", "FLOAT") else f'"{column}"'
                for column, kind, *_ in connection.execute(f"describe {schema}.{name}").fetchall()
            ]
            query = f"select {', '.join(columns)} from {schema}.{name} order by all"
            tables[name] = connection.execute(query).fetchall()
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
    for task in source.plan(source.request(origin and str(origin), options), home, []):
        out = home.scratch / f"{task.name}-{len(list(home.scratch.glob('*')))}"
        out.mkdir(parents=True)
        writer = PartitionWriter(out, source.schema.tables, 2, max_rejects)
        source.read(task, home, writer)
        writer.finish()
        for file in out.glob("*.parquet"):
            found = result.rejects if file.stem == REJECTS else result.tables.setdefault(file.stem, [])
            found += pq.ParquetFile(file).read().to_pylist()
        result.counts |= {(task.name, table): counts for table, counts in writer.counts.items()}
        result.warnings += writer.warnings
    return result
