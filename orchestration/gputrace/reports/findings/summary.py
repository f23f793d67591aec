"""Every cluster in one table."""

from gputrace.findings.charts import Row
from gputrace.findings.finding import Section, Shown, count, is_own, leading
from gputrace.findings.wording import PARTIAL, duration, number

SECTION = Section()


@SECTION.finding(
    "summary",
    "The clusters side by side",
    needs="a log of GPU jobs",
    method="A job that is still waiting counts with its wait so far, so the true median may be longer. The median run "
    "leaves out censored jobs, so it is too low where there are many. Completed is a share of the jobs with a known "
    "outcome. Idle is a share of observed GPU time.",
    sql="""
    with jobs as (
        select source, series, cluster, count(*) as gpu_jobs, nullif(count(distinct user_id), 0) as users,
            sum(gpu_seconds) / 3600 as gpu_hours,
            100 * count(*) filter (gpus <= 1) / nullif(count(gpus), 0) as one_gpu_pct,
            median(waited_s) as median_wait_s, count(*) filter (is_waiting) as waiting_jobs,
            median(run_s) filter (censored is null) as median_run_s,
            count(run_s) filter (censored is null) as timed_jobs, count(censored) as censored_jobs,
            count(*) filter (status not in ('unknown', 'unfinished')) as ended_jobs,
            100 * count(*) filter (status = 'completed') / nullif(ended_jobs, 0) as completed_pct
        from $gpu_jobs group by all
    ),
    idle as (
        select source, cluster, 100 * sum(idle_gpu_hours) / nullif(sum(observed_gpu_hours), 0) as idle_pct
        from $idle group by all
    )
    select * from jobs left join idle using (source, cluster) order by source, cluster
    """,
)
def summary(rows: list[Row]) -> Shown:
    def name(row: Row) -> str:
        if is_own(row) or row["cluster"] in (None, row["source"]):
            return row["series"]
        return f"{row['source']} {row['cluster']}{PARTIAL * row['series'].endswith(PARTIAL)}"

    lines, sentences = [row | {"name": name(row)} for row in rows], []
    for line in leading(lines, "gpu_jobs"):
        held = f" They held {number(line['gpu_hours'])} GPU-hours." if line["gpu_hours"] else ""
        sentences.append(f"In {line['name']}, there are {count([line], 'gpu_jobs', 'GPU job')}.{held}")
        if line["timed_jobs"]:
            timed, median = f"{line['timed_jobs']:,}", duration(line["median_run_s"])
            sentences.append(f"Of the {timed} with a known run time, half ran for {median} or less.")
    if any(line["source"] == "alibaba" for line in lines):
        sentences.append("Alibaba's GPU-hours are from its job table here, and from its hourly table on the Overview.")
    table = {"Cluster": "name", "GPU jobs": "gpu_jobs", "Users": "users", "GPU-hours": "gpu_hours"}
    table |= {"One GPU or less": "one_gpu_pct", "Median wait": "median_wait_s", "Still waiting": "waiting_jobs"}
    table |= {
        "Median run": "median_run_s",
        "Censored": "censored_jobs",
        "Known outcome": "ended_jobs",
        "Completed": "completed_pct",
    }
    return Shown(" ".join(sentences), [], table | {"Idle": "idle_pct"}, lines)
