"""Opens DuckDB connections: read-only ones to the published warehouse, and memory-limited ones for a build."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from gputrace.errors import GputraceError
from gputrace.files.hashes import crc_of, remember_hash
from gputrace.home.budget import Budget
from gputrace.home.layout import Home
from gputrace.home.locks import NO_LOCKS, no_locks
from gputrace.progress import size_text, warn
from gputrace.sql import OFFLINE, identifier, literal

OLD_FORMAT = {"storage_compatibility_version": "v1.0.0"}  # users' clients are often older than ours
_first_opened: dict[Path, int] = {}


def build_settings(budget: Budget, spill_folder: Path) -> dict[str, Any]:
    return {
        **OFFLINE,
        **OLD_FORMAT,
        "memory_limit": f"{budget.duckdb_memory // 10**6}MB",
        "threads": budget.threads,
        "temp_directory": str(spill_folder),
        "preserve_insertion_order": False,
    }


@contextmanager
def open_draft(home: Home, budget: Budget) -> Iterator[duckdb.DuckDBPyConnection]:
    settings = build_settings(budget, home.scratch / "spill")
    with writable(home.draft), duckdb.connect(home.draft, config=settings) as connection:
        yield _prepared(connection, home)


@contextmanager
def open_in_memory(budget: Budget, spill_folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """For work on a partition's files, which needs no warehouse."""
    with duckdb.connect(config=build_settings(budget, spill_folder)) as connection:
        yield connection.execute("set enable_progress_bar = false")


@contextmanager
def writable(database: Path) -> Iterator[None]:
    """DuckDB cannot write a file with `?` in its real path, so move such a file away for now and link to it."""
    if "?" not in str(database):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="gputrace-") as folder:
        elsewhere = Path(folder, database.name)
        if database.exists():
            shutil.move(database, elsewhere)
        else:
            duckdb.connect(elsewhere, config=dict(OLD_FORMAT)).close()
        database.symlink_to(elsewhere)
        try:
            yield
        finally:
            database.unlink()
            shutil.move(elsewhere, database)


def open_published(home: Home) -> duckdb.DuckDBPyConnection:
    if not home.warehouse.exists():
        raise GputraceError(
            f"There is no warehouse in {home.root}. Run `gputrace build SOURCE` or `gputrace demo`, or choose --home."
        )
    inode = home.warehouse.stat().st_ino
    try:
        # DuckDB caches open databases by path. After a rebuild, open the new file through a hard link instead.
        if _first_opened.setdefault(home.warehouse, inode) != inode:
            with suppress(OSError), tempfile.TemporaryDirectory(prefix=".open-", dir=home.root) as folder:
                os.link(home.warehouse, alias := Path(folder, home.warehouse.name))
                return _open_read_only(alias, home)
        return _open_read_only(home.warehouse, home)
    except duckdb.Error as error:
        if "Could not set lock" in str(error) and (cause := _lack_of_locks(error)):
            raise no_locks(home.root, cause) from error
        if "Could not set lock" in str(error) or isinstance(error, duckdb.ConnectionException):
            raise GputraceError(
                f"{home.warehouse} cannot be opened ({error}). Close the program that has it open for writing, and "
                "open it read-only there."
            ) from error
        if not os.access(home.warehouse, os.R_OK):
            raise GputraceError(f"You may not read {home.warehouse}. Its owner can share it with chmod.") from error
        raise _corrupt(home, error) from error


def limit_memory(connection: duckdb.DuckDBPyConnection, budget: Budget) -> None:
    """Without a limit, DuckDB caches what it reads until it uses most of the machine's memory."""
    connection.execute(f"set memory_limit = '{budget.duckdb_memory}B'")


def run_within(connection: duckdb.DuckDBPyConnection, statements: list[duckdb.Statement], budget: Budget) -> None:
    """Run statements within the memory budget. If one runs out of memory, warn and retry it without the limit."""
    limit_memory(connection, budget)
    for statement in statements:
        try:
            connection.execute(statement)
        except duckdb.OutOfMemoryException:
            warn(f"The query needs more than {size_text(budget.memory)} of memory, so it runs again with no limit.")
            connection.execute("reset memory_limit").execute(statement)


def explain_query_error(home: Home, error: duckdb.Error) -> GputraceError:
    """Convert a query's error for the user. It may mean corruption, which DuckDB notices only on reading a block."""
    return _corrupt(home, error) if "Corrupt database" in str(error) else GputraceError(str(error))


def read_every_table(connection: duckdb.DuckDBPyConnection) -> None:
    """Raise if a table is corrupt. DuckDB verifies a block's checksum only when it reads the block."""
    for schema, name in connection.execute("select schema_name, table_name from duckdb_tables()").fetchall():
        connection.execute(f"select bit_xor(hash(columns(*))) from {identifier(schema)}.{identifier(name)}").fetchall()


def _lack_of_locks(error: duckdb.Error) -> str | None:
    return next((cause for cause in map(os.strerror, NO_LOCKS) if cause in str(error)), None)


def _corrupt(home: Home, error: duckdb.Error) -> GputraceError:
    # Corruption may not change the file's times, so spoil its cached hash to make the next build replace it.
    remember_hash(home.warehouse, home, crc_of, "corrupt")
    return GputraceError(f"{home.warehouse} is corrupt ({error}). `gputrace build` makes it again from the lake.")


def records(
    connection: duckdb.DuckDBPyConnection, sql: str, *parameters: object, **named: object
) -> list[dict[str, Any]]:
    rows = connection.execute(sql, named or parameters).fetchall()
    return [dict(zip((column[0] for column in connection.description), row, strict=True)) for row in rows]


def fetch(connection: duckdb.DuckDBPyConnection, sql: str, *parameters: object, **named: object) -> Any:
    """Return the rows as an Arrow table, in query order. `execute` would lose the order under a build's settings."""
    return connection.sql(sql, params=named or parameters).to_arrow_table()


def _open_read_only(path: Path, home: Home) -> duckdb.DuckDBPyConnection:
    return _prepared(duckdb.connect(path, read_only=True, config=dict(OFFLINE)), home)


def _prepared(connection: duckdb.DuckDBPyConnection, home: Home) -> duckdb.DuckDBPyConnection:
    # The raw views find the lake through this variable, so they still work after the home moves.
    connection.execute(f"set variable gputrace_home = {literal(home.root)}; set enable_progress_bar = false")
    return connection
