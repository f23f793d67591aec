"""Finds an export that was read in the wrong zone: another export has the same jobs at other times."""

from datetime import date, datetime, timedelta
from pathlib import PurePosixPath
from typing import NamedTuple
from zoneinfo import ZoneInfo

import duckdb

from gputrace.errors import GputraceError
from gputrace.files.checksums import find_damage
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Task
from gputrace.ingest.writer import PartitionWriter
from gputrace.sources.slurm.facts import Facts, facts_of
from gputrace.sources.slurm.stored import SACCT, path_of, zone_of
from gputrace.sql import OFFLINE

EXAMINED_PAIRS = 10_000
# Finds jobs whose times in two exports all differ by the same number of quarter hours. A requeued job has a later
# Submit too, but it is told apart because that Submit is not before the end of its earlier attempt.
SHIFTED_PAIRS = f"""
    with records as not materialized (
        select
            *,
            regexp_matches(upper(state), '^(RUNNING|SUSPENDED)') as is_running,
            is_running or regexp_matches(upper(state), '^(REQUEUED|PREEMPTED|NODE_FAIL|RESIZING)') as may_restart,
            if(len(nodes) = 0 or upper(state) = 'PENDING', null, start_utc) as started,
            coalesce(end_utc, started + to_seconds(elapsed_raw)) as ended
        from read_parquet($files, hive_partitioning = false, union_by_name = true, filename = 'lake_file')
        where not is_step
    ),
    pairs as (
        select
            new.job_id_raw, old.lake_file, new.submit = old.submit as is_same_text,
            new.submit, new.time_zone, old.submit, old.time_zone, new.submit_utc - old.submit_utc as shift
        from (from records where lake_file = $files[1]) as new
        inner join records as old using (job_id_raw)
        where
            (old.lake_file != new.lake_file or old.file_number != new.file_number)
            and abs(epoch(shift)) between 1 and 86399 and epoch(shift) % 900 = 0
            and new.user is not distinct from old.user and coalesce(new.nodes = old.nodes, true)
            and coalesce(new.started - old.started, new.ended - old.ended) = shift
            and (new.is_running or old.is_running or new.ended - old.ended = shift)
            and not (old.may_restart and new.submit_utc >= old.ended)
            and not (new.may_restart and old.submit_utc >= new.ended)
    )
    from pairs order by is_same_text, job_id_raw limit {EXAMINED_PAIRS}
"""


class Pair(NamedTuple):
    job_id: str
    other_file: str
    is_same_text: bool
    submit: datetime
    zone: str
    other_submit: datetime
    other_zone: str
    shift: timedelta


def check_zone(home: Home, task: Task, writer: PartitionWriter) -> list[str]:
    """Raise if the export that was just read has another export's jobs at different times, or return a warning.

    Exports that were all read in one wrong zone are corrected one by one, so a correction is only warned about.
    """
    checks, file = task.payload.zones, str(writer.finished_file(SACCT))
    new = Partition("slurm", task.name, "", "", None, task.request.options, 1, "", {}, writer.facts)
    facts = facts_of(new)
    folders = (folder for name in checks.loaded_with for folder in (home.lake / "slurm" / name).glob("*"))
    just_read = [p for p in map(Partition.in_folder, folders) if p and p.content == checks.loaded_with[p.name]]
    near = [other for other in (*checks.others, *just_read) if _may_share_jobs(facts, facts_of(other))]
    damaged = [damage.partition for damage in find_damage(home, near)]
    by_file = {file: new} | {str(home.root / other.file(SACCT)): other for other in near if other not in damaged}
    if len(by_file) == 1 and facts.sections < 2:
        return []
    config: dict = {**OFFLINE, "memory_limit": "1GB", "temp_directory": f"{file}.spill"}
    with duckdb.connect(config=config) as connection:
        pairs = [Pair(*row) for row in connection.execute(SHIFTED_PAIRS, {"files": list(by_file)}).fetchall()]
    for pair in (pair for pair in pairs if not _is_of_the_repeated_hour(pair)):
        other = by_file[pair.other_file]
        seen = f"job {pair.job_id} is {abs(pair.shift) / timedelta(hours=1):g} h apart in the two"
        if other is new:
            raise GputraceError(
                f"{_label(new)} joins exports that are in different zones: {seen}. Split it, and load each part with "
                "its own --timezone."
            )
        problem = (
            f"{_label(new)} (read in {zone_of(new)}) and {_label(other)} (read in {zone_of(other)}) have the same "
            f"jobs at different times: {seen}. One of the zones is wrong."
        )
        # A pull is in UTC for certain, and the models let the newer copy count.
        if facts.pulled or (checks.is_correction and pair.is_same_text):
            return [f"{problem} Load {_label(other)} again with its right --timezone."]
        raise GputraceError(
            f"{problem} Give --timezone the zone that {_label(new)} was exported in. If that was right, first load "
            f"{_label(other)} again with its right --timezone, or take it out with `gputrace remove slurm --cluster "
            "NAME --export FILE_NAME`."
        )
    return []


def _may_share_jobs(new: Facts, other: Facts) -> bool:
    """Rule out most exports without opening them. Two pulls are both in UTC, so they need no check."""
    if (new.pulled and other.pulled) or not (new.days and other.days and set(new.groups) & set(other.groups)):
        return False
    first, last, other_first, other_last = map(date.fromisoformat, new.days + other.days)
    return first <= other_last + timedelta(1) and other_first <= last + timedelta(1)


def _is_of_the_repeated_hour(pair: Pair) -> bool:
    """A short job in the hour that is printed twice can be an hour apart though both zones are right."""
    submit, zone = (pair.submit, pair.zone) if pair.shift < timedelta() else (pair.other_submit, pair.other_zone)
    first, second = (ZoneInfo(zone).utcoffset(submit.replace(fold=fold)) or timedelta() for fold in (0, 1))
    return first - second == abs(pair.shift)


def _label(partition: Partition) -> str:
    return "the pull from sacct" if facts_of(partition).pulled else PurePosixPath(path_of(partition)).name
