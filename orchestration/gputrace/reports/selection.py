"""The flags that narrow a report."""

from dataclasses import dataclass
from datetime import datetime

from gputrace.errors import UsageError
from gputrace.window import parse_time


@dataclass(frozen=True)
class Selection:
    source: str | None = None
    cluster: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def parse(cls, source: str | None, cluster: str | None, since: str | None, until: str | None) -> "Selection":
        first = None if since is None else parse_time(since, "--since")
        last = None if until is None else parse_time(until, "--until")
        if first and last and first >= last:
            raise UsageError("--since must come before --until.")
        return cls(source.strip().lower() if source else None, cluster.strip() if cluster else None, first, last)

    @property
    def has_period(self) -> bool:
        return bool(self.since or self.until)

    def __str__(self) -> str:
        """Such as "cluster ours, from 2026-01-01 00:00". Empty where nothing is narrowed."""
        since, until = (time and f"{time:%Y-%m-%d %H:%M}" for time in (self.since, self.until))
        parts = {"source": self.source, "cluster": self.cluster, "from": since, "before": until}
        return ", ".join(f"{word} {value}" for word, value in parts.items() if value)
