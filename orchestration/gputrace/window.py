"""A period of a trace, as `--since` and `--until` give it, and `--load` compresses it."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from gputrace.errors import UsageError
from gputrace.zones import to_utc

EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Window:
    """In seconds since the trace's zero. It includes its start and not its end."""

    since_s: float = -math.inf
    until_s: float = math.inf

    @classmethod
    def parse(cls, since: str | None, until: str | None, *, has_dates: bool = True) -> "Window":
        read = _seconds_of_time if has_dates else _seconds
        window = cls(
            -math.inf if since is None else read(since, "--since"),
            math.inf if until is None else read(until, "--until"),
        )
        if window.since_s >= window.until_s:
            raise UsageError("--since must come before --until.")
        return window


def parse_time(text: str, flag: str, zone: str = "UTC") -> datetime:
    """Return the time in UTC. One that states no offset is in `zone`."""
    try:
        return to_utc(datetime.fromisoformat(text.strip()), zone)
    except (ValueError, OverflowError):
        raise UsageError(f"{flag} takes a date or time such as 2020-05-01 or 2020-05-01T12:00, not {text!r}.") from None


def parse_period(since: str | None, until: str | None) -> tuple[datetime | None, datetime | None]:
    first = None if since is None else parse_time(since, "--since")
    last = None if until is None else parse_time(until, "--until")
    if first and last and first >= last:
        raise UsageError("--since must come before --until.")
    return first, last


def check_load(load: float) -> None:
    if not 0.001 <= load <= 1e6:
        raise UsageError("--load takes a number from 0.001 to 1000000. With 2, jobs arrive twice as often.")


def _seconds_of_time(text: str, flag: str) -> float:
    return (parse_time(text, flag) - EPOCH).total_seconds()


def _seconds(text: str, flag: str) -> float:
    with suppress(ValueError):
        if math.isfinite(seconds := float(text)):
            return seconds
    raise UsageError(f"This trace has no dates, so {flag} takes seconds since its start, such as 86400; not {text!r}.")
