"""Files for other tools. Each format is a module of this package, imported when it is asked for."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from gputrace.sources import all_sources

# One file of one source's spans, written by `function(replay, path)`.
TRACE_FORMATS = {
    "swf": "gputrace.exports.simulators:write_swf",
    "tiresias": "gputrace.exports.simulators:write_tiresias",
    "helios": "gputrace.exports.simulators:write_helios",
}
# A folder of files, written by `function(connection, folder, source) -> list[Path]`. Sources add their own.
FOLDER_FORMATS = {"parquet": "gputrace.exports.marts:write_parquet", "csv": "gputrace.exports.marts:write_csv"}


def format_names() -> list[str]:
    return [*TRACE_FORMATS, *FOLDER_FORMATS, *(name for source in all_sources() for name in source.exports)]


def writer_of(name: str) -> Callable[..., Any]:
    if place := (TRACE_FORMATS | FOLDER_FORMATS).get(name):
        return resolve_name(place)
    return next(source.exports[name] for source in all_sources() if name in source.exports)


def owner_of(name: str) -> str | None:
    """The source that a format belongs to, if any."""
    return next((source.name for source in all_sources() if name in source.exports), None)
