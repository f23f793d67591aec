"""One partition from its input into the lake: read, reduce, check, commit. Runs here or on a Dask worker."""

import shutil
import uuid
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from gputrace.checks.results import CheckResult, ChecksFailed
from gputrace.home.budget import Budget
from gputrace.home.catalog import MANIFEST, Partition, partition_folder
from gputrace.home.layout import Home, read_json, write_json
from gputrace.ingest.source import Task
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.project import Project


@dataclass(frozen=True)
class Settings:
    """How to build, as opposed to what."""

    budget: Budget = Budget()  # noqa: RUF009 (frozen)
    max_rejects_pct: float = 1
    full_refresh: bool = False
    dask: str | None = None


def folder_of(home: Home, source: str, task: Task) -> Path:
    return home.root / partition_folder(source, task.name, fingerprint(task.content, get_source(source).reader))


def load_partition(home: Home, source_name: str, task: Task, settings: Settings) -> Partition:
    """Running it twice, even at the same time, commits once. A folder in the lake is always whole."""
    if task.allowed_rejects_pct > settings.max_rejects_pct:
        settings = replace(settings, max_rejects_pct=task.allowed_rejects_pct * 1.000001)
    folder = folder_of(home, source_name, task)
    if manifest := read_json(folder / MANIFEST):
        partition = Partition.from_json(manifest)
        # It may have been read under a more lenient --max-rejects by a build that never published.
        if is_whole(home, partition) and partition.rejected_pct <= settings.max_rejects_pct:
            return replace(partition, origin=stored_origin(home, task.request.origin))
    shutil.rmtree(folder, ignore_errors=True)
    pending = home.scratch / f"pending-{uuid.uuid4().hex}"
    pending.mkdir(parents=True)
    try:
        partition = _read(home, source_name, task, settings, pending)
        _check(home, partition, settings, pending)
        write_json(pending / MANIFEST, asdict(partition))
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            pending.rename(folder)
        except OSError:
            if not (folder / MANIFEST).exists():  # else another worker was quicker
                raise
    finally:
        shutil.rmtree(pending, ignore_errors=True)
    return partition


def is_whole(home: Home, partition: Partition) -> bool:
    return all((home.root / partition.file(table)).exists() for table in partition.tables)


def stored_origin(home: Home, origin: str | None) -> str | None:
    """A path inside the home is kept relative to it, so that it moves with the home."""
    if origin and Path(origin).is_relative_to(home.root):
        return Path(origin).relative_to(home.root).as_posix()
    return origin


def _read(home: Home, source_name: str, task: Task, settings: Settings, pending: Path) -> Partition:
    from gputrace.ingest.writer import PartitionWriter, TooManyRejects

    source = get_source(source_name)
    writer = PartitionWriter(pending, source.schema.tables, settings.budget.threads, settings.max_rejects_pct)
    try:
        source.read(task, home, writer)
        writer.finish()
    except TooManyRejects as error:
        limit = f"at most {settings.max_rejects_pct:g}% of rows rejected"
        result = CheckResult(
            "raw", source_name, error.table, "rows_parse", "fail", limit, str(error), "reader", task.name
        )
        raise ChecksFailed([result], str(error)) from error
    return Partition(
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


def _check(home: Home, partition: Partition, settings: Settings, pending: Path) -> None:
    import duckdb

    from gputrace.checks.raw import check_partition
    from gputrace.warehouse.connection import build_settings

    tables, suites = get_source(partition.source).schema.tables, Project(home).suites.raw[partition.source]
    with duckdb.connect(config=build_settings(settings.budget, pending / "spill")) as connection:
        connection.execute("set enable_progress_bar = false")
        results = check_partition(connection, partition, pending, tables, suites)
    if any(result.stops_build for result in results):
        raise ChecksFailed(results)
