"""What jobs are like: their run time, size, wait and outcome."""

from gputrace.findings.charts import Chart, Row, split
from gputrace.findings.colours import CYAN, INDIGO, PALE, SAND, TEAL, WINE
from gputrace.findings.finding import Section, Shown, grouped, share, spread, total
from gputrace.findings.wording import SECONDS

SECTION = Section()
SIZES = {float(size): f"{size:g}" for size in (0.25, 1, 2, 4, 8, 16, 32, 64, 256, 1024)}
OUTCOMES = {"completed": INDIGO, "cancelled": CYAN, "failed": WINE, "timeout": SAND, "node or memory": TEAL}


def _distribution(column: str, upper_edge: str) -> str:
    return f"""
    with bins as (
        select source, series, {upper_edge} as {column}, count(*) as jobs, sum(gpu_seconds) as gpu_seconds
        from (select *, $series from marts.jobs)
        where gpus > 0 and {column} >= 0
        group by 1, 2, 3
    )
    select source, series, {column} as up_to_{column}, jobs,
        100 * sum(jobs) over so_far / sum(jobs) over whole as jobs_pct,
        100 * sum(coalesce(gpu_seconds, 0)) over so_far / nullif(sum(gpu_seconds) over whole, 0) as gpu_time_pct
    from bins
    window whole as (partition by series), so_far as (partition by series order by {column})
    order by series, {column}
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
            "steps", split(rows, "series", x, column), label, y_label, log_x=True, y_max=100, x_ticks=ticks, x_unit=unit
        )
        for column, y_label in (("jobs_pct", "Jobs, cumulative (%)"), ("gpu_time_pct", "GPU time, cumulative (%)"))
    ]
    jobs, hours = up_to_edge("jobs_pct"), up_to_edge("gpu_time_pct")
    return Shown(f"The share of jobs that {subject} is {jobs}; by GPU time, {hours}.", charts)


@SECTION.finding(
    "run-time",
    "How long jobs run",
    needs="GPU jobs with a run time",
    method="Run time is summed over a job's usable attempts.",
    sql=_distribution("run_s", _time_bins("run_s")),
)
def run_time(rows: list[Row]) -> Shown:
    return _cumulative(rows, "up_to_run_s", "Run time (log scale)", SECONDS, 600, "run for ten minutes or less")


@SECTION.finding(
    "size",
    "How many GPUs they hold",
    needs="GPU jobs",
    method="A job's size is that of its largest attempt. It is a fraction where GPUs are shared.",
    sql=_distribution("gpus", "ceil(round(gpus * 100, 6)) / 100"),
)
def size(rows: list[Row]) -> Shown:
    return _cumulative(rows, "up_to_gpus", "GPUs (log scale)", SIZES, 1, "hold one GPU or less")


@SECTION.finding(
    "wait",
    "How long they wait",
    needs="GPU jobs with a wait",
    method="From submission to the first start; for Alibaba, the scheduling delay. The curves begin with the jobs that "
    "did not wait.",
    sql=_distribution("wait_s", _time_bins("wait_s")),
)
def wait(rows: list[Row]) -> Shown:
    return _cumulative(rows, "up_to_wait_s", "Wait (log scale)", SECONDS, 60, "start within a minute")


@SECTION.finding(
    "outcomes",
    "How they end",
    needs="GPU jobs with an outcome",
    method="Other is preempted or unfinished. The Helios paper counts timeouts and node failures as failed.",
    sql="""
    select source, series,
        case when status in ('node_failed', 'out_of_memory') then 'node or memory'
            when status in ('preempted', 'unfinished') then 'other' else status end as outcome,
        count(*) as jobs,
        100 * count(*) / sum(count(*)) over (partition by series) as jobs_pct,
        100 * sum(gpu_seconds) / nullif(sum(sum(gpu_seconds)) over (partition by series), 0) as gpu_time_pct
    from (select *, $series from marts.jobs)
    where gpus > 0 and status != 'unknown'
    group by source, series, outcome
    order by series, outcome
    """,
)
def outcomes(rows: list[Row]) -> Shown:
    def completed(column: str) -> str:
        return spread(rows, lambda own: total((row for row in own if row["outcome"] == "completed"), column))

    colours = OUTCOMES | {"other": PALE}
    ordered = sorted(rows, key=lambda row: list(colours).index(row["outcome"]))
    names = tuple(grouped(rows))
    charts = [
        Chart("shares", split(ordered, "outcome", "series", column), "", label, order=names, colours=colours)
        for column, label in (("jobs_pct", "Share of GPU jobs (%)"), ("gpu_time_pct", "Share of GPU time (%)"))
    ]
    jobs, hours = completed("jobs_pct"), completed("gpu_time_pct")
    return Shown(f"The share of jobs that complete is {jobs}; by GPU time, {hours}.", charts)


@SECTION.finding(
    "outcomes-by-size",
    "Outcomes by size",
    needs="GPU jobs with an outcome",
    method="The CSV gives the number of jobs behind each bar; the largest sizes may have few.",
    sql="""
    select source, series,
        case when gpus <= 1 then '1' when gpus <= 4 then '2-4' when gpus <= 8 then '5-8'
            when gpus <= 32 then '9-32' else '>32' end as size_gpus,
        count(*) as jobs, count(*) filter (status = 'completed') as completed_jobs,
        100 * completed_jobs / count(*) as completed_pct
    from (select *, $series from marts.jobs)
    where gpus > 0 and status != 'unknown'
    group by source, series, size_gpus
    order by series, min(gpus)
    """,
)
def outcomes_by_size(rows: list[Row]) -> Shown:
    def rates(is_single: bool) -> str:
        chosen = (row for row in rows if (row["size_gpus"] == "1") == is_single)
        return spread(chosen, lambda own: share(own, "completed_jobs", "jobs"))

    groups = {"one-GPU jobs": rates(True), "larger jobs": rates(False)}
    series, sizes = split(rows, "series", "size_gpus", "completed_pct"), ("1", "2-4", "5-8", "9-32", ">32")
    return Shown(
        "The share that completes is, "
        + "; ".join(f"for {name}, {text}" for name, text in groups.items() if text)
        + ".",
        [Chart("columns", series, "GPUs", "Jobs that complete (%)", y_max=100, order=sizes)],
    )
