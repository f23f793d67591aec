"""The jobs' instances and their workers' readings from the lake, for `verify`."""

from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean

import pyarrow.dataset

from gputrace.ingest.recount import Counts, SpanRef, drawn, is_one_of, lake_rows


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    names = pyarrow.dataset.dataset(lake["sensor_table"]).to_table(["job_name"])["job_name"].drop_null().unique()
    return [SpanRef("pai", name, 1) for name in drawn(names.to_pylist(), size, random)]


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    named = is_one_of("job_name", [span.job_id for span in spans])
    chosen = is_one_of("job_name", [row["job_name"] for row in lake_rows(lake.get("job_table", []), named)])
    gpus: dict[tuple[str, str], float] = {}
    for task in lake_rows(lake.get("task_table", []), chosen):
        gpus.setdefault((task["job_name"], task["task_name"]), (task["plan_gpu"] or 0) / 100)
    instances = list(lake_rows(lake.get("instance_table", []), chosen))
    readings: dict[str, list[float]] = defaultdict(list)
    for row in lake_rows(lake["sensor_table"], is_one_of("worker_name", [row["worker_name"] for row in instances])):
        readings[row["worker_name"]] += [] if row["gpu_wrk_util"] is None else [row["gpu_wrk_util"]]
    totals: dict[str, list[float]] = defaultdict(lambda: [0, 0])
    for row in instances:
        start, end, values = row["start_time"], row["end_time"], readings[row["worker_name"]]
        if start and end and end >= start and values:
            minutes = max(gpus.get((row["job_name"], row["task_name"]), 0), 0) * (end - start) / 60
            totals[row["job_name"]][0] += minutes
            totals[row["job_name"]][1] += minutes * (fmean(values) == 0)
    return {SpanRef("pai", name, 1): [Counts(None, None, *minutes)] for name, minutes in totals.items()}
