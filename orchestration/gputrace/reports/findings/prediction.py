"""What other scheduling policies and sleeping nodes would have done, each beside a control that predicts nothing."""

from gputrace.findings.charts import Chart, Row, across, panels, split
from gputrace.findings.colours import CYAN, GREY, INDIGO, SAND, TEAL, WINE
from gputrace.findings.finding import Page, Shown, grouped, total
from gputrace.findings.wording import SECONDS, duration, listed, number
from gputrace.progress import count_text
from gputrace.studies.replay.fidelity import is_close

PAGE = Page(
    "prediction",
    "Prediction",
    "As in the Helios paper, each cluster's jobs are replayed under other policies, and its spare nodes are put to "
    "sleep. These are simulations. `gputrace simulate` and `forecast` try other settings.",
)
NEEDS = "jobs with submission times, and the studies that `gputrace build --studies` makes"
POLICY_COLOURS = {
    "fifo": GREY,
    "smallest": SAND,
    "qssf": WINE,
    "sjf (knows the future)": CYAN,
    "srtf (knows the future)": INDIGO,
}
PREDICTOR_COLOURS = {"trees": WINE, "recent": TEAL, "seasonal": TEAL, "persistence": SAND, "size alone": SAND}
NAME = """if(cluster = source, source, source || ' ' || cluster) || if(source in (
            from audit.coverage semi join (from audit.loads where not is_synthetic) using (source)
            select source where status = 'partial'
        ), ' (partial)', '') as name"""
POLICY = "policy || if(knows_future, ' (knows the future)', '') as policy"
# A panel for every cluster would crowd the page, so the user's own come first and then the largest.
PANELS = """(
        select source, cluster from (select *, $series from marts.prediction_scores)
        group by source, cluster, series order by series = source, max(jobs) desc, source, cluster limit 2
    )"""
PANEL_NOTE = "At most two clusters are drawn: your own first, then those with the most jobs."


@PAGE.finding(
    "policies",
    "Mean wait under each policy",
    needs=NEEDS,
    method="`fifo` starts jobs in the order of their submission. `qssf` starts the job with the least predicted GPU "
    "time. Its control is `smallest`, which starts the job with the fewest GPUs. `sjf` and `srtf` are told the true "
    "run times. A wait under a second is drawn at one second. None of these backfills, as Slurm does, so their "
    "waits may be far from the recorded ones. Your own clusters' capacity pages use a policy that is nearer.",
    sql=f"""
    select source, {NAME}, max(jobs) as jobs, max(left_out) as left_out, max(gpus) as gpus,
        max(recorded_mean_wait_s) as recorded_s, max(queued_jobs) as queued_jobs,
        max(mean_wait_s) filter (policy = 'fifo') as fifo_s,
        max(mean_wait_s) filter (policy = 'smallest') as smallest_s,
        max(mean_wait_s) filter (policy = 'qssf') as qssf_s, max(mean_wait_s) filter (policy = 'sjf') as sjf_s,
        max(mean_wait_s) filter (policy = 'srtf') as srtf_s
    from marts.replay_summary
    group by source, cluster
    order by name
    """,
)
def policies(rows: list[Row]) -> Shown:
    columns = {label: f"{label.split()[0]}_s" for label in POLICY_COLOURS}
    series = {label: [(x, max(y, 1)) for x, y in points] for label, points in across(rows, "name", columns).items()}
    chart = Chart("dots", series, "", "Mean wait (seconds, log scale)", log_y=True, colours=POLICY_COLOURS)
    gains = {row["name"]: round(row["smallest_s"]) - round(row["qssf_s"]) for row in rows if row["jobs"]}
    table = {
        "Cluster": "name",
        "Jobs": "jobs",
        "Left out": "left_out",
        "GPUs": "gpus",
        "Recorded wait": "recorded_s",
    }
    table |= {label.split()[0]: column for label, column in columns.items()}
    verdict = _verdict(gains, "qssf", "smallest", "gives a shorter mean wait")
    return Shown(" ".join([*_doubts([row for row in rows if row["jobs"]]), verdict]), [chart], table)


@PAGE.finding(
    "policy-tails",
    "Tails, slowdown and fairness",
    needs=NEEDS,
    method=f"{PANEL_NOTE} Slowdown is wait plus run time over run time, where a run counts as at least 10 s. Fairness "
    "is Jain's index of the users' mean slowdowns: 1 if all are equal, and near 0 if a few users bear all of it.",
    sql=f"""
    select source, {NAME}, {POLICY}, mean_wait_s, median_wait_s, p99_wait_s, mean_slowdown, user_fairness,
        utilisation_pct
    from marts.replay_summary
    semi join {PANELS} using (source, cluster)
    where jobs > 0
    order by name, list_position(['fifo', 'smallest', 'qssf', 'sjf', 'srtf'], replay_summary.policy)
    """,
    is_sample=True,
)
def policy_tails(rows: list[Row]) -> Shown:
    sentences = []
    for name, own in grouped(rows, "name").items():
        fifo, qssf = (next(row for row in own if row["policy"] == policy) for policy in ("fifo", "qssf"))
        if not fifo["mean_wait_s"]:
            sentences.append(f"In {name}, no job waits under fifo.")
            continue
        mean, tail = (f"from {duration(fifo[c])} to {duration(qssf[c])}" for c in ("mean_wait_s", "p99_wait_s"))
        sentences.append(f"In {name}, qssf takes fifo's mean wait {mean}, and its 99th percentile {tail}.")
    table = {"Cluster": "name", "Policy": "policy", "Mean wait": "mean_wait_s", "Median": "median_wait_s"}
    table |= {"99th percentile": "p99_wait_s", "Mean slowdown": "mean_slowdown", "Fairness": "user_fairness"}
    return Shown(" ".join(sentences), [], table | {"GPUs held": "utilisation_pct"})


@PAGE.finding(
    "replayed-waits",
    "How the waits are spread",
    needs=NEEDS,
    method=f"{PANEL_NOTE} A policy can shorten the mean by making a few large jobs wait much longer.",
    sql=f"""
    select source, {NAME}, {POLICY}, jobs,
        unnest(range(1, 101)) as jobs_pct, unnest(wait_percentiles_s) as wait_s
    from marts.replay_summary
    semi join {PANELS} using (source, cluster)
    where jobs > 0
    order by name, list_position(['fifo', 'smallest', 'qssf', 'sjf', 'srtf'], replay_summary.policy), jobs_pct
    """,
    is_sample=True,
)
def replayed_waits(rows: list[Row]) -> Shown:
    charts, sentences = [], []
    for name, own in grouped(rows, "name").items():
        series = split(own, "policy", lambda row: max(row["wait_s"], 1), "jobs_pct")
        axes = "Replayed wait (log scale)", "Jobs that wait no longer (%)"
        scales = {"log_x": True, "x_ticks": SECONDS, "x_unit": "s", "y_max": 100}
        charts.append(Chart("steps", series, *axes, name, colours=POLICY_COLOURS, **scales))  # type: ignore[arg-type]
        tails = {row["policy"]: duration(row["wait_s"]) for row in own if row["jobs_pct"] == 99}
        sentences.append(
            f"In {name}, 99% of {count_text(own[0]['jobs'], 'job')} wait at most {tails['fifo']} under fifo."
        )
        sentences.append(f"Under qssf, that is {tails['qssf']}.")
    return Shown(" ".join(sentences), charts)


@PAGE.finding(
    "prediction-scores",
    "How well GPU time is predicted",
    needs=NEEDS,
    method="Spearman's correlation of predicted and true GPU time, where 1 is a perfect order. `trees` is a model that "
    "learns from earlier jobs. `recent` averages the user's last two jobs, and stands in for `trees` until 1,000 jobs "
    "have ended. The control uses the GPU count alone.",
    sql=f"""
    select source, {NAME}, max(jobs) as jobs, max(fallback_jobs) as jobs_without_trees,
        max(size_rank_correlation) as size_alone,
        max(gpu_time_rank_correlation) filter (predictor = 'recent') as recent,
        max(gpu_time_rank_correlation) filter (predictor = 'trees' and fallback_jobs < jobs) as trees
    from marts.prediction_scores
    group by source, cluster
    order by name
    """,
)
def prediction_scores(rows: list[Row]) -> Shown:
    columns = {"size alone": "size_alone", "recent": "recent", "trees": "trees"}
    chart = Chart("dots", across(rows, "name", columns), "", "Rank correlation of GPU time", colours=PREDICTOR_COLOURS)
    table = {"Cluster": "name", "Jobs": "jobs", "Jobs too early for trees": "jobs_without_trees", **columns}
    compared = (row for row in rows if None not in (row["trees"], row["size_alone"]))
    gains = {row["name"]: round(row["trees"], 2) - round(row["size_alone"], 2) for row in compared}
    return Shown(_verdict(gains, "trees", "size alone", "ranks GPU time better"), [chart], table)


@PAGE.finding(
    "predicted-run-time",
    "Predicted against true run time",
    needs=NEEDS,
    method=f"{PANEL_NOTE} Jobs are grouped by their true run time, two groups to a decade. Perfect predictions would "
    "lie on the grey line.",
    sql=f"""
    select source, {NAME}, predictor, count(*) as jobs, median(run_s) as true_run_s,
        median(predicted_run_s) as median_predicted_s,
        count(*) filter (predicted_run_s between run_s / 2 and run_s * 2) as jobs_within_2x
    from marts.job_predictions
    semi join {PANELS} using (source, cluster)
    where not is_fallback
    group by source, cluster, predictor, floor(2 * log10(run_s))
    order by name, predictor, true_run_s
    """,
    is_sample=True,
)
def predicted_run_time(rows: list[Row]) -> Shown:
    charts, sentences = [], []
    for name, own in grouped(rows, "name").items():
        series = split(own, "predictor", "true_run_s", "median_predicted_s")
        series["perfect"] = [(x, x) for x, _ in series["recent"]]
        axes = "True run time (log scale)", "Median prediction (s, log)"
        scales = {"log_x": True, "log_y": True, "x_ticks": SECONDS, "x_unit": "s"}
        charts.append(Chart("lines", series, *axes, name, colours=PREDICTOR_COLOURS | {"perfect": GREY}, **scales))  # type: ignore[arg-type]
        sentences += [
            f"In {name}, {total(bins, 'jobs_within_2x'):,} of {total(bins, 'jobs'):,} predictions by {predictor} are "
            "within a factor of two."
            for predictor, bins in grouped(own, "predictor").items()
        ]
    return Shown(" ".join(sentences), charts)


@PAGE.finding(
    "node-sleep",
    "What sleeping nodes would save",
    needs=NEEDS,
    method="Busy nodes are the GPUs held, packed perfectly onto nodes of 8, so a real cluster would save less. Jobs "
    "that an excerpt or export lacks look like idle nodes, which also overstates the saving. Five "
    "spare nodes stay awake. The control, `persistence`, takes demand to stay as it is, and stands in for `trees` "
    "until a week is known. `seasonal` takes the same time a day earlier.",
    sql=f"""
    select source, {NAME}, predictor, steps, smape_pct, mean_asleep_nodes, wakeups_per_day, node_watts, saved_kwh
    from marts.sleep_summary
    where fallback_steps < steps
    order by name, predictor
    """,
)
def node_sleep(rows: list[Row]) -> Shown:
    labels = {"smape_pct": "Error three hours ahead (SMAPE, %)", "mean_asleep_nodes": "Mean nodes asleep"}
    charts = panels("dots", rows, "predictor", "name", "", labels, colours=PREDICTOR_COLOURS)
    errors = {name: {row["predictor"]: row["smape_pct"] for row in own} for name, own in grouped(rows, "name").items()}
    gains = {
        name: round(own["persistence"], 2) - round(own["trees"], 2) for name, own in errors.items() if "trees" in own
    }
    table = {"Cluster": "name", "Forecast": "predictor", "Ten-minute steps": "steps", "Error": "smape_pct"}
    table |= {"Nodes asleep": "mean_asleep_nodes", "Wake-ups a day": "wakeups_per_day"}
    table |= {f"kWh saved at {number(rows[0]['node_watts'])} W a node": "saved_kwh"}
    reading = _verdict(gains, "trees", "persistence", "forecasts demand with less error")
    return Shown(reading, charts, table)


@PAGE.finding(
    "node-demand",
    "Demand, its forecast and the awake nodes",
    needs=NEEDS,
    method=f"{PANEL_NOTE} Each shows the four days up to its last submission. A forecast is drawn at the time that it "
    "is for, three hours after it was made.",
    sql=f"""
    with ends as (
        select source, cluster, max(submit_offset_s) as end_s from marts.job_predictions
        semi join {PANELS} using (source, cluster) group by all
    )
    select source, {NAME}, step_start, (start_offset_s - end_s) / 86400 as days, max(busy_nodes) as busy_nodes,
        max(forecast_nodes) filter (predictor = 'trees' and not is_fallback) as forecast_by_trees,
        max(awake_nodes) filter (predictor = 'trees' and not is_fallback) as awake_with_trees,
        max(awake_nodes) filter (predictor = 'persistence') as awake_with_persistence, max(total_nodes) as total_nodes
    from marts.node_forecasts inner join ends using (source, cluster)
    where days between -4 and 0
    group by source, cluster, step_start, days
    order by name, days
    """,
    is_sample=True,
)
def node_demand(rows: list[Row]) -> Shown:
    columns = {
        "all nodes": "total_nodes",
        "awake, persistence": "awake_with_persistence",
        "awake, trees": "awake_with_trees",
    }
    columns |= {"forecast, trees": "forecast_by_trees", "busy": "busy_nodes"}
    colours = dict(zip(columns, (GREY, SAND, WINE, CYAN, INDIGO), strict=True))
    widths = dict(zip(columns, (4.5, 3, 1.2, 0.9, 0.9), strict=True))  # so that equal lines all show
    charts, sentences = [], []
    for name, own in grouped(rows, "name").items():
        series, axes = across(own, "days", columns), ("Days before the last submission", "Nodes")
        charts.append(Chart("steps", series, *axes, name, colours=colours, widths=widths))
        busy = [row["busy_nodes"] for row in own]
        sentences.append(
            f"In these {count_text(len(own), 'ten-minute step')}, {name} has {min(busy):,} to {max(busy):,} busy nodes."
        )
    return Shown(" ".join(sentences), charts)


def _doubts(rows: list[Row]) -> list[str]:
    """The clusters of which the replay says little."""
    idle = [row["name"] for row in rows if not row["queued_jobs"]]
    checked = [row for row in rows if row["queued_jobs"] and row["recorded_s"] is not None]
    far = [row["name"] for row in checked if not is_close(row["fifo_s"], row["recorded_s"])]
    sentences = []
    if far:
        sentences.append(f"The replay under fifo is far from the recorded waits in {listed(far)}.")
    if idle:
        sentences.append(f"No job waits at all in the replay of {listed(idle)}.")
    return sentences


def _verdict(gains: dict[str, float], learnt: str, control: str, wins: str) -> str:
    """`gains` says for each cluster how much better the learnt method does than its control."""
    if not gains:
        return f"No cluster has enough jobs to compare {learnt} with {control}."
    better, worse = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    ties = f" They are equal in {len(gains) - better - worse}." * (better + worse < len(gains))
    return (
        f"In {better} of {count_text(len(gains), 'cluster')}, {learnt} {wins} than {control}, which learns nothing. "
        f"It does worse in {worse}.{ties}"
    )
