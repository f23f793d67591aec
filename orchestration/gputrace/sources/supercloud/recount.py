"""Supercloud's spans and readings from the lake, for `verify`."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any
from zoneinfo import ZoneInfo

from pyarrow.dataset import field

from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows

NEW_YORK = ZoneInfo("America/New_York")
EPOCH = datetime(1970, 1, 1)
COLUMNS = ["file_number", "id_job", "node", "gpu_index", "minute", "clock_pass", "utilization_gpu_pct_mean"]
Row = dict[str, Any]


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    files = lake_rows(lake["gpu_files"], columns=["id_job"])
    return drawn((SpanRef("supercloud", file["id_job"], 1) for file in files), size, random)


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    jobs = defaultdict(list)
    for job in lake_rows(lake["slurm_log"], is_one_of("id_job", [span.job_id for span in spans])):
        if all(0 < (job[time] or 0) < 2**32 - 1 for time in ("time_start", "time_end")):
            jobs[job["id_job"]].append(job)
    counts = {}
    for span in spans:
        by_shard = [
            _readings(list(lake_rows([file], field("id_job") == span.job_id, COLUMNS)), jobs[span.job_id])
            for file in sorted(lake.get("gpu_minutes", []))
        ]
        counts[span] = [_count(job, by_shard) for job in jobs[span.job_id]]
    return counts


def _readings(rows: list[Row], jobs: list[Row]) -> list[Reading]:
    files = defaultdict(list)
    for row in rows:
        files[row["file_number"]].append(row)
    readings = []
    for file in files.values():
        first = min(file, key=lambda row: row["minute"])
        starts = [_time(job["time_start"]).replace(second=0) for job in jobs if first["node"] in _nodes(job)]
        fold = 0
        if starts and first["clock_pass"] and all(row["clock_pass"] != 2 for row in file):
            fold = min((0, 1), key=lambda fold: min(abs(_utc(first, fold) - start) for start in starts))
        readings += [
            Reading(row["node"], row["gpu_index"], _utc(row, fold), row["utilization_gpu_pct_mean"]) for row in file
        ]
    return readings


def _count(job: Row, by_shard: list[list[Reading]]) -> Counts:
    """Where several shards hold an hour of the job on a node, the one with most readings counts."""
    start, end, nodes = _time(job["time_start"]), _time(job["time_end"]), _nodes(job)
    fullest: dict[tuple[str, datetime], Counts] = {}
    for readings in by_shard:
        held, hours = defaultdict(set), defaultdict(list)
        for reading in readings:
            if reading.machine in nodes:
                held[reading.machine].add(reading.gpu)
                hours[reading.machine, reading.minute.replace(minute=0)].append(reading)
        for hour, own in hours.items():
            found = count_minutes(start, end, held, own)
            fullest[hour] = max(fullest.get(hour, found), found, key=lambda counts: counts.observed_gpu_minutes)
    return Counts(*(sum(counts[place] or 0 for counts in fullest.values()) for place in range(len(Counts._fields))))


def _nodes(job: Row) -> list[str]:
    return re.split(r"[][,'\"\s]+", job["nodelist"] or "")


def _time(seconds: int) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


def _utc(row: Row, fold: int) -> datetime:
    fold = {1: fold, 2: 1}.get(row["clock_pass"], 0)
    return _time(row["minute"] * 60).replace(tzinfo=NEW_YORK, fold=fold).astimezone(UTC).replace(tzinfo=None)
