"""Decides which partitions a build must load, and checks the download size and the free disk space."""

import json
import shlex
import shutil
from collections.abc import Callable
from dataclasses import replace

from gputrace.build.load import folder_of, stored_origin
from gputrace.build.shrinking import good_rows, known_shrunken, warn_of_shrunken
from gputrace.errors import GputraceError, explain
from gputrace.files.checksums import find_damage
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import repeated_pulls, save_pull
from gputrace.ingest.source import STDIN, Request, Source, Task, flag_of
from gputrace.progress import log, say, size_text, warn

LARGE_TRANSFER_BYTES = 500_000_000


def plan_load(home: Home, catalog: Catalog, source: Source, request: Request, waiting: set[str]) -> list[Task]:
    """Return tasks for the requested partitions that are new or changed, and for damaged ones that can be reloaded.

    `waiting` names partitions that an earlier build read but did not publish. They count as changed.
    """
    damaged = _damaged(home, catalog, source)
    tasks = _changed(home, catalog, source, source.plan(request, home, catalog.of(source.name)), damaged | waiting)
    left = damaged - {task.name for task in tasks}
    repairs = _reloads(home, catalog, source, [p for p in catalog.of(source.name) if p.name in left], left)
    return tasks + [task for task in repairs if task.name in left]


def plan_refresh(home: Home, catalog: Catalog, source: Source) -> list[Task]:
    """Return tasks for the partitions that are damaged, or whose local input or reader has changed.

    A refresh never goes online, and never replaces a partition with one that has less data.
    """
    return _reloads(home, catalog, source, catalog.of(source.name), _damaged(home, catalog, source))


def plan_pulls(home: Home, catalog: Catalog, source: Source) -> list[Task]:
    """Fetch new data for each saved pull, and return its tasks. A failed pull only warns, so the others still run."""
    tasks = []
    for pull in repeated_pulls(home, source.name):
        found, error = [], None
        try:
            for task in source.pull(pull, home, catalog.of(source.name)):
                found.append(task)
        except Exception as failure:
            log.exception("the pull failed")
            error = explain(failure)
            warn(f"{pull.title}: the pull failed, and the next refresh tries again. {error}")
        # If the user did not name the cluster, take the name from the first data that arrives.
        cluster = pull.cluster or next((task.request.options["cluster"] for task in found), None)
        save_pull(home, replace(pull, cluster=cluster, error=error))
        tasks += found
    # Skip days that the user removed. A day that is pulled again has the same name, so it can be recognised.
    tasks = [task for task in tasks if not (source.key_of(task.name) and catalog.is_removed((source.name, task.name)))]
    return _changed(home, catalog, source, tasks, _damaged(home, catalog, source) if tasks else set())


def remembered_request(home: Home, partition: Partition) -> Request:
    request = Request(partition.origin, partition.options)
    is_no_path = request.is_remote or partition.origin == STDIN or "pulled" in partition.facts
    return request if is_no_path else replace(request, origin=str(home.root / str(partition.origin)))


def approve(home: Home, source: Source, tasks: list[Task], confirm: Callable[[str], None]) -> None:
    """Show what would be fetched and check the disk. `confirm` raises to refuse a large transfer."""
    tasks = [task for task in tasks if not folder_of(home, source.name, task).exists()]
    transfer, disk = sum(task.transfer_bytes for task in tasks), sum(task.disk_bytes for task in tasks)
    # Publishing works on a copy of the warehouse.
    disk += home.warehouse.stat().st_size if home.warehouse.exists() else 0
    free = shutil.disk_usage(home.root).free
    if transfer:
        say(
            f"{source.title}: {size_text(transfer)} to fetch; "
            f"needs about {size_text(disk)} of disk ({size_text(free)} free)."
        )
        say(f"Licence: {source.licence}. Cite: {source.citation}")
    if tasks and disk > free:
        raise GputraceError(
            f"The disk is too full: this needs about {size_text(disk)} in {home.root}, which has {size_text(free)} "
            "free. Free some space, load less, or choose another --home."
        )
    if transfer > LARGE_TRANSFER_BYTES or any(task.always_confirm and task.transfer_bytes for task in tasks):
        confirm(f"Download {size_text(transfer)}?")


def _changed(home: Home, catalog: Catalog, source: Source, planned: list[Task], again: set[str]) -> list[Task]:
    """Return the planned tasks that differ from the catalogue or are named in `again`."""
    tasks = []
    for task in planned:
        stored = catalog.partitions.get((source.name, task.name))
        if stored and stored.content == task.content and source.has_current_reader(stored) and stored.name not in again:
            # The data is unchanged but may have moved. Record where later refreshes should look.
            stored.origin = stored_origin(home, task.request.origin)
        else:
            tasks.append(task)
    return tasks


def _damaged(home: Home, catalog: Catalog, source: Source) -> set[str]:
    return {damage.partition.name for damage in find_damage(home, catalog.of(source.name))}


def _reloads(home: Home, catalog: Catalog, source: Source, chosen: list[Partition], damaged: set[str]) -> list[Task]:
    groups: dict[str, list[Partition]] = {}
    for partition in sorted(
        (p for p in chosen if p.origin != STDIN and "pulled" not in p.facts), key=lambda partition: partition.loaded_at
    ):
        groups.setdefault(json.dumps([partition.origin, partition.options], sort_keys=True), []).append(partition)
    tasks: dict[str, Task] = {}
    for partitions in groups.values():
        request = replace(remembered_request(home, partitions[0]), only=frozenset(p.name for p in partitions))
        if request.is_remote:
            if not all(map(source.has_current_reader, partitions)):
                warn(f"{source.name}: the reader has changed. To read it again: {_command(source, request)}")
            continue
        try:
            planned = _changed(home, catalog, source, source.plan(request, home, catalog.of(source.name)), damaged)
        except (GputraceError, OSError) as error:
            warn(f"{source.name}: keeping the lake's copy, because its origin is gone or unreadable: {error}")
            continue
        for task in planned:
            stored = catalog.partitions.get((source.name, task.name))
            if stored and task.inputs < stored.inputs:
                warn(f"{source.name}: keeping the lake's copy of {task.name}, because {request.origin} has lost files.")
            elif stored and stored in partitions:
                # If only the reader changed, set no minimum: a new reader may count the same input differently.
                least_rows = {} if task.content == stored.content else good_rows(stored.tables)
                replacement = replace(task, allowed_rejects_pct=stored.rejected_pct, least_rows=least_rows)
                if shrunken := known_shrunken(home, source, replacement):
                    warn_of_shrunken(source, shrunken)
                else:
                    tasks[task.name] = replacement
            elif not stored and not catalog.is_removed((source.name, task.name)):
                tasks[task.name] = task
    return list(tasks.values())


def _command(source: Source, request: Request) -> str:
    words = ["gputrace", "build", source.name, *(["--from", request.origin] if request.origin else [])]
    for name, value in request.options.items():
        words.append(flag_of(name))
        if value is not True:
            words.append(str(value))
    return shlex.join(words)
