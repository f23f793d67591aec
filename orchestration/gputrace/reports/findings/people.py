"""Who holds most and who waits longest."""

from gputrace.findings.charts import Row
from gputrace.findings.finding import Page, Shown, count, ranked, total, winners
from gputrace.findings.medians import median_sql, with_bounds
from gputrace.findings.wording import Over, duration, number, percent

PAGE = Page(
    "people",
    "Who",
    "Who holds the most GPU time, and whose GPU jobs wait longest. Your own clusters show ten names in each table, and "
    "a public trace three.",
)
OWN_NAMES, FEWEST_JOBS = 10, 3
MEDIAN = "median_eligible_wait"
STILL_WAITING = (
    "The median allows for jobs that were still waiting. Where too many were, it is only known to be over a value."
)
WITH_MODEL = "Only jobs with a recorded GPU model count. A job that is still waiting has none."
# By column: what it is called, the name in its files, and the input that has it.
GROUPS = {
    "virtual_cluster": (
        "partition",
        "virtual-clusters",
        "a log that names partitions or queues, such as sacct's column `Partition`",
    ),
    "account": ("account", "accounts", "a log that names accounts, such as sacct's column `Account`"),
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
    waits = (
        f"join (select * exclude (low) from {median_sql(MEDIAN, 'named', 'series, name', 'waited_s', 'is_waiting')})"
    )
    return f"""
    with named as not materialized (select *, {name if is_local else column} as name from {jobs}),
    names as (
        select source, series, name, count(*) as jobs, coalesce(sum(gpu_seconds), 0) / 3600 as gpu_hours,
            100 * gpu_hours / nullif(sum(gpu_hours) over (partition by series), 0) as gpu_time_pct,
            count(waited_s) as timed_jobs, count(*) filter (is_waiting) as waiting_jobs,
            max(waited_s) as longest_wait_s, arg_max(is_waiting, waited_s) as is_longest_waiting
        from named group by source, series, name
    )
    select *, count(*) over (partition by series) as names,
        sum(waiting_jobs) over (partition by series) as series_waiting_jobs,
        count(*) over (partition by series, round({by}, 9)) as tied_names
    from names {"" if by == "gpu_hours" else f"{waits} using (series, name)"}
    where name is not null and {where}
    qualify row_number() over (partition by series order by {by} desc, longest_wait_s desc, name) <= {OWN_NAMES}
    order by series, {by} desc, longest_wait_s desc, name
    """


def _holding(tops: list[Row], noun: str) -> str:
    top, each = tops[0], " each" if len(tops) > 1 else ""
    return (
        f"In {top['series']}, {winners(tops, noun)} held {number(top['gpu_hours'])} GPU-hours{each}. That is "
        f"{percent(top['gpu_time_pct'])} of all GPU time{each}."
    )


def _waiting(tops: list[Row], noun: str) -> str:
    top, median = tops[0], tops[0][f"{MEDIAN}_s"]
    so_far = " so far" if top["series_waiting_jobs"] else ""
    if not median:
        return f"In {top['series']}, no {noun} has a median wait above 0."
    if len(tops) > 1:
        median = next((row[f"{MEDIAN}_s"] for row in tops if isinstance(row[f"{MEDIAN}_s"], Over)), median)
        text = f"In {top['series']}, {winners(tops, noun)} are level, with a median wait of {duration(median)}."
    elif top["names"] == 1:
        text = f"In {top['series']}, only {winners(tops, noun)} is ranked. Its median wait is {duration(median)}."
    else:
        text = f"In {top['series']}, {winners(tops, noun)} has the longest median wait{so_far}: {duration(median)}."
    if noun == "GPU model":
        text += " Only jobs that started have a model."
    if waiting := total(tops, "waiting_jobs"):
        jobs, verb = count(tops, "timed_jobs", "GPU job"), "was" if waiting == 1 else "were"
        text += f" Of the {jobs}, {waiting:,} {verb} still waiting when the log ended."
    return text


def _add_findings(column: str, noun: str, name: str, needs: str) -> None:
    heading = noun[0].upper() + noun[1:]

    @PAGE.finding(name, f"Who holds most, by {noun}", needs=needs, sql=_ranking(column, "gpu_hours", "gpu_hours > 0"))
    def holders(rows: list[Row]) -> Shown:
        lines, tops = ranked(rows, "names", "gpu_hours")
        reading = " ".join(_holding(first, noun) for first in tops)
        table = {heading: "name", "Cluster or trace": "series", "GPU jobs": "jobs", "GPU-hours": "gpu_hours"}
        return Shown(reading, [], table | {"Share of GPU time": "gpu_time_pct"}, lines)

    @PAGE.finding(
        f"{name}-waits",
        f"Who waits longest, by {noun}",
        needs=f"{needs}, and at least {FEWEST_JOBS} waits under one name",
        method=f"A name needs {FEWEST_JOBS} jobs to be ranked. A wait counts from when the job was eligible. "
        + (WITH_MODEL if column == "gpu_model" else STILL_WAITING),
        sql=_ranking(column, f"coalesce({MEDIAN}_s, {MEDIAN}_over_s)", f"timed_jobs >= {FEWEST_JOBS}"),
    )
    def waiters(rows: list[Row]) -> Shown:
        rows = [with_bounds(row, MEDIAN) for row in rows]
        for row in rows:
            if row["is_longest_waiting"]:
                row["longest_wait_s"] = Over(row["longest_wait_s"])
        lines, tops = ranked(rows, "names", f"{MEDIAN}_s")
        table = {heading: "name", "Cluster or trace": "series", "GPU jobs": "timed_jobs"}
        table |= {
            "Still waiting": "waiting_jobs",
            "Median wait once eligible": f"{MEDIAN}_s",
            "Longest": "longest_wait_s",
        }
        return Shown(" ".join(_waiting(first, noun) for first in tops), [], table, lines)


for _column, _words in GROUPS.items():
    _add_findings(_column, *_words)
