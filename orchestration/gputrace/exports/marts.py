"""Every mart as a file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from gputrace.spreadsheet import escape_formula_sql
from gputrace.sql import identifier, literal


def write_parquet(connection: DuckDBPyConnection, folder: Path) -> list[Path]:
    files = []
    for table, description in _marts(connection):
        files.append(folder / f"{table}.parquet")
        options = f"format parquet, compression zstd, kv_metadata {{description: {literal(description or table)}}}"
        connection.execute(f"copy marts.{identifier(table)} to {literal(files[-1])} ({options})")
    return files


def write_csv(connection: DuckDBPyConnection, folder: Path) -> list[Path]:
    files = []
    for table, _ in _marts(connection):
        files.append(folder / f"{table}.csv")
        copy_to_csv(connection, f"marts.{identifier(table)}", files[-1])
    return files


def copy_to_csv(connection: DuckDBPyConnection, relation: str, path: Path) -> None:
    cells = ", ".join(
        f"{escape_formula_sql(identifier(name))} as {identifier(name)}" if data_type == "VARCHAR" else identifier(name)
        for name, data_type, *_ in connection.execute(f"describe {relation}").fetchall()
    )
    connection.execute(f"copy (select {cells} from {relation}) to {literal(path)} (format csv)")


def _marts(connection: DuckDBPyConnection) -> list[tuple[str, str | None]]:
    """Each mart's name and description."""
    # Row order means nothing in a mart, and keeping it would hold finished rows in memory.
    connection.execute("set preserve_insertion_order = false")
    tables = "select table_name, comment from duckdb_tables() where schema_name = 'marts' order by all"
    return connection.execute(tables).fetchall()
