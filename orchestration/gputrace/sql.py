"""Putting text into SQL where a parameter cannot go."""

import glob
from collections.abc import Iterable

# Without this setting, DuckDB downloads an extension whenever a query needs one.
OFFLINE = {"autoinstall_known_extensions": False}
# gputrace sets this variable. A plain DuckDB client finds the lake too, if it is started in the home.
# DuckDB takes a path for a pattern, so the signs that have a meaning in one are put in brackets.
HOME_FOLDER = r"regexp_replace(coalesce(getvariable('gputrace_home'), '.'), '[*?[]', '[\0]', 'g')"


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
