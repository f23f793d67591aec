"""Dates and times in the spellings that are unambiguous."""

import re
import unicodedata
from datetime import datetime

YEARS = range(1990, 2100)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r"(?:[T ,_-]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)?)? ?(?:z|utc|gmt|\+00(?::?00)?)?"
_DATE = r"(\d{1,4}|[a-z]{3,9})([-/. ]+)(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4})"
_PATTERN = re.compile(_DATE + _CLOCK, re.IGNORECASE)


class AmbiguousDate(Exception):
    """Day and month could be either way round."""


def shows_day_first(text: str) -> bool | None:
    """What a date such as 31/01/2024 or 1/31/2024 proves about its file, if anything."""
    match = re.match(r"(\d{1,2})[-/](\d{1,2})[-/]\d{4}", text)
    if not match or (int(match[1]) > 12) == (int(match[2]) > 12):
        return None
    return int(match[1]) > 12


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """Raises ValueError with the reason, or AmbiguousDate where `day_first` is needed and unknown."""
    match = _PATTERN.fullmatch(unicodedata.normalize("NFKC", text))  # spreadsheets write no-break spaces
    if not match:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            raise ValueError("looks like a spreadsheet's serial number; save dates as YYYY-MM-DD HH:MM:SS")
        raise ValueError("is not a date; write it as YYYY-MM-DD HH:MM:SS")
    first, mark, second, third, hours, minutes, seconds, fraction, half = match.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif len(third) != 4:
        raise ValueError("has no four-digit year; write it as YYYY-MM-DD HH:MM:SS")
    elif first.isalpha():
        year, month, day = third, first, second
    elif second.isalpha() or mark == "." or day_first or int(first) == int(second):
        year, month, day = third, second, first
    elif day_first is None:
        raise AmbiguousDate(text)
    else:
        year, month, day = third, first, second
    hour = int(hours or 0)
    if half:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    try:
        month_number = MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month)
        microseconds = int((fraction or "0").ljust(6, "0")[:6])
        time = datetime(int(year), month_number, int(day), hour, int(minutes or 0), int(seconds or 0), microseconds)
    except ValueError:
        raise ValueError("is not a date of the calendar") from None
    if time.year not in YEARS:
        raise ValueError(f"is outside the years {YEARS[0]} to {YEARS[-1]}")
    return time
