"""Takes out the error messages that sacct or nvidia-smi printed into its own output."""

import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from gputrace.ingest.rows import Reject, Rows
from gputrace.ingest.text.blocks import Lines


class Messages:
    """Turns such lines into blank ones, and keeps them as rejects that do not count toward --max-rejects."""

    def __init__(self, program: str, *beginnings: bytes) -> None:
        self.reason, self.beginnings = f"the line is a message from {program}", beginnings
        self.pattern = re.compile(rb"(?m)^(?:%b).*" % b"|".join(map(re.escape, beginnings)))
        self.rejects: list[Reject] = []

    def taken_from(self, blocks: Iterable[Lines], after_line: int = 0) -> Iterator[Lines]:
        for first_line, count, data in blocks:
            if any(beginning in data for beginning in self.beginnings):
                line, counted = first_line, 0
                for match in self.pattern.finditer(data):
                    line, counted = line + data.count(b"\n", counted, match.start()), match.start()
                    if line > after_line:
                        self.rejects.append(Reject(line, self.reason, match[0].decode(), True))
                data = self.pattern.sub(b"", data)
            yield first_line, count, data

    def as_rows(self, label: str) -> Rows:
        return Rows(label, pa.table({}), len(self.rejects), self.rejects)


def from_first_text(blocks: Iterable[Lines]) -> Iterator[Lines]:
    """Skip the blank lines at the start. If every line is blank, yield nothing."""
    rest = iter(blocks)
    for first_line, count, data in rest:
        if text := data.lstrip():
            cut = data.rfind(b"\n", 0, len(data) - len(text)) + 1
            blank = data.count(b"\n", 0, cut)
            yield first_line + blank, count - blank, data[cut:]
            yield from rest
