"""Time zones. The warehouse's times are in UTC and carry no zone, and neither do the times returned here."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from gputrace.errors import UsageError


def zone_name(typed: str, setting: str = "--timezone") -> str:
    try:
        return ZoneInfo(typed).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        for name in available_timezones():
            if name.lower() == typed.strip().lower():
                return name
        raise UsageError(f"{setting} takes a zone's name such as Europe/Oslo or UTC, not {typed!r}.") from None


def to_utc(time: datetime, zone: str) -> datetime:
    """A time that states its own offset keeps it. Of an hour that the clocks repeat, the first is taken."""
    return time.replace(tzinfo=time.tzinfo or ZoneInfo(zone)).astimezone(UTC).replace(tzinfo=None)


def to_local(time: datetime, zone: str) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def local_text(time: datetime, zone: str) -> str:
    """To the minute, unless the time has seconds."""
    return to_local(time, zone).isoformat(" ", "seconds" if time.second else "minutes")
