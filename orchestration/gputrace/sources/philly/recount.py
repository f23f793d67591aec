"""Philly's spans and readings from the lake, for `verify`."""

from datetime import timedelta
from pathlib import Path
from random import Random

from pyarrow.dataset import field

from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows

BEHIND_UTC = {False: timedelta(hours=7), True: timedelta(hours=8)}  # by is_pst


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    jobs = lake_rows(lake["cluster_job_log"], columns=["jobid", "detail_attempts"])
    return drawn(
        (SpanRef("philly", job["jobid"], n) for job in jobs for n in set(job["detail_attempts"])), size, random
    )


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    attempts = []
    for job in lake_rows(lake["cluster_job_log"], is_one_of("jobid", [span.job_id for span in spans])):
        for number, (start, end) in enumerate(zip(job["start_times"], job["end_times"], strict=True), 1):
            span = SpanRef("philly", job["jobid"], number)
            if span in spans and start and end:
                held: dict[str, set[int]] = {}
                for attempt, machine, gpu in zip(
                    job["detail_attempts"], job["detail_machines"], job["detail_gpus"], strict=True
                ):
                    if attempt == number:
                        held.setdefault(machine, set()).add(gpu)
                attempts.append((span, start, end, held))
    counts: dict[SpanRef, list[Counts]] = {}
    for span, start, end, held in attempts:
        nearby = (field("time") >= start - timedelta(hours=9)) & (field("time") <= end)
        rows = lake_rows(lake.get("cluster_gpu_util", []), is_one_of("machine_id", held) & nearby)
        readings = (
            Reading(row["machine_id"], gpu, (row["time"] + BEHIND_UTC[row["is_pst"]]).replace(second=0), value)
            for row in rows
            for gpu, value in enumerate(row["gpu_util"])
        )
        counts.setdefault(span, []).append(count_minutes(start, end, held, readings))
    return counts
