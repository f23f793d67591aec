"""Every cluster in one table."""

from gputrace.findings.charts import Row
from gputrace.findings.finding import Section, Shown, count, is_own, leading
from gputrace.findings.medians import median_sql, with_bounds
from gputrace.findings.wording import PARTIAL, Over, duration, number

SECTION = Section()
MEDIANS = {
    "median_run": ("gpu_jobs", "run_s", "censored is not null"),
    "median_wait": ("gpu_jobs", "queued_s", "is_waiting"),
    "median_eligible_wait": ("(from gpu_jobs where has_eligibility)", "waited_s", "is_waiting"),
}
JOINS = "\n    ".join(
    f"left join (select * exclude (low) from {median_sql(name, rows, 'place', *rule)}) using (place)"
    for name, (rows, *rule) in MEDIANS.items()
)


@SECTION.finding(
    "summary",
    "The clusters side by side",
    needs="a log of GPU jobs",
    method="The medians are those of `marts.trace_summary`. They allow for jobs that were still waiting or running, "
    "with the Kaplan-Meier method. Where more than half outlast the data, the median is only known to be over a value. "
    "A job counts whole, with any hours outside the log's period. A wait counts from the submission. Completed is a "
    "share of the jobs with a known outcome. Idle is a share of observed GPU time.",
    sql=f"""
    with gpu_jobs as not materialized (select *, concat_ws('/', source, cluster) as place from $gpu_jobs),
    jobs as (
        select source, series, cluster, place, count(gpus) as gpu_jobs, nullif(count(distinct user_id), 0) as users,
            sum(gpu_seconds) / 3600 as gpu_hours,
            100 * count(*) filter (gpus <= 1) / nullif(count(gpus), 0) as one_gpu_pct,
            count(*) filter (is_waiting) as waiting_jobs, count(censored) as censored_jobs,
            count(*) filter (status not in ('unknown', 'unfinished')) as ended_jobs,
            100 * count(*) filter (status = 'completed') / nullif(ended_jobs, 0) as completed_pct
        from gpu_jobs group by all
    ),
    idle as (
        select source, cluster, 100 * sum(idle_gpu_hours) / nullif(sum(observed_gpu_hours), 0) as idle_pct
        from $idle group by all
    )
    select * exclude (place) from jobs left join idle using (source, cluster)
    {JOINS}
    order by source, cluster
    """,
)
def summary(rows: list[Row]) -> Shown:
    lines = [with_bounds(row, *MEDIANS) | {"name": _name(row)} for row in rows]
    table = {"Cluster": "name", "GPU jobs": "gpu_jobs", "Users": "users", "GPU-hours": "gpu_hours"}
    table |= {"One GPU or less": "one_gpu_pct", "Median wait": "median_wait_s"}
    if any(line["median_eligible_wait_s"] not in (None, line["median_wait_s"]) for line in lines):
        table |= {"Once eligible": "median_eligible_wait_s"}
    table |= {"Still waiting": "waiting_jobs", "Median run": "median_run_s", "Censored": "censored_jobs"}
    table |= {"Known outcome": "ended_jobs", "Completed": "completed_pct", "Idle": "idle_pct"}
    return Shown(" ".join(map(_sentence, leading(lines, "gpu_jobs"))), [], table, lines)


def _name(row: Row) -> str:
    if is_own(row) or row["cluster"] in (None, row["source"]):
        return row["series"]
    return f"{row['source']} {row['cluster']}{PARTIAL * row['series'].endswith(PARTIAL)}"


def _sentence(line: Row) -> str:
    held = f"held {number(line['gpu_hours'])} GPU-hours" if line["gpu_hours"] else "started"
    text, median = f"In {line['name']}, {count([line], 'gpu_jobs', 'GPU job')} {held}.", line["median_run_s"]
    if isinstance(median, Over):
        text += f" The median run is {duration(median)}: too many were still running to say how long."
    elif median is not None:
        text += f" The median run is {duration(median)}."
    if waiting := line["waiting_jobs"]:
        text += f" Another {waiting:,} {'was' if waiting == 1 else 'were'} still waiting."
    return text
