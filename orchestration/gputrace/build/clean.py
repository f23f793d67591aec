"""Decides which unpublished loads `gputrace clean` may delete: only those that can be loaded again."""

from dataclasses import replace
from pathlib import Path

from gputrace.build.plan import remembered_request
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home
from gputrace.sources import get_source


def unpublished_loads(home: Home, catalog: Catalog) -> tuple[list[Path], list[Path]]:
    """Return two lists of folders: those that are safe to delete, and those that may be their data's only copy."""
    folders = catalog.unlisted_folders(home)
    spare = [folder for folder in folders if _can_be_loaded_again(home, catalog, Partition.in_folder(folder))]
    return spare, [folder for folder in folders if folder not in spare]


def _can_be_loaded_again(home: Home, catalog: Catalog, partition: Partition | None) -> bool:
    if partition is None:
        return False
    try:
        source = get_source(partition.source)
        if not source.has_publisher:  # a user's own file can be overwritten at any time
            return False
        request = replace(remembered_request(home, partition), only=frozenset([partition.name]))
        if request.is_remote:  # `clean` stays offline, so it assumes that a remote origin still exists
            return True
        stored = [other for other in catalog.of(source.name) if other.key != partition.key]
        return any(task.content == partition.content for task in source.plan(request, home, [*stored, partition]))
    except (GputraceError, OSError):
        return False
