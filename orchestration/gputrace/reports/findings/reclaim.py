"""What could be done about idle time, and whose it is."""

from gputrace.findings.charts import Chart, Row, split
from gputrace.findings.colours import CYAN, INDIGO, SAND, WINE
from gputrace.findings.finding import Page, Shown, grouped, in_each, spread, total
from gputrace.findings.wording import percent
from gputrace.reports.findings.idle import MINUTES

PAGE = Page(
    "reclaim",
    "Reclaiming",
    "What a policy could take back, what it would disturb, and where to look first.",
    pooling="Your own clusters are added together on this page.",
)
LIMITS = {10.0: "10", 30.0: "30", 60.0: "60", 120.0: "120"}


@PAGE.finding(
    "idle-limits",
    "What an idle limit would reclaim",
    needs=MINUTES,
    method="The limit takes back a job's GPUs on one machine for the part of an idle run that is longer than the "
    "limit. Nothing is charged for restarts or lost work, so the gain is an upper bound.",
    sql="""
    select source, limit_minutes, reclaimed_gpu_hours, reclaimed_tail_gpu_hours, jobs_hit, resumed_jobs_hit,
        100 * reclaimed_gpu_hours / observed_gpu_hours as reclaimed_pct,
        100 * resumed_jobs_hit / observed_jobs as resumed_jobs_hit_pct
    from marts.idle_limits
    order by source, limit_minutes
    """,
)
def idle_limits(rows: list[Row]) -> Shown:
    chosen = [row for row in rows if row["limit_minutes"] == 30]
    gains = spread(chosen, lambda own: own[0]["reclaimed_pct"])
    harms = spread(chosen, lambda own: own[0]["resumed_jobs_hit_pct"])
    charts = [
        Chart("lines", split(rows, "source", "limit_minutes", column), "Idle limit (minutes)", label, x_ticks=LIMITS)
        for column, label in (
            ("reclaimed_pct", "Observed GPU time reclaimed (%)"),
            ("resumed_jobs_hit_pct", "Jobs hit in a pause (% of jobs)"),
        )
    ]
    table = {
        "Source": "source",
        "Limit (minutes)": "limit_minutes",
        "GPU-hours reclaimed": "reclaimed_gpu_hours",
        "Of those, with no work after": "reclaimed_tail_gpu_hours",
        "Jobs hit": "jobs_hit",
        "Of those, later resumed": "resumed_jobs_hit",
    }
    return Shown(
        f"Of observed GPU time, a 30-minute limit would reclaim {gains}; the share of jobs that it would hit in a "
        f"pause and that later resumed is {harms}.",
        charts,
        table,
    )


@PAGE.finding(
    "one-gpu",
    "Multi-GPU jobs that use one GPU",
    needs=f"multi-GPU jobs with {MINUTES}",
    method="A GPU is used if it ever reads above 0 in the job's last attempt. Jobs are left out when a GPU that they "
    "hold has no reading.",
    sql="""
    select source,
        case when active_gpus = 0 then 'None' when active_gpus = 1 then 'One'
            when active_gpus < gpus then 'Some' else 'All' end as gpus_used,
        count(*) as jobs,
        sum(observed_gpu_hours) as gpu_hours,
        100 * count(*) / sum(count(*)) over (partition by source) as jobs_pct,
        100 * sum(observed_gpu_hours) / sum(sum(observed_gpu_hours)) over (partition by source) as gpu_hours_pct
    from marts.multi_gpu_spans
    where is_last_span and measured_gpus >= gpus
    group by source, gpus_used
    order by list_position(['All', 'Some', 'One', 'None'], gpus_used), source
    """,
)
def one_gpu(rows: list[Row]) -> Shown:
    def using_one(column: str) -> str:
        return spread(rows, lambda own: total((row for row in own if row["gpus_used"] == "One"), column))

    used = [row | {"gpus_used": f"{row['gpus_used']} used"} for row in rows]
    colours = {"All used": INDIGO, "Some used": CYAN, "One used": SAND, "None used": WINE}
    sources = tuple(sorted(grouped(rows)))
    charts = [
        Chart("shares", split(used, "gpus_used", "source", column), "", label, order=sources, colours=colours)
        for column, label in (
            ("jobs_pct", "Share of multi-GPU jobs (%)"),
            ("gpu_hours_pct", "Share of their observed GPU-hours (%)"),
        )
    ]
    jobs, hours = using_one("jobs_pct"), using_one("gpu_hours_pct")
    return Shown(f"The share of multi-GPU jobs that only ever use one GPU is {jobs}; by GPU time, {hours}.", charts)


@PAGE.finding(
    "idle-users",
    "The users with the most idle hours",
    needs="idle GPU time of named users",
    method="The five users of each source with the most idle GPU-hours. Heavy users rank high even when they idle "
    "little, so read the last column too.",
    sql="""
    select source, user_id as name, idle_gpu_hours, 100 * source_idle_fraction as source_idle_pct,
        100 * idle_gpu_hours / observed_gpu_hours as own_idle_pct
    from marts.idle_by_user
    where user_id is not null and idle_gpu_hours > 0
    qualify row_number() over (partition by source order by idle_gpu_hours desc, user_id) <= 5
    order by source, idle_gpu_hours desc, user_id
    """,
)
def idle_users(rows: list[Row]) -> Shown:
    shares = spread(rows, lambda own: own[0]["source_idle_pct"])
    return _ranking(rows, "User", f"The top user's share of all idle GPU-hours is {shares}.")


@PAGE.finding(
    "idle-workloads",
    "The workloads with the most idle hours",
    needs="GPU readings with idle time",
    method="A workload is a job type and model; where the trace gives neither, it is the virtual cluster or partition "
    "(VC). Alibaba's readings cover an hour, a stricter test of idleness than the others' minute.",
    sql="""
    with workloads as (
        select source,
            coalesce(nullif(concat_ws(', ', job_type, model), ''), 'VC ' || virtual_cluster, 'not stated') as name,
            max(sample_period_s) as sample_period_s,
            sum(observed_gpu_hours) as observed_gpu_hours, sum(idle_gpu_hours) as idle_gpu_hours
        from marts.idle_by_workload
        group by all
    )
    select source, name, sample_period_s, idle_gpu_hours,
        100 * idle_gpu_hours / sum(idle_gpu_hours) over (partition by source) as source_idle_pct,
        100 * idle_gpu_hours / observed_gpu_hours as own_idle_pct
    from workloads
    where idle_gpu_hours > 0
    qualify row_number() over (partition by source order by idle_gpu_hours desc, name) <= 5
    order by source, idle_gpu_hours desc, name
    """,
)
def idle_workloads(rows: list[Row]) -> Shown:
    tops = in_each(rows, lambda own: f"\u201c{own[0]['name']}\u201d ({percent(own[0]['source_idle_pct'])})")
    return _ranking(rows, "Workload", f"The largest share of idle GPU-hours goes to {tops}.")


def _ranking(rows: list[Row], noun: str, reading: str) -> Shown:
    # Sources may share a name, which must not put their bars on one line.
    names = [row["name"] for row in rows]
    series = split(
        rows,
        "source",
        lambda row: row["name"] if names.count(row["name"]) == 1 else f"{row['name']} ({row['source']})",
        "source_idle_pct",
    )
    table = {"Source": "source", noun: "name", "Idle GPU-hours": "idle_gpu_hours", "Own time idle (%)": "own_idle_pct"}
    return Shown(reading, [Chart("bars", series, "", "Share of the source's idle GPU-hours (%)")], table)
