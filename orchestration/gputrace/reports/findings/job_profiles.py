"""How long jobs wait and run, and how large they are."""

from gputrace.findings.charts import Chart, Row, panels
from gputrace.findings.finding import Section, Shown, compared, count, total
from gputrace.findings.wording import SECONDS, percent

SECTION = Section()
SIZES = {float(size): f"{size:g}" for size in (0.25, 1, 4, 16, 64, 256, 1024)}
KAPLAN_MEIER = "The shares of jobs allow for that with the Kaplan-Meier method"


def _distribution(name: str, value: str, edge: str, is_censored: str = "false") -> str:
    """`edge` is the upper edge of the value's bin. A censored job leaves the count after its own bin."""
    return f"""
    with bins as (
        select source, series, {edge} as up_to_{name}, count(*) as jobs,
            count(*) filter ({is_censored}) as censored_jobs,
            coalesce(sum(gpu_seconds) filter (not ({is_censored})), 0) as gpu_seconds
        from $gpu_jobs where {value} >= 0 group by all
    ),
    steps as (
        select *, 1 - (jobs - censored_jobs) / sum(jobs) over (partition by series order by up_to_{name} desc)
            as going_on
        from bins
    )
    select source, series, up_to_{name}, jobs, censored_jobs,
        round(100 * (1 - product(going_on) over so_far), 9) as jobs_pct,
        100 * sum(gpu_seconds) over so_far / nullif(sum(gpu_seconds) over (partition by series), 0) as gpu_time_pct
    from steps
    window so_far as (partition by series order by up_to_{name})
    order by series, up_to_{name}
    """


def _time_bins(column: str) -> str:
    """Ten to a decade, with edges at exactly one minute and ten."""
    return f"round(60 * 10 ** (ceil(round(10 * log10(greatest({column}, 0.6) / 60), 9)) / 10), 3)"


def _curves(rows: list[Row], x: str, label: str, ticks: dict[float, str]) -> list[Chart]:
    labels = {"jobs_pct": "Jobs at or below (%)", "gpu_time_pct": "Their GPU time (%)"}
    unit = "s" if ticks is SECONDS else ""
    return panels("steps", rows, "series", x, label, labels, log_x=True, y_max=100, x_ticks=ticks, x_unit=unit)


def _up_to(own: list[Row], x: str, edge: float) -> Row:
    below = [row for row in own if row[x] <= edge]
    has_time = own[0]["gpu_time_pct"] is not None
    return {
        **{column: total(own, column) for column in ("jobs", "censored_jobs")},
        "jobs_pct": below[-1]["jobs_pct"] if below else 0,
        "gpu_time_pct": (below[-1]["gpu_time_pct"] if below else 0) if has_time else None,
    }


def _of_them(line: Row, singular: str, plural: str) -> str:
    """A sentence about the censored jobs, where there are any."""
    censored = line["censored_jobs"]
    return f" Of the {line['jobs']:,}, {censored:,} {singular if censored == 1 else plural}." if censored else ""


@SECTION.finding(
    "wait",
    "How long jobs wait",
    needs="GPU jobs with a submission time and a start",
    method="A wait ends at the job's first start. It begins when the job became eligible, or at its submission where "
    f"the log does not say. A waiting job's final wait is unknown. {KAPLAN_MEIER}. Jobs with no submission time, and "
    f"those that were cancelled in the queue, are left out. The second chart has only the jobs that started.",
    sql=_distribution("wait_s", "waited_s", _time_bins("waited_s"), "is_waiting"),
)
def wait(rows: list[Row]) -> Shown:
    def sentence(line: Row) -> str:
        waiting = _of_them(line, "was still waiting", "were still waiting")
        return f"{percent(line['jobs_pct'])} of {count([line], 'jobs', 'GPU job')} started within a minute.{waiting}"

    table = {
        "GPU jobs with a known wait": "jobs",
        "Still waiting": "censored_jobs",
        "Started within a minute": "jobs_pct",
    }
    charts = _curves(rows, "up_to_wait_s", "Wait (log scale)", SECONDS)
    return compared(rows, charts, lambda own: _up_to(own, "up_to_wait_s", 60), sentence, table)


@SECTION.finding(
    "run-time",
    "How long jobs run",
    needs="GPU jobs with a run time",
    method=f"A job's run time is the sum over its attempts. A censored job's full run time is unknown. {KAPLAN_MEIER}. "
    f"The shares of GPU time leave censored jobs out.",
    sql=_distribution("run_s", "run_s", _time_bins("run_s"), "censored is not null"),
)
def run_time(rows: list[Row]) -> Shown:
    def sentence(line: Row) -> str:
        cut = _of_them(line, "was still running at an edge of the log", "were still running at an edge of the log")
        return f"{percent(line['jobs_pct'])} of {count([line], 'jobs', 'GPU job')} ended within ten minutes.{cut}"

    table = {"GPU jobs": "jobs", "Censored": "censored_jobs", "Ended within ten minutes": "jobs_pct"}
    table |= {"Their share of the uncensored GPU time": "gpu_time_pct"}
    charts = _curves(rows, "up_to_run_s", "Run time (log scale)", SECONDS)
    return compared(rows, charts, lambda own: _up_to(own, "up_to_run_s", 600), sentence, table)


@SECTION.finding(
    "size",
    "How many GPUs jobs hold",
    needs="GPU jobs that started",
    method="A job's size is that of its largest attempt. It is a fraction where GPUs are shared.",
    sql=_distribution("gpus", "gpus", "ceil(round(gpus * 100, 6)) / 100"),
)
def size(rows: list[Row]) -> Shown:
    def sentence(line: Row) -> str:
        return (
            f"{percent(line['jobs_pct'])} of the {count([line], 'jobs', 'GPU job')} that started held one GPU or less."
        )

    table = {"GPU jobs that started": "jobs", "One GPU or less": "jobs_pct", "Their share of GPU time": "gpu_time_pct"}
    charts = _curves(rows, "up_to_gpus", "GPUs (log scale)", SIZES)
    return compared(rows, charts, lambda own: _up_to(own, "up_to_gpus", 1), sentence, table)
