"""A reply that was saved to a file, in place of a server."""

from collections.abc import Iterator

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.ingest.prometheus.server import Selector, Series, parse_reply, within

LARGEST_FILE_BYTES = 200_000_000


class SavedReply:
    def __init__(self, path: str) -> None:
        with origin.file_member(origin.existing(path)).open() as stream:
            body = stream.read(LARGEST_FILE_BYTES + 1)
        if len(body) > LARGEST_FILE_BYTES:
            raise GputraceError(f"{path} is over the limit of {LARGEST_FILE_BYTES // 10**6} MB. Save shorter periods.")
        self.series, self.warnings = parse_reply(body, path)

    def close(self) -> None:
        self.series = []

    def period_s(self) -> tuple[int, int]:
        """From its first sample to just after its last."""
        first = min((int(one.times_ms[0]) for one in self.series), default=0)
        return first // 1000, max((int(one.times_ms[-1]) for one in self.series), default=0) // 1000 + 1

    def metric_names(self, since_s: int, until_s: int) -> list[str]:
        return sorted({one.labels.get("__name__", "") for one in self.series})

    def pages(
        self, selector: Selector, since_s: int, until_s: int, *, only_last: bool = False
    ) -> Iterator[list[Series]]:
        yield within([one for one in self.series if selector.selects(one.labels)], since_s, until_s)
