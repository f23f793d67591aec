"""Every mart as a file."""

from collections.abc import Iterator
from pathlib import Path

from duckdb import DuckDBPyConnection

from gputrace.spreadsheet import escape_formula_sql
from gputrace.sql import identifier, literal


def write_parquet(connection: DuckDBPyConnection, folder: Path) -> list[Path]:
    files = []
    for table, description, _ in _marts(connection):
        files.append(folder / f"{table}.parquet")
        options = f"format parquet, compression zstd, kv_metadata {{description: {literal(description or table)}}}"
        connection.execute(f"copy marts.{identifier(table)} to {literal(files[-1])} ({options})")
    return files


def write_csv(connection: DuckDBPyConnection, folder: Path) -> list[Path]:
    files = []
    for table, _, columns in _marts(connection):
        files.append(folder / f"{table}.csv")
        cells = ", ".join(
            f"{escape_formula_sql(identifier(name))} as {identifier(name)}"
            if data_type == "VARCHAR"
            else identifier(name)
            for name, data_type in columns
        )
        connection.execute(f"copy (select {cells} from marts.{identifier(table)}) to {literal(files[-1])} (format csv)")
    return files


def _marts(connection: DuckDBPyConnection) -> Iterator[tuple[str, str | None, list[tuple[str, str]]]]:
    """Each mart's name, description and columns with their types."""
    # Row order means nothing in a mart, and keeping it would hold finished rows in memory.
    connection.execute("set preserve_insertion_order = false")
    tables = "select table_name, comment from duckdb_tables() where schema_name = 'marts' order by all"
    for table, description in connection.execute(tables).fetchall():
        described = connection.execute(f"describe marts.{identifier(table)}").fetchall()
        yield table, description, [column[:2] for column in described]
