"""A capacity page for each of the user's clusters: waits against nodes added or removed, and how far to trust it."""

from dataclasses import replace

from gputrace.findings.charts import Chart, Row, across, split
from gputrace.findings.colours import GREY, INDIGO, WINE
from gputrace.findings.finding import Finding, Page, Shown, grouped
from gputrace.findings.wording import SECONDS, duration
from gputrace.progress import count_text
from gputrace.reports.findings.clusters import page_name
from gputrace.studies.replay.capacity import DAYS, MAX_JOBS, MAX_KINDS, CapacityPlan
from gputrace.studies.replay.fidelity import is_close, loss
from gputrace.studies.replay.hardware import OTHERS
from gputrace.studies.replay.policies import RECORDED

NEEDS = "GPU jobs that ran, and the cluster's nodes. They come from Slurm's `--inventory FILE`, or a map's `machines`"
TRUST_METHOD = (
    f"The latest {DAYS} days are replayed, or the report's period, up to {MAX_JOBS:,} jobs. Waits count from the time "
    "at which a job was eligible. A replay is close if its mean wait is within a quarter and 3 s of the recorded "
    "one. Expect a modest rank correlation: two real Slurms that ran the same jobs agreed at only 0.65. The replay "
    "knows no limits on users or accounts, no reservations and no nodes that were down. A wait under a second is "
    "drawn at one second."
)
NODES_METHOD = (
    f"The same jobs arrive at the same times and run as long. Real users ask for more when waits fall, so a purchase "
    f"will gain less than this shows. The {MAX_KINDS} kinds of node with the most GPUs are tried. No waits are "
    "given where some jobs would no longer fit. `gputrace simulate` "
    "with `--add-nodes` tries any other change, and with `--load` more demand."
)


def page_of(plan: CapacityPlan) -> Page:
    trust = Finding("trust", "How far to trust this", "", _trust, NEEDS, TRUST_METHOD, None, "", is_sample=True)
    nodes = replace(trust, name="nodes", title="Waits with more or fewer nodes", read=_nodes, method=NODES_METHOD)
    return Page(
        page_name("capacity", plan.source, plan.cluster),
        f"{plan.cluster} capacity",
        "What would more nodes buy? The cluster's recent jobs are replayed on its own nodes, to see whether the "
        "replay behaves like the cluster, and then on more and on fewer. These are simulations.",
        findings=[
            replace(trust, compute=lambda: (_trust_rows(plan), plan.command())),
            replace(nodes, compute=lambda: _node_rows(plan)),
        ],
    )


def _has_jobs(plan: CapacityPlan) -> bool:
    return bool(plan.baselines and plan.baselines[RECORDED].summary["jobs"])


def _series(plan: CapacityPlan) -> Row:
    return {"source": plan.source, "series": f"{plan.source} {plan.cluster}"}


def _trust_rows(plan: CapacityPlan) -> list[Row]:
    if not (study := plan.study) or not _has_jobs(plan):
        return []
    scores = plan.baselines[plan.policy].scores
    first, last = (plan.day_of(float(s)) for s in scores.workload.scored_submits_s[[0, -1]])
    notes = " ".join([*study.described(scores.simulation), *study.notes])
    about = _series(plan) | {"first_day": first, "last_day": last}
    return [
        {
            **about,
            "policy": name,
            **result.summary,
            "wait_percentiles_s": result.scores.wait_percentiles_s(),
            "notes": notes,
        }
        for name, result in plan.baselines.items()
    ]


def _node_rows(plan: CapacityPlan) -> tuple[list[Row], str]:
    if not _has_jobs(plan):
        return [], ""
    rows = [_series(plan) | {"policy": plan.policy} | row for row in plan.what_ifs()]
    commands = (plan.command("--add-nodes", f"{row['like']}={row['added']}") for row in rows if row["added"])
    return rows, "\n".join(commands)


def _doubt(replay: Row) -> str:
    """Empty if the replay on the real nodes is close to the record."""
    replayed_s, recorded_s = replay["mean_wait_s"], replay["recorded_mean_wait_s"]
    if lost := loss(replay):
        return f"Do not plan with this page. {lost}"
    if not replay["queued_jobs"]:
        record = "" if recorded_s is None else f" The recorded mean wait is {duration(recorded_s)}."
        return f"No job waits at all in the replay, so it cannot show a gain from more nodes.{record}"
    if recorded_s is None:
        return "Do not plan with this page: the log has no waits to check the replay against."
    if is_close(replayed_s, recorded_s):
        return ""
    return (
        f"Do not plan with this page: the replay is far from the record. Its mean wait on the real nodes is "
        f"{duration(replayed_s)}, and the recorded one is {duration(recorded_s)}."
    )


def _trust(rows: list[Row]) -> Shown:
    record, replay = rows
    verdict = _doubt(replay) or (
        f"The replay is close to the record: its mean wait is {duration(replay['mean_wait_s'])}, and the recorded one "
        f"is {duration(record['mean_wait_s'])}."
    )
    days = f"from {replay['first_day']} to {replay['last_day']}"
    if replay["first_day"] == replay["last_day"]:
        days = f"on {replay['first_day']}"
    jobs = f"{count_text(replay['jobs'], 'job')} submitted {days}"
    reading = f"{verdict} It runs {jobs} under {replay['policy']}, on {replay['notes']}"
    points = [
        {"policy": row["policy"], "wait_s": max(wait_s, 1), "jobs_pct": percent}
        for row in rows
        for percent, wait_s in enumerate(row["wait_percentiles_s"] or [], 1)
    ]
    chart = Chart(
        "steps",
        split(points, "policy", "wait_s", "jobs_pct"),
        "Wait (log scale)",
        "Jobs that wait no longer (%)",
        log_x=True,
        x_ticks=SECONDS,
        x_unit="s",
        y_max=100,
        colours={RECORDED: GREY, replay["policy"]: WINE},
    )
    table = {"Waits": "policy", "Mean": "mean_wait_s", "Median": "median_wait_s", "99th percentile": "p99_wait_s"}
    return Shown(reading, [chart], table | {"Rank correlation": "wait_rank_correlation"})


def _nodes(rows: list[Row]) -> Shown:
    baseline = next(row for row in rows if not row["added"])
    sentences, charts, lines = [_doubt(baseline)], [], list[Row]()
    for like, own in grouped(rows, "like").items():
        kind = f"with {own[0]['node']}" if like == OTHERS else f"like {like} ({own[0]['node']})"
        lines += [row | {"kind": kind, "change": f"{row['added']:+,}" if row["added"] else "today"} for row in own]
        # Waits without the jobs that no longer fit would look too short.
        whole = [row for row in own if row["left_out"] <= baseline["left_out"]]
        for line in lines[-len(own) :]:
            if line["left_out"] > baseline["left_out"]:
                line |= dict.fromkeys(("mean_wait_s", "median_wait_s", "p99_wait_s"))
        unit, size_s = _unit(max(row["p99_wait_s"] for row in whole))
        series = across(whole, "nodes", {"99th percentile": "p99_wait_s", "mean": "mean_wait_s"})
        series = {label: [(nodes, wait_s / size_s) for nodes, wait_s in points] for label, points in series.items()}
        ticks = {float(row["nodes"]): f"{row['nodes']:,}" for row in whole}
        if max(ticks) - min(ticks) > 12:
            ticks = {}
        colours = {"99th percentile": INDIGO, "mean": WINE}
        axes = f"Nodes of this kind (today: {own[0]['nodes'] - own[0]['added']:,})", f"Wait ({unit})"
        title = "" if like == OTHERS else f"Like {like}"
        if any(row["queued_jobs"] for row in whole):
            charts.append(Chart("lines", series, *axes, title, x_ticks=ticks, colours=colours))
        if not sentences[0]:
            more = next(row for row in own if row["added"] == 2)
            mean, tail = (_change(baseline[column], more[column]) for column in ("mean_wait_s", "p99_wait_s"))
            sentences.append(f"With two more nodes {kind}, the mean wait would {mean}, and the 99th percentile {tail}.")
    table = {"Nodes": "kind", "Change": "change", "GPUs": "gpus", "Mean wait": "mean_wait_s"}
    table |= {
        "Median": "median_wait_s",
        "99th percentile": "p99_wait_s",
        "GPUs held while jobs arrived": "utilisation_pct",
    }
    return Shown(" ".join(sentences).strip(), charts, table | {"Jobs left out": "left_out"}, lines)


def _unit(longest_s: float) -> tuple[str, int]:
    for unit, size_s in (("hours", 3600), ("minutes", 60)):
        if longest_s >= 3 * size_s:
            return unit, size_s
    return "seconds", 1


def _change(before_s: float, after_s: float) -> str:
    before, after = duration(before_s), duration(after_s)
    return f"stay at {before}" if before == after else f"go from {before} to {after}"
