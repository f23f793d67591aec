"""Every mart as a file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from gputrace.progress import warn
from gputrace.sources import source_names
from gputrace.spreadsheet import copy_to_csv
from gputrace.sql import identifier, literal


def write_parquet(connection: DuckDBPyConnection, folder: Path, source: str | None = None) -> list[Path]:
    files = []
    for table, description, rows in _marts(connection, source):
        files.append(folder / f"{table}.parquet")
        options = f"format parquet, compression zstd, kv_metadata {{description: {literal(description or table)}}}"
        connection.execute(f"copy {rows} to {literal(files[-1])} ({options})")
    return files


def write_csv(connection: DuckDBPyConnection, folder: Path, source: str | None = None) -> list[Path]:
    files = []
    for table, _, rows in _marts(connection, source):
        files.append(folder / f"{table}.csv")
        copy_to_csv(connection, rows, files[-1])
    return files


def _marts(connection: DuckDBPyConnection, source: str | None) -> list[tuple[str, str | None, str]]:
    """Each mart's name, description and rows. For one source, a table must say which rows are that source's."""
    # Row order means nothing in a mart, and keeping it would hold finished rows in memory.
    connection.execute("set preserve_insertion_order = false")
    tables = connection.execute(
        """
        select table_name, tables.comment, bool_or(column_name = 'source')
        from duckdb_tables() as tables inner join duckdb_columns() using (schema_name, table_name)
        where schema_name = 'marts' group by all order by all
        """
    ).fetchall()
    if source is None:
        return [(name, text, f"marts.{identifier(name)}") for name, text, _ in tables]
    others = tuple(f"{other}_" for other in source_names() if other != source)
    tables = [table for table in tables if not table[0].startswith(others)]
    if mixed := [name for name, _, has_source in tables if not has_source]:
        warn(f"These tables have no column `source`, so they are left out: {', '.join(mixed)}.")
    return [
        (name, text, f"(select * from marts.{identifier(name)} where source = {literal(source)})")
        for name, text, has_source in tables
        if has_source
    ]
