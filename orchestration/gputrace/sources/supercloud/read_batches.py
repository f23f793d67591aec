"""A shard's files as evenly sized batches of lines.

A large file fills many batches and many small files share one, so both are parsed in parallel at the same cost.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.files.origin import Member
from gputrace.ingest.rows import Reject, Rows
from gputrace.ingest.schema import RawTable
from gputrace.ingest.text.decoding import decoded
from gputrace.ingest.text.table import Block, TextTable
from gputrace.sources.supercloud.files import File

BATCH_BYTES = 2 << 20
BATCH_FILES = 500
CUT_SHORT = "the file's last line is cut short"
HEADER_BYTES = 512

Limits = dict[str, tuple[int, int, str]]  # by column: the least value, the first too large, and what it should be


class Piece(NamedTuple):
    file_number: int
    text: TextTable
    block: Block
    cut_line: Reject | None = None


@dataclass
class Batch:
    """Pieces of one table, in their files' order."""

    table: str
    pieces: list[Piece] = field(default_factory=list)
    size: int = 0


class Batcher:
    def __init__(self, tables: dict[str, RawTable], advance: Callable[[int], None]) -> None:
        self.columns = {name: table.file_columns for name, table in tables.items()}
        self.advance = advance
        self.empty_files: list[str] = []

    def batches(self, files: Iterable[tuple[File, Member]]) -> Iterator[Batch]:
        filling: dict[str, Batch] = {}
        for number, (file, member) in enumerate(files):
            table, uncounted = str(file.table), file.size
            for piece in self.pieces(number, table, member):
                batch = filling.setdefault(table, Batch(table))
                batch.pieces.append(piece)
                batch.size += len(piece.block.data)
                self.advance(step := min(uncounted, len(piece.block.data)))
                uncounted -= step
                if batch.size >= BATCH_BYTES or len(batch.pieces) >= BATCH_FILES:
                    yield filling.pop(table)
            self.advance(uncounted)
        yield from filling.values()

    def pieces(self, number: int, table: str, member: Member) -> Generator[Piece, None, None]:
        with member.open() as stream:
            head = stream.peek(HEADER_BYTES)  # type: ignore[attr-defined]
            try:
                text = TextTable(stream, member.label, self.columns[table])
            except GputraceError:
                if member.size >= HEADER_BYTES or not _is_less_than_a_header(next(decoded([head], member.label))):
                    raise
                self.empty_files.append(member.label)
                return
            blocks = text.blocks()
            last = next(blocks)
            for block in blocks:
                yield Piece(number, text, last)
                last = block
        yield Piece(number, text, *_without_cut_line(last, text))


def parse_batch(batch: Batch, limits: Limits) -> list[Rows]:
    """The rows, in order and with their `file_number`. Only a batch with a flaw is parsed file by file."""
    by_header = groupby(batch.pieces, lambda piece: piece.text.header)
    parsed = [rows for _, alike in by_header for rows in _parse_alike(list(alike), limits)]
    nothing = parsed[0].table.slice(0, 0)
    return parsed + [Rows(p.text.label, nothing, 1, [p.cut_line]) for p in batch.pieces if p.cut_line]


def _parse_alike(pieces: list[Piece], limits: Limits) -> list[Rows]:
    text, counts = pieces[0].text, [piece.block.count for piece in pieces]
    if len(pieces) > 1:
        table = text.parse_if_clean(Block(0, sum(counts), b"".join(piece.block.data for piece in pieces)))
        if table is None or not all(_is_within(table[column], *limit[:2]) for column, limit in limits.items()):
            return [rows for piece in pieces for rows in _parse_alike([piece], limits)]
        rows = Rows(text.label, table, sum(counts))
    else:
        rows = text.parse(pieces[0].block)
        for column, (low, high, meaning) in limits.items():
            if not _is_within(values := rows.table[column], low, high):
                rows.reject(pc.or_(pc.less(values, low), pc.greater_equal(values, high)), f"{column} is not {meaning}")
        counts = [rows.table.num_rows]
    numbers = np.repeat(np.array([piece.file_number for piece in pieces], np.int32), counts)
    rows.table = rows.table.select([column.name for column in text.columns])
    rows.set("file_number", pa.array(numbers))
    return [rows]


def _is_within(values: pa.ChunkedArray, low: int, high: int) -> bool:
    numbers = values.to_numpy()
    return not len(numbers) or bool(low <= numbers.min() and numbers.max() < high)


def _without_cut_line(block: Block, text: TextTable) -> tuple[Block, Reject | None]:
    """A collector that is killed leaves half a line. Taking it off keeps the rest of the block on the fast path."""
    start = block.data.rfind(b"\n", 0, -1) + 1
    line, separator = block.data[start:-1].decode(), text.header.separator
    if not line.strip(f" \t`{separator}") or not any(text.header.names[line.count(separator) + 1 :]):
        return block, None
    reject = Reject(block.first_line + block.count - 1, CUT_SHORT, line, is_known_defect=True)
    return Block(block.first_line, block.count - 1, block.data[:start]), reject


def _is_less_than_a_header(head: str) -> bool:
    start = head.strip(" \t\r\n\0").lower()
    return "\n" not in start and any(start[: len(first)] == first[: len(start)] for first in ("timestamp,", "step,"))
