"""Slurm's spans and readings from the lake, for `verify`."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from pyarrow.dataset import field

from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, lake_rows

Row = dict[str, Any]
RESTARTED = ("REQUEUED", "PREEMPTED", "NODE_FAIL")


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    records: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in lake_rows(lake["sacct"], field("job_id_raw").isin([span.job_id for span in spans])):
        records[row["cluster"], row["job_id_raw"]].append(row)
    counts: dict[SpanRef, list[Counts]] = defaultdict(list)
    for (cluster, job_id), rows in records.items():
        for number, record, start, end in _spans(rows):
            if (span := SpanRef(cluster, job_id, number)) in spans:
                names = [job_id, record["job_id"] or job_id]
                own = (field("cluster") == cluster) & field("job_id").isin(names) & field("node").isin(record["nodes"])
                counts[span].append(count_minutes(start, end, *_readings(lake_rows(lake["nvidia_smi"], own))))
    return counts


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


def _progress(row: Row) -> tuple[int, int, int, int]:
    stage = {"PENDING": 0, "RUNNING": 1, "SUSPENDED": 1}.get(_state(row), 2)
    return stage, row["elapsed_raw"] or 0, row["revision"], row["line"]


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
