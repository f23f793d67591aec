"""Imported once by the server that test processes are forked from, so that each need not import and parse again."""

import gc
from pathlib import Path

import gputrace.checks.gx
import gputrace.defs.run  # noqa: F401
from gputrace.home.layout import Home
from gputrace.warehouse import dbt
from gputrace.warehouse.project import Project

gc.set_threshold(200_000, 50, 100)
dbt._parsed(Project(Home(Path(__file__).parent)).folder)
gc.freeze()
