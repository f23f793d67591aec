"""How the load is spread over hours, months, virtual clusters and users."""

from gputrace.findings.charts import Chart, Row, drawn_wait, split
from gputrace.findings.finding import Section, Shown, in_each, largest, spread
from gputrace.findings.wording import SECONDS, number, percent

SECTION = Section()


@SECTION.finding(
    "daily",
    "The daily pattern",
    needs="GPU time placed in hours",
    method="Hours are UTC, except that Helios and Alibaba keep their own clocks. Submissions include CPU-only jobs; "
    "Alibaba records no submissions.",
    sql="""
    with hours as (
        select source, series, (trace_hour % 24 + 24) % 24 as hour_of_day,
            sum(jobs_submitted) as jobs_submitted, sum(held_gpu_hours) as held_gpu_hours
        from (select *, $series from marts.hourly_cluster_usage)
        where held_gpu_hours is not null
        group by all
    )
    select *,
        100 * jobs_submitted / nullif(avg(jobs_submitted) over (partition by series), 0) as submitted_pct_of_mean,
        100 * held_gpu_hours / avg(held_gpu_hours) over (partition by series) as held_pct_of_mean
    from hours
    qualify sum(held_gpu_hours) over (partition by series) > 0
    order by series, hour_of_day
    """,
)
def daily(rows: list[Row]) -> Shown:
    def peak(own: list[Row]) -> str:
        row = largest(own, "held_pct_of_mean")
        return f"{row['hour_of_day']:02}:00 ({percent(row['held_pct_of_mean'])} of the mean)"

    ticks = {float(hour): f"{hour:02}:00" for hour in range(0, 24, 4)}
    charts = [
        Chart("lines", split(rows, "series", "hour_of_day", column), "Hour of the day", label, x_ticks=ticks)
        for column, label in (
            ("submitted_pct_of_mean", "Jobs submitted (% of mean)"),
            ("held_pct_of_mean", "GPU time held (% of mean)"),
        )
    ]
    return Shown(f"GPU time held peaks at {in_each(rows, peak)}.", charts)


@SECTION.finding(
    "monthly",
    "Month by month",
    needs="GPU time placed in hours",
    method="Calendar months, counted from each line's first; for Alibaba, blocks of 30 days. Means are over the "
    "hours that have capacity or activity, so a partly covered month is comparable.",
    sql="""
    with months as (
        select source, series,
            coalesce(strftime(hour_start, '%Y-%m'),
                format('days {}-{}', trace_hour // 720 * 30, trace_hour // 720 * 30 + 29)) as month,
            coalesce(12 * year(hour_start) + month(hour_start), trace_hour // 720) as serial,
            count(distinct trace_hour) as hours,
            sum(held_gpu_hours) / hours as mean_gpus_held,
            100 * sum(held_gpu_hours) filter (capacity_gpu_hours is not null)
                / nullif(sum(capacity_gpu_hours), 0) as held_pct_of_capacity,
            24 * sum(jobs_submitted) / hours as jobs_submitted_per_day
        from (select *, $series from marts.hourly_cluster_usage)
        where held_gpu_hours is not null
        group by 1, 2, 3, 4
    )
    select * exclude (serial), serial - min(serial) over (partition by series) + 1 as month_number
    from months
    order by series, serial
    """,
)
def monthly(rows: list[Row]) -> Shown:
    def peak(own: list[Row]) -> str:
        row = largest(own, "mean_gpus_held")
        return f"{row['month']} ({number(row['mean_gpus_held'])} GPUs)"

    last = max(row["month_number"] for row in rows)
    ticks = {float(month): str(month) for month in range(1, last + 1, last // 12 + 1)}
    submitting = [row for row in rows if row["jobs_submitted_per_day"]]
    held = split(rows, "series", "month_number", "held_pct_of_capacity")
    submitted = split(submitting, "series", "month_number", "jobs_submitted_per_day")
    charts = [
        Chart("lines", held, "Month of the trace", "Capacity held (%)", x_ticks=ticks, max_gap=1),
        Chart(
            "lines",
            submitted,
            "Month of the trace",
            "Jobs submitted a day (log scale)",
            log_y=True,
            x_ticks=ticks,
            max_gap=1,
        ),
    ]
    return Shown(f"The month with the most GPUs held on average is {in_each(rows, peak)}.", charts)


@SECTION.finding(
    "virtual-clusters",
    "Virtual clusters",
    needs="virtual clusters or partitions",
    method="Each point is a virtual cluster or Slurm partition, up to the 200 largest of a source or of one of your "
    "clusters. A mean wait under a second is drawn at one second; with no known wait there is no point.",
    sql="""
    select source, series, cluster, virtual_cluster, count(*) as jobs, sum(gpu_seconds) / 3600 as gpu_hours,
        100 * gpu_hours / sum(gpu_hours) over (partition by series) as gpu_time_pct,
        avg(wait_s) as mean_wait_s
    from (select *, $series from marts.jobs)
    where gpu_seconds > 0 and virtual_cluster is not null
    group by source, series, cluster, virtual_cluster
    qualify row_number() over (partition by series order by gpu_hours desc, cluster, virtual_cluster) <= 200
    order by series, gpu_hours desc
    """,
)
def virtual_clusters(rows: list[Row]) -> Shown:
    series = split(rows, "series", drawn_wait, "gpu_time_pct")
    chart = Chart(
        "points", series, "Mean wait (log scale)", "Share of GPU time (%)", log_x=True, x_ticks=SECONDS, x_unit="s"
    )
    shares = spread(rows, lambda own: own[0]["gpu_time_pct"])
    return Shown(f"The largest virtual cluster's share of GPU time is {shares}.", [chart])


@SECTION.finding(
    "users",
    "Concentration among users",
    needs="named users",
    method="Users with GPU time, heaviest first, over all of a public source's clusters. The top 5% is rounded up "
    "to a whole user. The Helios paper reports 45-60% in each of its clusters.",
    sql="""
    with users as (
        select source, series, row_number() over heaviest as users,
            count(*) over (partition by series) as all_users,
            100 * sum(sum(gpu_seconds)) over heaviest
                / sum(sum(gpu_seconds)) over (partition by series) as gpu_time_pct
        from (select *, $series from marts.jobs)
        where gpu_seconds > 0 and user_id is not null
        group by source, series, user_id
        window heaviest as (partition by series order by sum(gpu_seconds) desc, user_id)
    )
    select distinct source, series, users, all_users, 100 * users / all_users as users_pct, gpu_time_pct
    from users, range(1, 101) as percents (step)
    where users = (step * all_users + 99) // 100
    order by series, users
    """,
)
def users(rows: list[Row]) -> Shown:
    top = spread(rows, lambda own: next(r for r in own if 20 * r["users"] >= r["all_users"])["gpu_time_pct"])
    series = {name: [(0, 0), *points] for name, points in split(rows, "series", "users_pct", "gpu_time_pct").items()}
    chart = Chart("lines", series, "Users, heaviest first (%)", "GPU time, cumulative (%)", y_max=100)
    return Shown(f"The share of GPU time that the top 5% of users hold is {top}.", [chart])
