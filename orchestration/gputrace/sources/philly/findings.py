"""Philly's own finding, on the shared page about idle time."""

from gputrace.findings.charts import Chart, Row, across
from gputrace.findings.colours import GREY
from gputrace.findings.finding import Page, Shown, share, total
from gputrace.findings.wording import BUCKETS, RUN_TIME, percent
from gputrace.sources.philly import SOURCE

PAGE = Page("idle", source="philly")


@PAGE.finding(
    "philly-clocks",
    "Philly's two clocks, beside the published case study",
    needs="Philly's table `cluster_gpu_util`",
    method="Philly's job times are UTC and its readings Pacific time. Ignoring the zone label (as printed) pairs each "
    "job with readings from 7 or 8 hours later. The published columns are from the Affinode case study of the "
    "whole trace. It does not say which clock it used.",
    sql="""
    with published as (
        select split_part(figure, ':', 1) as duration_bucket,
            max(published) filter (figure like '%: jobs %') as published_jobs,
            max(published) filter (figure like '%: gpu_hours %') as published_gpu_hours,
            max(published) filter (figure like '%: idle_machine_minutes %') as published_idle_minutes,
            bool_and(status != 'not_checked') as is_comparable
        from audit.published_figures
        where source = 'philly'
        group by all
    ),
    ours as (
        pivot (from marts.idle_by_duration where source = 'philly') on clock in ('utc', 'as_printed')
        using max(jobs) as jobs, max(gpu_hours) as gpu_hours, max(idle_machine_minutes) as idle_minutes,
            max(observed_machine_minutes) as observed_minutes, max(100 * idle_fraction) as idle_pct,
            min(shortest_run_s) as shortest_run_s
        group by duration_bucket
    )
    select * exclude (utc_shortest_run_s, as_printed_shortest_run_s)
    from ours left join published using (duration_bucket)
    order by least(utc_shortest_run_s, as_printed_shortest_run_s)
    """,
)
def philly_clocks(rows: list[Row]) -> Shown:
    sentences = []
    for clock, words in {"utc": "With the clocks aligned", "as_printed": "With the times as printed"}.items():
        if minutes := total(rows, f"{clock}_observed_minutes"):
            idle = percent(share(rows, f"{clock}_idle_minutes", f"{clock}_observed_minutes"))
            sentences.append(f"{words}, {idle} of {minutes:,.0f} observed machine-minutes are idle.")
            if all(row["is_comparable"] for row in rows):
                ratio = percent(share(rows, f"{clock}_idle_minutes", "published_idle_minutes"))
                sentences.append(f"That is {ratio} of the published idle minutes.")
    if not all(row["is_comparable"] for row in rows):
        sentences.append("This is not the whole real trace, so the published counts cannot be compared with ours.")
    series = across(rows, "duration_bucket", {"Aligned (UTC)": "utc_idle_pct", "As printed": "as_printed_idle_pct"})
    colours = {"Aligned (UTC)": str(SOURCE.style.colour), "As printed": GREY}
    table = {"Run time": "duration_bucket"} | {
        f"{measure_name}, {clock_name}": f"{clock}_{measure}"
        for measure, measure_name in (("jobs", "Jobs"), ("gpu_hours", "GPU-hours"), ("idle_minutes", "Idle minutes"))
        for clock, clock_name in (("published", "published"), ("utc", "aligned"), ("as_printed", "as printed"))
    }
    chart = Chart("columns", series, RUN_TIME, "Idle minutes, pooled (%)", order=BUCKETS, colours=colours)
    return Shown(" ".join(sentences), [chart], table)
