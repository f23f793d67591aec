"""The hours that a cluster's logs cover. Outside them a quiet hour is missing data, and no study counts it."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from duckdb import DuckDBPyConnection

from gputrace.progress import count_text
from gputrace.window import EPOCH, Window

_HOURS = """
select trace_hour, count(hour_start) > 0 as has_date, bool_or(is_covered) as is_covered
from marts.hourly_cluster_usage
where source = $source and ($cluster is null or lower(cluster) = lower($cluster))
group by trace_hour order by trace_hour
"""


@dataclass(frozen=True)
class Coverage:
    hours: np.ndarray  # each is a trace_hour, in order
    has_dates: bool
    is_known: bool  # false for a source that fills no hourly mart

    @classmethod
    def read(cls, connection: DuckDBPyConnection, source: str, cluster: str | None) -> "Coverage":
        """With no cluster, the hours in which any of the source's is covered."""
        found = connection.execute(_HOURS, {"source": source, "cluster": cluster}).fetchnumpy()
        hours = np.asarray(found["trace_hour"], np.int64)
        return cls(hours[np.asarray(found["is_covered"], bool)], bool(found["has_date"].any()), bool(len(hours)))

    @property
    def count(self) -> int | None:
        return len(self.hours) if self.is_known else None

    def within(self, window: Window) -> "Coverage":
        begins_inside = (self.hours * 3600 >= window.since_s) & (self.hours * 3600 < window.until_s)
        return Coverage(self.hours[begins_inside], self.has_dates, self.is_known)

    def includes(self, seconds: np.ndarray) -> np.ndarray:
        if not self.is_known:
            return np.ones(len(seconds), bool)
        return np.isin(seconds // 3600, self.hours)

    def stretches(self) -> list[Window]:
        """The unbroken periods."""
        if not self.is_known:
            return [Window()]
        runs = np.split(self.hours, np.flatnonzero(np.diff(self.hours) > 1) + 1)
        return [Window(float(run[0] * 3600), float(run[-1] * 3600 + 3600)) for run in runs if len(run)]

    def __str__(self) -> str:
        """Such as "2 hours, from 2026-01-05 10:00 to 2026-01-05 12:00"."""
        if not self.is_known:
            return "an unknown period"
        if not (stretches := self.stretches()):
            return "no whole hour"
        first, last = self._time(stretches[0].since_s), self._time(stretches[-1].until_s)
        text = f"{count_text(len(self.hours), 'hour')}, from {first} to {last}"
        if len(stretches) > 1:
            missing = int(self.hours[-1] - self.hours[0]) + 1 - len(self.hours)
            text += f". It lacks {count_text(missing, 'hour')} in between"
        return text

    def _time(self, seconds: float) -> str:
        if self.has_dates:
            return f"{EPOCH + timedelta(seconds=seconds):%Y-%m-%d %H:%M}"
        return f"day {seconds // 86400:.0f} {seconds % 86400 // 3600:02.0f}:00"
