"""Supercloud's labelled jobs, by model family."""

from gputrace.findings.charts import Chart, Row, panels
from gputrace.findings.finding import Page, Shown, count, largest, level_with, total
from gputrace.findings.wording import number, percent

PAGE = Page(
    "supercloud",
    "Supercloud",
    "The jobs that the publisher labelled with the model that they train. Measures cover the jobs whose telemetry is "
    "loaded, which `gputrace build supercloud --labelled` selects.",
    source="supercloud",
)
READINGS = "the GPU readings of labelled jobs, which `gputrace build supercloud --labelled` loads"


def _bars(rows: list[Row], labels: dict[str, str]) -> list[Chart]:
    return panels("bars", rows, "source", "model_family", "", labels)


@PAGE.finding(
    "supercloud-utilisation",
    "Utilisation and idle time by model family",
    needs=READINGS,
    method="Utilisation is the mean of all observed GPU-minutes. Idle machine-minutes are pooled over a family's jobs.",
    sql="""
    select source, model_family, observed_jobs, gpu_util_pct, 100 * idle_fraction as idle_pct
    from marts.supercloud_model_families
    where observed_jobs > 0
    order by gpu_util_pct desc
    """,
)
def utilisation(rows: list[Row]) -> Shown:
    idlest = largest(rows, "idle_pct")
    return Shown(
        f"The {count(rows[:1], 'observed_jobs', rows[0]['model_family'] + ' job')} had the highest mean utilisation, "
        f"{percent(rows[0]['gpu_util_pct'])}.{level_with(rows, 'gpu_util_pct')} The "
        f"{count([idlest], 'observed_jobs', idlest['model_family'] + ' job')} had the largest idle share, "
        f"{percent(idlest['idle_pct'])}.{level_with(rows, 'idle_pct')}",
        _bars(rows, {"gpu_util_pct": "Mean GPU utilisation (%)", "idle_pct": "Idle minutes, pooled (%)"}),
    )


@PAGE.finding(
    "supercloud-memory",
    "Memory and power by model family",
    needs=READINGS,
    method="Power is the energy that the GPUs drew over their observed time.",
    sql="""
    select source, model_family, observed_jobs, median_peak_gpu_memory_gib, peak_gpu_memory_gib, gpu_energy_kwh,
        1000 * gpu_energy_kwh / nullif(observed_gpu_hours, 0) as mean_gpu_power_w
    from marts.supercloud_model_families
    where median_peak_gpu_memory_gib is not null
    order by median_peak_gpu_memory_gib desc
    """,
)
def memory(rows: list[Row]) -> Shown:
    labels = {
        "median_peak_gpu_memory_gib": "Peak GPU memory, median of jobs (GiB)",
        "mean_gpu_power_w": "Mean power of a GPU (W)",
    }
    peak = number(rows[0]["median_peak_gpu_memory_gib"])
    return Shown(
        f"The {count(rows[:1], 'observed_jobs', rows[0]['model_family'] + ' job')} took the most GPU memory. The "
        f"median one peaked at {peak} GiB.",
        _bars(rows, labels),
    )


@PAGE.finding(
    "supercloud-jobs",
    "Jobs and GPU time by model family",
    needs="the file `labelled_jobids.csv`, and the jobs that it names",
    method="All labelled jobs in the log, with or without telemetry.",
    sql="select source, model_family, jobs, gpu_hours from marts.supercloud_model_families order by jobs desc, 2",
)
def jobs(rows: list[Row]) -> Shown:
    return Shown(
        f"Of {total(rows, 'jobs'):,.0f} labelled jobs, {rows[0]['jobs']:,} train {rows[0]['model_family']}.",
        _bars(rows, {"jobs": "Labelled jobs", "gpu_hours": "GPU-hours held"}),
    )
