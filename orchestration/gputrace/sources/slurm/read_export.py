"""An export in any of sacct's forms, as rows of text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

import pyarrow.compute as pc

from gputrace.errors import GputraceError, UsageError
from gputrace.files.origin import Member
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.blocks import Lines, line_blocks
from gputrace.ingest.text.values import Converter
from gputrace.sources.slurm import SOURCE, files
from gputrace.sources.slurm.held import SACCT
from gputrace.sources.slurm.read_fixed_width import as_parsable
from gputrace.sources.slurm.read_json import json_rows
from gputrace.sources.slurm.read_lines import SacctTable
from gputrace.sources.slurm.read_messages import Messages, from_first_text

MAX_CLUSTERS = 100
Finish = Callable[[Rows, set[str], Converter], Rows]  # also given the columns that the rows' header has
_JOB_ID = re.compile(rb"job[ _]?id")


class ExportFile:
    def __init__(self, member: Member, names: Sequence[str], after_line: int = 0) -> None:
        """`names` are the columns of lines that have no header above them. Lines up to `after_line` are skipped."""
        self.member, self.label, self.names, self.after_line = member, member.label, names, after_line
        self.columns = SOURCE.shipped_schema.tables[SACCT].file_columns
        self.messages = Messages("sacct", b"sacct: ", b"slurm_load_")
        self.lines: int | None = None  # how many there were, if the file is text
        self.open_line: int | None = None  # the last line, if it has no line end
        self.loose_lines: list[int] = []
        self.other_headers: list[int] = []  # the lines of headers whose columns differ from those above

    def rows(self, finish: Finish, threads: int = 1) -> Iterator[Rows]:
        columns = self.columns
        with self.member.open() as stream:
            if files.is_json(stream.peek(512)[:512]):  # type: ignore[attr-defined]
                present, converter = {column.name for column in columns}, Converter(self.label)
                yield from (finish(rows, present, converter) for rows in json_rows(stream, self.label, columns))
                return
            blocks = self._noted(line_blocks(stream, self.label, self._note_open_line))
            above = None
            for _, section in groupby(
                self._sections(self.messages.taken_from(blocks, self.after_line)), lambda s: s[0]
            ):
                lines = from_first_text(piece for _, piece in section)
                if (first := next(lines, None)) is None:
                    continue
                lines = as_parsable(chain([first], lines), self.label)
                table = SacctTable(lines, self.label, columns, self.names, self.after_line)
                self.other_headers += [first[0]] * (
                    above not in (None, table.header.places) and first[0] > self.after_line
                )
                above = table.header.places
                yield from table.finished(finish, threads)
                self.loose_lines += table.loose_lines

    def _note_open_line(self, line: int) -> None:
        self.open_line = line

    def _noted(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        """Counts the lines. A last line that is cut inside its cluster's name gets the name of the line above."""
        above = b""
        for first_line, count, data in blocks:
            self.lines = first_line + count - 1
            if self.lines == self.open_line:
                *_, before, last, _ = (b"\n" + above + data).rsplit(b"\n", 3)
                name, cut = before.rpartition(b"|")[2], last.rpartition(b"|")[2]
                if (
                    re.fullmatch(rb"[a-zA-Z][\w-]*", name)
                    and name.startswith(cut)
                    and last.count(b"|") == before.count(b"|")
                ):
                    data = data[:-1] + name[len(cut) :] + b"\n"
            above = data[data.rfind(b"\n", 0, -1) + 1 :]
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


def clusters_in(path: Path, names: Sequence[str], after_line: int = 0) -> list[str]:
    def checked(rows: Rows, present: set[str], _: Converter) -> Rows:
        if "stated_cluster" not in present:
            raise UsageError(f"{rows.file} has no Cluster column. Name its cluster, such as with --cluster ours.")
        return rows

    found: set[str] = set()
    for member in files.export_members(path, path.name, bool(names), []):
        for rows in ExportFile(member, names, after_line).rows(checked, 2):
            found.update(pc.unique(rows.table["stated_cluster"].drop_null()).to_pylist())
            if len(found) > MAX_CLUSTERS:
                raise GputraceError(f"{member.label} names more than the limit of {MAX_CLUSTERS} clusters.")
    return sorted(found)


def _header_starts(data: bytes) -> list[int]:
    starts = dict.fromkeys(data.rfind(b"\n", 0, match.start()) + 1 for match in _JOB_ID.finditer(data.lower()))
    lines = {start: data[start : data.index(b"\n", start)] for start in starts}
    # A job's command line may name the same columns, but a header has no time in it.
    return [
        start
        for start, line in lines.items()
        if files.names_sacct_columns(line) and not re.search(rb"\d:\d|\d{9}", line)
    ]
