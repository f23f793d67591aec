"""Reads one partition. Pod rows that have nothing to do with GPUs become sums."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import reduce
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.files.entries import Archives
from gputrace.home.layout import Home
from gputrace.ingest.job_limits import beyond_limits
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import RawTable
from gputrace.ingest.source import Task
from gputrace.ingest.writer import PartitionWriter
from gputrace.parallel import ordered_map, read_ahead
from gputrace.progress import byte_progress
from gputrace.sources.alibaba.listing import PODS, SUMMARY, TraceFile
from gputrace.sources.alibaba.plan import Payload, ranges_text
from gputrace.sources.alibaba.read_parquet import batches, conform
from gputrace.sources.alibaba.remote import downloaded

CPU_SUMS, POD_FILES = "pod_hourly_cpu_sums", "pod_hourly_files"
GPU_COLUMNS = ("gpu_request", "gpu_mem_request", "used_gpu_hours")
SUM_KEYS = ("server_id", "priority_class")
FILES_AT_ONCE = 6
Opened = tuple[TraceFile, IO[bytes]]


@dataclass
class _HourFile:
    file: TraceFile
    rows: list[Rows] = field(default_factory=list)
    cpu_sums: pa.Table | None = None
    warnings: list[str] = field(default_factory=list)


def read_partition(task: Task, home: Home, writer: PartitionWriter) -> None:
    payload: Payload = task.payload
    table = writer.tables[payload.files[0].table]
    writer.facts["checksums"] = payload.checksums
    if payload.is_synthetic:
        writer.facts["synthetic"] = True
    lines: Counter[int | None] = Counter()

    def add(file: TraceFile, parts: Iterator[Rows] | list[Rows]) -> None:
        writer.count_file(table.name)
        before = lines[file.hour]
        for rows in parts:
            # Where an hour or the summary is split into files, lines count on through them.
            rows.set("line", pc.add(rows.table["line"], before))
            lines[file.hour] += rows.read
            writer.add(table.name, rows)

    if table.name == SUMMARY:
        with downloaded(payload.files, home) as files:
            for file, stream in _opened(files, writer):
                parts = (_typed(rows, table) for rows in batches(stream, file.entry.label, table, writer.warnings))
                with stream, closing(read_ahead(parts)) as typed:
                    add(file, typed)
        return
    for hour in ordered_map(lambda opened: _read_hour(*opened, table), _opened(payload.files, writer), writer.threads):
        add(hour.file, hour.rows)
        writer.warnings += hour.warnings
        if table.name == PODS:
            _store_sums(hour, writer)
    day, hours = payload.files[0].day, sorted({file.hour or 0 for file in payload.files})
    writer.facts |= {"day": day, "hours": hours}
    if missing := set(range(24)) - set(hours):
        writer.warnings.append(f"day {day} of {table.name} lacks hours {ranges_text(missing)}.")


def _opened(files: tuple[TraceFile, ...], writer: PartitionWriter) -> Iterator[Opened]:
    """Remote files are fetched a few ahead of the reader."""
    transfer = sum(file.entry.transfer_bytes for file in files)
    with Archives(writer.folder) as archives:
        if not transfer:
            yield from ((file, archives.open(file.entry)) for file in files)
            return
        with byte_progress(files[0].partition, transfer) as advance:
            yield from ordered_map(lambda file: (file, archives.open(file.entry, advance)), files, FILES_AT_ONCE)


def _read_hour(file: TraceFile, stream: IO[bytes], table: RawTable) -> _HourFile:
    hour, cpu_only = _HourFile(file), []
    with stream:
        for rows in batches(stream, file.entry.label, table, hour.warnings):
            if table.name == PODS:
                cpu_only.append(_take_cpu_only(rows, table))
            _typed(rows, table)
            # Without `raw_text`, which would keep the whole batch in memory.
            kept = _placed(rows.table, file)
            hour.rows.append(Rows(rows.file, kept, rows.read, rows.rejects, summarised=rows.summarised))
    if cpu_only:
        hour.cpu_sums = _sums(pa.concat_tables(cpu_only))
    return hour


def _typed(rows: Rows, table: RawTable) -> Rows:
    conform(rows, table.file_columns)
    if table.name == SUMMARY:
        stated_s = pc.multiply(rows.table["duration_hours"], 3600)
        rows.reject_at(beyond_limits(stated_s=stated_s, gpus=rows.table["gpu_request"]))
    elif table.name == PODS:
        rows.reject_at(beyond_limits(gpus=pc.max_element_wise(rows.table["gpu_request"], rows.table["used_gpu_hours"])))
    return rows


def _take_cpu_only(rows: Rows, table: RawTable) -> pa.Table:
    """Leave the rows with GPUs in `rows`, and return what the sums need of the others."""
    summed = [*SUM_KEYS, "cpu_request_cores"]
    conform(
        rows, [column for column in table.file_columns if column.required or column.name in (*GPU_COLUMNS, *summed)]
    )
    has_gpus = pc.fill_null(reduce(pc.or_kleene, (pc.greater(rows.table[name], 0) for name in GPU_COLUMNS)), False)
    others = rows.table.select(summed).filter(pc.invert(has_gpus))
    rows.table, rows.summarised = rows.table.filter(has_gpus), others.num_rows
    return others


def _sums(rows: pa.Table) -> pa.Table:
    """For each server and priority. Counting by dictionary index is several times faster than Arrow's group_by."""
    servers, priorities = (rows[name].dictionary_encode().combine_chunks() for name in SUM_KEYS)
    # Each key's NULL takes the index after its last value.
    server_null, priority_null = len(servers.dictionary), len(priorities.dictionary)
    groups = servers.indices.fill_null(server_null).to_numpy().astype(np.int64) * (priority_null + 1)
    groups += priorities.indices.fill_null(priority_null).to_numpy()
    counts = np.bincount(groups)
    cores = np.bincount(groups, rows["cpu_request_cores"].fill_null(0).to_numpy())
    found = np.flatnonzero(counts)
    server, priority = np.divmod(found, priority_null + 1)
    return pa.table(
        {
            "server_id": servers.dictionary.take(pa.array(server, mask=server == server_null)),
            "priority_class": priorities.dictionary.take(pa.array(priority, mask=priority == priority_null)),
            "pod_rows": counts[found],
            "cpu_request_cores": cores[found],
        }
    )


def _store_sums(hour: _HourFile, writer: PartitionWriter) -> None:
    writer.store(CPU_SUMS, pa.table({}) if hour.cpu_sums is None else _placed(hour.cpu_sums, hour.file))
    account = {
        "rows_loaded": [sum(rows.table.num_rows for rows in hour.rows)],
        "rows_summarised": [sum(rows.summarised for rows in hour.rows)],
    }
    writer.store(POD_FILES, _placed(pa.table(account), hour.file))


def _placed(data: pa.Table, file: TraceFile) -> pa.Table:
    for name, value in (("day", file.day), ("hour", file.hour)):
        data = data.append_column(name, pa.repeat(pa.scalar(value, pa.int32()), data.num_rows))
    return data
