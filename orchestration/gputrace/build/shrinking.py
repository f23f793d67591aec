"""Stops a refresh from replacing a partition with fewer rows, and remembers the input so as not to read it again."""

from dataclasses import dataclass

from gputrace.home.catalog import TableCounts
from gputrace.home.layout import Home, read_disposable, write_json
from gputrace.ingest.source import Source, Task
from gputrace.progress import warn
from gputrace.project import fingerprint


@dataclass(frozen=True)
class Shrunken:
    """A load that was abandoned because its input now has fewer rows than the lake's copy, or cannot be read."""

    task: Task
    cause: str


def good_rows(tables: dict[str, TableCounts]) -> dict[str, int]:
    return {table: counts.read - counts.rejected for table, counts in tables.items()}


def shortfall(task: Task, tables: dict[str, TableCounts]) -> Shrunken | None:
    found = good_rows(tables)
    for table, least in task.least_rows.items():
        if (rows := found.get(table, 0)) < least:
            return Shrunken(task, f"has shrunk: {table} had {least:,} rows and now has {rows:,}.")
    return None


def remember_shrunken(home: Home, source: Source, shrunken: Shrunken) -> None:
    entry = {"reading": _reading(source, shrunken.task), "cause": shrunken.cause}
    path = home.root / "shrunken.json"
    write_json(path, read_disposable(path) | {f"{source.name}/{shrunken.task.name}": entry})


def known_shrunken(home: Home, source: Source, task: Task) -> Shrunken | None:
    entry = read_disposable(home.root / "shrunken.json").get(f"{source.name}/{task.name}", {})
    return Shrunken(task, entry["cause"]) if entry.get("reading") == _reading(source, task) else None


def warn_of_shrunken(source: Source, shrunken: Shrunken) -> None:
    warn(
        f"{source.name}: keeping the lake's copy of {shrunken.task.name}, because {shrunken.task.request.origin} "
        f"{shrunken.cause} To replace it all the same, load it with `gputrace build {source.name} --from`."
    )


def _reading(source: Source, task: Task) -> str:
    return fingerprint(task.content, source.reader, task.least_rows)
