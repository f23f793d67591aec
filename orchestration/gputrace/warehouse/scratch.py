"""Runs `gputrace dbt`: a plain dbt command on a copy of the warehouse, which is never published."""

import json
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb

from gputrace.errors import GputraceError, UsageError
from gputrace.files.checksums import find_damage
from gputrace.files.clone import clone_file
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.home.locks import locked
from gputrace.home.ownership import is_home
from gputrace.progress import say
from gputrace.sql import literal
from gputrace.warehouse import dbt, records
from gputrace.warehouse.connection import build_settings, writable
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.lake_views import create_raw_views
from gputrace.warehouse.migration import add_missing_facts
from gputrace.warehouse.project import Project


def run_plain_dbt(home: Home, arguments: list[str], budget: Budget) -> None:
    if {"--version", "-V", "-v"} & set(arguments):  # dbt's own --version would go online to look for updates
        print(*(f"{name} {version(name)}" for name in ("dbt-core", "dbt-duckdb")), sep="\n")
        return
    if is_home(home):
        home.dbt.mkdir(mode=0o700, exist_ok=True)
        with locked(home.root / ".dbt.lock"):
            _run_in(home.dbt, home, arguments, budget)
    else:
        say(f"{home.root} is not a gputrace home, so dbt works in a temporary folder, and what it writes is not kept.")
        with tempfile.TemporaryDirectory(prefix="gputrace-") as folder:
            _run_in(Path(folder), home, arguments, budget)


def _run_in(folder: Path, home: Home, arguments: list[str], budget: Budget) -> None:
    from dbt.cli.exceptions import DbtUsageException

    copy, settings = folder / home.warehouse.name, build_settings(budget, folder / "spill")
    for old in (copy, copy.with_suffix(".duckdb.wal")):
        old.unlink(missing_ok=True)
    if is_built := home.warehouse.exists():
        clone_file(home.warehouse, copy)
    with writable(copy):
        if is_built:
            _point_at_the_lake(home, copy, settings)
        outcome = dbt.invoke(arguments, dbt.Target(Project(home).folder, copy, home.root, json.dumps(settings)))
    sys.stdout.flush()
    if isinstance(outcome.exception, DbtUsageException):
        raise UsageError(f"dbt: {outcome.exception}")
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    say(f"dbt worked on the copy {copy}. Nothing was published.")
    if not outcome.success:
        raise GputraceError("dbt did not succeed. Its own output above says why.")


def _point_at_the_lake(home: Home, copy: Path, settings: dict[str, Any]) -> None:
    catalog = Catalog.load(home)
    for partition in catalog.partitions.values():
        add_missing_facts(home, partition)
    with duckdb.connect(copy, config=settings) as connection:
        connection.execute(f"set variable gputrace_home = {literal(home.root)}")
        create_raw_views(connection, catalog, catalog.sources, find_damage(home, catalog.partitions.values()))
        records.create_tables(connection, load_graph(Project(home)))
        records.write_contents(connection, home, catalog)
