"""Reads an export in any of sacct's forms as rows of text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import IO

import pyarrow.compute as pc

from gputrace.errors import GputraceError, UsageError
from gputrace.files.origin import Member
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.blocks import Lines, line_blocks
from gputrace.ingest.text.values import Converter
from gputrace.sources.slurm import SOURCE, files
from gputrace.sources.slurm.read.delimiter import with_bars
from gputrace.sources.slurm.read.fixed_width import as_parsable
from gputrace.sources.slurm.read.json import json_rows
from gputrace.sources.slurm.read.lines import SacctTable
from gputrace.sources.slurm.read.messages import Messages, from_first_text
from gputrace.sources.slurm.stored import SACCT

MAX_CLUSTERS = 100
Finish = Callable[[Rows, set[str], Converter], Rows]  # the set has the columns that are in the rows' header
_JOB_ID = re.compile(rb"job[ _]?id")


class ExportFile:
    def __init__(self, member: Member, names: Sequence[str], after_line: int = 0) -> None:
        """`names` are the columns of lines that have no header above them. Lines up to `after_line` are skipped."""
        self.member, self.label, self.names, self.after_line = member, member.label, names, after_line
        self.columns = SOURCE.schema.tables[SACCT].file_columns
        self.messages = Messages("sacct", b"sacct: ", b"slurm_load_")
        self.lines: int | None = None  # how many there were, if the file is text
        self.open_line: int | None = None  # the last line, if it has no line end
        self.section = 0  # counts the headers, each of which starts a further export
        self.section_line = 0  # where the section that is being read began
        self.free_columns: set[str] = set()
        self.loose_lines: list[int] = []
        self.other_headers: list[int] = []  # the lines of headers whose columns differ from those above

    def rows(self, finish: Finish, threads: int = 1) -> Iterator[Rows]:
        banner = files.text_above_json(files.head_of(self.member))
        with self.member.open() as stream:
            if banner is None:
                yield from self._text_rows(stream, finish, threads)
                return
            list(self.messages.taken_from([(1, banner.count(b"\n"), banner)]))
            self.section, present, converter = 1, {column.name for column in self.columns}, Converter(self.label)
            yield from (finish(rows, present, converter) for rows in json_rows(stream, self.label, self.columns))

    def _text_rows(self, stream: IO[bytes], finish: Finish, threads: int) -> Iterator[Rows]:
        blocks = self._counted(line_blocks(stream, self.label, self._note_open_line))
        above = None
        for _, section in groupby(self._sections(self.messages.taken_from(blocks, self.after_line)), lambda s: s[0]):
            lines = from_first_text(piece for _, piece in section)
            if (first := next(lines, None)) is None:
                continue
            lines = with_bars(as_parsable(chain([first], lines), self.label), self.names)
            table = SacctTable(lines, self.label, self.columns, self.names, self.after_line)
            if above not in (None, table.header.places) and first[0] > self.after_line:
                self.other_headers.append(first[0])
            above, self.section, self.section_line = table.header.places, self.section + 1, first[0]
            self.free_columns.update(table.header.names[place] for place in table.free)
            yield from table.finished(finish, threads)
            self.loose_lines += table.loose_lines

    def _note_open_line(self, line: int) -> None:
        self.open_line = line

    def _counted(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        for first_line, count, data in blocks:
            self.lines = first_line + count - 1
            yield first_line, count, data

    def _sections(self, blocks: Iterable[Lines]) -> Iterator[tuple[int, Lines]]:
        """Each header starts a section. Without --columns, a title above the first header stays with it."""
        number, is_first = 0, not self.names
        for line, count, data in blocks:
            done = 0
            for start in _header_starts(data):
                if not is_first:
                    lines = data.count(b"\n", done, start)
                    yield number, (line, lines, data[done:start])
                    number, line, count, done = number + 1, line + lines, count - lines, start
                is_first = False
            yield number, (line, count, data[done:])


def clusters_in(path: Path, names: Sequence[str], after_line: int = 0, known: Iterable[str] = ()) -> list[str]:
    """Return the names in the Cluster column after `after_line`, together with the `known` ones from before it."""

    def checked(rows: Rows, present: set[str], _: Converter) -> Rows:
        if "stated_cluster" not in present:
            raise UsageError(f"{rows.file} has no Cluster column. Name its cluster, such as with --cluster ours.")
        return rows

    found, may_be_cut = set(known), set()
    for member in files.export_members(path, path.name, bool(names), []):
        export = ExportFile(member, names, after_line)
        for rows in export.rows(checked, 2):
            clusters, is_open = rows.table["stated_cluster"], pc.equal(rows.table["line"], export.open_line or 0)
            may_be_cut.update(clusters.filter(is_open).drop_null().to_pylist())
            found.update(pc.unique(clusters.filter(pc.invert(is_open)).drop_null()).to_pylist())
            if len(found) > MAX_CLUSTERS:
                raise GputraceError(f"{member.label} names more than the limit of {MAX_CLUSTERS} clusters.")
    # A last line may be cut short inside its cluster's name. Such a fragment is not a new cluster.
    return sorted(found | {name for name in may_be_cut if not any(other.startswith(name) for other in found)})


def _header_starts(data: bytes) -> list[int]:
    starts = dict.fromkeys(data.rfind(b"\n", 0, match.start()) + 1 for match in _JOB_ID.finditer(data.lower()))
    lines = {start: data[start : data.index(b"\n", start)] for start in starts}
    # A job's command line may name the same columns, but a header has no time in it.
    return [
        start
        for start, line in lines.items()
        if files.names_sacct_columns(line) and not re.search(rb"\d:\d|\d{9}", line)
    ]
