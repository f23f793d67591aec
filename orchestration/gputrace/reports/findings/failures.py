"""How often jobs and machines fail, and what that costs."""

from gputrace.findings.charts import Chart, Row, across
from gputrace.findings.colours import GREY, TEAL, WINE
from gputrace.findings.finding import Page, Shown, count, grouped, is_own, largest, leading, total
from gputrace.findings.wording import listed, number, percent

PAGE = Page(
    "failures",
    "Failures",
    "How long a job runs before a node fails under it, what failures and preemption cost, and which machines deserve "
    "a look. Only attempts that held GPUs count.",
)
SIZES = ("up to 1", "2-8", "9-32", "33-128", "over 128")
FALSE_ALARM = 0.05  # the chance that one test flags any of a cluster's machines, if they are all alike
STEADY_COUNT = 10  # the sentence compares the smallest and the largest size with this many node failures
SHOWN_MACHINES, NAMED_MACHINES = 10, 3
# A public trace is one series, and each of its clusters has its own rates.
PLACE = "if(cluster is null or cluster in (source, substr(series, len(source) + 2)), series, series || ' ' || cluster)"
TELLS_NODE_FAILURES = "a log that tells a node failure from other failures, as Slurm's does"
MANY_MACHINES = (
    "A machine is compared if it ran attempts that could have shown this. Among many machines some are unlucky, so "
    f"each chance is multiplied by the number of machines that were compared (Bonferroni's correction). A machine "
    f"stands out if the result is under {FALSE_ALARM:.0%}."
)


@PAGE.finding(
    "node-failures",
    "Time to node failure, by job size",
    needs=TELLS_NODE_FAILURES,
    method="The estimate is the run time of all attempts of a size over their node failures. The line is its exact "
    "Poisson 90% interval, which takes failures to be independent. One outage that ends many jobs makes it too narrow. "
    "A size with no node failure has only a lower bound, drawn as an arrowhead. Slurm usually requeues a job whose "
    "node failed, and sacct prints that attempt only with `--duplicates`. An attempt that is logged as "
    "requeued gives no cause, and is not counted as a failure. An attempt that began before the log counts whole, "
    "while those that failed before it are missing, so a short log makes the estimate too long.",
    sql=f"""
    select source, series, {PLACE} as place, gpu_bucket, spans, run_hours, node_failures, hours_to_node_failure,
        hours_to_node_failure_low, hours_to_node_failure_high
    from $failure_rates where node_failures is not null
    order by place, list_position({list(SIZES)}, gpu_bucket)
    """,
)
def node_failures(rows: list[Row]) -> Shown:
    lines = [row | {"estimate": _estimate(row), "interval": _interval(row)} for row in rows]
    places = grouped(sorted(lines, key=lambda line: not is_own(line)), "place")
    sums = [own[0] | {"run_hours": total(own, "run_hours")} for own in places.values()]
    reading = " ".join(_node_failure_sentence(places[line["place"]]) for line in leading(sums, "run_hours"))
    charts = [
        Chart("ranges", {place: _ranges(own)}, "GPUs held", "Hours of running to a node failure", log_y=True)
        for place, own in places.items()
        if _ranges(own)
    ]
    table = {"Cluster": "place", "GPUs": "gpu_bucket", "Hours to a node failure": "estimate"}
    table |= {"90% interval": "interval", "Node failures": "node_failures", "Attempts": "spans"}
    return Shown(reading, charts, table | {"Hours run": "run_hours"}, lines)


def _estimate(row: Row) -> str:
    return number(row["hours_to_node_failure"]) if row["node_failures"] else "none failed"


def _interval(row: Row) -> str:
    if not row["node_failures"]:
        return f"over {number(row['hours_to_node_failure_low'])}"
    return f"{number(row['hours_to_node_failure_low'])} to {number(row['hours_to_node_failure_high'])}"


def _ranges(rows: list[Row]) -> list[tuple[str, tuple]]:
    """A size that ran for no time has no place on a log scale."""
    columns = ("hours_to_node_failure_low", "hours_to_node_failure", "hours_to_node_failure_high")
    return [(row["gpu_bucket"], tuple(row[column] for column in columns)) for row in rows if row["run_hours"] > 0]


def _node_failure_sentence(rows: list[Row]) -> str:
    place, hours = rows[0]["place"], number(total(rows, "run_hours"))
    failed = [row for row in rows if row["node_failures"]]
    if not failed:
        return f"In {place}, the log shows no node failure. The jobs' run times add up to {hours} hours."
    text = (
        f"In {place}, {count(rows, 'node_failures', 'attempt')} ended in a node failure, in {hours} hours of running."
    )
    steady = [row for row in failed if row["node_failures"] >= STEADY_COUNT] or [largest(failed, "node_failures")]
    for row in steady[:1] + steady[1:][-1:]:
        size = "up to 1 GPU" if row["gpu_bucket"] == SIZES[0] else f"{row['gpu_bucket']} GPUs"
        text += f" Jobs with {size} had one every {row['estimate']} hours (90% interval: {row['interval']})."
    return text


@PAGE.finding(
    "lost-time",
    "GPU time lost to failures and preemption",
    needs="a log that says how GPU jobs ended",
    method="An attempt's whole GPU time counts, though a checkpoint may have saved some of its work. Timeouts, "
    "cancellations and running out of memory do not count. Nor do attempts with no outcome: those that are still "
    "running, or were requeued or retried for a reason that the log does not give. Where a log cannot tell a node "
    "failure or a preemption, the table says no data, and they may be among the failed attempts.",
    sql=f"""
    select source, series, {PLACE} as place, sum(spans) as spans, sum(spans - spans_with_outcome) as without_outcome,
        sum(gpu_hours) as gpu_hours, sum(lost_gpu_hours) as lost_gpu_hours,
        100 * sum(lost_gpu_hours) / sum(gpu_hours) as lost_pct,
        100 * sum(failed_gpu_hours) / sum(gpu_hours) as failed_pct,
        100 * sum(node_failed_gpu_hours) / sum(gpu_hours) as node_failed_pct,
        100 * sum(preempted_gpu_hours) / sum(gpu_hours) as preempted_pct,
        $price as usd_per_gpu_hour, sum(lost_gpu_hours) * $price as cost_usd
    from $failure_rates where lost_gpu_hours is not null
    group by source, series, cluster having sum(gpu_hours) > 0
    order by place
    """,
)
def lost_time(rows: list[Row]) -> Shown:
    reading = " ".join(
        f"In {row['place']}, attempts that failed or were preempted held {number(row['lost_gpu_hours'])} GPU-hours. "
        f"That is {percent(row['lost_pct'])} of all GPU time."
        + " The log may only fill in its status, and not record outcomes."
        * ((row["lost_pct"] or 0) > 99.99)
        for row in leading(rows, "gpu_hours")
    )
    causes = {"Failed": "failed_pct", "Node failure": "node_failed_pct", "Preempted": "preempted_pct"}
    colours = dict(zip(causes, (WINE, TEAL, GREY), strict=True))
    chart = Chart("bars", across(rows, "place", causes), "", "Share of GPU time (%)", colours=colours)
    table = {"Cluster": "place", "GPU-hours lost": "lost_gpu_hours", "Share of GPU time": "lost_pct", **causes}
    table |= {f"Cost at ${rows[0]['usd_per_gpu_hour']:,g} an hour": "cost_usd", "Attempts": "spans"}
    return Shown(reading, [chart], table | {"With no outcome": "without_outcome"})


def _least_likely(chance: str, is_flagged: str, columns: str, first: str = "") -> str:
    """For each cluster, the machines that stand out, or else the one that comes nearest."""
    return f"""
    with compared as (
        select source, series, {PLACE} as place, machine_id, {columns},
            count(*) over (partition by place) as machines, least({chance} * machines, 1) as corrected_chance,
            {is_flagged} as stands_out
        from $machine_failures where {chance} is not null
    )
    select *, count(*) filter (stands_out) over (partition by place) as standing_out,
        row_number() over (partition by place order by stands_out desc, {first}{chance}, machine_id) as rank
    from compared qualify stands_out or rank = 1
    order by place, rank
    """


@PAGE.finding(
    "node-failures-by-machine",
    "Machines with more node failures than chance explains",
    needs=f"{TELLS_NODE_FAILURES}, and that names each job's machines",
    method="One crash ends every job on a machine, so node failures within ten minutes of each other are one incident. "
    "A machine is expected to have incidents at its cluster's rate for the time in which it ran jobs. A job on several "
    "machines does not say which of them failed: it counts on each, and raises what is expected of each. "
    f"{MANY_MACHINES} It also needs two incidents. With only one user, that user's jobs may be what brings it down. "
    "Where none stands out, the table has the nearest.",
    sql=_least_likely(
        "node_failure_chance",
        f"corrected_chance < {FALSE_ALARM} and incidents > 1",
        "incidents, expected_incidents, node_failures, sole_node_failures, node_failure_users, xid_errors, "
        "node_failure_chance",
    ),
)
def node_failures_by_machine(rows: list[Row]) -> Shown:
    reading = " ".join(_machine_sentence(own, "node failures") for own in _leading_places(rows))
    shown = [row for row in rows if row["rank"] <= SHOWN_MACHINES and row["incidents"]]
    lines = [_as_line(row, row["node_failure_users"], "yes") for row in shown]
    table = {"Machine": "machine_id", "Cluster": "place", "Stands out": "verdict", "Incidents": "incidents"}
    table |= {"Expected": "expected_incidents", "Corrected chance": "chance_pct", "Attempts ended": "node_failures"}
    table |= {"On it alone": "sole_node_failures", "Their users": "node_failure_users", "XID errors": "xid_errors"}
    return Shown(reading, [], table if lines else {}, lines)


@PAGE.finding(
    "failures-by-machine",
    "Machines on which more jobs fail than chance explains",
    needs="a log that says how GPU jobs ended, and names their machines",
    method="A machine is expected to see attempts fail at its cluster's rate. "
    f"{MANY_MACHINES} Most failures are a job's own fault, and one crashing script can fail hundreds of times on one "
    "machine. So the chance is worked out again with each user counted once, by the share of their attempts there that "
    "failed, against their share in the whole cluster. Only a machine that passes both tests points away from its "
    f"users. The table has up to {SHOWN_MACHINES} machines of a cluster, or the nearest. The CSV has all that "
    "stand out.",
    sql=_least_likely(
        "failure_chance",
        f"corrected_chance < {FALSE_ALARM}",
        "spans, failures, expected_failures, failure_users, failure_chance, failure_chance_by_user",
        first="if(stands_out, failure_chance_by_user, null), ",
    ),
)
def failures_by_machine(rows: list[Row]) -> Shown:
    rows = [row | _by_user(row) for row in rows]
    reading = " ".join(map(_failures_sentence, _leading_places(rows)))
    lines = [
        _as_line(row, row["failure_users"], "yes, across users" if row["is_across_users"] else "may be the jobs")
        for row in rows
        if row["rank"] <= SHOWN_MACHINES and row["failures"]
    ]
    table = {"Machine": "machine_id", "Cluster": "place", "Stands out": "verdict", "Failed": "failures"}
    table |= {"Expected": "expected_failures", "Corrected chance": "chance_pct", "Their users": "failure_users"}
    table |= {"With each user once": "by_user_pct", "Attempts": "spans"}
    return Shown(reading, [], table if lines else {}, lines)


def _by_user(row: Row) -> Row:
    if row["failure_chance_by_user"] is None:
        return {"by_user_pct": None, "is_across_users": False}
    chance = min(row["failure_chance_by_user"] * row["machines"], 1)
    is_across_users = row["stands_out"] and chance < FALSE_ALARM and row["failure_users"] > 1
    return {"by_user_pct": 100 * chance, "is_across_users": is_across_users}


def _failures_sentence(rows: list[Row]) -> str:
    if not rows[0]["standing_out"]:
        return _machine_sentence(rows, "failed attempts")
    text = _machine_sentence(rows, "failed attempts", with_names=False)
    if across_users := [row for row in rows if row["is_across_users"]]:
        return f"{text} With each user counted once, that still holds for {_names(across_users)}."
    if all(row["by_user_pct"] is None for row in rows):
        return f"{text} The log names no users there, so one user's jobs may be the cause."
    return f"{text} With each user counted once, none has, so a few users' jobs may be the cause."


def _as_line(row: Row, users: int | None, verdict: str) -> Row:
    """`verdict` is for a machine that stands out, and not through a single user."""
    if not row["stands_out"]:
        verdict = "no"
    elif users == 1:
        verdict = "one user's jobs"
    return row | {"chance_pct": 100 * row["corrected_chance"], "verdict": verdict}


def _leading_places(rows: list[Row]) -> list[list[Row]]:
    places = grouped(rows, "place")
    return [places[line["place"]] for line in leading([own[0] for own in places.values()], "machines")]


def _machine_sentence(rows: list[Row], what: str, *, with_names: bool = True) -> str:
    place, found, machines = rows[0]["place"], rows[0]["standing_out"], rows[0]["machines"]
    if machines == 1:
        return f"In {place}, there is only one machine, and nothing to compare it with."
    if not found:
        return f"In {place}, none of {machines:,} machines has more {what} than chance explains."
    text = f"In {place}, {found:,} of {machines:,} machines {'has' if found == 1 else 'have'} more {what} than chance"
    return f"{text} explains: {_names(rows)}." if with_names else f"{text} explains."


def _names(rows: list[Row]) -> str:
    names = [row["machine_id"] for row in rows[:NAMED_MACHINES]]
    if len(rows) > NAMED_MACHINES:
        names.append(f"{len(rows) - NAMED_MACHINES:,} more")
    return listed(names)


@PAGE.finding(
    "xid-errors",
    "Machines with XID errors",
    needs="DCGM's XID metrics, which `--prometheus` loads for your own cluster where the exporter has them",
    method="These counts are lower bounds: the usual metric holds only a GPU's last code, so a repeat of it is not "
    "seen. An error that the first pull found may be older than that pull. Some codes, such as 13 and 31, usually come "
    f"from a job's own program. The table has up to {SHOWN_MACHINES} machines of a cluster, and the CSV all.",
    sql=f"""
    select source, series, {PLACE} as place, machine_id, xid_errors, array_to_string(xid_codes, ', ') as codes,
        node_failures, failures, count(*) over (partition by place) as machines,
        row_number() over (partition by place order by xid_errors desc, machine_id) as rank
    from $machine_failures where xid_errors is not null
    order by place, rank
    """,
)
def xid_errors(rows: list[Row]) -> Shown:
    def sentence(own: list[Row]) -> str:
        machines = f"{count(own[:1], 'machines', 'machine')} with an XID metric"
        if not (hit := [row for row in own if row["xid_errors"]]):
            return f"In {own[0]['place']}, DCGM showed no XID error on the {machines}."
        errors = count(hit, "xid_errors", "XID error")
        return f"In {own[0]['place']}, DCGM showed at least {errors}, on {len(hit):,} of the {machines}: {_names(hit)}."

    lines = [row for row in rows if row["xid_errors"] and row["rank"] <= SHOWN_MACHINES]
    table = {"Machine": "machine_id", "Cluster": "place", "XID errors": "xid_errors", "Codes": "codes"}
    table |= {"Node failures": "node_failures", "Failed attempts": "failures"}
    return Shown(" ".join(map(sentence, _leading_places(rows))), [], table if lines else {}, lines)
