"""What could be done about idle time, and whose it is."""

from gputrace.findings.charts import Row, panels
from gputrace.findings.colours import CYAN, INDIGO, SAND, WINE
from gputrace.findings.finding import Page, Shown, compared, count, grouped, ranked, total, winners
from gputrace.findings.wording import MINUTES, READINGS, number, percent

PAGE = Page("reclaim", "Reclaiming", "What a policy could take back, what it would disturb, and where to look first.")
LIMITS = {10.0: "10", 30.0: "30", 60.0: "60", 120.0: "120"}
# Each span's held, observed and idle time. Only the user's own clusters have shared idle time.
SPAN_HOURS = """
    with shared as (
        select job_key, sum(shared_idle_gpu_hours) as shared_idle_gpu_hours from $shared_hours group by job_key
    ),
    spans as (
        select spans.source, spans.series, jobs.user_id, jobs.job_type, jobs.model, spans.virtual_cluster,
            spans.account, spans.gpu_seconds / 3600 as gpu_hours, idle.observed_gpu_hours, idle.idle_gpu_hours,
            if(is_last_span, shared_idle_gpu_hours, null) as shared_idle_gpu_hours
        from $spans as spans
        join marts.jobs as jobs using (job_key)
        left join marts.idle_fractions as idle using (job_key, span_number)
        left join shared using (job_key)
        where spans.source in (select source from marts.idle_by_workload where sample_period_s is distinct from 3600)
    ),"""
SUMS = """sum(gpu_hours) as gpu_hours, sum(observed_gpu_hours) as observed_gpu_hours,
            sum(idle_gpu_hours) as own_idle_gpu_hours, sum(shared_idle_gpu_hours) as shared_idle_gpu_hours"""
RANKING = """
    select source, series, name, kind, idle_gpu_hours, shared_idle_gpu_hours,
        100 * idle_gpu_hours / all_idle_gpu_hours as source_idle_pct,
        100 * own_idle_gpu_hours / observed_gpu_hours as own_idle_pct,
        100 * coalesce(observed_gpu_hours, 0) / nullif(gpu_hours, 0) as measured_pct,
        count(*) over (partition by series, round(idle_gpu_hours, 9)) as tied_names
    from (
        select *, coalesce(own_idle_gpu_hours, 0) + coalesce(shared_idle_gpu_hours, 0) as idle_gpu_hours,
            sum(idle_gpu_hours) over (partition by series) as all_idle_gpu_hours
        from names
    )
    where name is not null and idle_gpu_hours > 0
    qualify row_number() over (partition by series order by idle_gpu_hours desc, name) <= 10
    order by series, idle_gpu_hours desc, name
"""
SHARED_IDLE = (
    "Idle hours include shared idle time, in which several jobs held a card or a node and all its GPUs read 0. "
    "The rest of such time is unmeasured, so a name with little measured time may have idled more."
)


@PAGE.finding(
    "idle-limits",
    "What an idle limit would reclaim",
    needs=MINUTES,
    method="The limit takes back a job's GPUs on one machine once they have been idle for that long. This estimate "
    "ignores the cost of restarts and lost work, so the real gain would be smaller. The table is for a limit of 30 "
    "minutes. A job is stopped too early if it used its GPUs again later.",
    sql="""
    with observed as (
        select source, series, count(distinct job_key) as observed_jobs, sum(observed_gpu_hours) as observed_gpu_hours,
            unnest([10, 30, 60, 120]) as limit_minutes
        from $idle where observed_machine_minutes > 0 group by source, series
    ),
    hits as (
        select series, limit_minutes, count(distinct job_key) as jobs_hit,
            count(distinct job_key) filter (position in ('start', 'middle')) as resumed_jobs_hit,
            sum((idle_minutes - limit_minutes) * gpus) / 60 as reclaimed_gpu_hours
        from $runs join (select distinct limit_minutes from observed) on idle_minutes > limit_minutes group by all
    )
    select *, 100 * reclaimed_gpu_hours / observed_gpu_hours as reclaimed_pct,
        100 * resumed_jobs_hit / observed_jobs as resumed_jobs_hit_pct
    from (
        select observed.*, coalesce(columns('jobs_hit|reclaimed'), 0)
        from observed left join hits using (series, limit_minutes)
    )
    order by series, limit_minutes
    """,
)
def idle_limits(rows: list[Row]) -> Shown:
    def sentence(line: Row) -> str:
        resumed = f" Of those, {line['resumed_jobs_hit']:,} used the GPUs again later."
        return (
            f"a 30-minute idle limit would take back {percent(line['reclaimed_pct'])} of "
            f"{number(line['observed_gpu_hours'])} observed GPU-hours. It would stop {line['jobs_hit']:,} of "
            f"{count([line], 'observed_jobs', 'job')}.{resumed if line['jobs_hit'] else ''}"
        )

    labels = {"reclaimed_pct": "Observed time taken back (%)", "resumed_jobs_hit_pct": "Jobs stopped too early (%)"}
    charts = panels("lines", rows, "series", "limit_minutes", "Idle limit (minutes)", labels, x_ticks=LIMITS)
    table = {"Jobs observed": "observed_jobs", "Stopped": "jobs_hit", "Stopped too early": "resumed_jobs_hit"}
    table |= {"GPU-hours taken back": "reclaimed_gpu_hours", "Share of observed": "reclaimed_pct"}
    return compared(rows, charts, lambda own: next(row for row in own if row["limit_minutes"] == 30), sentence, table)


@PAGE.finding(
    "one-gpu",
    "Multi-GPU jobs that use one GPU",
    needs=MINUTES,
    only="a job with two or more GPUs",
    method="A GPU is used if it ever reads above 0 in the job's last attempt. Only jobs with two or more GPUs count, "
    "and only if each of those has a reading.",
    sql="""
    select source, series,
        case when active_gpus = 0 then 'None' when active_gpus = 1 then 'One'
            when active_gpus < gpus then 'Some' else 'All' end as gpus_used,
        count(*) as jobs,
        sum(observed_gpu_hours) as gpu_hours,
        100 * count(*) / sum(count(*)) over (partition by series) as jobs_pct,
        100 * sum(observed_gpu_hours) / sum(sum(observed_gpu_hours)) over (partition by series) as gpu_hours_pct
    from $multi_gpu
    where is_last_span and measured_gpus >= gpus
    group by source, series, gpus_used
    order by list_position(['All', 'Some', 'One', 'None'], gpus_used), series
    """,
)
def one_gpu(rows: list[Row]) -> Shown:
    def measure(own: list[Row]) -> Row:
        one = [row for row in own if row["gpus_used"] == "One"]
        return {"jobs": total(own, "jobs"), "one": total(one, "jobs"), "time_pct": total(one, "gpu_hours_pct")}

    def sentence(line: Row) -> str:
        return f"{line['one']:,} of {count([line], 'jobs', 'multi-GPU job')} only ever used one GPU."

    used = [row | {"gpus_used": f"{row['gpus_used']} used"} for row in rows]
    colours = {"All used": INDIGO, "Some used": CYAN, "One used": SAND, "None used": WINE}
    labels = {"jobs_pct": "Share of multi-GPU jobs (%)", "gpu_hours_pct": "Share of their observed GPU-hours (%)"}
    order = tuple(sorted(grouped(rows)))
    charts = panels("shares", used, "gpus_used", "series", "", labels, order=order, colours=colours)
    table = {"Multi-GPU jobs": "jobs", "Used one GPU": "one", "Their share of multi-GPU time": "time_pct"}
    return compared(rows, charts, measure, sentence, table)


@PAGE.finding(
    "idle-users",
    "The users with the most idle hours",
    needs=READINGS,
    only="a job that idled and whose user is named",
    method=f"Heavy users rank high even when they idle little, so read the idle share too. {SHARED_IDLE}",
    sql=f"""{SPAN_HOURS}
    names as (
        select source, series, user_id as name, 'user' as kind, {SUMS}
        from spans group by all
    ){RANKING}""",
)
def idle_users(rows: list[Row]) -> Shown:
    return _ranking(rows, "user")


@PAGE.finding(
    "idle-workloads",
    "The workloads with the most idle hours",
    needs=READINGS,
    only="a job that idled and whose workload is named",
    method="A workload is a job type and a model, written type/model. Where the log gives neither, it is the partition "
    f"or else the account. {SHARED_IDLE}",
    sql=f"""{SPAN_HOURS}
    parts as (
        select * from spans
        union all by name
        select *, pod_gpu_hours as gpu_hours from $pod_workloads where sample_period_s = 3600
    ),
    names as (
        select source, series, coalesce(nullif(concat_ws('/', job_type, model), ''), virtual_cluster, account) as name,
            case when coalesce(job_type, model) is not null then 'workload'
                when virtual_cluster is not null then 'partition' else 'account' end as kind,
            {SUMS}
        from parts group by all
    ){RANKING}""",
)
def idle_workloads(rows: list[Row]) -> Shown:
    return _ranking(rows, "workload")


def _ranking(rows: list[Row], noun: str) -> Shown:
    def sentence(tops: list[Row]) -> str:
        top, each = tops[0], " each" if len(tops) > 1 else ""
        names = winners(tops, top["kind"])
        return (
            f"In {top['series']}, {names} had {number(top['idle_gpu_hours'])} idle GPU-hours{each}. That "
            f"is {percent(top['source_idle_pct'])} of all the idle time found there{each}."
        )

    lines, firsts = ranked(rows, "idle_gpu_hours", "idle_gpu_hours")
    reading = " ".join(map(sentence, firsts))
    table = {noun.capitalize(): "name", "Cluster or trace": "series", "Idle GPU-hours": "idle_gpu_hours"}
    if any(line["shared_idle_gpu_hours"] for line in lines):
        table |= {"Of which shared": "shared_idle_gpu_hours"}
    table |= {"Share of all idle time": "source_idle_pct", f"Idle share of the {noun}'s observed time": "own_idle_pct"}
    table |= {"Observed share of held time": "measured_pct"}
    return Shown(reading, [], table, lines)
