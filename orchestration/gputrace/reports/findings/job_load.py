"""How the load is spread over the clusters' capacity, hours, months and users."""

from gputrace.findings.charts import Chart, Row, panels, split
from gputrace.findings.finding import Section, Shown, compared, count, is_own, leading, tied
from gputrace.findings.wording import listed, number, percent
from gputrace.sources import get_source

SECTION = Section()
FEWEST_DAYS = 3
# An excerpt's jobs are too few to show a load, and an export's first and last days are not whole.
WHOLE_DAYS = """(
        select * from $hours where is_covered and held_gpu_hours is not null and $is_whole
        qualify count(*) over (partition by source, cluster, floor(trace_hour / 24)) = 24
    )"""
NEEDS_DAYS = f"a whole log with starts, not an excerpt, that covers at least {FEWEST_DAYS} whole days"


@SECTION.finding(
    "capacity",
    "How full the clusters are",
    needs="the cluster's number of GPUs, from Slurm's `--capacity` or a map's `machines`, and a whole log with starts",
    method="Only the hours that the log covers and in which the capacity is known count, so the GPU-hours can be fewer "
    "than on the other pages. Of a trace with many clusters, the five largest are shown.",
    sql="""
    select source, series, cluster, count(*) as hours, avg(capacity_gpu_hours) as mean_gpus,
        sum(held_gpu_hours) as held_gpu_hours, 100 * sum(held_gpu_hours) / sum(capacity_gpu_hours) as held_pct
    from $hours where is_covered and held_gpu_hours is not null and capacity_gpu_hours > 0 and $is_whole
    group by source, series, cluster
    qualify row_number() over (partition by series order by sum(capacity_gpu_hours) desc, cluster) <= 5
    order by series, cluster
    """,
)
def capacity(rows: list[Row]) -> Shown:
    lines = [
        row
        | {
            "name": row["series"]
            if is_own(row) or row["cluster"] in (None, row["source"])
            else f"{row['series']} {row['cluster']}"
        }
        for row in rows
    ]
    reading = " ".join(
        f"In {line['name']}, jobs held {percent(line['held_pct'])} of the GPUs, on average over "
        f"{count([line], 'hours', 'whole hour')}."
        for line in leading(lines, "held_gpu_hours")
    )
    chart = Chart("bars", split(lines, "series", "name", "held_pct"), "", "Capacity held (%)")
    table = {"Cluster": "name", "Hours counted": "hours", "Mean GPUs": "mean_gpus", "Capacity held": "held_pct"}
    return Shown(reading, [chart], table, lines)


@SECTION.finding(
    "daily",
    "The daily pattern",
    needs=NEEDS_DAYS,
    method="Only days that the log covers whole count. Hours are in UTC, except that Helios' are as printed. A trace "
    "with no dates is cut into days from its own zero, so its hours need not be local time. Submissions include jobs "
    "with no GPU.",
    sql=f"""
    with hours as (
        select source, series, (trace_hour % 24 + 24) % 24 as hour_of_day, count(distinct trace_hour) as days,
            count(hour_start) > 0 as has_dates,
            sum(jobs_submitted) as jobs_submitted, sum(held_gpu_hours) as held_gpu_hours
        from {WHOLE_DAYS} group by all having days >= {FEWEST_DAYS}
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
    def measure(own: list[Row]) -> Row:
        peaks = tied(own, "held_pct_of_mean")
        hour = f"{peaks[0]['hour_of_day']:02}:00" + _clock(peaks[0])
        line = {"days": peaks[0]["days"], "peaks": len(peaks), "above_pct": max(peaks[0]["held_pct_of_mean"] - 100, 0)}
        return line | {"hour": hour if len(peaks) == 1 else f"{len(peaks)} are level"}

    def sentence(line: Row) -> str:
        if line["peaks"] == 24:
            return f"jobs held as many GPUs in every hour of the day, over {line['days']:,} days."
        if line["peaks"] > 1:
            return (
                f"{line['peaks']} hours of the day are equally busy over {line['days']:,} days. "
                f"Jobs then hold {percent(line['above_pct'])} more GPUs than on average."
            )
        return (
            f"the busiest hour of the day begins at {line['hour']}, on average over {line['days']:,} days. "
            f"Jobs then hold {percent(line['above_pct'])} more GPUs than on average."
        )

    ticks = {float(hour): f"{hour:02}:00" for hour in range(0, 24, 6)}
    labels = {"held_pct_of_mean": "GPUs held (% of mean)", "submitted_pct_of_mean": "Jobs submitted (% of mean)"}
    charts = panels("lines", rows, "series", "hour_of_day", "Hour of the day", labels, x_ticks=ticks)
    table = {"Whole days": "days", "Busiest hour": "hour", "Above the mean by": "above_pct"}
    return compared(rows, charts, measure, sentence, table)


def _clock(row: Row) -> str:
    if row["has_dates"] and get_source(row["source"]).has_zone:
        return " UTC"
    return " on its own clock"


@SECTION.finding(
    "monthly",
    "Month by month",
    needs=NEEDS_DAYS,
    method=f"Only days that the log covers whole count, and only months with at least {FEWEST_DAYS} of them. A trace "
    f"with no dates is cut into blocks of 30 days. Submissions include jobs with no GPU.",
    sql=f"""
    with months as (
        select source, series,
            coalesce(strftime(hour_start, '%Y-%m'),
                format('days {{}}-{{}}', trace_hour // 720 * 30, trace_hour // 720 * 30 + 29)) as month,
            coalesce(12 * year(hour_start) + month(hour_start), trace_hour // 720) as serial,
            count(distinct trace_hour) // 24 as days,
            sum(held_gpu_hours) / days / 24 as mean_gpus_held,
            sum(jobs_submitted) / days as jobs_submitted_per_day
        from {WHOLE_DAYS} group by 1, 2, 3, 4 having days >= {FEWEST_DAYS}
    )
    select * exclude (serial), serial - min(serial) over (partition by series) + 1 as month_number
    from months
    order by series, serial
    """,
)
def monthly(rows: list[Row]) -> Shown:
    def sentence(line: Row) -> str:
        gpus, days = number(line["mean_gpus_held"]), line["days"]
        held = f"jobs held {gpus} GPUs on average in {line['month']}, from {days} days of data."
        if line["peaks"] > 1:
            return f"{held} Of its {line['months']} months, {line['peaks']} are as busy and none is busier."
        return held + f" That is the busiest of {line['months']} months." * (line["months"] > 1)

    def measure(own: list[Row]) -> Row:
        peaks = tied(own, "mean_gpus_held")
        busiest = listed(peak["month"] for peak in peaks)
        return peaks[0] | {"months": len(own), "peaks": len(peaks), "busiest": busiest}

    last = max(row["month_number"] for row in rows)
    ticks = {float(month): str(month) for month in range(1, last + 1, last // 8 + 1)}
    labels = {"mean_gpus_held": "Mean GPUs held (log scale)", "jobs_submitted_per_day": "Jobs a day (log scale)"}
    drawn = [row | {column: row[column] or None for column in labels} for row in rows]  # a log scale has no 0
    scales = {"log_y": True, "x_ticks": ticks, "max_gap": 1}
    charts = (
        panels("lines", drawn, "series", "month_number", "Month of the trace", labels, **scales) if last > 1 else []
    )
    table = {
        "Months": "months",
        "Busiest": "busiest",
        "Its whole days": "days",
        "Mean GPUs held then": "mean_gpus_held",
    }
    return compared(rows, charts, measure, sentence, table)


@SECTION.finding(
    "users",
    "Do a few users hold most of the time?",
    needs="a log that names users",
    method="Users with GPU time are ranked, heaviest first. The top 5% is rounded up to a whole user. In each cluster "
    "of the Helios paper, they held 45-60% of GPU time.",
    sql="""
    with users as (
        select source, series, row_number() over heaviest as users,
            count(*) over (partition by series) as all_users,
            100 * sum(sum(gpu_seconds)) over heaviest
                / sum(sum(gpu_seconds)) over (partition by series) as gpu_time_pct
        from $jobs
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
    def sentence(line: Row) -> str:
        everyone = count([line], "all_users", "user")
        return f"{everyone} held GPUs. The heaviest {line['users']:,} held {percent(line['gpu_time_pct'])} of the time."

    series = {name: [(0, 0), *points] for name, points in split(rows, "series", "users_pct", "gpu_time_pct").items()}
    chart = Chart("lines", series, "Users, heaviest first (%)", "Their GPU time (%)", y_max=100)
    table = {
        "Users with GPU time": "all_users",
        "Users in the top 5%": "users",
        "Their share of GPU time": "gpu_time_pct",
    }
    return compared(
        rows, [chart], lambda own: next(r for r in own if 20 * r["users"] >= r["all_users"]), sentence, table
    )
