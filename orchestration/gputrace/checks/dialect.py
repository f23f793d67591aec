"""Just enough of a SQLAlchemy dialect for GX to push its queries down to an open DuckDB connection.

GX has no DuckDB support, and the published dialects roll back before GX has fetched its rows.
"""

from types import ModuleType
from typing import Any

import duckdb
from sqlalchemy import text
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.types import UserDefinedType

URL = "duckdb+gputrace://"


class BorrowedConnection:
    """A DB-API connection on top of whichever DuckDB connection is lent to it. It never writes or closes."""

    lent: duckdb.DuckDBPyConnection

    def cursor(self) -> "_Cursor":
        return _Cursor(self.lent)

    def close(self) -> None:
        pass

    commit = rollback = close


class _Cursor:
    # DuckDB's own cursors are new connections, which would not see temporary views or variables.
    rowcount = -1

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def execute(self, sql: str, parameters: Any = ()) -> None:
        self.rows = self.connection.execute(sql, parameters).fetchall()
        self.description = self.connection.description

    def fetchmany(self, size: int = 1) -> list[Any]:
        rows, self.rows = self.rows[:size], self.rows[size:]
        return rows

    def fetchall(self) -> list[Any]:
        return self.fetchmany(len(self.rows))

    def fetchone(self) -> Any:
        return next(iter(self.fetchmany()), None)

    def close(self) -> None:
        pass


class DuckDBType(UserDefinedType[Any]):
    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **_: Any) -> str:
        return self.name


class DuckDBDialect(DefaultDialect):
    name = "duckdb"
    driver = "gputrace"
    default_paramstyle = "qmark"
    supports_native_boolean = True
    supports_statement_cache = True

    @classmethod
    def import_dbapi(cls) -> ModuleType:
        return duckdb

    def connect(self, *_: Any, **__: Any) -> Any:
        return BorrowedConnection()

    def get_columns(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> list[Any]:
        rows = connection.execute(text(f"describe {self.identifier_preparer.quote(table_name)}"))
        return [{"name": row[0], "type": DuckDBType(row[1]), "nullable": True, "default": None} for row in rows]

    def get_schema_names(self, connection: Any, **_: Any) -> list[str]:
        return []


registry.register("duckdb.gputrace", __name__, "DuckDBDialect")
