"""Where Slurm's raw tables have their times and names, for `remove --before` and `remove --user`."""

from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.removals import Removals
from gputrace.ingest.erasing import Erasable, in_labels
from gputrace.sources.slurm.facts import facts_of
from gputrace.sources.slurm.salt import ensure_salt, hashed, load_salt
from gputrace.sources.slurm.stored import GPU_LOGS, GPU_SAMPLES, SACCT

# A record with no end is as old as its export. If it stayed when its job's finished record goes, the job would seem to
# wait for ever. A step goes with its job.
RECENT_RECORDS = """
    with timed as (
        select *,
            coalesce(end_utc, if(state ilike 'PENDING%', null, start_utc + to_seconds(elapsed_raw))) as known_until,
            max(greatest(submit_utc, known_until)) over (partition by file_number) as exported_at,
            max(end_utc) over (partition by job_id_raw, submit_utc) as ended_at,
            submit_utc >= $before or coalesce(known_until, ended_at, exported_at) > $before as is_recent
        from stored
    )
    select * exclude (known_until, exported_at, ended_at, is_recent) from timed
    where (is_recent and not is_step)
        or (is_step and regexp_extract(job_id_raw, '^[^.,]+') in (select job_id_raw from timed where is_recent))
"""
# Some sites name an account or a QOS after its user. The state CANCELLED is followed by whoever cancelled the job.
NAMES = {"user": Removals.whole, "account": Removals.whole, "qos": Removals.whole, "state": Removals.within}


def erasable(stored: list[Partition]) -> dict[str, Erasable]:
    return {
        SACCT: Erasable(RECENT_RECORDS, NAMES),
        GPU_LOGS: Erasable("from stored where timestamp_utc >= $before"),
        GPU_SAMPLES: Erasable("from stored where sampled_at >= $before"),
        "series": Erasable("from stored where last_at >= $before", {"labels": in_labels(lambda _: Removals.within)}),
    }


def name_as_stored(name: str, home: Home, stored: list[Partition]) -> str:
    if not (salts := {facts.salt for facts in map(facts_of, stored) if facts.salt}):
        return name
    ensure_salt(home, salts)
    return hashed(name, load_salt(home))
