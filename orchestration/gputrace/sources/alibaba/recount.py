"""Alibaba's pods from the lake, for `verify`."""

from collections import defaultdict
from math import fsum
from pathlib import Path

from pyarrow.dataset import field

from gputrace.ingest.recount import Counts, SpanRef, lake_rows


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    observed: dict[str, list[float]] = defaultdict(list)
    idle: dict[str, list[float]] = defaultdict(list)
    wanted = field("pod_id").isin([span.job_id for span in spans])
    for row in lake_rows(lake.get("pod_hourly", []), wanted, ["pod_id", "used_gpu_hours", "avg_gpu_sm_util"]):
        minutes = 60 * (row["used_gpu_hours"] or 0)
        if minutes > 0 and row["avg_gpu_sm_util"] is not None:
            observed[row["pod_id"]].append(minutes)
            if row["avg_gpu_sm_util"] == 0:
                idle[row["pod_id"]].append(minutes)
    return {span: [Counts(None, None, fsum(observed[span.job_id]), fsum(idle[span.job_id]))] for span in spans}
