"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from gputrace.safe_text import printable

# Words that several findings share.
PARTIAL = " (partial)"  # follows the name of a source that is not loaded whole
READINGS = "GPU readings, which `--prometheus` or `--gpu-logs` loads for your own cluster"
MINUTES = "GPU readings by the minute, which `--prometheus` or `--gpu-logs` loads for your own cluster"
BUCKETS = ("<1 min", "1-10 min", "10-60 min", "1-6 h", "6-24 h", ">24 h")
RUN_TIME = "Run time of the job's last attempt"
SECONDS = {1.0: "1 s", 60.0: "1 min", 3600.0: "1 h", 86400.0: "1 d", 2592000.0: "30 d"}
NO_DATA = "no data"


class Over(float):
    """Seconds that are only a lower bound."""


def percent(value: float | None) -> str:
    """From 0-100. Nothing is rounded to none or to all."""
    if value is None:
        return NO_DATA
    if 0 < value < 0.1:
        return "under 0.1%"
    if 99.9 < value < 100 - 1e-9:
        return "over 99.9%"
    return f"{value:.1f}%" if 0 < value < 10 or 99 < value <= 99.9 else f"{value:,.0f}%"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NO_DATA
    for size, unit, from_s in ((86400, "days", 172_800), (3600, "h", 5400), (60, "min", 90)):
        if seconds >= from_s and isinstance(seconds, Over):  # rounding up would make it false
            return f"over {math.floor(10 * seconds / size) / 10:,g} {unit}"
        if seconds >= from_s:
            return f"{seconds / size:.1f} {unit}" if seconds < 9.95 * size else f"{seconds / size:,.0f} {unit}"
    return f"over {math.floor(seconds)} s" if isinstance(seconds, Over) else f"{seconds:.0f} s"


def dollars(value: float) -> str:
    return f"${value:,.0f}" if value >= 10 else f"${value:.2f}"


def compact(value: float) -> str:
    """For an axis."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"


def listed(parts: Iterable[str]) -> str:
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def cell(value: Any) -> str:
    """A value in a table."""
    if value is None:
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(float(value)) if isinstance(value, int | float | Decimal) else printable(str(value))


def measure_cell(column: str, value: Any) -> str:
    """A value in a finding's table, in the unit that its column's name ends in."""
    if value is None:
        return NO_DATA
    if column.endswith("_pct"):
        return percent(float(value))
    if column.endswith("_usd"):
        return dollars(value)
    return duration(value) if column.endswith("_s") else cell(value)
