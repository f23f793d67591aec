"""Putting text into SQL where a parameter cannot go."""

import glob
from collections.abc import Iterable

# Without this setting, DuckDB downloads an extension whenever a query needs one.
OFFLINE = {"autoinstall_known_extensions": False}
# A view cannot ask where its database is. But unless a client moves it, DuckDB's folder for spilling lies beside that.
_BESIDE_DATABASE = r"nullif(regexp_extract(current_setting('temp_directory'), '^(.*)/warehouse\.duckdb\.tmp$', 1), '')"
# gputrace sets the variable. DuckDB takes a path for a pattern, so the signs that have a meaning in one get brackets.
HOME_FOLDER = rf"regexp_replace(coalesce(getvariable('gputrace_home'), {_BESIDE_DATABASE}, '.'), '[*?[]', '[\0]', 'g')"


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def text_list(texts: Iterable[str]) -> str:
    """A list of names that hold no slash. DuckDB reads one long text much faster than a list of a thousand."""
    joined = "/".join(texts)
    return f"string_split({literal(joined)}, '/')" if joined else "[]::varchar[]"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted(relation: str) -> str:
    """`schema.table`, whatever a user's model is called."""
    return ".".join(map(identifier, relation.split(".", 1)))


def parquet_scan(path: object) -> str:
    """Reads that one file, whatever signs its path has."""
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"
