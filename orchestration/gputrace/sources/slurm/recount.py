"""Slurm's spans and readings from the lake, for `verify`."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import pyarrow.parquet as pq
from pyarrow.dataset import field

from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows

Row = dict[str, Any]
RESTARTED = ("REQUEUED", "PREEMPTED", "NODE_FAIL")


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    logs = (pq.ParquetFile(file).read(["job_id"]) for file in lake["nvidia_smi"])
    names = drawn((name for log in logs for name in log["job_id"].unique().to_pylist()), size, random)
    named = lake_rows(lake.get("sacct", []), is_one_of("job_id_raw", names) | is_one_of("job_id", names))
    records = _records(lake, [row["job_id_raw"] for row in named])
    return drawn((SpanRef(*job, number) for job, rows in records.items() for number, *_ in _spans(rows)), size, random)


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    records = _records(lake, [span.job_id for span in spans])
    counts: dict[SpanRef, list[Counts]] = defaultdict(list)
    for (cluster, job_id), rows in records.items():
        for number, record, start, end in _spans(rows):
            if (span := SpanRef(cluster, job_id, number)) in spans:
                names = [job_id, record["job_id"] or job_id]
                own = (field("cluster") == cluster) & is_one_of("job_id", names) & is_one_of("node", record["nodes"])
                counts[span].append(count_minutes(start, end, *_readings(lake_rows(lake["nvidia_smi"], own))))
    return counts


def _records(lake: dict[str, list[Path]], job_ids: list[str]) -> dict[tuple[str, str], list[Row]]:
    records: dict[tuple[str, str], list[Row]] = defaultdict(list)
    wanted = is_one_of("job_id_raw", job_ids) & ~field("is_step")
    for row in lake_rows(lake.get("sacct", []), wanted):
        records[row["cluster"], row["job_id_raw"]].append(row)
    return records


def _spans(rows: list[Row]) -> Iterator[tuple[int, Row, datetime, datetime]]:
    for submit in ("submit", "submit_utc"):
        rows = list({row[submit]: row for row in sorted(rows, key=_progress)}.values())
    number, previous = 0, None
    for row in sorted(rows, key=lambda row: row["submit_utc"]):
        if not (previous and _state(previous) in RESTARTED and previous["user"] == row["user"]):
            number = 0
        previous, start, end = row, row["start_utc"], row["end_utc"]
        if start is None or _state(row) == "PENDING" or row["nodes"] == []:
            continue
        number += 1
        if end is None and _state(row) in ("RUNNING", "SUSPENDED") and row["elapsed_raw"] is not None:
            end = start + timedelta(seconds=row["elapsed_raw"])
        if end and row["nodes"]:
            yield number, row, start, end


def _state(row: Row) -> str:
    return row["state"].upper().split()[0].rstrip("+")


def _progress(row: Row) -> tuple[int, ...]:
    stage = {"PENDING": 0, "RUNNING": 1, "SUSPENDED": 1}.get(_state(row), 2)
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
