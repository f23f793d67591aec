"""What other scheduling policies would have done to the waits."""

from gputrace.findings.charts import Chart, Row, across, split
from gputrace.findings.colours import CYAN, GREY, INDIGO, SAND, WINE
from gputrace.findings.finding import Section, Shown, grouped, leading
from gputrace.findings.wording import SECONDS, duration, listed
from gputrace.progress import count_text
from gputrace.reports.findings.studied import NAME, NEEDS, PANEL_NOTE, panels_of
from gputrace.studies.replay.fidelity import is_close

SECTION = Section()
LABELS = {
    "fifo": "first come (fifo)",
    "smallest": "fewest GPUs (smallest)",
    "qssf": "least predicted (qssf)",
    "sjf": "shortest (sjf)*",
    "srtf": "least left (srtf)*",
}
COLOURS = dict(zip(LABELS.values(), (GREY, SAND, WINE, CYAN, INDIGO), strict=True))
# The policies that a real scheduler could follow, as a sentence's subject.
USABLE = {"smallest": "starting the smallest jobs first", "qssf": "starting those with the least predicted GPU time"}
FUTURE = "A policy marked * knows the future: it is told the true run times, which no real scheduler is."
CONTENDED = "(from $replay_summary qualify max(queued_jobs) over (partition by source, cluster) > 0)"
NEEDS_WAITS = f"{NEEDS}, in which some job has to wait"
IN_ORDER = f"name, list_position({list(LABELS)}, policy)"


@SECTION.finding(
    "policies",
    "Mean wait under each policy",
    needs=NEEDS,
    method="A policy decides which waiting job starts next. `fifo` takes the one that was submitted first, `smallest` "
    "the one with the fewest GPUs, and `qssf` the one with the least predicted GPU time. `sjf` takes the shortest, and "
    f"`srtf` even interrupts jobs for the one with the least time left. {FUTURE} None of them backfills, as Slurm "
    "does, so your own clusters' capacity pages are nearer to the real waits. Jobs are left out if they are too large "
    "for their queue's nodes, or have no queue or submission time. A cluster of unknown size gets the most GPUs that "
    "were held at once, rounded down to nodes of 8. A wait under a second is drawn at one second.",
    sql=f"""
    select source, series, {NAME}, max(covered_hours) as covered_hours, max(jobs) as jobs, max(left_out) as left_out,
        max(uncovered_jobs) as uncovered_jobs, max(gpus) as gpus,
        max(recorded_mean_wait_s) as recorded_s, max(queued_jobs) as queued_jobs,
        {", ".join(f"max(mean_wait_s) filter (policy = '{name}') as {name}_s" for name in LABELS)}
    from $replay_summary
    group by source, series, cluster
    order by name
    """,
)
def policies(rows: list[Row]) -> Shown:
    scored = [row for row in rows if row["queued_jobs"]]
    sentences = [_gain(row) for row in leading(scored, "jobs")] if scored else []
    if quiet := [row["name"] for row in rows if row["jobs"] and not row["queued_jobs"]]:
        sentences.append(f"No job has to wait in the replay of {listed(quiet)}, so no policy is scored there.")
    if empty := [row["name"] for row in rows if not row["jobs"]]:
        sentences.append(f"No job of {listed(empty)} could be replayed.")
    columns = {label: f"{name}_s" for name, label in LABELS.items()}
    series = {label: [(x, max(y, 1)) for x, y in points] for label, points in across(scored, "name", columns).items()}
    chart = Chart("dots", series, "", "Mean wait (seconds, log scale)", log_y=True, colours=COLOURS)
    table = {"Cluster": "name", "Hours covered": "covered_hours", "Jobs": "jobs", "Jobs left out": "left_out"}
    table |= {"Jobs of uncovered hours": "uncovered_jobs", "GPUs": "gpus", "Recorded wait": "recorded_s"}
    table |= {label[0].upper() + label[1:]: column for label, column in columns.items()}
    return Shown("\n".join(sentences), [chart], table if scored else {}, scored)


def _gain(row: Row) -> str:
    """Waits that are printed alike count as equal."""
    fifo, best_s = duration(row["fifo_s"]), min(row[f"{name}_s"] for name in USABLE)
    best = [name for name in USABLE if duration(row[f"{name}_s"]) == duration(best_s)]
    if best_s >= row["fifo_s"] or duration(best_s) == fifo:
        text = (
            f"In a replay of {row['name']}, the mean wait is {fifo} when jobs start in order of arrival. Starting "
            "small jobs first, or those that are predicted to be short, does not shorten it."
        )
    else:
        how = " or ".join(USABLE[name] for name in best)
        text = (
            f"In a replay of {row['name']}, {how} cuts the mean wait from {fifo}, in order of arrival, to "
            f"{duration(best_s)}."
        )
    if row["recorded_s"] is not None and not is_close(row["fifo_s"], row["recorded_s"]):
        text += (
            f" The {count_text(row['jobs'], 'replayed job')} really waited {duration(row['recorded_s'])} on average, "
            "so these are not the cluster's waits."
        )
    return text


@SECTION.finding(
    "policy-tails",
    "Who pays for a shorter mean wait?",
    needs=NEEDS_WAITS,
    method=f"{PANEL_NOTE} Slowdown is wait plus run time over run time, where a run counts as at least 10 s. Fairness "
    "is Jain's index of the users' mean slowdowns: 1 if all are equal, and near 0 if a few users bear all of it. "
    f"{FUTURE}",
    sql=f"""
    select source, series, {NAME}, policy, mean_wait_s, median_wait_s, p99_wait_s, mean_slowdown, user_fairness,
        utilisation_pct
    from $replay_summary semi join {panels_of(CONTENDED)} using (source, cluster)
    order by {IN_ORDER}
    """,
    is_sample=True,
)
def policy_tails(rows: list[Row]) -> Shown:
    sentences = []
    for name, own in grouped(rows, "name").items():
        tails = {row["policy"]: duration(row["p99_wait_s"]) for row in own}
        sentences.append(
            f"In the replay of {name}, the unluckiest job in a hundred waits {tails['fifo']} in order of arrival, and "
            f"{tails['smallest']} when the smallest jobs start first."
        )
    table = {"Cluster": "name", "Policy": "policy", "Mean wait": "mean_wait_s", "Median": "median_wait_s"}
    table |= {"99th percentile": "p99_wait_s", "Mean slowdown": "mean_slowdown", "Fairness": "user_fairness"}
    return Shown(" ".join(sentences), [], table | {"GPUs held while jobs arrived": "utilisation_pct"}, _labelled(rows))


@SECTION.finding(
    "replayed-waits",
    "How the waits are spread",
    needs=NEEDS_WAITS,
    method=f"{PANEL_NOTE} A policy can shorten the mean by making a few large jobs wait much longer. {FUTURE}",
    sql=f"""
    select source, series, {NAME}, policy, jobs, queued_jobs,
        unnest(range(1, 101)) as jobs_pct, unnest(wait_percentiles_s) as wait_s
    from $replay_summary semi join {panels_of(CONTENDED)} using (source, cluster)
    order by {IN_ORDER}, jobs_pct
    """,
    is_sample=True,
)
def replayed_waits(rows: list[Row]) -> Shown:
    charts, sentences = [], []
    for name, own in grouped(rows, "name").items():
        series = split(_labelled(own), "policy", lambda row: max(row["wait_s"], 1), "jobs_pct")
        axes = "Replayed wait (log scale)", "Jobs that wait no longer (%)"
        scales = {"log_x": True, "x_ticks": SECONDS, "x_unit": "s", "y_max": 100}
        charts.append(Chart("steps", series, *axes, name, colours=COLOURS, **scales))  # type: ignore[arg-type]
        queued = {row["policy"]: row["queued_jobs"] for row in own}
        sentences.append(
            f"In the replay of {name}, {queued['fifo']:,} of {count_text(own[0]['jobs'], 'job')} have to wait in order "
            f"of arrival, and {queued['smallest']:,} when the smallest start first."
        )
    return Shown(" ".join(sentences), charts)


def _labelled(rows: list[Row]) -> list[Row]:
    return [row | {"policy": LABELS[row["policy"]]} for row in rows]
