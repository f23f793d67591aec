"""Compares each account's GPU time with sreport's, month by month."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import duckdb

from gputrace.errors import UsageError
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import load_pulls, now
from gputrace.ingest.clusters import partitions_of_cluster
from gputrace.sources.slurm.clients import Clients
from gputrace.sources.slurm.facts import facts_of
from gputrace.sources.slurm.salt import hashed, load_salt
from gputrace.sources.slurm.sreport import usage_by_account
from gputrace.sources.slurm.stored import SACCT, newest, of_cluster
from gputrace.warehouse.connection import open_published
from gputrace.warehouse.migration import require_current_bills

Period = tuple[datetime, datetime]
HOUR = timedelta(hours=1)
ALL_ACCOUNTS = "(all: the logs name no account)"
COVERED = """
    select min(hour_start), max(hour_start) + interval 1 hour
    from (
        select hour_start, trace_hour - row_number() over (order by trace_hour) as stretch
        from marts.hourly_cluster_usage where source = 'slurm' and cluster = ? and is_covered
    )
    group by stretch order by 1
"""
# `later_s` is what a span would add if it went on to the end of the period.
BY_ACCOUNT = """
    with spans as (
        select *, gpus * greatest(epoch(least(ended_at, $until) - greatest(started_at, $since)), 0) as held_s,
            gpus * greatest(epoch($until - greatest(ended_at, $since)), 0) as later_s
        from marts.job_spans
        where source = 'slurm' and cluster = $cluster and defect is null and gpus > 0 and started_at < $until
    )
    select account, fsum(held_s), coalesce(fsum(held_s) filter (is_runaway), 0),
        coalesce(fsum(later_s) filter (is_runaway), 0),
        coalesce(fsum(later_s) filter (censored = 'end' and not is_runaway), 0)
    from spans where held_s > 0 or censored = 'end' group by account
"""


@dataclass
class Line:
    """One account in one month, in GPU-seconds."""

    cluster: str
    month: date
    account: str | None
    ours: float = 0
    slurms: float = 0
    rounding: float = 1
    runaways_held: float = 0
    runaways_later: float = 0
    unfinished_later: float = 0

    @property
    def difference(self) -> float:
        return self.slurms - self.ours

    @property
    def matches(self) -> bool:
        return abs(self.difference) <= self.rounding

    @property
    def explanation(self) -> str | None:
        """Why gputrace is meant to differ by this much. None if it is not."""
        if self.account is None:
            return "sreport leaves out jobs with no account"
        if self.runaways_later and self._is_unfinished(self.difference - self.runaways_later):
            return "sreport counts runaway jobs beyond their time limit"
        if self._is_unfinished(self.difference):
            return "jobs ran on after they were last loaded"
        if self.runaways_held and self._is_unfinished(self.difference + self.runaways_held):
            return "sreport has no time for runaway jobs, as after their fix"
        return None

    def _is_unfinished(self, seconds: float) -> bool:
        return -self.rounding <= seconds <= self.unfinished_later + self.rounding


@dataclass(frozen=True)
class Comparison:
    cluster: str
    periods: list[Period]
    lines: list[Line]


def compare_with_sreport(
    home: Home, catalog: Catalog, cluster: str | None, since: datetime | None, until: datetime | None
) -> list[Comparison]:
    held = [partition for partition in catalog.of("slurm") if SACCT in partition.tables]
    if not held:
        raise UsageError(f"{home.root} holds no Slurm cluster, so there is nothing to compare with sreport.")
    chosen = partitions_of_cluster(held, cluster) if cluster else held
    with open_published(home) as connection:
        require_current_bills(connection)
        return [
            _compare(connection, home, name, of_cluster(held, name, SACCT), since, until)
            for name in sorted({partition.options["cluster"] for partition in chosen})
        ]


def _compare(
    connection: duckdb.DuckDBPyConnection,
    home: Home,
    cluster: str,
    exports: list[Partition],
    since: datetime | None,
    until: datetime | None,
) -> Comparison:
    pull = next((pull for pull in load_pulls(home, "slurm") if (pull.kind, pull.cluster) == (SACCT, cluster)), None)
    clients = Clients.of_pull(pull) if pull else Clients.of_this_shell()
    named = newest([export for export in exports if facts_of(export).stated_cluster])
    salt = load_salt(home) if any(export.options.get("hash_users") for export in exports) else None
    sql = "select count(account) from marts.job_spans where source = 'slurm' and cluster = ?"
    [(has_accounts,)] = connection.execute(sql, [cluster]).fetchall()
    periods = _periods(connection, cluster, exports, since, until)
    lines: dict[tuple[date, str | None], Line] = {}
    clear_names: dict[str | None, str] = defaultdict(str)

    def line(start: datetime, account: str | None) -> Line:
        key = start.date().replace(day=1), account if has_accounts else ALL_ACCOUNTS
        return lines.setdefault(key, Line(cluster, *key))

    for start, end in _by_month(periods):
        usages = usage_by_account(clients, facts_of(named).stated_cluster if named else cluster, start, end)
        for name, usage in usages.items():
            own = line(start, hashed(name, salt) if salt else name)
            own.slurms, own.rounding = own.slurms + usage.gpu_seconds, own.rounding + usage.rounding_s
            clear_names[own.account] = name if has_accounts else ALL_ACCOUNTS
        values = {"cluster": cluster, "since": start, "until": end}
        for account, held, of_runaways, later, unfinished in connection.execute(BY_ACCOUNT, values).fetchall():
            own = line(start, account)
            own.ours += held
            own.runaways_held += of_runaways
            own.runaways_later += later
            own.unfinished_later += unfinished
    for own in lines.values():
        own.account = clear_names[own.account] or own.account
    used = [own for own in lines.values() if own.ours or own.slurms]
    return Comparison(cluster, periods, sorted(used, key=lambda own: (own.month, own.account or "")))


def _periods(
    connection: duckdb.DuckDBPyConnection,
    cluster: str,
    exports: list[Partition],
    since: datetime | None,
    until: datetime | None,
) -> list[Period]:
    """sreport counts whole past hours only. Unless both ends are given, these are the hours that the logs cover."""
    if since and until:
        periods = [(since, until)]
    else:
        periods = connection.execute(COVERED, [cluster]).fetchall()
        reached = max(datetime.fromisoformat(facts_of(export).reaches or export.loaded_at) for export in exports)
        until = min(until or reached, reached)
        # A file may have been exported in the middle of its last hour.
        if periods and not any(facts_of(export).pulled for export in exports):
            periods[-1] = periods[-1][0], max(periods[-1][1] - HOUR, periods[-1][0] + HOUR)
    cut = ((max(start, since or start), min(end, until, now())) for start, end in periods)
    whole = ((_hour_of(start + HOUR - timedelta.resolution), _hour_of(end)) for start, end in cut)
    return [(start, end) for start, end in whole if start < end]


def _hour_of(time: datetime) -> datetime:
    return time.replace(minute=0, second=0, microsecond=0)


def _by_month(periods: list[Period]) -> Iterator[Period]:
    for start, end in periods:
        while start < end:
            next_month = (start.replace(day=1, hour=0) + timedelta(32)).replace(day=1)
            yield start, min(next_month, end)
            start = next_month
