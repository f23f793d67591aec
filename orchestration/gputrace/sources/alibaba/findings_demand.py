"""The Alibaba paper's figures about what jobs ask for and use."""

from gputrace.findings.charts import Chart, Row, across, panels, split
from gputrace.findings.colours import CYAN, GREY, INDIGO, SAND, TEAL, WINE
from gputrace.findings.finding import Page, Shown, count, grouped, largest, level_with, share, total
from gputrace.findings.wording import number, percent
from gputrace.progress import count_text
from gputrace.sources.alibaba import SOURCE

PAGE = Page(
    "alibaba-demand",
    "Alibaba demand",
    "Ten of the 17 figures that the publisher's scripts compute for the Alibaba paper, from the days that are "
    "loaded. Most use days 109 to 115 alone. HP and LP are high and low priority.",
    source="alibaba",
)
WEEK = "pod rows of days 109 to 115 that pass the paper's filters, which an excerpt of a day may lack"
LATE = "pod rows of days 109 to 184 that pass the paper's filters, which an excerpt of a day may lack"
MODEL_TYPES = {"genai": INDIGO, "rec": CYAN, "cv": WINE, "embedding": TEAL, "dev": SAND}
JOB_TYPES = {"training": INDIGO, "online_inference": CYAN, "offline_inference": WINE, "dev": SAND}
OURS = str(SOURCE.style.colour)


def median(rows: list[Row], x: str) -> float:
    """The first `x` at which a cumulative curve reaches half."""
    return next(row[x] for row in rows if row["cumulative_pct"] >= 50 - 1e-9)


def medians(rows: list[Row], charts: list[Chart], by: str, x: str, size: str, noun: str, measure: str) -> Shown:
    """A table of each job type's median, and a sentence about the largest type."""
    lines = [
        {"name": name, size: total(own, size), "median": median(own, x)} for name, own in grouped(rows, by).items()
    ]
    top = largest(lines, size)
    reading = (
        f"For {top['name']}, the median {measure} is {number(top['median'])}. It is the most common job type, with "
        f"{count([top], size, noun)}.{level_with(lines, size)}"
    )
    return Shown(
        reading, charts, {"Job type": "name", f"{noun.capitalize()}s": size, f"Median {measure}": "median"}, lines
    )


@PAGE.finding(
    "alibaba-job-types",
    "GPU time by job type",
    needs=LATE,
    method="The paper's figure 2, left. Days 109 to 184; pods that request GPU memory and have a known job type.",
    sql="select * from marts.alibaba_fig01_job_type_hours where gpu_hours > 0 order by gpu_hours desc",
)
def job_types(rows: list[Row]) -> Shown:
    chart = Chart("bars", split(rows, "source", "job_type", "share_pct"), "", "Share of GPU-hours (%)")
    return Shown(
        f"The largest job type is {rows[0]['job_type']}, with {percent(rows[0]['share_pct'])} of "
        f"{count(rows, 'gpu_hours', 'GPU-hour')}.",
        [chart],
    )


@PAGE.finding(
    "alibaba-job-priority",
    "Priority by job type",
    needs=LATE,
    method="The paper's figure 2, right. Days 109 to 184.",
    sql="""
    select *, hp_gpu_hours + lp_gpu_hours as both_gpu_hours,
        100 * hp_gpu_hours / both_gpu_hours as hp_pct, 100 * lp_gpu_hours / both_gpu_hours as lp_pct
    from marts.alibaba_fig02_job_type_priority
    where job_type in ('training', 'online_inference', 'offline_inference', 'dev') and both_gpu_hours > 0
    order by lp_pct desc
    """,
)
def job_priority(rows: list[Row]) -> Shown:
    return Shown(
        f"Low priority takes {percent(share(rows, 'lp_gpu_hours', 'both_gpu_hours'))} of "
        f"{count(rows, 'both_gpu_hours', 'GPU-hour')}.",
        [Chart("shares", across(rows, "job_type", {"HP": "hp_pct", "LP": "lp_pct"}), "", "Share of GPU-hours (%)")],
    )


@PAGE.finding(
    "alibaba-model-types",
    "Model types, by job type and by GPU",
    needs=WEEK,
    method="The paper's figure 3. Pods of an unknown model type are left out.",
    sql="""
    select * from marts.alibaba_fig06_model_types
    where group_gpu_hours > 0
    order by model_type, group_kind desc, group_name
    """,
)
def model_types(rows: list[Row]) -> Shown:
    kinds = grouped(rows, "group_kind")
    first = next(iter(kinds.values()))
    sums = [{"name": name, "hours": total(own, "gpu_hours")} for name, own in grouped(first, "model_type").items()]
    top = largest(sums, "hours")
    curves = (split(own, "model_type", "group_name", "share_pct") for own in kinds.values())
    charts = [Chart("shares", one, "", "Share of GPU-hours (%)", colours=MODEL_TYPES) for one in curves]
    part = percent(100 * top["hours"] / (total(sums, "hours") or 1))
    reading = f"The largest model type is {top['name']}, with {part} of {count(sums, 'hours', 'GPU-hour')}."
    return Shown(reading + level_with(sums, "hours"), charts)


@PAGE.finding(
    "alibaba-daily",
    "High-priority GPUs, day by day",
    needs="all 24 hours of a day, with pods on the five GPU models of the paper's figure",
    method="The paper's figure 6. The publisher's script divides a day's GPU-hours by 100; we divide by 24, which "
    "gives the mean GPUs held. Days with fewer hours are left out.",
    sql="""
    select *, hp_gpu_hours / 24 as mean_hp_gpus from marts.alibaba_fig05_daily_gpu_hours
    where day in (
        select trace_hour // 24 from marts.hourly_cluster_usage where source = 'alibaba' and held_gpu_hours > 0
        group by all having count(distinct trace_hour) = 24
    )
    order by gpu_model, day
    """,
)
def daily(rows: list[Row]) -> Shown:
    top = largest(rows, "mean_hp_gpus")
    days = range(min(row["day"] for row in rows), max(row["day"] for row in rows) + 1)
    ticks = {float(day): str(day) for day in days if len(days) < 8}
    series = split(rows, "gpu_model", "day", "mean_hp_gpus")
    return Shown(
        f"The chart has {count_text(len(grouped(rows, 'day')), 'whole day')}. On day {top['day']}, high-priority pods "
        f"held {number(top['mean_hp_gpus'])} {top['gpu_model']} GPUs on average, the most of any model and day."
        + level_with(rows, "mean_hp_gpus"),
        [Chart("lines", series, "Day of the trace", "Mean GPUs held", x_ticks=ticks, max_gap=1)],
    )


@PAGE.finding(
    "alibaba-hourly",
    "Requests and utilisation, hour by hour",
    needs=WEEK,
    method="The paper's figure 5. Ready high-priority pods that are not on standby. Requests are added over all pods "
    "seen in the hour, which overstates how many run at once; utilisation is the plain mean over pods.",
    sql="""
    select *, day + hour / 24 as trace_day, 100 * mean_gpu_util_fraction as mean_gpu_util_pct
    from marts.alibaba_fig07_hourly_requests
    order by job_type, day, hour
    """,
)
def hourly(rows: list[Row]) -> Shown:
    measured = grouped((row for row in rows if row["mean_gpu_util_pct"] is not None), "job_type")
    lines = [
        {"name": name, "hours": len(own), "mean_pct": total(own, "mean_gpu_util_pct") / len(own)}
        for name, own in measured.items()
    ]
    labels = {"requested_gpus": "GPUs requested", "mean_gpu_util_pct": "Mean GPU utilisation (%)"}
    charts = panels("lines", rows, "job_type", "trace_day", "Day of the trace", labels, max_gap=0.05, colours=JOB_TYPES)
    if not lines:
        return Shown("None of these pods has a reading of utilisation.", charts)
    top = largest(lines, "mean_pct")
    reading = (
        f"Over {count([top], 'hours', 'hour')}, {top['name']} has the highest mean utilisation, "
        f"{percent(top['mean_pct'])}.{level_with(lines, 'mean_pct')}"
    )
    return Shown(reading, charts, {"Job type": "name", "Hours": "hours", "Mean utilisation": "mean_pct"}, lines)


@PAGE.finding(
    "alibaba-run-time",
    "Run time, by job type and by model type",
    needs="the execution summary",
    method="The paper's figure 7. Each span of a pod counts as a run of its own. Medians are rounded up to the next "
    "step of the curve.",
    sql="""
    select *, 100 * cumulative_fraction as cumulative_pct
    from marts.alibaba_fig16_run_time_cdf
    order by group_kind, group_name, upper_edge_hours
    """,
)
def run_time(rows: list[Row]) -> Shown:
    kinds = grouped(rows, "group_kind").values()
    curves = (split(own, "group_name", "upper_edge_hours", "cumulative_pct") for own in kinds)
    label = "Run time (hours, log scale)"
    charts = [
        Chart("steps", one, label, "Spans, cumulative (%)", log_x=True, y_max=100, colours=JOB_TYPES | MODEL_TYPES)
        for one in curves
    ]
    return medians(next(iter(kinds)), charts, "group_name", "upper_edge_hours", "spans", "span", "run in hours")


@PAGE.finding(
    "alibaba-workloads",
    "What a workload requests at its peak",
    needs=WEEK,
    method="The paper's figure 8. Boxes span the middle half and whiskers the 10th to the 90th percentile, of requests "
    "above 0.",
    sql="""
    with requests as (
        select source, unnest(['GPUs', 'CPU cores']) as resource, is_genai,
            unnest([requested_gpus, requested_cpu_cores]) as requested
        from marts.alibaba_fig17_workload_requests
    )
    select source, resource, workloads, count(*) as workload_count, avg(requested) as mean,
        quantile_cont(requested, 0.1) as p10, quantile_cont(requested, 0.25) as p25, median(requested) as p50,
        quantile_cont(requested, 0.75) as p75, quantile_cont(requested, 0.9) as p90
    from requests, (values ('all'), ('GenAI')) as groups (workloads)
    where requested > 0 and (workloads = 'all' or is_genai)
    group by all
    order by resource desc, workloads desc
    """,
)
def workloads(rows: list[Row]) -> Shown:
    boxes = [row | {"box": tuple(row[f"p{rank}"] for rank in (10, 25, 50, 75, 90))} for row in rows]
    series = split(boxes, "source", lambda row: f"{row['resource']}, {row['workloads']}", "box")
    sentences = (
        f"Of {count([row], 'workload_count', 'workload')} with {row['resource']}, the median one requests "
        f"{number(row['p50'])}."
        for row in rows
        if row["workloads"] == "all"
    )
    chart = Chart("boxes", series, "", "GPUs or cores requested (log scale)", log_y=True)
    return Shown(" ".join(sentences), [chart])


@PAGE.finding(
    "alibaba-fractional",
    "Requests for part of a GPU",
    needs=WEEK,
    method="The paper's figure 10, left. High-priority pods in even hours. The 2020 values are constants from the "
    "publisher's script, for its earlier PAI trace.",
    sql="""
    select source, unnest(['Pods', 'GPUs requested']) as measure,
        unnest([100 * pod_fraction, 100 * requested_gpu_fraction]) as fractional_pct,
        unnest([80.6586, 45.1695])::double as pai_2020_pct
    from marts.alibaba_fig13_fractional_gpus
    where pod_fraction is not null
    """,
)
def fractional(rows: list[Row]) -> Shown:
    series = across(rows, "measure", {"This trace": "fractional_pct", "PAI 2020": "pai_2020_pct"})
    colours = {"This trace": OURS, "PAI 2020": GREY}
    pods, gpus = (percent(row["fractional_pct"]) for row in rows)
    chart = Chart("bars", series, "", "Share in requests under one GPU (%)", colours=colours)
    return Shown(
        f"In the loaded hours, {pods} of pods request less than one GPU. They make up {gpus} of the GPUs requested.",
        [chart],
    )


@PAGE.finding(
    "alibaba-cores",
    "CPU cores for each GPU",
    needs=WEEK,
    method="The paper's figure 10, right. Even hours. A part of a GPU is rounded up to a whole one.",
    sql="""
    select *, 100 * cumulative_fraction as cumulative_pct
    from marts.alibaba_fig14_cpu_gpu_ratio
    order by job_type, cpu_cores_per_gpu
    """,
)
def cores(rows: list[Row]) -> Shown:
    series = split(rows, "job_type", "cpu_cores_per_gpu", "cumulative_pct")
    chart = Chart("steps", series, "CPU cores for each GPU", "Pod rows, cumulative (%)", y_max=100, colours=JOB_TYPES)
    return medians(rows, [chart], "job_type", "cpu_cores_per_gpu", "pod_rows", "pod row", "number of cores to a GPU")


@PAGE.finding(
    "alibaba-utilisation",
    "What pods use of their requests",
    needs=WEEK,
    method="The paper's figure 11. Every ready GPU pod and hour weighs the same, standby included. Values above the "
    "chart's range count in its last step.",
    sql="""
    select *, if(measure = 'gpu_memory_gib', 1, 100) * upper_edge as gib_or_pct,
        100 * cumulative_fraction as cumulative_pct
    from marts.alibaba_fig15_utilisation_cdf
    order by measure != 'gpu_util_fraction', measure, job_type, upper_edge
    """,
)
def utilisation(rows: list[Row]) -> Shown:
    labels = {
        "gpu_util_fraction": "GPU utilisation (%)",
        "cpu_util_fraction": "CPU use (% of the request)",
        "gpu_memory_gib": "GPU memory of the pod (GiB)",
        "memory_util_fraction": "Host memory use (%)",
    }
    measures = grouped(rows, "measure")
    curves = {labels[name]: split(own, "job_type", "gib_or_pct", "cumulative_pct") for name, own in measures.items()}
    charts = [
        Chart("steps", one, label, "Pod rows, cumulative (%)", y_max=100, colours=JOB_TYPES)
        for label, one in curves.items()
    ]
    name, first = next(iter(measures.items()))
    return medians(first, charts, "job_type", "gib_or_pct", "pod_rows", "pod row", labels[name])
