"""Which days a refresh asks for: those that the lake lacks, or has only in part."""

from datetime import date, timedelta

from gputrace.home.catalog import Partition
from gputrace.ingest.prometheus.periods import RETENTION, date_of
from gputrace.ingest.prometheus.server import DAY_S, Server
from gputrace.window import EPOCH

Period = tuple[int, int]  # in seconds since 1970, within one UTC day
StoredDays = dict[date | None, Partition]
UNSTATED_RETENTION = timedelta(days=90)  # how far back to look for readings on a server that does not say


def days_between(since_s: int, until_s: int) -> list[Period]:
    starts = range(since_s - since_s % DAY_S, until_s, DAY_S) if since_s < until_s else range(0)
    return [(max(start, since_s), min(start + DAY_S, until_s)) for start in starts]


def missing_periods(since_s: int, until_s: int, stored: StoredDays, server: Server) -> list[Period]:
    """The days after the lake's last, the recent ones that are not whole, and any without readings that may be kept."""
    if not (days := sorted(filter(None, stored))):
        return days_between(since_s, until_s)
    today = date_of(until_s)
    recent = min(today - RETENTION, days[-1])
    unread = [day for day in days if _lacks_readings(stored[day])]
    if unread and unread[0] < recent:
        kept_from = today - (server.retention() or UNSTATED_RETENTION)
        unread = [day for day in unread if day >= min(kept_from, recent)]

    def is_missing(period: Period) -> bool:
        day = date_of(period[0])
        return day in unread or (day >= recent and not _is_whole(period, stored.get(day)))

    first_s = (min([recent, *unread]) - EPOCH.date()).days * DAY_S
    return list(filter(is_missing, days_between(max(since_s, first_s), until_s)))


def never_had_readings(periods: list[Period], stored: StoredDays) -> list[Period]:
    """Those that are asked for again only because the server had no GPU utilisation."""
    return [period for period in periods if _is_whole(period, stored.get(date_of(period[0])))]


def _is_whole(period: Period, partition: Partition | None) -> bool:
    """A day that was stored without its series' labels is not whole, since it was read with fewer metrics too."""
    if partition is None or "series" not in partition.tables:
        return False
    return any(start <= period[0] and period[1] <= end for start, end in partition.facts["periods"])


def _lacks_readings(partition: Partition) -> bool:
    return bool(partition.facts.get("lacks_readings")) or not partition.tables["gpu_samples"].stored
