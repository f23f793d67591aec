"""The Helios paper's characterization of jobs, for every source on common axes."""

from gputrace.reports.charts import Chart, Row, split
from gputrace.reports.colours import CYAN, INDIGO, PALE, SAND, TEAL, WINE
from gputrace.reports.findings.finding import Page, Shown, grouped, in_each, largest, share, spread, total
from gputrace.reports.wording import number, percent

PAGE = Page(
    "workloads",
    "Jobs",
    "The questions of the Helios paper (Hu et al., SC 2021), asked of every loaded source. Unless a finding says "
    "otherwise it counts jobs that held a GPU; an Alibaba job is a pod of the execution summary.",
)
SECONDS = {1.0: "1 s", 60.0: "1 min", 3600.0: "1 h", 86400.0: "1 d", 2592000.0: "30 d"}
SIZES = {float(size): f"{size:g}" for size in (0.25, 1, 2, 4, 8, 16, 32, 64, 256, 1024)}
OUTCOMES = {"completed": INDIGO, "cancelled": CYAN, "failed": WINE, "timeout": SAND, "node or memory": TEAL}


def _distribution(column: str, upper_edge: str) -> str:
    return f"""
    with bins as (
        select source, {upper_edge} as {column}, count(*) as jobs, sum(gpu_seconds) as gpu_seconds
        from marts.jobs
        where gpus > 0 and {column} >= 0
        group by 1, 2
    )
    select source, {column} as up_to_{column}, jobs,
        100 * sum(jobs) over so_far / sum(jobs) over whole as jobs_pct,
        100 * sum(coalesce(gpu_seconds, 0)) over so_far / nullif(sum(gpu_seconds) over whole, 0) as gpu_time_pct
    from bins
    window whole as (partition by source), so_far as (partition by source order by {column})
    order by source, {column}
    """


def _time_bins(column: str) -> str:
    """Ten to a decade, with edges at exactly one minute and ten."""
    return f"round(60 * 10 ** (ceil(round(10 * log10(greatest({column}, 0.6) / 60), 9)) / 10), 3)"


def _cumulative(rows: list[Row], x: str, label: str, ticks: dict[float, str], edge: float, subject: str) -> Shown:
    def up_to_edge(column: str) -> str:
        return spread(rows, lambda own: max((row[column] or 0 for row in own if row[x] <= edge), default=0))

    unit = "s" if ticks is SECONDS else ""
    charts = [
        Chart(
            "steps", split(rows, "source", x, column), label, y_label, log_x=True, y_max=100, x_ticks=ticks, x_unit=unit
        )
        for column, y_label in (("jobs_pct", "Jobs, cumulative (%)"), ("gpu_time_pct", "GPU time, cumulative (%)"))
    ]
    jobs, hours = up_to_edge("jobs_pct"), up_to_edge("gpu_time_pct")
    return Shown(f"The share of jobs that {subject} is {jobs}; by GPU time, {hours}.", charts)


@PAGE.finding(
    "run-time",
    "How long jobs run",
    needs="GPU jobs with a run time",
    method="Run time is summed over a job's usable attempts.",
    sql=_distribution("run_s", _time_bins("run_s")),
)
def run_time(rows: list[Row]) -> Shown:
    return _cumulative(rows, "up_to_run_s", "Run time (log scale)", SECONDS, 600, "run for ten minutes or less")


@PAGE.finding(
    "size",
    "How many GPUs they hold",
    needs="GPU jobs",
    method="A job's size is that of its largest attempt. It is a fraction where GPUs are shared.",
    sql=_distribution("gpus", "ceil(round(gpus * 100, 6)) / 100"),
)
def size(rows: list[Row]) -> Shown:
    return _cumulative(rows, "up_to_gpus", "GPUs (log scale)", SIZES, 1, "hold one GPU or less")


@PAGE.finding(
    "wait",
    "How long they wait",
    needs="GPU jobs with a wait",
    method="From submission to the first start; for Alibaba, the scheduling delay. The curves begin with the jobs that "
    "did not wait.",
    sql=_distribution("wait_s", _time_bins("wait_s")),
)
def wait(rows: list[Row]) -> Shown:
    return _cumulative(rows, "up_to_wait_s", "Wait (log scale)", SECONDS, 60, "start within a minute")


@PAGE.finding(
    "outcomes",
    "How they end",
    needs="GPU jobs with an outcome",
    method="Other is preempted or unfinished. The Helios paper counts timeouts and node failures as failed.",
    sql="""
    select source,
        case when status in ('node_failed', 'out_of_memory') then 'node or memory'
            when status in ('preempted', 'unfinished') then 'other' else status end as outcome,
        count(*) as jobs,
        100 * count(*) / sum(count(*)) over (partition by source) as jobs_pct,
        100 * sum(gpu_seconds) / nullif(sum(sum(gpu_seconds)) over (partition by source), 0) as gpu_time_pct
    from marts.jobs
    where gpus > 0 and status != 'unknown'
    group by source, outcome
    order by source, outcome
    """,
)
def outcomes(rows: list[Row]) -> Shown:
    def completed(column: str) -> str:
        return spread(rows, lambda own: total((row for row in own if row["outcome"] == "completed"), column))

    colours = OUTCOMES | {"other": PALE}
    ordered = sorted(rows, key=lambda row: list(colours).index(row["outcome"]))
    sources = tuple(grouped(rows))
    charts = [
        Chart("shares", split(ordered, "outcome", "source", column), "", label, order=sources, colours=colours)
        for column, label in (("jobs_pct", "Share of GPU jobs (%)"), ("gpu_time_pct", "Share of GPU time (%)"))
    ]
    jobs, hours = completed("jobs_pct"), completed("gpu_time_pct")
    return Shown(f"The share of jobs that complete is {jobs}; by GPU time, {hours}.", charts)


@PAGE.finding(
    "outcomes-by-size",
    "Outcomes by size",
    needs="GPU jobs with an outcome",
    method="The CSV gives the number of jobs behind each bar; the largest sizes may have few.",
    sql="""
    select source,
        case when gpus <= 1 then '1' when gpus <= 4 then '2-4' when gpus <= 8 then '5-8'
            when gpus <= 32 then '9-32' else '>32' end as size_gpus,
        count(*) as jobs, count(*) filter (status = 'completed') as completed_jobs,
        100 * completed_jobs / count(*) as completed_pct
    from marts.jobs
    where gpus > 0 and status != 'unknown'
    group by source, size_gpus
    order by source, min(gpus)
    """,
)
def outcomes_by_size(rows: list[Row]) -> Shown:
    def rates(is_single: bool) -> str:
        chosen = (row for row in rows if (row["size_gpus"] == "1") == is_single)
        return spread(chosen, lambda own: share(own, "completed_jobs", "jobs"))

    groups = {"one-GPU jobs": rates(True), "larger jobs": rates(False)}
    series, sizes = split(rows, "source", "size_gpus", "completed_pct"), ("1", "2-4", "5-8", "9-32", ">32")
    return Shown(
        "The share that completes is, "
        + "; ".join(f"for {name}, {text}" for name, text in groups.items() if text)
        + ".",
        [Chart("columns", series, "GPUs", "Jobs that complete (%)", y_max=100, order=sizes)],
    )


@PAGE.finding(
    "daily",
    "The daily pattern",
    needs="GPU time placed in hours",
    method="Hours are UTC, except that Helios and Alibaba keep their own clocks. Submissions include CPU-only jobs; "
    "Alibaba records no submissions.",
    sql="""
    with hours as (
        select source, (trace_hour % 24 + 24) % 24 as hour_of_day,
            sum(jobs_submitted) as jobs_submitted, sum(held_gpu_hours) as held_gpu_hours
        from marts.hourly_cluster_usage
        where held_gpu_hours is not null
        group by all
    )
    select *,
        100 * jobs_submitted / nullif(avg(jobs_submitted) over (partition by source), 0) as submitted_pct_of_mean,
        100 * held_gpu_hours / avg(held_gpu_hours) over (partition by source) as held_pct_of_mean
    from hours
    qualify sum(held_gpu_hours) over (partition by source) > 0
    order by source, hour_of_day
    """,
)
def daily(rows: list[Row]) -> Shown:
    def peak(own: list[Row]) -> str:
        row = largest(own, "held_pct_of_mean")
        return f"{row['hour_of_day']:02}:00 ({percent(row['held_pct_of_mean'])} of the mean)"

    ticks = {float(hour): f"{hour:02}:00" for hour in range(0, 24, 4)}
    charts = [
        Chart("lines", split(rows, "source", "hour_of_day", column), "Hour of the day", label, x_ticks=ticks)
        for column, label in (
            ("submitted_pct_of_mean", "Jobs submitted (% of mean)"),
            ("held_pct_of_mean", "GPU time held (% of mean)"),
        )
    ]
    return Shown(f"GPU time held peaks at {in_each(rows, peak)}.", charts)


@PAGE.finding(
    "monthly",
    "Month by month",
    needs="GPU time placed in hours",
    method="Calendar months, counted from each source's first; for Alibaba, blocks of 30 days. Means are over the "
    "hours that have capacity or activity, so a partly covered month is comparable.",
    sql="""
    with months as (
        select source,
            coalesce(strftime(hour_start, '%Y-%m'),
                format('days {}-{}', trace_hour // 720 * 30, trace_hour // 720 * 30 + 29)) as month,
            coalesce(12 * year(hour_start) + month(hour_start), trace_hour // 720) as serial,
            count(distinct trace_hour) as hours,
            sum(held_gpu_hours) / hours as mean_gpus_held,
            100 * sum(held_gpu_hours) filter (capacity_gpu_hours is not null)
                / nullif(sum(capacity_gpu_hours), 0) as held_pct_of_capacity,
            24 * sum(jobs_submitted) / hours as jobs_submitted_per_day
        from marts.hourly_cluster_usage
        where held_gpu_hours is not null
        group by 1, 2, 3
    )
    select * exclude (serial), serial - min(serial) over (partition by source) + 1 as month_number
    from months
    order by source, serial
    """,
)
def monthly(rows: list[Row]) -> Shown:
    def peak(own: list[Row]) -> str:
        row = largest(own, "mean_gpus_held")
        return f"{row['month']} ({number(row['mean_gpus_held'])} GPUs)"

    last = max(row["month_number"] for row in rows)
    ticks = {float(month): str(month) for month in range(1, last + 1, last // 12 + 1)}
    submitting = [row for row in rows if row["jobs_submitted_per_day"]]
    held = split(rows, "source", "month_number", "held_pct_of_capacity")
    submitted = split(submitting, "source", "month_number", "jobs_submitted_per_day")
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


@PAGE.finding(
    "virtual-clusters",
    "Virtual clusters",
    needs="virtual clusters or partitions",
    method="Each point is a virtual cluster or Slurm partition, up to the 200 largest of a source. A mean wait under a "
    "second is drawn at one second.",
    sql="""
    select source, cluster, virtual_cluster, count(*) as jobs, sum(gpu_seconds) / 3600 as gpu_hours,
        100 * gpu_hours / sum(gpu_hours) over (partition by source) as gpu_time_pct,
        avg(wait_s) as mean_wait_s
    from marts.jobs
    where gpu_seconds > 0 and virtual_cluster is not null
    group by source, cluster, virtual_cluster
    qualify row_number() over (partition by source order by gpu_hours desc, cluster, virtual_cluster) <= 200
    order by source, gpu_hours desc
    """,
)
def virtual_clusters(rows: list[Row]) -> Shown:
    series = split(rows, "source", _drawn_wait, "gpu_time_pct")
    chart = Chart(
        "points", series, "Mean wait (log scale)", "Share of GPU time (%)", log_x=True, x_ticks=SECONDS, x_unit="s"
    )
    shares = spread(rows, lambda own: own[0]["gpu_time_pct"])
    return Shown(f"The largest virtual cluster's share of GPU time is {shares}.", [chart])


@PAGE.finding(
    "helios-virtual-clusters",
    "Helios: load and wait in each virtual cluster",
    source="helios",
    needs="a job log together with its capacity file",
    method="Over the days on which a virtual cluster has GPUs assigned. The assignment is no hard quota, so the load "
    "can pass 100%.",
    sql="""
    select source, cluster, virtual_cluster, avg(capacity_gpus) as mean_gpus,
        100 * sum(held_gpu_hours) / sum(24 * capacity_gpus) as held_pct,
        sum(mean_wait_s * gpu_jobs_submitted) / nullif(sum(gpu_jobs_submitted), 0) as mean_wait_s
    from marts.helios_vc_daily
    where capacity_gpus > 0 and held_gpu_hours is not null
    group by all
    order by held_pct desc
    """,
)
def helios_virtual_clusters(rows: list[Row]) -> Shown:
    series = split(rows, "source", _drawn_wait, "held_pct")
    chart = Chart(
        "points", series, "Mean wait (log scale)", "Assigned GPUs held (%)", log_x=True, x_ticks=SECONDS, x_unit="s"
    )
    low, high = percent(rows[-1]["held_pct"]), percent(rows[0]["held_pct"])
    return Shown(f"Virtual clusters hold from {low} to {high} of the GPU time assigned to them.", [chart])


@PAGE.finding(
    "users",
    "Concentration among users",
    needs="named users",
    method="Users with GPU time, heaviest first, over all of a source's clusters. The top 5% is rounded up to a whole "
    "user. The Helios paper reports 45-60% in each of its clusters.",
    sql="""
    with users as (
        select source, row_number() over heaviest as users, count(*) over (partition by source) as all_users,
            100 * sum(sum(gpu_seconds)) over heaviest
                / sum(sum(gpu_seconds)) over (partition by source) as gpu_time_pct
        from marts.jobs
        where gpu_seconds > 0 and user_id is not null
        group by source, user_id
        window heaviest as (partition by source order by sum(gpu_seconds) desc, user_id)
    )
    select distinct source, users, all_users, 100 * users / all_users as users_pct, gpu_time_pct
    from users, range(1, 101) as percents (step)
    where users = (step * all_users + 99) // 100
    order by source, users
    """,
)
def users(rows: list[Row]) -> Shown:
    top = spread(rows, lambda own: next(r for r in own if 20 * r["users"] >= r["all_users"])["gpu_time_pct"])
    series = {name: [(0, 0), *points] for name, points in split(rows, "source", "users_pct", "gpu_time_pct").items()}
    chart = Chart("lines", series, "Users, heaviest first (%)", "GPU time, cumulative (%)", y_max=100)
    return Shown(f"The share of GPU time that the top 5% of users hold is {top}.", [chart])


def _drawn_wait(row: Row) -> float | None:
    return None if row["mean_wait_s"] is None else max(row["mean_wait_s"], 1)
