"""How jobs end, and what their retries cost."""

from gputrace.findings.charts import Chart, Row, panels, split
from gputrace.findings.colours import CYAN, GREY, INDIGO, OLIVE, SAND, TEAL, WINE
from gputrace.findings.finding import Section, Shown, compared, count, grouped, share, total
from gputrace.findings.wording import number, percent
from gputrace.progress import count_text

SECTION = Section()
OUTCOMES = {"completed": INDIGO, "cancelled": CYAN, "failed": WINE, "timeout": SAND, "node or memory": TEAL}
OUTCOMES |= {"preempted": GREY, "earlier attempt": OLIVE}
NEEDS = "GPU jobs that have ended, and a log that says how"
# A resize, or a pod that succeeded before the next one, is no lost attempt.
IS_RETRIED = "not spans.is_last_span and spans.status not in ('resized', 'completed')"


@SECTION.finding(
    "outcomes",
    "How jobs end",
    needs=NEEDS,
    method="The shares leave out jobs that are still running or waiting, and jobs whose log gives no outcome. The GPU "
    "time of an earlier attempt is not counted as completed, even if a later attempt was.",
    sql=f"""
    with parts as (
        select source, series, if(is_waiting, 'waiting', status) as outcome, 1 as jobs, 0 as gpu_seconds
        from $gpu_jobs where status != 'unknown'
        union all
        select jobs.source, jobs.series,
            if({IS_RETRIED} and jobs.status != 'unfinished', 'earlier attempt', jobs.status), 0, spans.gpu_seconds
        from $jobs as jobs join marts.job_spans as spans using (job_key)
        where jobs.gpus > 0 and jobs.status != 'unknown'
    )
    select source, series, if(outcome in ('node_failed', 'out_of_memory'), 'node or memory', outcome) as outcome,
        sum(jobs) as jobs, coalesce(sum(gpu_seconds), 0) / 3600 as gpu_hours
    from parts where series in (select series from parts where outcome not in ('unfinished', 'waiting'))
    group by all order by all
    """,
)
def outcomes(rows: list[Row]) -> Shown:
    ended = [row for row in rows if row["outcome"] not in ("unfinished", "waiting")]
    sums = {name: {c: total(own, c) for c in ("jobs", "gpu_hours")} for name, own in grouped(ended).items()}
    shares = [
        row | {f"{c}_pct": 100 * row[c] / whole if row[c] else None for c, whole in sums[row["series"]].items()}
        for row in sorted(ended, key=lambda row: list(OUTCOMES).index(row["outcome"]))
    ]

    def measure(own: list[Row]) -> Row:
        done = [row for row in shares if (row["series"], row["outcome"]) == (own[0]["series"], "completed")]
        jobs = {row["outcome"]: row["jobs"] for row in own}
        line = sums[own[0]["series"]] | {"running": jobs.get("unfinished", 0), "waiting": jobs.get("waiting", 0)}
        time_pct = total(done, "gpu_hours_pct") if line["gpu_hours"] else None
        return line | {"jobs_pct": total(done, "jobs_pct"), "time_pct": time_pct}

    def sentence(line: Row) -> str:
        text = f"{percent(line['jobs_pct'])} of the {count([line], 'jobs', 'GPU job')} that ended were completed."
        if line["gpu_hours"]:
            text += f" Completed attempts held {percent(line['time_pct'])} of the ended jobs' GPU time."
        if unended := line["running"] + line["waiting"]:
            text += f" Another {count_text(unended, 'GPU job')} had not ended"
            text += f", of which {line['waiting']:,} had not started." if line["waiting"] else "."
        return text

    labels = {"jobs_pct": "Share of ended GPU jobs (%)", "gpu_hours_pct": "Share of their GPU time (%)"}
    charts = panels("shares", shares, "outcome", "series", "", labels, order=tuple(sums), colours=OUTCOMES)
    table = {
        "GPU jobs with a known outcome": "jobs",
        "Still running": "running",
        "Still waiting": "waiting",
        "Completed": "jobs_pct",
    }
    return compared(rows, charts, measure, sentence, table | {"GPU time in completed attempts": "time_pct"})


@SECTION.finding(
    "outcomes-by-size",
    "Do larger jobs complete less often?",
    needs=NEEDS,
    method="Only jobs with a known outcome count. A dash in the chart means that there is no such job of that size. "
    "The CSV gives the number of jobs behind each cell.",
    sql="""
    select source, series,
        case when gpus <= 1 then '1' when gpus <= 4 then '2-4' when gpus <= 8 then '5-8'
            when gpus <= 32 then '9-32' else '>32' end as size_gpus,
        count(*) as jobs, count(*) filter (status = 'completed') as completed_jobs,
        100 * completed_jobs / count(*) as completed_pct
    from $jobs
    where gpus > 0 and status not in ('unknown', 'unfinished')
    group by source, series, size_gpus
    order by series, min(gpus)
    """,
)
def outcomes_by_size(rows: list[Row]) -> Shown:
    def measure(own: list[Row]) -> Row:
        small, large = ([row for row in own if (row["size_gpus"] == "1") == is_small] for is_small in (True, False))
        line: Row = {"small": total(small, "jobs"), "small_pct": share(small, "completed_jobs", "jobs")}
        return line | {"large": total(large, "jobs"), "large_pct": share(large, "completed_jobs", "jobs")}

    def sentence(line: Row) -> str:
        small = (
            f"{percent(line['small_pct'])} of the {count([line], 'small', 'one-GPU job')} that ended were completed."
        )
        large = (
            f"Of the {count([line], 'large', 'larger job')} that ended, {percent(line['large_pct'])} were completed."
        )
        small = small if line["small"] else "no one-GPU job has ended."
        return f"{small} {large if line['large'] else 'No larger job has ended.'}"

    series, sizes = split(rows, "series", "size_gpus", "completed_pct"), ("1", "2-4", "5-8", "9-32", ">32")
    chart = Chart("grid", series, "GPUs held", "Ended jobs that completed (%)", order=sizes)
    table = {
        "One-GPU jobs": "small",
        "Completed": "small_pct",
        "Larger jobs": "large",
        "Of those, completed": "large_pct",
    }
    return compared(rows, [chart], measure, sentence, table)


@SECTION.finding(
    "retries",
    "What retries cost",
    needs="a job that ran more than once, whose earlier attempts sacct prints only with `--duplicates`",
    method="An earlier attempt is one that was preempted, requeued or failed, and that another followed. Its work is "
    "not all lost if the job had a checkpoint. `gputrace report --price` sets the price.",
    sql=f"""
    select jobs.source, jobs.series, count(distinct job_key) as jobs,
        count(distinct job_key) filter ({IS_RETRIED}) as retried_jobs,
        sum(spans.gpu_seconds) / 3600 as gpu_hours,
        sum(spans.gpu_seconds) filter ({IS_RETRIED}) / 3600 as earlier_gpu_hours,
        100 * earlier_gpu_hours / gpu_hours as earlier_pct, $price as usd_per_gpu_hour,
        earlier_gpu_hours * $price as cost_usd
    from $jobs as jobs join marts.job_spans as spans using (job_key)
    where spans.gpu_seconds > 0 and jobs.status != 'unknown' and not spans.is_inferred
    group by jobs.source, jobs.series having retried_jobs > 0
    order by jobs.series
    """,
)
def retries(rows: list[Row]) -> Shown:
    def sentence(line: Row) -> str:
        return (
            f"{line['retried_jobs']:,} of the {count([line], 'jobs', 'job')} with GPU time ran more than once. Their "
            f"earlier attempts held {number(line['earlier_gpu_hours'])} GPU-hours. That is "
            f"{percent(line['earlier_pct'])} of all GPU time."
        )

    table = {
        "Jobs with GPU time": "jobs",
        "Retried": "retried_jobs",
        "GPU-hours in earlier attempts": "earlier_gpu_hours",
    }
    table |= {"Share of all GPU time": "earlier_pct", f"Cost at ${rows[0]['usd_per_gpu_hour']:,g} an hour": "cost_usd"}
    chart = Chart("bars", split(rows, "series", "series", "earlier_pct"), "", "GPU time in earlier attempts (%)")
    return compared(rows, [chart], lambda own: own[0], sentence, table)
