"""Imported once by the server that test processes are forked from, so that each need not import and parse again."""

import gc
import importlib
import logging
from pathlib import Path

from gputrace.home.layout import Home
from gputrace.warehouse import dbt
from gputrace.warehouse.project import Project

MODULES = (
    *("gputrace.checks.gx", "gputrace.defs.run", "gputrace.warehouse.draft", "gputrace.ingest.writer"),
    *("dagster._core.storage.sqlite_storage", "dagster._core.execution.execute_in_process"),
)

gc.set_threshold(200_000, 50, 100)
for name in MODULES:
    importlib.import_module(name)
dbt._parsed(Project(Home(Path(__file__).parent)).folder)
logging.root.handlers.clear()  # dbt's imports add one that prints; a real command imports them too late for that
gc.freeze()
