"""What `--source` and `--cluster` name in a warehouse."""

from duckdb import DuckDBPyConnection

from gputrace.errors import UsageError


def held_sources(connection: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in connection.execute("select distinct source from audit.loads order by all").fetchall()]


def chosen_source(connection: DuckDBPyConnection, asked: str | None) -> str:
    held = held_sources(connection)
    source = asked.lower() if asked else held[0] if len(held) == 1 else None
    if source is None or source not in held:
        problem = f"The warehouse holds no {asked}." if asked else "This works on one source at a time."
        raise UsageError(f"{problem} Give --source one of: {', '.join(held) or 'none yet'}.")
    return source


def chosen_clusters(connection: DuckDBPyConnection, source: str, asked: str | None) -> list[str]:
    sql = "select distinct cluster from marts.jobs where source = ? and cluster is not null order by all"
    held = [name for (name,) in connection.execute(sql, [source]).fetchall()]
    if asked is None:
        return held
    matching = [asked] if asked in held else [name for name in held if name.casefold() == asked.casefold()]
    if len(matching) != 1:
        raise UsageError(f"{source} has no cluster {asked!r}. Give --cluster one of: {', '.join(held)}.")
    return matching


def holds_synthetic_data(connection: DuckDBPyConnection) -> bool:
    """The warehouse says so itself, also when it was copied somewhere alone."""
    return bool(connection.execute("select 1 from audit.loads where is_synthetic limit 1").fetchall())
