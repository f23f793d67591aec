"""The flags that narrow a report."""

from gputrace.window import Window, parse_period


class Selection:
    def __init__(
        self, source: str | None = None, cluster: str | None = None, since: str | None = None, until: str | None = None
    ) -> None:
        self.source = source.strip().lower() if source else None
        self.cluster = cluster.strip() if cluster else None
        self.since, self.until = parse_period(since, until)
        self.window = Window.parse(since, until)
        self.has_period = bool(self.since or self.until)

    def __str__(self) -> str:
        """Such as "cluster ours, from 2026-01-01 00:00". Empty where nothing is narrowed."""
        since, until = (time and f"{time:%Y-%m-%d %H:%M}" for time in (self.since, self.until))
        parts = {"source": self.source, "cluster": self.cluster, "from": since, "before": until}
        return ", ".join(f"{word} {value}" for word, value in parts.items() if value)
