"""The page of simulations, and its findings on how well run times are predicted."""

from gputrace.findings.charts import Chart, Row, across, split
from gputrace.findings.colours import GREY
from gputrace.findings.finding import Page, Section, Shown, grouped, leading, total
from gputrace.findings.wording import SECONDS, percent
from gputrace.reports.findings import node_sleep, policies
from gputrace.reports.findings.studied import NAME, NEEDS, PANEL_NOTE, PREDICTOR_COLOURS, panels_of

SECTION = Section()
# As a sentence names them.
PREDICTORS = {"trees": "a model that learns from earlier jobs", "recent": "the mean of the user's last two jobs"}


@SECTION.finding(
    "prediction-scores",
    "Can a job's GPU time be foreseen?",
    needs=NEEDS,
    method="The score is Spearman's rank correlation of predicted and true GPU time. `trees` is a model that learns "
    "from earlier jobs. `recent` averages the user's last two jobs, and stands in for `trees` until 1,000 jobs have "
    "ended. A predictor is of use only if it beats the job's size alone. There is no score where all values are the "
    "same.",
    sql=f"""
    select source, series, {NAME}, max(covered_hours) as covered_hours, max(jobs) as jobs,
        max(fallback_jobs) as jobs_without_trees, max(size_rank_correlation) as size_alone,
        max(gpu_time_rank_correlation) filter (predictor = 'recent') as recent,
        max(gpu_time_rank_correlation) filter (predictor = 'trees' and fallback_jobs < jobs) as trees
    from $prediction_scores
    group by source, series, cluster
    order by name
    """,
)
def prediction_scores(rows: list[Row]) -> Shown:
    columns = {"size alone": "size_alone", "recent": "recent", "trees": "trees"}
    chart = Chart("dots", across(rows, "name", columns), "", "Rank correlation of GPU time", colours=PREDICTOR_COLOURS)
    table = {"Cluster": "name", "Hours covered": "covered_hours", "Jobs": "jobs"}
    table |= {"Jobs too early for trees": "jobs_without_trees", **columns}
    if not (scored := [row for row in rows if row["recent"] is not None]):
        return Shown("No cluster has enough different jobs to score a prediction.", [], table)
    scale = (
        "A prediction scores 1 if it puts the jobs in the right order of GPU time, and 0 if it is as good as chance."
    )
    return Shown("\n".join([scale, *map(_score, leading(scored, "jobs"))]), [chart], table)


def _score(row: Row) -> str:
    name = "recent" if row["trees"] is None else "trees"
    text = f"In {row['name']}, {PREDICTORS[name]} scores {row[name]:.2f}"
    if row["size_alone"] is None:
        return f"{text}."
    gain = round(row[name], 2) - round(row["size_alone"], 2)
    verdict = "as good as"
    if gain:
        verdict = "better than" if gain > 0 else "worse than"
    return f"{text}. That is {verdict} going by the job's number of GPUs alone, which scores {row['size_alone']:.2f}."


@SECTION.finding(
    "predicted-run-time",
    "Predicted against true run time",
    needs=NEEDS,
    method=f"{PANEL_NOTE} Jobs are grouped by their true run time, two groups to a decade. Perfect predictions would "
    "lie on the grey line.",
    sql=f"""
    select source, series, {NAME}, predictor, count(*) as jobs, median(run_s) as true_run_s,
        median(predicted_run_s) as median_predicted_s,
        count(*) filter (predicted_run_s between run_s / 2 and run_s * 2) as jobs_within_2x
    from $job_predictions semi join {panels_of("$prediction_scores")} using (source, cluster)
    where is_covered and not is_fallback
    group by source, series, cluster, predictor, floor(2 * log10(run_s))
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
        predictor, bins = max(grouped(own, "predictor").items(), key=lambda pair: pair[0] == "trees")
        near, jobs = total(bins, "jobs_within_2x"), total(bins, "jobs")
        sentences.append(
            f"In {name}, {PREDICTORS[predictor]} is within a factor of two of the true run time for "
            f"{percent(100 * near / jobs)} of the jobs ({near:,} of {jobs:,})."
        )
    return Shown(" ".join(sentences), charts)


PAGE = Page(
    "prediction",
    "Prediction",
    "Would another order of the queue shorten waits, and could spare nodes sleep? As in the Helios paper, the jobs of "
    "the hours that each log covers are run again in a simulator. `gputrace simulate` and `forecast` try other "
    "settings.",
    findings=[*policies.SECTION.findings, *SECTION.findings, *node_sleep.SECTION.findings],
)
