"""Divides a long history into slices by job id, so that one more export rebuilds only the few that it touches.

Every copy, piece and requeue of a job has the job's id, and so falls in one slice, however far apart their exports are.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from gputrace.checks.results import ALL
from gputrace.home.catalog import Partition
from gputrace.ingest.prometheus.source import day_of
from gputrace.sources.slurm.held import GPU_LOGS, SACCT

IDS_IN_A_ROW = 25_000  # this many consecutive ids share a group
GROUPS = 64
SLICED_FROM_ROWS = 200_000  # a smaller history is quicker to rebuild whole
LEADING_NUMBER = r"^(?P<number>\d{1,15})"


def group_of(number: int) -> int:
    return number // IDS_IN_A_ROW % GROUPS


def slices_of(partitions: list[Partition]) -> dict[str, list[str] | None]:
    if not _is_sliced(partitions):
        return {partition.name: [ALL] for partition in partitions}
    arrays = {(array, task) for p in partitions for array, task in p.facts.get("array_groups", [])}
    with_jobs = [partition for partition in partitions if partition.tables.keys() & {SACCT, GPU_LOGS}]
    unknown = [partition for partition in with_jobs if "groups" not in partition.facts]

    def groups(partition: Partition) -> Iterable[int]:
        """A log that is named like 12_3 belongs to a job with an id of its own, which only the exports know."""
        named = partition.facts.get("named_array_groups", [])
        if partition in unknown or (named and unknown):
            return range(GROUPS)
        return {*partition.facts["groups"], *(task for array, task in arrays if array in named)}

    days = {p.name: [f"day-{day}"] if (day := day_of(p)) else None for p in partitions}
    return days | {p.name: [f"ids-{group}" for group in sorted(groups(p))] for p in with_jobs}


def slices_reading(partitions: list[Partition]) -> dict[str, list[str]]:
    """A pulled day is a slice of its own. It needs the jobs that ran then, and their slices need its readings."""
    days = [(day, partition) for partition in partitions if (day := day_of(partition))]
    groups = slices_of(partitions) if days else {}
    found: dict[str, set[str]] = defaultdict(set)
    for jobs in (p for p in partitions if p.tables.keys() & {SACCT, GPU_LOGS} and p.facts.get("days", True)):
        first, last = map(date.fromisoformat, jobs.facts["days"]) if "days" in jobs.facts else (date.min, date.max)
        # A job's earlier attempts decide its key and span numbers, so an export bears on every later day too.
        # The day of margin is for an export that is read again in another zone.
        for day, pulled in ((day, pulled) for day, pulled in days if day + timedelta(1) >= first):
            if pulled.options["cluster"] == jobs.options["cluster"]:
                found[jobs.name].add(f"day-{day}")
                found[pulled.name].update(groups[jobs.name] or [] if first <= day <= last else [])
    return {name: sorted(slices) for name, slices in found.items()}


def with_slices(table: str, scans: Mapping[str, str], partitions: list[Partition]) -> str:
    if not _is_sliced(partitions):
        return f"select *, '{ALL}' as source_partition from ({scans[table]})"
    logs = [partition for partition in partitions if GPU_LOGS in partition.tables]
    if table == SACCT or not any(partition.facts.get("named_array_groups", True) for partition in logs):
        id_column = "job_id_raw" if table == SACCT else "job_id"
        return f"select *, {_slice_of(id_column)} as source_partition from ({scans[table]})"
    return f"""
        select logs.*, coalesce(tasks.slice, {_slice_of("logs.job_id")}) as source_partition
        from ({scans[table]}) as logs
        left join (
            select distinct cluster, job_id, {_slice_of("job_id_raw")} as slice
            from ({scans[SACCT]}) where not is_step and (contains(job_id, '_') or contains(job_id, '+'))
        ) as tasks using (cluster, job_id)
    """


def _is_sliced(partitions: list[Partition]) -> bool:
    rows = sum(counts.stored for partition in partitions for counts in partition.tables.values())
    return rows >= SLICED_FROM_ROWS or any(map(day_of, partitions))


def _slice_of(column: str) -> str:
    """Nearly every id is a plain number, and a cast is far quicker than a regular expression."""
    plain = f"if(strlen({column}) <= 15 and not contains({column}, '_'), try_cast({column} as bigint), null)"
    number = f"coalesce({plain}, try_cast(regexp_extract({column}, '{LEADING_NUMBER}') as bigint))"
    return f"'ids-' || {number} // {IDS_IN_A_ROW} % {GROUPS}"
