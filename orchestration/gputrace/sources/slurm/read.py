"""One partition: an export, a capacity file or a batch of GPU logs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.home.layout import Home
from gputrace.ingest.rows import Rows
from gputrace.ingest.source import Task
from gputrace.ingest.text.table import TextTable
from gputrace.ingest.writer import PartitionWriter
from gputrace.progress import count_text
from gputrace.sources.slurm.files import job_and_node, looks_like_export
from gputrace.sources.slurm.planning import CAPACITY, GPU_LOGS, SACCT
from gputrace.sources.slurm.read_clock import Clock
from gputrace.sources.slurm.read_gpu_log import gpu_log_rows
from gputrace.sources.slurm.read_sacct import ExportReader
from gputrace.sources.slurm.salt import load_salt


def read_partition(task: Task, home: Home, writer: PartitionWriter) -> None:
    table, options = task.payload.table, task.request.options
    writer.facts |= task.payload.facts
    writer.warnings += task.payload.warnings
    clock = Clock(options.get("timezone", "UTC"))
    batches: Iterator[Rows]
    if table == SACCT:
        reader = ExportReader(writer, clock, load_salt(home) if options.get("hash_users") else None)
        batches = _export_rows(reader, _exports(task.payload.inputs[0], home))
    elif table == CAPACITY:
        batches = _capacity(task.payload.inputs[0], writer)
    else:
        batches = _gpu_logs(task.payload.inputs, clock, writer)
    for rows in batches:
        rows.set("cluster", options["cluster"])
        rows.set("revision", writer.facts["revision"])
        rows.set("time_zone", clock.zone.key)
        writer.add(table, rows)
    if clock.skipped:
        writer.warnings.append(
            f"{min(clock.skipped):%Y-%m-%d %H:%M} never happened in {clock.zone.key}, where the clocks went forward. "
            "Check --timezone."
        )


def _export_rows(reader: ExportReader, exports: Iterator[origin.Member]) -> Iterator[Rows]:
    for number, export in enumerate(exports, 1):
        for rows in reader.rows(export):
            rows.set("file_number", number)
            yield rows


def _exports(given: Any, home: Home) -> Iterator[origin.Member]:
    if isinstance(given, Path):
        yield from _exports_at(given, given.name)
        return
    from gputrace.files.download import download

    path = download(given, home)
    try:
        yield from _exports_at(path, given.name)
    finally:
        path.unlink()  # it may hold job names, which are not kept


def _exports_at(path: Path, label: str) -> Iterator[origin.Member]:
    if origin.kind_of(path) == "file":
        yield origin.file_member(path, label)
        return
    found = False
    for member in origin.members(path, label):
        if looks_like_export(member):
            found = True
            yield member
    if not found:
        raise GputraceError(f"{label} holds no file with sacct's header line. Give an export to --from.")


def _capacity(path: Path, writer: PartitionWriter) -> Iterator[Rows]:
    writer.count_file(CAPACITY)
    with origin.file_member(path, path.name).open() as stream:
        for rows in TextTable(stream, path.name, writer.tables[CAPACITY].file_columns).read(lambda rows: rows):
            rows.reject(pc.less(rows.table["gpus"], 0), "gpus is negative")
            yield rows
    if not writer.counts[CAPACITY].read:
        raise GputraceError(f"{path.name} has a header and no rows. Add a line such as 2026-01-01,64.")


def _gpu_logs(paths: list[Path], clock: Clock, writer: PartitionWriter) -> Iterator[Rows]:
    empty = []
    for path in paths:
        writer.count_file(GPU_LOGS)
        before = writer.counts[GPU_LOGS].read
        job_id, node = job_and_node(path) or ("", "")
        if not _has_no_table(path):
            for rows in gpu_log_rows(origin.file_member(path), writer.tables[GPU_LOGS].file_columns, clock):
                rows.set("job_id", job_id)
                rows.set("node", node)
                yield rows
        if writer.counts[GPU_LOGS].read == before:
            empty.append(path.name)
    if empty:
        writer.warnings.append(f"No readings in {count_text(len(empty), 'GPU log')}, such as {empty[0]}.")


def _has_no_table(path: Path) -> bool:
    """A job that ends at once leaves nothing or part of a header, and one without a GPU leaves an error message."""
    if path.stat().st_size > 1000:
        return False
    with origin.file_member(path).open() as stream:
        text = stream.read(1001).replace(b"\0", b"").strip().lower()
    is_one_line = len(text.splitlines()) <= 1 and not text[:1].isdigit()
    return is_one_line or text.startswith((b"no devices", b"nvidia-smi has failed", b"failed to initialize"))
