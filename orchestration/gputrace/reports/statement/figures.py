"""A statement's numbers, from the warehouse."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import duckdb

from gputrace.errors import GputraceError, UsageError
from gputrace.reports.statement.prices import ANY_MODEL, Prices
from gputrace.warehouse.migration import require_current_bills

Row = dict[str, Any]
IDLE_JOBS = 10
OWN = "source = $source and cluster = $cluster"
NAMED_REJECTS = 5
# A row that could not be read may be of any month. In a file with several clusters it may also be of any of them.
# What sacct printed in place of jobs counts too, though it is a known defect.
REJECTS = f"""
    with loads as (
        select source_partition, facts::json ->> 'cluster' as cluster, facts::json ->> 'digest' as digest
        from audit.loads where source = $source
    )
    select count(*) as count,
        min_by({{'file': file, 'line': line, 'reason': reason}}, (file, line), {NAMED_REJECTS}) as first
    from (
        select distinct file, line, reason from audit.rejects
        where source = $source and (not is_known_defect or table_name = 'sacct') and source_partition in (
            select source_partition from loads
            where coalesce(cluster = $cluster, true) or digest in (select digest from loads where cluster = $cluster)
        )
    )
"""


@dataclass(frozen=True)
class Month:
    first_day: date
    covered_hours: int = 0
    first_covered: datetime | None = None
    last_covered: datetime | None = None

    @property
    def end(self) -> date:
        return (self.first_day + timedelta(31)).replace(day=1)

    @property
    def hours(self) -> int:
        return (self.end - self.first_day).days * 24

    @property
    def is_partial(self) -> bool:
        return self.covered_hours < self.hours


@dataclass(frozen=True)
class Statement:
    source: str
    cluster: str
    column: str  # the one of monthly_usage that the lines are by
    month: Month
    previous: Month
    prices: Prices | None
    lines: list[Row]
    total: Row
    idle_jobs: list[Row]
    running_jobs: int
    waiting_jobs: int
    runaways: list[Row]
    rejects: Row  # how many there are, and the first few
    is_synthetic: bool
    built_at: str


def make_statement(
    connection: duckdb.DuckDBPyConnection,
    source: str | None,
    cluster: str,
    first_day: date,
    column: str,
    prices: Prices | None,
    *,
    is_synthetic: bool,
) -> Statement:
    source, cluster = _find_cluster(connection, source, cluster)

    def ask(sql: str, **more: object) -> list[Row]:
        return connection.sql(sql, params={"source": source, "cluster": cluster, **more}).to_arrow_table().to_pylist()

    def month_of(day: date) -> Month:
        sql = "select count(*), min(hour_start), max(hour_start) from marts.hourly_cluster_usage"
        [row] = ask(f"{sql} where {OWN} and is_covered and date_trunc('month', hour_start) = $day", day=day)
        return Month(day, *row.values())

    month, previous = month_of(first_day), month_of((first_day - timedelta(1)).replace(day=1))
    usage, before = (
        ask(f"from marts.monthly_usage where {OWN} and month = $day", day=m.first_day) for m in (month, previous)
    )
    if not usage and not month.covered_hours:
        [held] = ask(f"select min(month) as first, max(month) as last from marts.monthly_usage where {OWN}")
        others = f" It has GPU time from {held['first']:%Y-%m} to {held['last']:%Y-%m}." if held["first"] else ""
        raise GputraceError(f"The home has nothing of {cluster} for {first_day:%Y-%m}.{others}")
    if prices and (unpriced := {r["gpu_model"] or "" for r in usage if prices.of(r["gpu_model"]) is None}):
        names = ", ".join(model or "GPUs of no stated model" for model in sorted(unpriced))
        raise GputraceError(f"There is no price for {names}. Add a line for each, or one for {ANY_MODEL}.")
    period = {"since": month.first_day, "until": month.end}
    waits = ask(
        f"""
        select {column} as name, grouping({column}) as is_total, count(*) as gpu_jobs_started,
            median(coalesce(eligible_wait_s, wait_s)) as median_wait_s,
            quantile_cont(coalesce(eligible_wait_s, wait_s), 0.9) as p90_wait_s
        from marts.jobs where {OWN} and gpus > 0 and started_at >= $since and started_at < $until
        group by rollup ({column})
        """,
        **period,
    )
    wait_of = {(row.pop("is_total"), row.pop("name")): row for row in waits}
    groups: dict[str | None, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for place, rows in enumerate((usage, before)):
        for row in rows:
            groups[row[column]][place].append(row)

    def line(now: list[Row], earlier: list[Row], wait: Row | None) -> Row:
        is_known = bool(earlier or previous.covered_hours)
        sums = _sums(now, prices)
        sums |= {f"previous_{k}": _sums(earlier, prices)[k] if is_known else None for k in ("gpu_hours", "cost")}
        return sums | (wait or {"gpu_jobs_started": 0, "median_wait_s": None, "p90_wait_s": None})

    lines = [{column: name, **line(*rows, wait_of.get((0, name)))} for name, rows in groups.items()]
    lines.sort(key=lambda row: (-row["gpu_hours"], row[column] or ""))
    idle_jobs = ask(
        f"""
        with idle as (
            select job_key, fsum(gpu_hours) as gpu_hours, fsum(observed_gpu_hours) as observed_gpu_hours,
                fsum(idle_gpu_hours) as idle_gpu_hours
            from marts.hourly_pod_usage where {OWN} and hour_start >= $since and hour_start < $until
            group by job_key having fsum(idle_gpu_hours) > 0 order by idle_gpu_hours desc, job_key limit {IDLE_JOBS}
        )
        select job_id, user_id, account, gpu_model, idle.* exclude (job_key)
        from idle join marts.jobs using (job_key) order by idle_gpu_hours desc, job_id
        """,
        **period,
    )
    [open_jobs] = ask(
        f"""
        select count(*) filter (gpus > 0 and censored = 'end' and ended_at >= $since and ended_at < $until) as running,
            count(*) filter (span_count = 0) as waiting
        from marts.jobs where {OWN} and status = 'unfinished' and submitted_at < $until
            and job_key not in (select job_key from marts.job_spans where {OWN} and is_runaway)
        """,
        **period,
    )
    # Slurm's own reports bill a runaway in every later month too.
    runaways = ask(
        f"select job_id, started_at from marts.job_spans where {OWN} and is_runaway and started_at < $until"
        " order by started_at desc, job_id",
        until=month.end,
    )
    [(built_at,)] = connection.execute("select max(built_at) from audit.builds").fetchall()
    total = line(usage, before, wait_of.get((1, None)))
    return Statement(
        source,
        cluster,
        column,
        month,
        previous,
        prices,
        lines,
        total,
        idle_jobs,
        open_jobs["running"],
        open_jobs["waiting"],
        runaways,
        ask(REJECTS)[0],
        is_synthetic,
        f"{built_at:%Y-%m-%d %H:%M}",
    )


def _sums(rows: list[Row], prices: Prices | None) -> Row:
    def total(name: str) -> float | None:
        known = [row[name] for row in rows if row[name] is not None]
        return math.fsum(known) if known else None

    def cost(name: str) -> float | None:
        return _priced((row[name], prices.of(row["gpu_model"])) for row in rows if row[name]) if prices else None

    idle = total("idle_gpu_hours")
    hours = {"gpu_hours": total("gpu_hours") or 0.0, "observed_gpu_hours": total("observed_gpu_hours")}
    idle_cost = None if idle is None else cost("idle_gpu_hours")
    return hours | {"idle_gpu_hours": idle, "cost": cost("gpu_hours"), "idle_cost": idle_cost}


def _priced(parts: Iterable[tuple[float, float | None]]) -> float | None:
    """None if any hour has no price, which only the month before can have."""
    costs = [None if price is None else hours * price for hours, price in parts]
    return None if None in costs else math.fsum(filter(None, costs))


def _find_cluster(connection: duckdb.DuckDBPyConnection, source: str | None, cluster: str) -> tuple[str, str]:
    require_current_bills(connection)
    sql = "select distinct source, cluster from marts.hourly_cluster_usage where hour_start is not null order by all"
    known = [pair for pair in connection.execute(sql).fetchall() if source in (None, pair[0])]
    found = [pair for pair in known if str(pair[1]).casefold() == cluster.strip().casefold()]
    if not found:
        names = ", ".join(name for _, name in known) or "none"
        raise UsageError(f"The home has no cluster {cluster!r} with dates. Its clusters: {names}.")
    if len(found) > 1:
        raise UsageError(f"{' and '.join(name for name, _ in found)} both have a cluster {cluster!r}. Add --source.")
    return found[0]
