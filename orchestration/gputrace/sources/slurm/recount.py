"""Slurm's spans and readings from the lake, for `verify`."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import pyarrow.parquet as pq
from pyarrow.dataset import field

from gputrace.ingest.prometheus.recount import added
from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows
from gputrace.sources.slurm.recount_samples import PulledSamples

Row = dict[str, Any]
RESTARTED = ("REQUEUED", "PREEMPTED", "NODE_FAIL", "RESIZING")


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    files = [(file, "job_id") for file in lake.get("nvidia_smi", [])]
    files += [(file, "owner") for file in drawn(lake.get("gpu_samples", []), size, random)]
    owners = (pq.ParquetFile(file).read([column])[column].unique().drop_null().to_pylist() for file, column in files)
    names = drawn((name for found in owners for name in found), size, random)
    named = lake_rows(lake.get("sacct", []), is_one_of("job_id_raw", names) | is_one_of("job_id", names))
    records = _records(lake, [row["job_id_raw"] for row in named])
    return drawn((SpanRef(*job, number) for job, rows in records.items() for number, *_ in _spans(rows)), size, random)


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    records = _records(lake, [span.job_id for span in spans])
    counts: dict[SpanRef, list[Counts]] = defaultdict(list)
    samples = PulledSamples(lake)
    for (cluster, job_id), rows in records.items():
        for number, record, start, end in _spans(rows):
            if (span := SpanRef(cluster, job_id, number)) in spans:
                names = [job_id, record["job_id"] or job_id]
                own = (field("cluster") == cluster) & is_one_of("job_id", names) & is_one_of("node", record["nodes"])
                held, readings = _readings(lake_rows(lake.get("nvidia_smi", []), own))
                pulled = samples.count(record, names, start, end, logged=set(held))
                counts[span].append(added([count_minutes(start, end, held, readings), pulled]))
    return counts


def _records(lake: dict[str, list[Path]], job_ids: list[str]) -> dict[tuple[str, str], list[Row]]:
    records: dict[tuple[str, str], list[Row]] = defaultdict(list)
    wanted = is_one_of("job_id_raw", job_ids) & ~field("is_step")
    for row in lake_rows(lake.get("sacct", []), wanted):
        records[row["cluster"], row["job_id_raw"]].append(row)
    return records


def _spans(rows: list[Row]) -> Iterator[tuple[int, Row, datetime, datetime]]:
    in_utc = {row["submit"]: row["submit_utc"] for row in sorted(rows, key=_progress)}
    copies: dict[datetime, list[Row]] = defaultdict(list)
    for row in (row for row in rows if in_utc[row["submit"]] == row["submit_utc"]):
        copies[row["submit_utc"]].append(row)
    number, previous = 0, None
    for submitted, record in sorted((time, _merged(same)) for time, same in copies.items()):
        is_restart = previous and _state(previous) in RESTARTED and previous["user"] == record["user"]
        start, end = record["start_utc"], record["end_utc"]
        if start and previous and is_restart and _state(previous) == "RESIZING":
            start = max(start, submitted)
        number, previous = (number if is_restart else 0) + (start is not None), record
        if start and end and record["nodes"]:
            yield number, record, start, end


def _merged(copies: list[Row]) -> Row:
    """The best copy, with what the others add: columns, and the pieces that `sacct --truncate` cut off."""
    ranked = sorted(copies, key=lambda row: (_progress(row)[0], _times(row)[1] or datetime.min, _progress(row)))[::-1]
    start, end = best_start, best_end = _times(ranked[0])
    for row in ranked[1:]:
        first, last = _times(row)
        if first and last and first < last:
            start = min(start, first) if start and best_start and (row["end_utc"] or last >= best_start) else start
            end = max(end, last) if end and best_end and first >= best_end else end
    filled = {name: next((row[name] for row in ranked if row.get(name)), None) for name in ("user", "job_id")}
    filled["alloc_tres"] = next((tres for row in ranked if "gres/" in (tres := row["alloc_tres"] or "").lower()), "")
    nodes = next((row["nodes"] for row in ranked if _times(row)[0] and row["nodes"]), None)
    return ranked[0] | filled | {"start_utc": start, "end_utc": end, "nodes": nodes}


def _times(row: Row) -> tuple[datetime | None, datetime | None]:
    start, end = row["start_utc"], row["end_utc"]
    if start and end is None and _state(row) in ("RUNNING", "SUSPENDED") and row["elapsed_raw"] is not None:
        end = start + timedelta(seconds=row["elapsed_raw"])
    return None if _state(row) in ("PENDING", "REVOKED") or row["nodes"] == [] else start, end


def _state(row: Row) -> str:
    return row["state"].upper().split()[0].rstrip("+")


def _progress(row: Row) -> tuple[int, ...]:
    stage = {"REVOKED": -1, "PENDING": 0, "RUNNING": 1, "SUSPENDED": 1}.get(_state(row), 2)
    return stage, row["elapsed_raw"] or 0, row["revision"], row["line"], row["file_number"]


def _readings(rows: Iterator[Row]) -> tuple[dict[str, set[int]], list[Reading]]:
    """The GPUs in the job's files, and their samples. Of several copies of a minute, the fullest counts."""
    copies: dict[tuple[str, int, datetime], dict[tuple[int, str], list[float | None]]] = defaultdict(dict)
    newest: dict[str, tuple[int, str]] = {}
    for row in rows:
        version, minute = (row["revision"], row["time_zone"]), row["timestamp_utc"].replace(second=0, microsecond=0)
        copies[row["node"], row["index"], minute].setdefault(version, []).append(row["utilization_gpu"])
        newest[row["node"]] = max(version, newest.get(row["node"], version))
    held: dict[str, set[int]] = defaultdict(set)
    readings = []
    for (node, gpu, minute), versions in copies.items():
        current = [(len(values), version) for version, values in versions.items() if version[1] == newest[node][1]]
        if current:
            held[node].add(gpu)
            readings += [Reading(node, gpu, minute, value) for value in versions[max(current)[1]]]
    return held, readings
