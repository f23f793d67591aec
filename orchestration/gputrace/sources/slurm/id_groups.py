"""Divides a long history into slices by job id, so that one more export rebuilds only the few that it touches.

Every copy, piece and requeue of a job has the job's id, and so falls in one slice, however far apart their exports are.
"""

from collections.abc import Iterable, Mapping

from gputrace.checks.results import ALL
from gputrace.home.catalog import Partition
from gputrace.sources.slurm.held import CAPACITY, GPU_LOGS, SACCT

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
    unknown = [p for p in partitions if CAPACITY not in p.tables and "groups" not in p.facts]

    def groups(partition: Partition) -> Iterable[int]:
        """A log that is named like 12_3 belongs to a job with an id of its own, which only the exports know."""
        named = partition.facts.get("named_array_groups", [])
        if partition in unknown or (named and unknown):
            return range(GROUPS)
        return {*partition.facts["groups"], *(task for array, task in arrays if array in named)}

    return {p.name: None if CAPACITY in p.tables else [f"ids-{g}" for g in sorted(groups(p))] for p in partitions}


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
    return sum(counts.stored for partition in partitions for counts in partition.tables.values()) >= SLICED_FROM_ROWS


def _slice_of(column: str) -> str:
    """Nearly every id is a plain number, and a cast is far quicker than a regular expression."""
    plain = f"if(strlen({column}) <= 15 and not contains({column}, '_'), try_cast({column} as bigint), null)"
    number = f"coalesce({plain}, try_cast(regexp_extract({column}, '{LEADING_NUMBER}') as bigint))"
    return f"'ids-' || {number} // {IDS_IN_A_ROW} % {GROUPS}"
