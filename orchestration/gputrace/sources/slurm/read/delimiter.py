"""Rewrites the output of `sacct --delimiter` with sacct's usual separator, the bar."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from gputrace.ingest.text.blocks import Lines
from gputrace.ingest.text.header import SEARCHED_LINES, SEPARATORS
from gputrace.sources.slurm.files import names_sacct_columns

_HEADER = re.compile(rb"""\w+([^\w \n"']{1,8})\w+(?:\1\w+){3,}\1?""")
_AFTER_AN_ID = re.compile(rb"""\d[\w.+]*([^\w \n"']{2,8})""")


def with_bars(blocks: Iterator[Lines], names: Sequence[str]) -> Iterator[Lines]:
    """Lines with a usual separator pass unchanged. `names` are the columns of lines that have no header."""
    first = next(blocks)
    delimiter = _delimiter(first[2].split(b"\n", SEARCHED_LINES)[:SEARCHED_LINES], names)
    for line, count, data in chain([first], blocks):
        if delimiter:  # a bar that is already there is part of a job's name, which is not kept
            yield line, count, b"|".join(field.replace(b"|", b" ") for field in data.split(delimiter))
        else:
            yield line, count, data


def _delimiter(lines: list[bytes], names: Sequence[str]) -> bytes | None:
    if header := next(filter(names_sacct_columns, lines), None):
        found = _HEADER.fullmatch(header.strip())
        is_usual = not found or (len(found[1]) == 1 and found[1] in SEPARATORS.encode())
        return found[1] if found and not is_usual else None
    if names and (found := _AFTER_AN_ID.match(lines[0])):
        # The punctuation after the job id is the delimiter, repeated if empty fields follow.
        starts = (found[1][:length] for length in range(len(found[1]), 1, -1))
        return next((start for start in starts if lines[0].count(start) in (len(names) - 1, len(names))), None)
    return None
