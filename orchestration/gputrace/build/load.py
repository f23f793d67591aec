"""Loads one partition into the lake: reads, checks and commits it, in this process or on a Dask worker."""

import shutil
import uuid
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from gputrace.build.editing import edit_new_load
from gputrace.build.shrinking import Shrunken, shortfall
from gputrace.checks.results import CheckResult, ChecksFailed
from gputrace.errors import GputraceError, is_disk_full
from gputrace.files.checksums import CHECKSUMS, find_damage, write_checksums
from gputrace.home.budget import Budget
from gputrace.home.catalog import MANIFEST, UNPUBLISHED, Partition, partition_folder
from gputrace.home.layout import Home, write_json
from gputrace.home.permissions import narrow, narrow_like
from gputrace.home.removals import Removals, load_removals
from gputrace.ingest.source import Task
from gputrace.progress import count_text, say
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.project import Project


@dataclass(frozen=True)
class Settings:
    """The options that control how a build runs, whichever data it loads."""

    budget: Budget = Budget()  # noqa: RUF009 (frozen)
    max_rejects_pct: float = 1
    full_refresh: bool = False
    dask: str | None = None
    command: str | None = None  # the command that the user typed, which the failure page shows for a retry


def folder_of(home: Home, source: str, task: Task) -> Path:
    return home.root / partition_folder(source, task.name, fingerprint(task.content, get_source(source).reader))


def load_partition(home: Home, source_name: str, task: Task, settings: Settings) -> Partition | Shrunken:
    """Load a partition, or reuse its folder if that is intact. Repeated or concurrent calls commit only once."""
    if task.allowed_rejects_pct > settings.max_rejects_pct:
        settings = replace(settings, max_rejects_pct=task.allowed_rejects_pct * 1.000001)
    removals = load_removals(home, source_name, task.request.options.get("cluster"))
    stored = None if removals else _whole_partition(home, folder_of(home, source_name, task))
    # An earlier build may have written the folder under a more lenient --max-rejects.
    if stored and stored.rejected_pct <= settings.max_rejects_pct:
        return shortfall(task, stored.tables) or replace(stored, origin=stored_origin(home, task.request.origin))
    pending = home.scratch / f"pending-{uuid.uuid4().hex}"
    edited = pending.with_name(f"{pending.name}-edited")
    pending.mkdir(parents=True)
    try:
        partition = _read(home, source_name, task, settings, pending, removals)
        if isinstance(partition, Shrunken):
            return partition
        if removals and (changed := edit_new_load(home, partition, pending, edited, removals, settings.budget)):
            if changed.dropped_rows:
                rows = count_text(changed.dropped_rows, "row")
                say(f"  leaving out {rows} from before {removals.before} UTC, as `remove --before` asked")
            partition = changed.partition
            seal(home, partition, settings, edited)
        else:
            seal(home, partition, settings, pending)
    finally:
        for folder in (pending, edited):
            shutil.rmtree(folder, ignore_errors=True)
    return partition


def seal(home: Home, partition: Partition, settings: Settings, pending: Path, *, is_new: bool = True) -> None:
    """Check a partition's files in `pending`, and move them into the lake. Older files may lack newer columns."""
    _check(home, partition, settings, pending, is_new)
    write_checksums(pending)
    write_json(pending / MANIFEST, asdict(partition))
    _commit(home, pending, home.root / partition.folder)


def _whole_partition(home: Home, folder: Path) -> Partition | None:
    partition = Partition.in_folder(folder)
    is_whole = partition and (folder / CHECKSUMS).exists() and not find_damage(home, [partition], reread=True)
    return partition if is_whole else None


def _commit(home: Home, pending: Path, folder: Path) -> None:
    """Rename the finished folder into the lake. A damaged folder in its place is kept until this point."""
    if not folder.exists() or (folder / UNPUBLISHED).exists():
        (pending / UNPUBLISHED).touch()
    narrow(pending, home.denied_bits)  # a Dask worker's umask may be looser than the home's
    narrow_like(pending, next(folder.parent.glob("*"), folder))
    if folder.exists() and not _whole_partition(home, folder):
        folder.rename(pending.with_name(f"{pending.name}-damaged"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        pending.rename(folder)
    except OSError:
        if not (folder / MANIFEST).exists():  # if it exists, another worker committed this partition first
            raise


def stored_origin(home: Home, origin: str | None) -> str | None:
    """Make a path inside the home relative, so that it stays valid when the home moves."""
    if origin and Path(origin).is_relative_to(home.root):
        return Path(origin).relative_to(home.root).as_posix()
    return origin


def _read(
    home: Home, source_name: str, task: Task, settings: Settings, pending: Path, removals: Removals
) -> Partition | Shrunken:
    from gputrace.ingest.writer import PartitionWriter, TooManyRejects

    source = get_source(source_name)
    writer = PartitionWriter(pending, source.schema.tables, settings.budget.threads, settings.max_rejects_pct)
    writer.hide_names = removals.within
    try:
        source.read(task, home, writer)
        writer.finish()
    except TooManyRejects as error:
        if shrunken := shortfall(task, writer.counts):  # truncating a file can cause a rejected row too
            return shrunken
        limit = f"At most {settings.max_rejects_pct:g}% of rows should be rejected."
        result = CheckResult(
            "raw", source_name, error.table, "rows_parse", "fail", limit, str(error), "reader", task.name
        )
        raise ChecksFailed([result], str(error)) from error
    except GputraceError as error:
        if not task.least_rows or is_disk_full(error):
            raise
        return Shrunken(task, f"can no longer be read to its end: {error}")
    return shortfall(task, writer.counts) or Partition(
        source=source_name,
        name=task.name,
        content=task.content,
        reader=source.reader,
        origin=stored_origin(home, task.request.origin),
        options=task.request.options,
        inputs=task.inputs,
        loaded_at=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}",
        tables=writer.counts,
        facts=writer.facts,
        warnings=writer.warnings,
    )


def _check(home: Home, partition: Partition, settings: Settings, pending: Path, is_new: bool) -> None:
    from gputrace.checks.raw import check_partition
    from gputrace.warehouse.connection import open_in_memory

    tables, suites = get_source(partition.source).schema.tables, Project(home).suites.raw[partition.source]
    with open_in_memory(settings.budget, pending / "spill") as connection:
        results = check_partition(connection, partition, pending, tables, suites, is_new=is_new)
    if any(result.stops_build for result in results):
        raise ChecksFailed(results)
