"""Philly's spans and readings from the lake, for `verify`."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from pathlib import Path
from random import Random
from typing import Any

from pyarrow.dataset import Expression, dataset, field

from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows

BEHIND_UTC = {False: timedelta(hours=7), True: timedelta(hours=8)}  # by is_pst
SPANS_IN_A_SCAN = 20  # the file is in no promised order, so a scan may read all of it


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
    files = lake.get("cluster_gpu_util", [])
    for first in range(0, len(attempts), SPANS_IN_A_SCAN):
        batch = attempts[first : first + SPANS_IN_A_SCAN]
        filters = [_near(start, end, held) for _, start, end, held in batch]
        tables = [dataset(str(file)).to_table(filter=reduce(or_, filters), batch_readahead=2) for file in files]
        for (span, start, end, held), where in zip(batch, filters, strict=True):
            rows = (row for table in tables for part in table.filter(where).to_batches() for row in part.to_pylist())
            counts.setdefault(span, []).append(count_minutes(start, end, held, _readings(rows)))
    return counts


def _near(start: datetime, end: datetime, machines: Iterable[str]) -> Expression:
    """The rows that may lie in a span, on either of the printed clocks."""
    return is_one_of("machine_id", machines) & (field("time") >= start - timedelta(hours=9)) & (field("time") <= end)


def _readings(rows: Iterable[dict[str, Any]]) -> Iterator[Reading]:
    for row in rows:
        minute = (row["time"] + BEHIND_UTC[row["is_pst"]]).replace(second=0)
        for gpu, value in enumerate(row["gpu_util"]):
            yield Reading(row["machine_id"], gpu, minute, value)
