"""Divides a long history into slices by job id, so that one more export rebuilds only the few that it touches.

Every copy, piece and requeue of a job has the job's id, and so falls in one slice, however far apart their exports are.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from functools import partial
from itertools import pairwise

from gputrace.home.catalog import Partition
from gputrace.ingest.prometheus.periods import day_of
from gputrace.ingest.slices import ALL, Kind, Reach, Slice, Slicing
from gputrace.sources.slurm.facts import facts_of
from gputrace.sources.slurm.stored import GPU_LOGS, INVENTORY, SACCT, SCHEDULER_TABLES, inventories
from gputrace.sql import text_list

IDS_IN_A_ROW = 25_000  # this many consecutive ids share a group
GROUPS = 64
SLICED_FROM_ROWS = 200_000  # a smaller history is quicker to rebuild whole
LEADING_NUMBER = r"^(?P<number>\d{1,15})"
KINDS: Mapping[str, Kind] = {"day": "day", "job_group": "job_group"}
DateRange = tuple[date, date]  # the first and last day, both included


def slicing(partitions: list[Partition]) -> Slicing:
    """Exports and GPU logs fill slices of job ids. Each day that is pulled from Prometheus is a slice of its own."""
    # No job or day depends on the scheduler's settings, and their rows do not count toward a long history.
    apart = {partition.name: Reach() for partition in partitions if partition.tables.keys() & SCHEDULER_TABLES}
    partitions = [partition for partition in partitions if partition.name not in apart]
    days = {partition.name: day for partition in partitions if (day := day_of(partition))}
    rows = sum(counts.stored for partition in partitions for counts in partition.tables.values())
    if rows < SLICED_FROM_ROWS and not days:
        one_group = Reach((Slice("slurm", ALL, "job_group"),))
        return Slicing(KINDS, {partition.name: one_group for partition in partitions} | apart, _label_as_one_group)

    with_jobs = [partition for partition in partitions if partition.tables.keys() & {SACCT, GPU_LOGS}]
    groups = _groups_filled(with_jobs)
    pulled = [partition for partition in partitions if partition.name in days]
    reach = {}
    for partition in with_jobs:
        first_day = None
        if dates := _dates_of(partition):
            # A job's earlier attempts decide its key and span numbers, so an export can change every later day.
            # The day of margin is for an export that is read again in another zone.
            first_day = max(dates[0], date(1970, 1, 1)) - timedelta(1)
        reach[partition.name] = Reach(_as_slices(groups[partition.name]), outdates_days_from=first_day)

    running = _groups_running(with_jobs, groups, sorted(set(days.values())))
    for partition in pulled:
        day = days[partition.name]
        outdated = _as_slices(running[partition.options["cluster"], day])
        reach[partition.name] = Reach((Slice("slurm", f"day-{day}", "day", str(day)),), outdated)
    reach |= _reach_of_inventories(partitions, with_jobs, groups)
    has_array_logs = any(facts_of(partition).named_array_groups for partition in with_jobs)
    return Slicing(KINDS, reach | apart, partial(_label_by_id, has_array_logs=has_array_logs))


def _reach_of_inventories(
    partitions: list[Partition], with_jobs: list[Partition], groups: dict[str, set[int]]
) -> dict[str, Reach]:
    """An inventory bears on the jobs since the one before it, which may have run on a node that only it lists.

    The first two therefore bear on all jobs. No pulled day depends on an inventory.
    """
    reach: dict[str, Reach] = {}
    for cluster in {partition.options["cluster"] for partition in partitions if INVENTORY in partition.tables}:
        last_days: dict[int, date] = {}  # by group
        for partition in (p for p in with_jobs if p.options["cluster"] == cluster):
            _, last = _dates_of(partition) or (date.min, date.min)
            last_days |= {group: max(last, last_days.get(group, last)) for group in groups[partition.name]}
        own = inventories(partitions, cluster)
        reach |= {partition.name: Reach(outdates=_as_slices(set(last_days))) for partition in own[:2]}
        for before, partition in pairwise(own[1:]):
            since = date.fromisoformat(facts_of(before).taken_on) - timedelta(1)
            reach[partition.name] = Reach(outdates=_as_slices({g for g, last in last_days.items() if last >= since}))
    return reach


def _groups_filled(with_jobs: list[Partition]) -> dict[str, set[int]]:
    """Return each partition's groups. A log named like 12_3 is of a task whose own id only the exports know."""
    tasks: dict[int, set[int]] = defaultdict(set)
    for partition in with_jobs:
        for array, task in facts_of(partition).array_groups:
            tasks[array].add(task)
    by_name = {partition.name: facts_of(partition) for partition in with_jobs}
    return {
        name: set(facts.groups).union(*(tasks[array] for array in facts.named_array_groups))
        for name, facts in by_name.items()
    }


def _dates_of(partition: Partition) -> DateRange | None:
    """Return the dates on which its jobs ran, or None if none has started. GPU logs may be of any date."""
    if SACCT not in partition.tables:
        return date.min, date.max
    days = facts_of(partition).days
    return (date.fromisoformat(days[0]), date.fromisoformat(days[1])) if days else None


def _groups_running(
    with_jobs: list[Partition], groups: dict[str, set[int]], days: list[date]
) -> dict[tuple[str, date], set[int]]:
    """Return, for each cluster and day, the groups with a job that may have run on that day."""
    ranges: dict[tuple[str, int], list[DateRange]] = defaultdict(list)
    for partition in with_jobs:
        if dates := _dates_of(partition):
            for group in groups[partition.name]:
                ranges[partition.options["cluster"], group].append(dates)
    running: dict[tuple[str, date], set[int]] = defaultdict(set)
    for (cluster, group), own in ranges.items():
        visited = 0  # years of overlapping exports would otherwise visit each day many times
        for first, last in sorted(own):
            start, stop = max(visited, bisect_left(days, first)), bisect_right(days, last)
            for day in days[start:stop]:
                running[cluster, day].add(group)
            visited = max(visited, stop)
    return running


def _as_slices(groups: set[int]) -> tuple[Slice, ...]:
    return tuple(Slice("slurm", f"ids-{group}", "job_group", str(group)) for group in sorted(groups))


def _label_as_one_group(table: str, scans: Mapping[str, str]) -> str:
    return f"select *, '{ALL}' as source_partition from ({scans[table]})"


def _label_by_id(table: str, scans: Mapping[str, str], *, has_array_logs: bool) -> str:
    if table == SACCT or not has_array_logs:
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


def _slice_of(column: str) -> str:
    """Nearly every id is a plain number, and a cast is far quicker than a regular expression."""
    plain = f"if(strlen({column}) <= 15 and not contains({column}, '_'), try_cast({column} as bigint), null)"
    number = f"coalesce({plain}, try_cast(regexp_extract({column}, '{LEADING_NUMBER}') as bigint))"
    names = text_list(piece.name for piece in _as_slices(set(range(GROUPS))))
    return f"{names}[{number} // {IDS_IN_A_ROW} % {GROUPS} + 1]"
