"""Alibaba's pods from the lake, for `verify`."""

from collections import defaultdict
from math import fsum
from pathlib import Path
from random import Random

import pyarrow.parquet as pq

from gputrace.ingest.recount import Counts, SpanRef, drawn, is_one_of, lake_rows


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    """From a few row groups, since the whole trace has billions of rows."""
    files = [(file, pq.read_metadata(file).num_row_groups) for file in lake["pod_hourly"]]
    pods: list[str] = []
    for file, group in drawn(((file, group) for file, count in files for group in range(count)), 8, random):
        rows = pq.ParquetFile(file).read_row_group(group, ["pod_id", "avg_gpu_sm_util"]).drop_null()
        pods += drawn(rows["pod_id"].to_pylist(), size, random)
    return [SpanRef(None, pod, None) for pod in drawn(pods, size, random)]


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    observed: dict[str, list[float]] = defaultdict(list)
    idle: dict[str, list[float]] = defaultdict(list)
    wanted = is_one_of("pod_id", [span.job_id for span in spans])
    for row in lake_rows(lake.get("pod_hourly", []), wanted, ["pod_id", "used_gpu_hours", "avg_gpu_sm_util"]):
        minutes = 60 * (row["used_gpu_hours"] or 0)
        if minutes > 0 and row["avg_gpu_sm_util"] is not None:
            observed[row["pod_id"]].append(minutes)
            if row["avg_gpu_sm_util"] == 0:
                idle[row["pod_id"]].append(minutes)
    return {span: [Counts(None, None, fsum(observed[span.job_id]), fsum(idle[span.job_id]))] for span in spans}
