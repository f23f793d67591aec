"""Dates and times in the spellings that are unambiguous."""

import re
import unicodedata
from datetime import UTC, date, datetime

import dateutil.parser

YEARS = range(1990, 2100)
STATED_OFFSET = r"(\d ?(z|utc|gmt)|:\d\d([.,]\d+)? ?([ap]m ?)?[-+]\d\d(:?\d\d)?)$"  # how such a time ends
# dateutil makes a date of almost anything, so only three parts of a date, then perhaps a time, are given to it.
_SHAPE = re.compile(
    r"(\d{1,4}|[a-z]{3,9})([-/. ]+)(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4})"
    r"(?:[T ,_-]+(\d{1,2}:\d\d[\d:.,]*(?: ?[ap]m)?))? ?(z|utc|gmt|\+00(?::?00)?|(?(5)[-+]\d\d(?::?\d\d)?))?",
    re.IGNORECASE,
)


class AmbiguousDate(Exception):
    """Day and month could be either way round."""


def shows_day_first(text: str) -> bool | None:
    """What a date such as 31/01/2024 or 1/31/2024 proves about its file, if anything."""
    match = re.match(r"(\d{1,2})[-/](\d{1,2})[-/]\d{4}", text)
    if not match or (int(match[1]) > 12) == (int(match[2]) > 12):
        return None
    return int(match[1]) > 12


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """The time as printed, or in UTC if it states an offset.

    Raises ValueError with the reason, or AmbiguousDate where `day_first` is needed and unknown.
    """
    time = _parse(text, day_first)
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def parse_date(text: str, day_first: bool | None = None) -> date:
    """The day as printed, whatever time and offset follow it."""
    return _parse(text, day_first).date()


def _parse(text: str, day_first: bool | None) -> datetime:
    match = _SHAPE.fullmatch(unicodedata.normalize("NFKC", text))  # spreadsheets write no-break spaces
    if not match:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            raise ValueError("looks like a spreadsheet's serial number; save dates as YYYY-MM-DD HH:MM:SS")
        raise ValueError("is not a date; write it as YYYY-MM-DD HH:MM:SS")
    first, mark, second, third, clock, offset = match.groups()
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
    if int(year) not in YEARS:
        raise ValueError(f"is outside the years {YEARS[0]} to {YEARS[-1]}")
    try:
        time = dateutil.parser.parse(f"{year}-{month}-{day} {clock or '0:00'}{(offset or '').upper()}")
        if time.day != int(day):  # dateutil swaps day and month where that makes them fit
            raise ValueError
    except (ValueError, ArithmeticError):  # dateutil raises the second for a number with dozens of digits
        raise ValueError("is not a date of the calendar") from None
    return time
