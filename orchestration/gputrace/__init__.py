"""GPU-cluster traces in one checked DuckDB warehouse."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb

__all__ = ["connect"]


def connect(home: str | os.PathLike[str] | None = None) -> duckdb.DuckDBPyConnection:
    """Open the warehouse read-only. `home` defaults to `$GPUTRACE_HOME`, else `./data`.

    The connection keeps seeing the warehouse that it opened; connect again after a rebuild.
    """
    from gputrace.home.layout import Home
    from gputrace.warehouse.connection import open_published

    return open_published(Home.locate(home))
