"""The period that a pull covers, and the day that a partition holds."""

from datetime import date, datetime, timedelta
from typing import Any

from gputrace.errors import UsageError
from gputrace.home.catalog import Partition
from gputrace.home.pulls import now
from gputrace.window import EPOCH, parse_time

RETENTION = timedelta(days=15)  # Prometheus' default, and so how far back a first pull looks
EARLIEST = datetime(2012, 1, 1)  # before Prometheus and GPU accounting existed


def day_of(partition: Partition) -> date | None:
    return date.fromisoformat(partition.facts["day"]) if "day" in partition.facts else None


def date_of(seconds: int) -> date:
    return (EPOCH + timedelta(seconds=seconds)).date()


def period_of(options: dict[str, Any]) -> tuple[datetime | None, datetime | None]:
    since, until = (parse_time(options[name], f"--{name}") if name in options else None for name in ("since", "until"))
    if since and not EARLIEST <= since < min(until or now(), now()):
        raise UsageError(f"--since must lie between {EARLIEST.year} and now, and before --until. Times are in UTC.")
    if until and not since:
        raise UsageError("--until needs --since.")
    return since, until
