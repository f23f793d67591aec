"""One nvidia-smi log."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import pyarrow.compute as pc

from gputrace.files.origin import Member
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.text.blocks import line_blocks
from gputrace.ingest.text.table import Block, TextTable
from gputrace.ingest.text.values import Converter
from gputrace.sources.slurm.read_clock import Clock, LogClock
from gputrace.sources.slurm.read_fields import NO_TEXT, as_text, give_types, matches
from gputrace.sources.slurm.read_messages import Messages, from_first_text

UNITS = {"utilization_gpu": "%", "memory_used": "MiB", "power_draw": "W"}
UNMEASURED = r"^(\[.*\]|not supported|err!)$"
MESSAGES = (b"Unable to determine", b"No devices were found", b"NVIDIA-SMI has failed", b"Failed to initialize NVML")
LOST = re.compile(r"\[(GPU is lost|Unknown Error|GPU requires reset)\]")


class GpuLogTable(TextTable):
    def parse(self, block: Block) -> Rows:
        rows = super().parse(block)
        # The logger is killed when its job ends, often in the middle of a line. The job's next attempt appends there.
        rows.rejects = [
            reject._replace(is_known_defect=self._is_cut_short(block, reject.line or 0)) for reject in rows.rejects
        ]
        return rows

    def _is_cut_short(self, block: Block, line: int) -> bool:
        is_last = line == block.first_line + block.count - 1
        text = block.text_of(line)
        is_short = text.count(self.header.separator) + 1 < self.header.width
        return text[:1].isdigit() and ((is_last and is_short) or text.endswith(self.header.names[-1]))


def gpu_log_rows(member: Member, columns: Sequence[Column], clock: Clock) -> Iterator[Rows]:
    log_clock, messages = LogClock(clock), Messages("nvidia-smi", *MESSAGES)
    with member.open() as stream:
        lines = from_first_text(messages.taken_from(line_blocks(stream, member.label)))
        head = list(islice(lines, 2))
        text = b"".join(data[:1000] for _, _, data in head).strip()
        # A job that ends at once leaves nothing, or part of a header.
        if b"\n" in text or text[:1].isdigit():
            table = GpuLogTable(chain(head, lines), member.label, as_text(columns))
            yield from (_typed(rows, columns, table.converter, log_clock) for rows in table.read(lambda rows: rows))
    yield messages.as_rows(member.label)


def _typed(rows: Rows, columns: Sequence[Column], converter: Converter, log_clock: LogClock) -> Rows:
    for name, unit in UNITS.items():
        values = pc.replace_substring_regex(rows.table[name], rf"(?i)[\s\x{{a0}}\x{{202f}}]*{unit}$", "")
        rows.set(name, pc.if_else(matches(values, UNMEASURED), NO_TEXT, values))
    # With dashes, Arrow reads the whole column at once.
    times = rows.table["timestamp"]
    rows.set("timestamp", pc.replace_substring_regex(times, r"^(\d{4})/(\d\d)/(\d\d) ", r"\1-\2-\3 "))
    give_types(rows, columns, converter)
    rows.reject(pc.less(rows.table["index"], 0), "index is negative")
    rows.set("timestamp_utc", log_clock.to_utc(rows.table))
    rows.rejects = [r._replace(is_known_defect=True) if LOST.search(r.raw_text or "") else r for r in rows.rejects]
    return rows
