"""What `clean` may delete: only what can be fetched or made again."""

from dataclasses import replace
from pathlib import Path

from gputrace.build.plan import remembered_request
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home
from gputrace.sources import get_source


def unpublished_loads(home: Home, catalog: Catalog) -> tuple[list[Path], list[Path]]:
    """The folders that may go, and those that may be the only copy of their data."""
    folders = catalog.unlisted_folders(home)
    spare = [folder for folder in folders if _can_be_loaded_again(home, catalog, Partition.in_folder(folder))]
    return spare, [folder for folder in folders if folder not in spare]


def _can_be_loaded_again(home: Home, catalog: Catalog, partition: Partition | None) -> bool:
    if partition is None:
        return False
    try:
        source = get_source(partition.source)
        if not source.has_publisher:  # a user's own file may be overwritten tonight
            return False
        request = replace(remembered_request(home, partition), only=frozenset([partition.name]))
        if request.is_remote:  # `clean` does not go online to look
            return True
        held = [other for other in catalog.of(source.name) if other.key != partition.key]
        return any(task.content == partition.content for task in source.plan(request, home, [*held, partition]))
    except (GputraceError, OSError):
        return False
