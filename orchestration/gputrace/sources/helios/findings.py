"""Helios's own finding, on the shared page about jobs."""

from gputrace.findings.charts import Chart, Row, drawn_wait, split
from gputrace.findings.finding import Page, Shown
from gputrace.findings.wording import SECONDS, percent

PAGE = Page("workloads", source="helios")


@PAGE.finding(
    "helios-virtual-clusters",
    "Helios: load and wait in each virtual cluster",
    needs="Helios' whole job log and its capacity file",
    method="Over the days on which a virtual cluster has GPUs assigned. The assignment is no hard quota, so the load "
    "can pass 100%.",
    sql="""
    select source, cluster, virtual_cluster, avg(capacity_gpus) as mean_gpus,
        100 * sum(held_gpu_hours) / sum(24 * capacity_gpus) as held_pct,
        sum(mean_wait_s * gpu_jobs_submitted) / nullif(sum(gpu_jobs_submitted), 0) as mean_wait_s
    from marts.helios_vc_daily
    where capacity_gpus > 0 and held_gpu_hours is not null and $is_whole
    group by all
    order by held_pct desc
    """,
)
def helios_virtual_clusters(rows: list[Row]) -> Shown:
    series = split(rows, "source", drawn_wait, "held_pct")
    chart = Chart(
        "points", series, "Mean wait (log scale)", "Assigned GPUs held (%)", log_x=True, x_ticks=SECONDS, x_unit="s"
    )
    low, high = percent(rows[-1]["held_pct"]), percent(rows[0]["held_pct"])
    undrawn = sum(row["mean_wait_s"] is None for row in rows)
    reading = (
        f"The fullest of {len(rows):,} virtual clusters held {high} of its assigned GPU time. The emptiest held {low}."
    )
    return Shown(reading + f" The chart leaves out {undrawn:,} with no GPU job to wait." * bool(undrawn), [chart])
