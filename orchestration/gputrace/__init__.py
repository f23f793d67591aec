"""GPU-cluster traces in one checked DuckDB warehouse."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import duckdb

    from gputrace.studies.replay.notebook import Replay

__all__ = ["connect", "simulate"]


def connect(home: str | os.PathLike[str] | None = None) -> duckdb.DuckDBPyConnection:
    """Open the warehouse read-only. `home` defaults to `$GPUTRACE_HOME`, else `./data`.

    The connection keeps seeing the warehouse that it opened; connect again after a rebuild.
    """
    from gputrace.home.layout import Home
    from gputrace.warehouse.connection import open_published

    return open_published(Home.locate(home))


def simulate(
    home: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    cluster: str | None = None,
    since: Any = None,
    until: Any = None,
    **options: Any,
) -> Replay:
    """Do what `gputrace simulate` does, and return its `summary` and `jobs` as data frames.

    The options are the command's flags, such as `policy="backfill"`, `add_nodes={"a01": 2}` or `cold_start=True`.
    A policy may also be a subclass of `gputrace.policy.Policy` or an instance of one. Give several as a list, or as a
    dictionary by the names that yours are to have.
    """
    from gputrace.home.layout import Home
    from gputrace.studies.replay.notebook import replay
    from gputrace.studies.replay.options import Options

    return replay(Home.locate(home), source, cluster, since, until, Options.checked(**options))
