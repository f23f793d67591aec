"""Where Slurm's raw tables have their times and names, for `remove --before` and `remove --user`."""

from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.removals import Removals
from gputrace.ingest.erasing import Erasable, in_labels
from gputrace.sources.slurm.facts import facts_of
from gputrace.sources.slurm.salt import ensure_salt, hashed, load_salt
from gputrace.sources.slurm.stored import GPU_LOGS, GPU_SAMPLES, QOS, SACCT, SHARES

# A record with no times after its submission is as old as its export, unless the export also has its end.
TIMED = """
    select *,
        coalesce(end_utc, if(state ilike 'PENDING%', null, start_utc + to_seconds(elapsed_raw))) as known_until,
        max(greatest(submit_utc, known_until)) over (partition by {export}) as exported_at,
        max(end_utc) over (partition by {export}, job_id_raw, submit_utc) as ended_at,
        submit_utc >= $before or coalesce(known_until, ended_at, exported_at) > $before as is_recent
    from {rows}
"""
# A job stays whole. Without its earlier attempts it would get another key, and without the record that ends it, a
# runaway that Slurm has fixed would be billed again.
PINNED_RECORDS = f"""
    with timed as materialized (
        select job_id_raw, submit_utc, state, is_recent
        from ({TIMED.format(rows="everything", export="filename, file_number")}) where not is_step
    )
    select distinct job_id_raw, submit_utc from timed as old
    semi join (from timed where is_recent) as recent on old.job_id_raw = recent.job_id_raw and (
        old.submit_utc = recent.submit_utc or regexp_matches(old.state, '(?i)^(REQUEUED|PREEMPTED|NODE_FAIL|RESIZING)')
    )
    where not is_recent
"""
KEPT_RECORDS = f"""
    with jobs as (
        select * exclude (known_until, exported_at, ended_at, is_recent, is_pinned)
        from ({TIMED.format(rows="stored", export="file_number")})
        left join (select *, true as is_pinned from pinned) using (job_id_raw, submit_utc)
        where not is_step and (is_recent or is_pinned)
    )
    from jobs union all
    from stored where is_step and regexp_extract(job_id_raw, '^[^.,]+') in (select job_id_raw from jobs)
"""
# Some sites name an account or a QOS after its user. The state CANCELLED is followed by whoever cancelled the job.
NAMES = {"user": Removals.whole, "account": Removals.whole, "qos": Removals.whole, "state": Removals.within}


def erasable(stored: list[Partition]) -> dict[str, Erasable]:
    return {
        SACCT: Erasable(KEPT_RECORDS, NAMES, PINNED_RECORDS),
        SHARES: Erasable(columns=dict.fromkeys(("user", "account", "parent_account"), Removals.whole)),
        QOS: Erasable(columns={"qos": Removals.whole}),
        GPU_LOGS: Erasable("from stored where timestamp_utc >= $before"),
        GPU_SAMPLES: Erasable("from stored where sampled_at >= $before"),
        "series": Erasable("from stored where last_at >= $before", {"labels": in_labels(lambda _: Removals.within)}),
    }


def name_as_stored(name: str, home: Home, stored: list[Partition]) -> str:
    if not (salts := {facts.salt for facts in map(facts_of, stored) if facts.salt}):
        return name
    ensure_salt(home, salts)
    return hashed(name, load_salt(home))
