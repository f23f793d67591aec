"""What the checks found odd in a user's own data, which shows only once all its inputs are put together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gputrace.safe_text import printable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def describe_model_warnings(connection: DuckDBPyConnection, sources: list[str]) -> list[str]:
    """One sentence for each check. The raw stage is left out, as its warnings were shown while reading."""
    found = connection.execute(
        """
        select source, arg_min(observed, source_partition), count(*) from audit.check_results
        where status = 'warn' and stage != 'raw' and source in (select unnest(?))
        group by source, table_name, check_name order by source, table_name, check_name
        """,
        [sources],
    ).fetchall()
    more = " audit.check_results has more."
    return [printable(f"{source}: {observed}{more * (slices > 1)}") for source, observed, slices in found]
