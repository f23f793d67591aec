"""The idle time within the GPU time that jobs hold."""

from gputrace.findings.charts import Chart, Row, across, panels, split
from gputrace.findings.colours import CYAN, GREY, INDIGO, SAND, WINE
from gputrace.findings.finding import Page, Shown, compared, count, grouped, share, total
from gputrace.findings.wording import BUCKETS, MINUTES, READINGS, RUN_TIME, dollars, number, percent

PAGE = Page(
    "idle",
    "Idle time",
    "A GPU is idle when a job holds it and its utilisation reads exactly 0. Time with no reading is unmeasured. It is "
    "never counted as idle.",
)
PERIODS = {60: "a minute", 3600: "an hour", None: "a worker's whole run"}
# PAI's readings belong to no hour, so they come from its jobs.
HELD = """(
        select source, series, sum(held_gpu_hours) as held_gpu_hours, sum(observed_gpu_hours) as observed_gpu_hours,
            sum(idle_gpu_hours) as idle_gpu_hours, max(sample_period_s) as sample_period_s
        from (
            select source, series, held_gpu_hours, observed_gpu_hours, idle_gpu_hours from $hours
            union all by name
            select source, series, sample_period_s,
                sum(observed_gpu_hours) filter (sample_period_s is null) as observed_gpu_hours,
                sum(idle_gpu_hours) filter (sample_period_s is null) as idle_gpu_hours
            from $idle group by all
        ) group by all having sum(observed_gpu_hours) > 0
    )"""


@PAGE.finding(
    "gpu-hours",
    "How much of the held time is idle",
    needs=READINGS,
    method="A reading that is averaged over an hour, or over a whole job, misses short idle spells. So compare only "
    "lines whose readings cover the same time. Shared idle time counts as unmeasured here.",
    sql=f"""
    select *, observed_gpu_hours - idle_gpu_hours as active_gpu_hours,
        greatest(held_gpu_hours - observed_gpu_hours, 0) as unmeasured_gpu_hours,
        100 * idle_gpu_hours / observed_gpu_hours as idle_pct
    from {HELD} order by series
    """,
)
def gpu_hours(rows: list[Row]) -> Shown:
    parts = {"Active": "active_gpu_hours", "Idle": "idle_gpu_hours", "Unmeasured": "unmeasured_gpu_hours"}
    shares = [
        {
            "series": row["series"],
            **{c: 100 * row[c] / sum(map(row.__getitem__, parts.values())) for c in parts.values()},
        }
        for row in rows
    ]

    def sentence(line: Row) -> str:
        observed, held = number(line["observed_gpu_hours"]), number(line["held_gpu_hours"])
        return (
            f"{percent(line['idle_pct'])} of {observed} observed GPU-hours were idle. Jobs held {held} GPU-hours in "
            f"all."
        )

    colours = dict(zip(parts, (INDIGO, SAND, GREY), strict=True))
    chart = Chart("shares", across(shares, "series", parts), "", "Share of held GPU-hours (%)", colours=colours)
    table = {"Held GPU-hours": "held_gpu_hours", "Observed": "observed_gpu_hours", "Idle": "idle_gpu_hours"}
    table |= {"Idle share of observed": "idle_pct", "A reading covers": "period"}
    return compared(rows, [chart], lambda own: own[0] | {"period": PERIODS[own[0]["sample_period_s"]]}, sentence, table)


@PAGE.finding(
    "cost",
    "What idle time costs",
    needs=READINGS,
    method="Every idle GPU-hour of every attempt is priced. That is the price of the time, and not all of it could be "
    "saved. `gputrace report --price` sets the price.",
    sql=f"""
    select source, series, observed_gpu_hours, idle_gpu_hours, $price as usd_per_gpu_hour,
        idle_gpu_hours * $price as cost_usd
    from {HELD} order by series
    """,
)
def cost(rows: list[Row]) -> Shown:
    price = f"${rows[0]['usd_per_gpu_hour']:,g} an hour"

    def sentence(line: Row) -> str:
        return f"{number(line['idle_gpu_hours'])} idle GPU-hours cost {dollars(line['cost_usd'])} at {price}."

    table = {"Observed GPU-hours": "observed_gpu_hours", "Idle": "idle_gpu_hours", f"Cost at {price}": "cost_usd"}
    return compared(rows, [], lambda own: own[0], sentence, table)


@PAGE.finding(
    "utilisation",
    "How busy the held GPUs are",
    needs=MINUTES,
    method="Each reading is one held GPU's utilisation over one minute, rounded down to a whole percent.",
    sql="""
    select source, series, gpu_util_pct, sum(gpu_minutes) as gpu_minutes,
        100 * sum(sum(gpu_minutes)) over (partition by series order by gpu_util_pct)
            / sum(sum(gpu_minutes)) over (partition by series) as cumulative_pct
    from $histogram where gpu_util_pct is not null group by source, series, gpu_util_pct order by series, gpu_util_pct
    """,
)
def utilisation(rows: list[Row]) -> Shown:
    def measure(own: list[Row]) -> Row:
        below = {
            f"under_{edge}_pct": max((row["cumulative_pct"] for row in own if row["gpu_util_pct"] < edge), default=0)
            for edge in (1, 10, 50, 90)
        }
        return {"readings": total(own, "gpu_minutes"), **below}

    def sentence(line: Row) -> str:
        return (
            f"{percent(line['under_50_pct'])} of {count([line], 'readings', 'reading')} are under 50% utilisation, "
            f"and {percent(line['under_1_pct'])} are under 1%."
        )

    series = split(rows, "series", "gpu_util_pct", "cumulative_pct")
    chart = Chart("steps", series, "GPU utilisation (%)", "Readings at or below (%)", y_max=100)
    table = {"Readings": "readings", **{f"Under {edge}%": f"under_{edge}_pct" for edge in (1, 10, 50, 90)}}
    return compared(rows, [chart], measure, sentence, table)


@PAGE.finding(
    "idle-by-duration",
    "Are short jobs idle more?",
    needs=MINUTES,
    only="a job whose start and end are in a job log",
    method="Each job counts once, by its last attempt, unless that is censored. A machine-minute is idle when every "
    "GPU that the job holds there reads 0. The first chart adds up all minutes. In the second, each job weighs the "
    "same.",
    sql=f"""
    select idle.source, idle.series,
        {list(BUCKETS)}[1 + len(list_filter([60, 600, 3600, 21600, 86400], lambda edge: run_s >= edge))]
            as duration_bucket,
        count(*) as jobs, sum(observed_machine_minutes) as observed_minutes, sum(idle_machine_minutes) as idle_minutes,
        100 * idle_minutes / observed_minutes as pooled_idle_pct, 100 * avg(idle_fraction) as mean_job_idle_pct
    from $idle as idle join marts.job_spans as spans using (job_key, span_number)
    where observed_machine_minutes > 0 and is_last_span and not is_inferred and censored is null
    group by 1, 2, 3 order by 2, min(run_s)
    """,
)
def idle_by_duration(rows: list[Row]) -> Shown:
    lengths = {"short": (BUCKETS[:4], "under 6 hours"), "long": (BUCKETS[4:], "6 hours or more")}

    def measure(own: list[Row]) -> Row:
        line: Row = {}
        for name, (buckets, _) in lengths.items():
            chosen = [row for row in own if row["duration_bucket"] in buckets]
            line |= {name: total(chosen, "jobs"), f"{name}_pct": share(chosen, "idle_minutes", "observed_minutes")}
        return line

    def sentence(line: Row) -> str:
        return " The ".join(
            f"{count([line], name, 'observed job')} that ran {words} {'was' if line[name] == 1 else 'were'} idle in "
            f"{percent(line[f'{name}_pct'])} of the observed minutes."
            for name, (_, words) in lengths.items()
            if line[name]
        )

    labels = {"pooled_idle_pct": "Idle share of all minutes (%)", "mean_job_idle_pct": "Idle share of the mean job (%)"}
    charts = panels("grid", rows, "series", "duration_bucket", RUN_TIME, labels, order=BUCKETS)
    table = {
        "Jobs under 6 h": "short",
        "Their idle share": "short_pct",
        "Longer jobs": "long",
        "Idle share": "long_pct",
    }
    return compared(rows, charts, measure, lambda line: f"the {sentence(line)}", table)


@PAGE.finding(
    "pauses",
    "Does work follow the idle time?",
    needs=MINUTES,
    only="an attempt that idled and has ended",
    method="An idle run is a job's idle minutes in a row on one machine, each counted whole. A pause has work before "
    "and after it. Attempts that were still running are left out, since work may yet follow. These GPU-hours can "
    "therefore be far fewer than all idle time. The Affinode case study of Philly finds later work on about 65% of the "
    "machines on which a job both worked and idled. The last column is the same share for the loaded data.",
    sql="""
    with runs as (
        select runs.* from $runs as runs join marts.job_spans as spans using (job_key, span_number)
        where coalesce(censored, 'start') = 'start'
    ),
    pairs as (
        select series, count(*) as mixed_pairs, count(*) filter (pauses) as pausing_pairs,
            count(*) filter (resumes) as resuming_pairs
        from (
            select series, bool_or(position = 'middle') as pauses, bool_or(position != 'end') as resumes
            from runs where position != 'whole' group by series, job_key, span_number, machine_id
        )
        group by series
    ),
    positions as (
        select source, series, position, count(*) as runs, sum(idle_minutes * gpus) / 60 as gpu_hours
        from runs group by all
    )
    select *, 100 * runs / sum(runs) over (partition by series) as runs_pct,
        100 * gpu_hours / sum(gpu_hours) over (partition by series) as gpu_hours_pct
    from positions left join pairs using (series)
    order by list_position(['start', 'middle', 'end', 'whole'], position), series
    """,
)
def pauses(rows: list[Row]) -> Shown:
    def measure(own: list[Row]) -> Row:
        tails = total((row for row in own if row["position"] in ("end", "whole")), "gpu_hours_pct")
        sums = {column: total(own, column) for column in ("runs", "gpu_hours")}
        return sums | {"tail_pct": tails, "resuming_pct": share(own, "resuming_pairs", "mixed_pairs")}

    def sentence(line: Row) -> str:
        return (
            f"attempts that have ended were idle for {number(line['gpu_hours'])} GPU-hours. No more work followed "
            f"{percent(line['tail_pct'])} of that idle time."
        )

    names = {"start": "Before any work", "middle": "Pause", "end": "After the last work", "whole": "No work at all"}
    named = [row | {"position": names[row["position"]]} for row in rows]
    colours, order = dict(zip(names.values(), (CYAN, INDIGO, SAND, WINE), strict=True)), tuple(sorted(grouped(rows)))
    labels = {"gpu_hours_pct": "Share of GPU-hours in idle runs (%)", "runs_pct": "Share of idle runs (%)"}
    charts = panels("shares", named, "position", "series", "", labels, order=order, colours=colours)
    table = {"Idle runs": "runs", "Their GPU-hours": "gpu_hours", "Share of those hours with no later work": "tail_pct"}
    return compared(rows, charts, measure, sentence, table | {"Machines where work resumed": "resuming_pct"})
