"""The period of a statement or of a list of idle jobs, whose edges lie in a site's zone."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from gputrace.errors import UsageError
from gputrace.home.pulls import now
from gputrace.window import parse_time
from gputrace.zones import local_text, to_utc


@dataclass(frozen=True)
class Period:
    since: datetime  # in UTC, and included
    until: datetime  # in UTC, and not included
    zone: str
    month: date | None = None  # its first day, if the period is a calendar month

    @classmethod
    def of_month(cls, month: date, zone: str) -> "Period":
        since, until = (to_utc(datetime(day.year, day.month, 1), zone) for day in (month, month_after(month)))
        return cls(since, until, zone, month)

    @classmethod
    def between(cls, since: str, until: str | None, zone: str) -> "Period":
        """Without `until` it ends with the current hour."""
        next_hour = now().replace(minute=0, second=0) + timedelta(hours=1)
        last = next_hour if until is None else parse_time(until, "--until", zone)
        period = cls(parse_time(since, "--since", zone), last, zone)
        if period.since >= period.until:
            raise UsageError("--since must come before --until." if until else "--since must not lie in the future.")
        if period.since.year < 1970 or period.until.year > 2100:
            raise UsageError("--since and --until must lie between 1970 and 2100.")
        return period

    @property
    def hours(self) -> float:
        return (self.until - self.since) / timedelta(hours=1)

    def __str__(self) -> str:
        return f"{local_text(self.since, self.zone)} to {local_text(self.until, self.zone)}"


def month_after(month: date) -> date:
    return (month + timedelta(31)).replace(day=1)


def month_before(month: date) -> date:
    return (month - timedelta(1)).replace(day=1)
