"""Who holds most and who waits longest."""

from gputrace.findings.charts import Row
from gputrace.findings.finding import Page, Shown, count, ranked
from gputrace.findings.wording import duration, number, percent

PAGE = Page(
    "people",
    "Who",
    "Who holds the most GPU time, and whose GPU jobs wait longest. Your own clusters show ten names in each table, and "
    "a public trace three.",
)
OWN_NAMES, FEWEST_JOBS = 10, 3
WITH_MODEL = "Only jobs with a recorded GPU model count. A job that is still waiting has none."
# By column: what it is called, the name in its files, and the input that has it.
GROUPS = {
    "virtual_cluster": (
        "partition",
        "virtual-clusters",
        "sacct's column `Partition`, or a trace with virtual clusters",
    ),
    "account": ("account", "accounts", "sacct's column `Account`"),
    "user_id": ("user", "people", "a log that names users"),
    "gpu_model": ("GPU model", "gpu-models", "a log that names GPU models, as Slurm's does for a typed `gres/gpu`"),
}

# A job whose attempts ran under several names counts under each, with the GPU time that it held there.
BY_ATTEMPT = """(
    select jobs.* replace (
        if(moved.job_key is null, jobs.{column}, moved.{column}) as {column},
        if(moved.job_key is null, jobs.gpu_seconds, moved.gpu_seconds) as gpu_seconds
    )
    from $gpu_jobs as jobs
    left join (
        select job_key, {column}, sum(gpu_seconds) as gpu_seconds from marts.job_spans
        group by all
    ) as moved using (job_key)
)"""


def _ranking(column: str, by: str, where: str) -> str:
    """A partition's name means something only within its cluster."""
    is_local = column == "virtual_cluster"
    name = f"if(cluster in (source, substr(series, len(source) + 2)), '', coalesce(cluster || '/', '')) || {column}"
    is_by_attempt = by == "gpu_hours" and column in ("virtual_cluster", "account")
    jobs = BY_ATTEMPT.format(column=column) if is_by_attempt else "$gpu_jobs"
    return f"""
    with names as (
        select source, series, {name if is_local else column} as name, count(*) as jobs,
            coalesce(sum(gpu_seconds), 0) / 3600 as gpu_hours,
            100 * gpu_hours / nullif(sum(gpu_hours) over (partition by series), 0) as gpu_time_pct,
            count(waited_s) as timed_jobs, count(*) filter (is_waiting) as waiting_jobs,
            median(waited_s) as median_wait_s, max(waited_s) as longest_wait_s
        from {jobs} group by source, series, name
    )
    select *, count(*) over (partition by series) as names from names where name is not null and {where}
    qualify row_number() over (partition by series order by {by} desc, longest_wait_s desc, name) <= {OWN_NAMES}
    order by series, {by} desc, longest_wait_s desc, name
    """


def _add_findings(column: str, noun: str, name: str, needs: str) -> None:
    heading = noun[0].upper() + noun[1:]

    @PAGE.finding(name, f"Who holds most, by {noun}", needs=needs, sql=_ranking(column, "gpu_hours", "gpu_hours > 0"))
    def holders(rows: list[Row]) -> Shown:
        lines, tops = ranked(rows, "names")
        reading = " ".join(
            f"In {top['series']}, the {noun} {top['name']} held {number(top['gpu_hours'])} GPU-hours. That is "
            f"{percent(top['gpu_time_pct'])} of all GPU time."
            for top in tops
        )
        table = {"Cluster or trace": "series", heading: "name", "GPU jobs": "jobs", "GPU-hours": "gpu_hours"}
        return Shown(reading, [], table | {"Share of GPU time": "gpu_time_pct"}, lines)

    @PAGE.finding(
        f"{name}-waits",
        f"Who waits longest, by {noun}",
        needs=f"{needs}, and at least {FEWEST_JOBS} waits under one name",
        method=f"A name needs {FEWEST_JOBS} jobs to be ranked. "
        + (WITH_MODEL if column == "gpu_model" else "A job that is still waiting counts with its wait so far."),
        sql=_ranking(column, "median_wait_s", f"timed_jobs >= {FEWEST_JOBS}"),
    )
    def waiters(rows: list[Row]) -> Shown:
        lines, tops = ranked(rows, "names")
        reading = " ".join(
            f"In {top['series']}, the {noun} {top['name']} has the longest median wait. Half of its "
            f"{count([top], 'timed_jobs', 'GPU job')} waited {duration(top['median_wait_s'])} or more."
            if top["median_wait_s"] > 0
            else f"In {top['series']}, none of {count([top], 'names', noun)} has a median wait above 0."
            for top in tops
        )
        table = {
            "Cluster or trace": "series",
            heading: "name",
            "GPU jobs": "timed_jobs",
            "Still waiting": "waiting_jobs",
        }
        return Shown(reading, [], table | {"Median wait": "median_wait_s", "Longest wait": "longest_wait_s"}, lines)


for _column, _words in GROUPS.items():
    _add_findings(_column, *_words)
