"""What putting spare nodes to sleep would have saved."""

from gputrace.findings.charts import Chart, Row, across, panels
from gputrace.findings.colours import CYAN, GREY, INDIGO, SAND, WINE
from gputrace.findings.finding import Section, Shown, count, grouped, leading
from gputrace.findings.wording import listed, number
from gputrace.reports.findings.studied import NAME, NEEDS, PANEL_NOTE, PREDICTOR_COLOURS, panels_of

SECTION = Section()
NEEDS_WHOLE = f"{NEEDS}. The log must not be an excerpt, whose missing jobs would look like spare nodes"
WHOLE = "(from $sleep_summary where $is_whole)"


@SECTION.finding(
    "node-sleep",
    "What sleeping nodes would save",
    needs=NEEDS_WHOLE,
    method="Only the hours that the log covers count. Busy nodes are the GPUs held, packed perfectly onto nodes of 8, "
    "so a real cluster would save less. Five spare nodes stay awake. The others sleep unless a forecast expects more "
    "demand in three hours. `persistence` expects no change, `seasonal` expects the demand of a day earlier, and "
    "`trees` is a model that needs a week to learn from. The error is SMAPE: the mean gap between forecast and demand, "
    "as a share of their average. Where a cluster's size is not known, it is taken to be the most nodes that were "
    "busy.",
    sql=f"""
    select source, series, {NAME}, predictor, covered_hours, smape_pct, mean_asleep_nodes, wakeups_per_day, node_watts,
        saved_kwh, is_size_known
    from {WHOLE}
    join (select source, cluster, bool_and(has_capacity) as is_size_known from marts.node_demand group by all)
        using (source, cluster)
    where fallback_steps < steps
    order by name, predictor
    """,
)
def node_sleep(rows: list[Row]) -> Shown:
    labels = {"mean_asleep_nodes": "Mean nodes asleep", "smape_pct": "Forecast error three hours ahead (%)"}
    charts = panels("dots", rows, "predictor", "name", "", labels, colours=PREDICTOR_COLOURS)
    controls = leading([row for row in rows if row["predictor"] == "persistence"], "covered_hours")
    sentences = [_saving(row) for row in controls if row["saved_kwh"]]
    if awake := [row["name"] for row in controls if not row["saved_kwh"]]:
        sentences.append(f"In {listed(awake)}, no node sleeps. The rule keeps five spare nodes awake.")
    table = {"Cluster": "name", "Forecast": "predictor", "Hours covered": "covered_hours", "Error": "smape_pct"}
    table |= {"Nodes asleep": "mean_asleep_nodes", "Wake-ups a day": "wakeups_per_day", "Size known": "is_size_known"}
    table |= {f"kWh saved at {number(rows[0]['node_watts'])} W a node": "saved_kwh"}
    return Shown(" ".join(sentences), charts, table)


def _saving(row: Row) -> str:
    return (
        f"In {row['name']}, {count([row], 'mean_asleep_nodes', 'node')} could have slept on average, with no forecast. "
        f"That saves {number(row['saved_kwh'])} kWh in the {count([row], 'covered_hours', 'hour')} that the log covers."
    )


@SECTION.finding(
    "node-demand",
    "Demand, its forecast and the awake nodes",
    needs=NEEDS_WHOLE,
    method=f"{PANEL_NOTE} Each shows the covered hours of the four days up to its last submission. A forecast is drawn "
    "at the time that it is for, three hours after it was made.",
    sql=f"""
    with ends as (
        select source, cluster, max(submit_offset_s) as end_s from marts.job_predictions
        semi join {panels_of(WHOLE, "steps")} using (source, cluster) group by all
    )
    select source, series, {NAME}, step_start, (start_offset_s - end_s) / 86400 as days, max(busy_nodes) as busy_nodes,
        max(forecast_nodes) filter (predictor = 'trees' and not is_fallback) as forecast_by_trees,
        max(awake_nodes) filter (predictor = 'trees' and not is_fallback) as awake_with_trees,
        max(awake_nodes) filter (predictor = 'persistence') as awake_with_persistence, max(total_nodes) as total_nodes
    from $node_forecasts inner join ends using (source, cluster)
    where days between -4 and 0
    group by source, series, cluster, step_start, days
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
        charts.append(Chart("steps", series, *axes, name, colours=colours, widths=widths, max_gap=1 / 48))
        low, high = (extreme(row["busy_nodes"] for row in own) for extreme in (min, max))
        busy = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        sentences.append(f"In {name}, the number of 8-GPU nodes that jobs needed in the log's last days was {busy}.")
    return Shown(" ".join(sentences), charts)
