"""What a build has to load, and whether it may."""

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
    """The partitions of the request that are not published as they are, and damaged ones that can be mended.

    `waiting` names those in the catalogue that an earlier build read and did not publish.
    """
    damaged = _damaged(home, catalog, source)
    tasks = _differing(home, catalog, source, request, damaged | waiting)
    left = damaged - {task.name for task in tasks}
    repairs = _reloads(home, catalog, source, [p for p in catalog.of(source.name) if p.name in left], left)
    return tasks + [task for task in repairs if task.name in left]


def plan_refresh(home: Home, catalog: Catalog, source: Source) -> list[Task]:
    """Partitions that are damaged, or whose local origin or reader changed.

    It never goes online, and never loads less than is held.
    """
    return _reloads(home, catalog, source, catalog.of(source.name), _damaged(home, catalog, source))


def plan_pulls(home: Home, catalog: Catalog, source: Source) -> list[Task]:
    """What is new at the servers that the user set up. One that fails is a warning, and holds nothing else back."""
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
        # sacct names the cluster with its first job, if the user has not.
        cluster = pull.cluster or next((task.request.options["cluster"] for task in found), None)
        save_pull(home, replace(pull, cluster=cluster, error=error))
        tasks += found
    # A day keeps its name when it is pulled again, so one that was removed can stay out.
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


def _differing(home: Home, catalog: Catalog, source: Source, request: Request, again: set[str]) -> list[Task]:
    return _changed(home, catalog, source, source.plan(request, home, catalog.of(source.name)), again)


def _changed(home: Home, catalog: Catalog, source: Source, planned: list[Task], again: set[str]) -> list[Task]:
    """Those that differ from what the catalogue has, and those named in `again`."""
    tasks = []
    for task in planned:
        held = catalog.partitions.get((source.name, task.name))
        if held and held.content == task.content and source.has_current_reader(held) and held.name not in again:
            # The same data from a new place: refreshes look there from now on.
            held.origin = stored_origin(home, task.request.origin)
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
            planned = _differing(home, catalog, source, request, damaged)
        except (GputraceError, OSError) as error:
            warn(f"{source.name}: keeping the lake's copy, because its origin is gone or unreadable: {error}")
            continue
        for task in planned:
            held = catalog.partitions.get((source.name, task.name))
            if held and task.inputs < held.inputs:
                warn(f"{source.name}: keeping the lake's copy of {task.name}, because {request.origin} has lost files.")
            elif held and held in partitions:
                # Another reader may count the same input differently.
                least_rows = {} if task.content == held.content else good_rows(held.tables)
                replacement = replace(task, allowed_rejects_pct=held.rejected_pct, least_rows=least_rows)
                if shrunken := known_shrunken(home, source, replacement):
                    warn_of_shrunken(source, shrunken)
                else:
                    tasks[task.name] = replacement
            elif not held and not catalog.is_removed((source.name, task.name)):
                tasks[task.name] = task
    return list(tasks.values())


def _command(source: Source, request: Request) -> str:
    words = ["gputrace", "build", source.name, *(["--from", request.origin] if request.origin else [])]
    for name, value in request.options.items():
        words += [flag_of(name), *([] if value is True else [str(value)])]
    return shlex.join(words)
