"""Pulled samples from the lake, for `verify`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from pyarrow.dataset import field

from gputrace.ingest.recount import Counts, Reading, count_minutes, lake_rows

Row = dict[str, Any]


def samples_of_span(
    files: list[Path], cluster: str | None, start: datetime, end: datetime, where: Any
) -> Iterator[Row]:
    """Those taken while it ran, in the minutes that are its own."""
    during = (field("cluster") == cluster) & (field("sampled_at") >= start) & (field("sampled_at") < end)
    return (row for row in lake_rows(files, during & where) if _minute(row) >= start)


def count_samples(start: datetime, end: datetime, samples: Iterable[tuple[str, Row]], gpus: int) -> Counts:
    """`samples` come with their machine, where the span held `gpus`, or 0 if that is not known."""
    by_day: dict[date, list[Reading]] = defaultdict(list)
    for machine, row in samples:
        gpu = row["gpu"] + 10_000 * (0 if row["mig_instance"] is None else row["mig_instance"] + 1)
        by_day[row["sampled_at"].date()].append(Reading(machine, gpu, _minute(row), row["utilisation_pct"]))
    days = [Counts(0, 0, 0, 0)]
    for readings in by_day.values():
        held: dict[str, set[int]] = defaultdict(set)
        for reading in readings:
            held[reading.machine].add(reading.gpu)
        for seen in held.values():  # a GPU that was held and never seen keeps its machine from being idle
            seen.update(range(-1, len(seen) - gpus - 1, -1))
        days.append(count_minutes(start, end, held, readings))
    return added(days)


def added(counts: list[Counts]) -> Counts:
    return Counts(*(sum(value or 0 for value in column) for column in zip(*counts, strict=True)))


def _minute(row: Row) -> datetime:
    return row["sampled_at"].replace(second=0, microsecond=0)
