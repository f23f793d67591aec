"""A statement's numbers, from the warehouse."""

import math
from collections.abc import Callable, Iterable
from datetime import date, timedelta

import duckdb

from gputrace.errors import GputraceError, UsageError
from gputrace.findings.charts import Row
from gputrace.findings.finding import grouped
from gputrace.reports.statement.prices import ANY_MODEL, Prices
from gputrace.warehouse.migration import require_current_bills

IDLE_JOBS = 10
OWN = "source = $source and cluster = $cluster"
NAMED_REJECTS = 5
COVERED = f"""
    select count(*), min(hour_start), max(hour_start) from marts.hourly_cluster_usage
    where {OWN} and is_covered and date_trunc('month', hour_start) = $day
"""
WAITS = f"""
    select {{column}} as name, grouping({{column}}) as is_total, count(*) as gpu_jobs_started,
        median(coalesce(eligible_wait_s, wait_s)) as median_wait_s,
        quantile_cont(coalesce(eligible_wait_s, wait_s), 0.9) as p90_wait_s
    from marts.jobs where {OWN} and gpus > 0 and started_at >= $since and started_at < $until
    group by rollup ({{column}})
"""
IDLEST = f"""
    with idle as (
        select job_key, fsum(gpu_hours) as gpu_hours, fsum(observed_gpu_hours) as observed_gpu_hours,
            fsum(idle_gpu_hours) as idle_gpu_hours, fsum(shared_idle_gpu_hours) as shared_idle_gpu_hours,
            coalesce(fsum(idle_gpu_hours), 0) + coalesce(fsum(shared_idle_gpu_hours), 0) as wasted
        from marts.hourly_pod_usage where {OWN} and hour_start >= $since and hour_start < $until
        group by job_key having wasted > 0 order by wasted desc, job_key limit {IDLE_JOBS}
    )
    select job_id, user_id, account, gpu_model, idle.* exclude (job_key, wasted)
    from idle join marts.jobs using (job_key) order by wasted desc, job_id
"""
OPEN_JOBS = f"""
    select count(*) filter (gpus > 0 and censored = 'end' and ended_at >= $since and ended_at < $until) as running,
        count(*) filter (span_count = 0) as waiting
    from marts.jobs where {OWN} and status = 'unfinished' and submitted_at < $until
        and job_key not in (select job_key from marts.job_spans where {OWN} and is_runaway)
"""
# Slurm's own reports bill a runaway in every later month too.
RUNAWAYS = f"""
    select job_id, started_at from marts.job_spans where {OWN} and is_runaway and started_at < $until
    order by started_at desc, job_id
"""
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


class Month:
    """One cluster's use in a month, and how many of the month's hours its logs cover."""

    def __init__(self, ask: Callable[..., list[Row]], first_day: date) -> None:
        self.first_day, self.end = first_day, (first_day + timedelta(31)).replace(day=1)
        self.hours = (self.end - first_day).days * 24
        [covered] = ask(COVERED, day=first_day)
        self.covered_hours, self.first_covered, self.last_covered = covered.values()
        self.is_partial = self.covered_hours < self.hours
        self.usage = ask(f"from marts.monthly_usage where {OWN} and month = $day", day=first_day)


class Statement:
    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        source: str | None,
        cluster: str,
        first_day: date,
        column: str,
        prices: Prices | None,
        *,
        is_synthetic: bool,
    ) -> None:
        """`column` is the one of monthly_usage that the lines are by."""
        self._connection, self.column, self.prices, self.is_synthetic = connection, column, prices, is_synthetic
        self.source, self.cluster = _find_cluster(connection, source, cluster)
        self.month = Month(self._ask, first_day)
        self.previous = Month(self._ask, (first_day - timedelta(1)).replace(day=1))
        self._check_can_be_billed()
        period = {"since": first_day, "until": self.month.end}
        self.lines, self.total = self._lines(self._ask(WAITS.format(column=column), **period))
        self.idle_jobs = self._ask(IDLEST, **period)
        self.running_jobs, self.waiting_jobs = self._ask(OPEN_JOBS, **period)[0].values()
        self.runaways = self._ask(RUNAWAYS, until=self.month.end)
        [self.rejects] = self._ask(REJECTS)  # how many there are, and the first few
        [(built_at,)] = connection.execute("select max(built_at) from audit.builds").fetchall()
        self.built_at = f"{built_at:%Y-%m-%d %H:%M}"

    def _ask(self, sql: str, **more: object) -> list[Row]:
        parameters = {"source": self.source, "cluster": self.cluster, **more}
        return self._connection.sql(sql, params=parameters).to_arrow_table().to_pylist()

    def _check_can_be_billed(self) -> None:
        month, prices = self.month, self.prices
        if not month.usage and not month.covered_hours:
            [held] = self._ask(f"select min(month) as first, max(month) as last from marts.monthly_usage where {OWN}")
            others = f" It has GPU time from {held['first']:%Y-%m} to {held['last']:%Y-%m}." if held["first"] else ""
            raise GputraceError(f"The home has nothing of {self.cluster} for {month.first_day:%Y-%m}.{others}")
        models = {row["gpu_model"] for row in month.usage if row["gpu_hours"]}
        if prices and (unpriced := {model or "" for model in models if prices.of(model) is None}):
            names = ", ".join(model or "GPUs of no stated model" for model in sorted(unpriced))
            raise GputraceError(f"There is no price for {names}. Add a line for each, or one for {ANY_MODEL}.")

    def _lines(self, waits: list[Row]) -> tuple[list[Row], Row]:
        """Return a line for each name, the largest first, and the total."""
        column, usage, before = self.column, self.month.usage, self.previous.usage
        wait_of = {(row.pop("is_total"), row.pop("name")): row for row in waits}
        now, earlier = grouped(usage, column), grouped(before, column)
        lines = [
            {column: name, **self._line(now.get(name, []), earlier.get(name, []), wait_of.get((0, name)))}
            for name in now | earlier
        ]
        lines.sort(key=lambda row: (-row["gpu_hours"], row[column] or ""))
        return lines, self._line(usage, before, wait_of.get((1, None)))

    def _line(self, now: list[Row], earlier: list[Row], wait: Row | None) -> Row:
        is_known = bool(earlier or self.previous.covered_hours)
        sums = _sums(now, self.prices)
        sums |= {f"previous_{k}": _sums(earlier, self.prices)[k] if is_known else None for k in ("gpu_hours", "cost")}
        sums |= wait or {"gpu_jobs_started": 0, "median_wait_s": None, "p90_wait_s": None}
        cards = [row["card_hours"] for row in now]
        shared = [row["shared_idle_gpu_hours"] for row in now if row["shared_idle_gpu_hours"] is not None]
        sums["card_hours"] = None if None in cards else math.fsum(cards)
        sums["shared_idle_gpu_hours"] = math.fsum(shared) if shared else None
        return sums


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
