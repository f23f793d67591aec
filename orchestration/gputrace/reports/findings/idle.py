"""Where GPU time goes, and the idle time within it."""

from gputrace.findings.charts import Chart, Row, across, split
from gputrace.findings.colours import CYAN, GREY, INDIGO, PALE, SAND, WINE
from gputrace.findings.finding import Page, Shown, grouped, in_each, largest, share, spread, total
from gputrace.findings.wording import BUCKETS, MINUTES, RUN_TIME, number

PAGE = Page(
    "idle",
    "Idle time",
    "A GPU is idle when a job holds it and its utilisation reads exactly 0. Time with no reading is unmeasured, and "
    "is never counted as idle.",
    pooling="Your own clusters are added together on this page, except in the bars of the first chart.",
)


@PAGE.finding(
    "gpu-hours",
    "Where the GPU-hours go",
    needs="GPU time placed in hours",
    method="Only hours with a known capacity count; where a cluster has no such hour it is marked *, and its bar "
    "divides held time alone. "
    "A log may omit jobs, so time that no recorded job holds is not proven free. Alibaba has one reading an hour, a "
    "stricter test of idleness than the others' one a minute. Beyond a source's five largest, clusters are added "
    "together.",
    sql="""
    with hours as (
        select *, count(capacity_gpu_hours) over (partition by source, cluster) > 0 as has_capacity
        from marts.hourly_cluster_usage
        where held_gpu_hours is not null
    ),
    clusters as (
        select source, cluster, has_capacity,
            row_number() over (partition by source order by sum(held_gpu_hours) desc, cluster) as place,
            sum(held_gpu_hours) as held, sum(observed_gpu_hours) as observed, sum(idle_gpu_hours) as idle,
            sum(greatest(capacity_gpu_hours - held_gpu_hours, 0)) filter (has_capacity) as not_held
        from hours
        where capacity_gpu_hours is not null or not has_capacity
        group by source, cluster, has_capacity
    )
    select source, if(place <= 5, coalesce(cluster, 'unnamed'), 'others') as cluster, has_capacity,
        sum(held) as held_gpu_hours,
        sum(observed - idle) as active_gpu_hours,
        sum(idle) as idle_gpu_hours,
        sum(greatest(held - coalesce(observed, 0), 0)) as unmeasured_gpu_hours,
        sum(not_held) as not_held_gpu_hours,
        max(sample_period_s) as sample_period_s
    from clusters
    left join (select distinct source, sample_period_s from marts.idle_by_workload) using (source)
    group by 1, 2, 3
    having sum(held) > 0 or sum(not_held) > 0
    order by source, min(place)
    """,
)
def gpu_hours(rows: list[Row]) -> Shown:
    parts = {
        "Held, active": "active_gpu_hours",
        "Held, idle": "idle_gpu_hours",
        "Held, unmeasured": "unmeasured_gpu_hours",
        "Not held by a recorded job": "not_held_gpu_hours",
    }
    shares = []
    for row in rows:
        whole = sum(row[column] or 0 for column in parts.values())
        name = row["source"] if row["cluster"] == row["source"] else f"{row['source']} {row['cluster']}"
        percentages = {column: row[column] and 100 * row[column] / whole for column in parts.values()}
        shares.append({"name": name + ("" if row["has_capacity"] else " *"), **percentages})
    measured = [
        row
        | {"observed": row["active_gpu_hours"] + row["idle_gpu_hours"]}
        | {"source": row["source"] + (" (read hourly)" if row["sample_period_s"] == 3600 else "")}
        for row in rows
        if row["idle_gpu_hours"] is not None
    ]
    if measured:
        idle = spread(measured, lambda own: share(own, "idle_gpu_hours", "observed"))
        reading = f"Of the GPU time that is held and measured, the idle share is {idle}."
    else:
        held = in_each(rows, lambda own: f"{number(total(own, 'held_gpu_hours'))} GPU-hours")
        reading = f"Jobs hold {held}, with no readings to say how much of it is idle."
    chart = Chart(
        "shares",
        across(shares, "name", parts),
        "",
        "Share of the cluster's GPU-hours (%)",
        order=tuple(row["name"] for row in shares),
        colours=dict(zip(parts, (INDIGO, SAND, GREY, PALE), strict=True)),
    )
    return Shown(reading, [chart])


@PAGE.finding(
    "idle-by-duration",
    "Idle share by run time",
    needs=MINUTES,
    method="Each job counts once, by its last attempt. A machine-minute is idle when every GPU that the job holds "
    "there reads 0. Pooling weighs a job by its minutes; the mean weighs all jobs alike.",
    sql="""
    select source, duration_bucket, jobs, gpu_hours, observed_machine_minutes, idle_machine_minutes,
        100 * idle_fraction as pooled_idle_pct, 100 * mean_job_idle_fraction as mean_job_idle_pct
    from marts.idle_by_duration
    where clock = 'utc'
    order by source, shortest_run_s
    """,
)
def idle_by_duration(rows: list[Row]) -> Shown:
    def idle(buckets: tuple[str, ...]) -> str:
        chosen = [row for row in rows if row["duration_bucket"] in buckets]
        return spread(chosen, lambda own: share(own, "idle_machine_minutes", "observed_machine_minutes"))

    groups = {"under 6 hours": idle(BUCKETS[:4]), "of 6 hours or more": idle(BUCKETS[4:])}
    reading = "; ".join(f"for jobs {length}, {text}" for length, text in groups.items() if text)
    charts = [
        Chart("columns", split(rows, "source", "duration_bucket", column), RUN_TIME, label, order=BUCKETS)
        for column, label in (
            ("pooled_idle_pct", "Idle minutes, pooled (%)"),
            ("mean_job_idle_pct", "Idle minutes, mean of jobs (%)"),
        )
    ]
    return Shown(f"The idle share of observed minutes is, {reading}.", charts)


@PAGE.finding(
    "pauses",
    "Pauses that resume, and idle tails",
    needs=f"idle runs (they take {MINUTES})",
    method="A run is a job's consecutive idle minutes on one machine, and a pair is one attempt on one machine. A "
    "pause has work before and after it. The Philly case study says that about 65% of pairs resume after idling; the "
    "CSV also counts the pairs that do so if a wait before the first work counts (`resuming_pairs`).",
    sql="""
    with pairs as (
        select source, count(*) as mixed_pairs, count(*) filter (pauses) as pausing_pairs,
            count(*) filter (resumes) as resuming_pairs
        from (
            select source, bool_or(position = 'middle') as pauses, bool_or(position != 'end') as resumes
            from marts.idle_runs
            where position != 'whole'
            group by source, job_key, span_number, machine_id
        )
        group by source
    ),
    runs as (
        select source, position, count(*) as runs, sum(idle_minutes * gpus) / 60 as gpu_hours
        from marts.idle_runs
        group by all
    )
    select source, position, runs, gpu_hours,
        100 * runs / sum(runs) over (partition by source) as runs_pct,
        100 * gpu_hours / sum(gpu_hours) over (partition by source) as gpu_hours_pct,
        mixed_pairs, pausing_pairs, resuming_pairs
    from runs left join pairs using (source)
    order by list_position(['start', 'middle', 'end', 'whole'], position), source
    """,
)
def pauses(rows: list[Row]) -> Shown:
    names = {"start": "Before the first work", "middle": "Pause that resumes", "end": "Tail", "whole": "Never active"}
    named = [row | {"position": names[row["position"]]} for row in rows]
    colours = dict(zip(names.values(), (CYAN, INDIGO, SAND, WINE), strict=True))
    sources = tuple(sorted(grouped(rows)))
    charts = [
        Chart("shares", split(named, "position", "source", column), "", label, order=sources, colours=colours)
        for column, label in (
            ("gpu_hours_pct", "Share of GPU-hours in idle runs (%)"),
            ("runs_pct", "Share of idle runs (%)"),
        )
    ]
    tails = spread(rows, lambda own: total((r for r in own if r["position"] in ("end", "whole")), "gpu_hours_pct"))
    pausing = spread(
        (row for row in rows if row["mixed_pairs"]), lambda own: share(own, "pausing_pairs", "mixed_pairs")
    )
    ending = (
        f"; of the pairs that both work and idle, the share that pauses and resumes is {pausing}" if pausing else ""
    )
    return Shown(f"The share of idle-run time that no work follows is {tails}{ending}.", charts)


@PAGE.finding(
    "cost",
    "What idle time costs",
    needs=MINUTES,
    method="Every reading of 0 in a job's last attempt is priced, whether or not the job's other GPUs were busy. It is "
    "the price of the time, not a saving that could be had in full. Set it with `gputrace report --price`.",
    sql="""
    select source, duration_bucket, idle_gpu_hours, $price as usd_per_gpu_hour, idle_gpu_hours * $price as cost_usd
    from marts.idle_by_duration
    where clock = 'utc'
    order by source, shortest_run_s
    """,
)
def cost(rows: list[Row]) -> Shown:
    costs = in_each(rows, lambda own: f"${total(own, 'cost_usd'):,.0f}")
    buckets = [{"name": name, "cost": total(own, "cost_usd")} for name, own in grouped(rows, "duration_bucket").items()]
    ending = f", most of all in jobs that run {largest(buckets, 'cost')['name']}" if total(rows, "cost_usd") else ""
    series = split(rows, "source", "duration_bucket", "cost_usd")
    return Shown(
        f"At ${rows[0]['usd_per_gpu_hour']:,g} a GPU-hour, idle time costs {costs}{ending}.",
        [Chart("columns", series, RUN_TIME, "Cost of idle GPU time (US$)", order=BUCKETS)],
    )
