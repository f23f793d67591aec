"""A delimited file as typed rows with line numbers.

Arrow parses a clean block in one go. A block with anything unusual in it is split again line by line, which is
slower and names each bad row. Both ways give the same values.
"""

import csv
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from typing import IO, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gputrace.files.origin import Member
from gputrace.ingest.rows import Reject, Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.text.blocks import QUOTED_LINES, Lines, line_blocks
from gputrace.ingest.text.header import Header, find_header, has_header, header_of_order, name_key
from gputrace.ingest.text.values import NULL_WORDS, Converter, is_plain, null_where
from gputrace.parallel import ordered_map

Result = TypeVar("Result")


class Block:
    """Whole lines of a file."""

    def __init__(self, first_line: int, count: int, data: bytes) -> None:
        self.first_line, self.count, self.data = first_line, count, data

    @cached_property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    @property
    def line_numbers(self) -> pa.Array:
        return pa.array(np.arange(self.first_line, self.first_line + self.count))

    def text_of(self, line: int) -> str:
        """One line, without decoding the rest of a block that has a few bad rows."""
        index = line - self.first_line
        return self.data[self.line_ends[index - 1] + 1 if index else 0 : self.line_ends[index]].decode()

    @cached_property
    def line_ends(self) -> np.ndarray:
        return np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n"))


class TextTable:
    """Reads the header when made. Subclasses change how a block is split into fields."""

    def __init__(self, stream: IO[bytes] | Iterable[Lines], label: str, columns: Sequence[Column]) -> None:
        self.label = label
        self._blocks = line_blocks(cast(IO[bytes], stream), label) if hasattr(stream, "read") else iter(stream)
        first_line, count, data = next(self._blocks, (1, 0, b""))
        self.columns = columns
        self.header, rest = self.find_header(data, columns)
        self.converter = Converter(label, self.header.separator)
        self._first = Block(first_line + self.header.lines, count - self.header.lines, rest)

    def find_header(self, data: bytes, columns: Sequence[Column]) -> tuple[Header, bytes]:
        return find_header(data, columns, self.label)

    def read(self, finish: Callable[[Rows], Result], threads: int = 1) -> Iterator[Result]:
        """Each block's rows, in order, after `finish` has worked on them on the parsing thread."""
        # The first block goes alone: what it proves about dates and decimals holds for the rest.
        blocks = self.blocks()
        yield finish(self.parse(next(blocks)))
        yield from ordered_map(lambda block: finish(self.parse(block)), blocks, threads)

    def blocks(self) -> Iterator[Block]:
        """The lines below the header, unparsed. The first block may be empty."""
        yield self._first
        yield from itertools.starmap(Block, self._blocks)

    def parse(self, block: Block) -> Rows:
        if (table := self.parse_if_clean(block)) is not None:
            return Rows(self.label, table, block.count, raw_text=block.text_of)
        return self.parse_by_line(block)

    def parse_if_clean(self, block: Block) -> pa.Table | None:
        if not (block.count and block.data.isascii()) or b"\0" in block.data:
            return None
        try:
            return self.parse_clean(block)
        except pa.ArrowInvalid:
            return None

    def parse_clean(self, block: Block) -> pa.Table | None:
        """The block as a table, or None unless every line is one good row."""
        fields = {str(self.header.places[c.name]): c for c in self.columns if c.name in self.header.places}
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(block.data),
            pyarrow.csv.ReadOptions(
                column_names=[str(place) for place in range(self.header.width)],
                use_threads=False,
                block_size=len(block.data) + 1,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.header.separator),
            pyarrow.csv.ConvertOptions(
                column_types={place: column.arrow_type for place, column in fields.items()},
                include_columns=list(fields),
                null_values=NULL_WORDS,
                check_utf8=False,
            ),
        )
        # Looking for one byte is far quicker than for three, and most blocks have no quote at all.
        has_spaced_quote = b'"' in block.data and f'{self.header.separator} "'.encode() in block.data
        if parsed.num_rows != block.count or has_spaced_quote:
            return None
        columns = {"line": block.line_numbers}
        for place, column in fields.items():
            values = parsed[place].combine_chunks()
            if column.data_type == "varchar":
                values = pc.ascii_trim_whitespace(values)
                if not pc.min(pc.binary_length(values)).as_py():
                    values = null_where(values, [""])
                # A repeated header would pass for a row where every column is text.
                if pc.any(pc.equal(values, self.header.names[int(place)])).as_py():
                    return None
            if not is_plain(values, column):
                return None
            columns[column.name] = values
        values = [columns[column.name] for column in fields.values()]
        # A line of bare separators is no row.
        if all(v.null_count for v in values) and pc.any(reduce(pc.and_, map(pc.is_null, values))).as_py():
            return None
        return self._with_absent_columns(pa.table(columns))

    def parse_by_line(self, block: Block) -> Rows:
        numbers, records, rejects = [], [], []
        for line, fields in self.records(block):
            if self._is_no_row(fields):
                continue
            if reason := self.shape_problem(fields):
                rejects.append(Reject(line, reason, block.text_of(line)))
            else:
                numbers.append(line)
                records.append(fields)
        values, reasons = self.convert(records)
        table = self._with_absent_columns(pa.table({"line": pa.array(numbers, pa.int64()), **values}))
        rows = Rows(self.label, table, len(records) + len(rejects), rejects, block.text_of)
        rows.reject_at(reasons)
        rows.note_bad_bytes()
        return rows

    def records(self, block: Block) -> Iterator[tuple[int, list[str]]]:
        """Each record's first line and its fields."""
        lines, separator, index = block.lines, self.header.separator, 0
        while index < len(lines):
            fields, used = lines[index].split(separator), 1
            if '"' in lines[index]:
                quoted = (line + "\n" for line in lines[index : index + QUOTED_LINES])
                reader = csv.reader(quoted, delimiter=separator, skipinitialspace=True, strict=True)
                try:
                    unquoted = next(reader)
                    # A stray quote must not swallow the rows below it.
                    if reader.line_num == 1 or not self.shape_problem(unquoted):
                        fields, used = unquoted, reader.line_num
                except csv.Error:
                    pass
            yield block.first_line + index, fields
            index += used

    def shape_problem(self, fields: list[str]) -> str | None:
        """Why these fields cannot be a row. Empty fields beyond the named columns do no harm."""
        names = self.header.names
        if any(names[len(fields) :]) or any(field.strip() for field in fields[len(names) :]):
            expected = f"the header has {len(names)}" if self.header.lines else f"{len(names)} are expected"
            return f"the row has {len(fields)} fields where {expected}"
        return None

    def convert(self, records: list[list[str]]) -> tuple[dict[str, pa.Array], dict[int, str]]:
        """The typed columns, and the reason for each record that has a bad value."""
        places = self.header.places
        texts = {
            c: pa.array([r[places[c.name]] for r in records], pa.string()) for c in self.columns if c.name in places
        }
        for column, column_texts in texts.items():
            self.converter.learn(column_texts, column)
        values: dict[str, pa.Array] = {}
        reasons: dict[int, str] = {}
        for column, column_texts in texts.items():
            values[column.name], bad = self.converter.convert(column_texts, column)
            reasons = bad | reasons
        return values, reasons

    def _is_no_row(self, fields: list[str]) -> bool:
        """Blank lines, code fences and repeated headers."""
        first = fields[0].strip() if fields else ""
        if (not first or first.startswith("```")) and not any(field.strip() for field in fields[1:]):
            return True
        if first.lstrip("\ufeff").casefold() != self.header.names[0].casefold():
            return False
        return [name_key(field) for field in fields] == [name_key(name) for name in self.header.names]

    def _with_absent_columns(self, table: pa.Table) -> pa.Table:
        for column in self.columns:
            if column.name not in table.column_names:
                table = table.append_column(column.name, pa.nulls(table.num_rows, column.arrow_type))
        return table


class HeaderlessTable(TextTable):
    """Its fields come in the order of the declared columns."""

    def find_header(self, data: bytes, columns: Sequence[Column]) -> tuple[Header, bytes]:
        if not data.strip() or has_header(data, columns):  # people add one, to open the file in a spreadsheet
            return find_header(data, columns, self.label)
        return header_of_order(data, [column.name for column in columns], columns, self.label)


def table_rows(
    member: Member,
    columns: Sequence[Column],
    threads: int = 1,
    finish: Callable[[Rows], Rows] = lambda rows: rows,
    reader: type[TextTable] = TextTable,
) -> Iterator[Rows]:
    with member.open() as stream:
        yield from reader(stream, member.label, columns).read(finish, threads)
