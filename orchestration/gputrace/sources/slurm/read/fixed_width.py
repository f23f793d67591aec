"""Rewrites sacct's default output as `--parsable2` lines. The dashes under the names give the columns' widths."""

import re
from collections.abc import Iterator
from itertools import chain

from gputrace.errors import GputraceError
from gputrace.ingest.text.blocks import Lines
from gputrace.ingest.text.decoding import BAD_BYTE
from gputrace.ingest.text.header import name_key
from gputrace.sources.slurm.read.names import CURE, NAMES

_DASHES = re.compile(rb"(?m)^[^|\n]*\n(-+(?: -+){3,}) *$")
_NEEDED = {name_key(name) for name in NAMES.values()} - {"reqtres", "qos", "state"}
_ONE_BYTE = re.compile(f"{BAD_BYTE}|.".encode())
SHIFTED = b"0|(a line that does not fit the columns)"
_CUT_STATES = (b"CANCELLED", b"OUT_OF_MEMORY", b"COMPLETED", b"PREEMPTED", b"SUSPENDED", b"NODE_FAIL", b"REQUEUED")


def as_parsable(blocks: Iterator[Lines], label: str) -> Iterator[Lines]:
    """Output in any other form passes through unchanged. Every line keeps its number."""
    first_line, count, data = next(blocks)
    if not (found := _DASHES.search(data, 0, 65536)):
        yield from chain([(first_line, count, data)], blocks)
        return
    widths = [slice(*run.span()) for run in re.finditer(rb"-+", found[1])]
    gaps = [slice(width.stop, width.stop + 1) for width in widths]
    header = found[0].partition(b"\n")[0]
    names = [name.decode(errors="replace").strip() for name in _cut(header, widths)]
    needed = _NEEDED - ({"jobid"} if "jobidraw" in map(name_key, names) else set())

    def parsable(number: int, line: bytes) -> bytes:
        if not line.strip(b"- `"):
            return b""
        fields = [field.strip().replace(b"|", b" ") for field in _cut(line, widths)]
        cut = [place for place, field in enumerate(fields) if field.endswith(b"+")]
        is_step = any(b"." in fields[place] for place, name in enumerate(names) if name_key(name).startswith("jobid"))
        if not is_step and (lost := [names[place] for place in cut if name_key(names[place]) in needed]):
            raise GputraceError(
                f"{label}, line {number}: sacct cut {' and '.join(lost)} short to fit the column. {CURE}"
            )
        for place in cut:
            kept = fields[place].rstrip(b"+")
            if name_key(names[place]) == "state":
                fields[place] = next((state for state in _CUT_STATES if state[: len(kept)] == kept[: len(state)]), kept)
            else:
                fields[place] = kept if is_step else b""
        # Text in a gap means that the columns have shifted. Such a line is rejected.
        is_shifted = any(gap.strip() for gap in _cut(line, gaps))
        return SHIFTED if is_shifted else b"|".join(fields)

    title_lines = data.count(b"\n", 0, found.start())
    for start, length, text in chain([(first_line + title_lines, count - title_lines, data[found.start() :])], blocks):
        yield start, length, b"".join(parsable(n, line) + b"\n" for n, line in enumerate(text.split(b"\n")[:-1], start))


def _cut(line: bytes, columns: list[slice]) -> list[bytes]:
    """sacct counts widths in bytes, so the mark that stands for a bad byte must count as one."""
    if line.isascii():
        return [line[column] for column in columns]
    pieces = _ONE_BYTE.findall(line)
    return [b"".join(pieces[column]) for column in columns]
