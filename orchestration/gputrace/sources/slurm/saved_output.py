"""Reads the small outputs of scontrol, sshare and sacctmgr. It avoids slow imports, since planning reads them too."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.ingest.schema import Column
from gputrace.ingest.text.decoding import decoded
from gputrace.ingest.text.header import find_header

LARGEST_FILE_BYTES = 100_000_000  # about 100,000 nodes
_FREE_TEXT = re.compile(r"\s(?:Reason|Comment|Extra)=.*", re.IGNORECASE)
_SETTING = re.compile(r"(?<![^\s\"])(\w+)=([^\s\"]*)")


class SavedOutput:
    """`cure` is a sentence that says how to make the right file."""

    def __init__(self, path: Path, cure: str, label: str | None = None) -> None:
        self.label, self.cure, self.warnings = label or str(path), cure, list[str]()
        with origin.file_member(path).open() as stream:
            data = stream.read(LARGEST_FILE_BYTES + 1)
        if len(data) > LARGEST_FILE_BYTES:
            raise self.refusal(f"is over the limit of {LARGEST_FILE_BYTES // 10**6} MB")
        text = "".join(decoded([data], self.label))
        self.lines, self.has_open_end = text.splitlines(), not text.rstrip(" \t").endswith(("\n", "\r"))

    def refusal(self, problem: str, line: int | None = None) -> GputraceError:
        """Errors are logged in the home, so `problem` must not quote a user, an account or a QOS."""
        return GputraceError(f"{self.label}{f', line {line}:' if line else ''} {problem}. {self.cure}")

    def records(self, first: str) -> dict[int, dict[str, str]]:
        """Return scontrol's records by their first line, which begins with the setting `first`. Keys are lower case."""
        start = re.compile(rf"[\s\"]*{first}=", re.IGNORECASE)
        records: dict[int, dict[str, str]] = {}
        settings: dict[str, str] = {}
        for number, line in enumerate(self.lines, 1):
            if start.match(line):
                settings = records[number] = {}
            for name, value in _SETTING.findall(_FREE_TEXT.sub("", f" {line}")):
                settings.setdefault(name.lower(), value)
        if not records:
            raise self.refusal(f"has no line that begins with {first}=")
        return records

    def table(self, needed: Sequence[str], optional: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's line and its fields by column. Unlike in a TextTable, a field keeps its indentation."""
        if any(re.fullmatch(r"\s*-{3,}( +-{3,})+\s*", line) for line in self.lines):
            raise self.refusal("is in columns of a fixed width, which cut long names short")
        columns = [Column(name, "varchar", optional=name in optional) for name in (*needed, *optional)]
        try:
            header, _ = find_header("\n".join([*self.lines, ""]).encode(), columns, self.label)
        except GputraceError:
            raise self.refusal(f"has no header that names {', '.join(needed)}, once each") from None
        width = max(place for place, name in enumerate(header.names, 1) if name)
        for number, line in enumerate(self.lines[header.lines :], header.lines + 1):
            if not line.replace(header.separator, "").strip() or line.startswith("```"):
                continue
            try:
                fields = next(csv.reader([line], delimiter=header.separator))
            except csv.Error as error:
                raise self.refusal(f"the row cannot be read ({error})", number) from None
            if len(fields) < width or any(field.strip() for field in fields[width:]):
                cause = "cut short" if len(fields) < width else "damaged"
                raise self.refusal(f"the row is {cause}: it has {len(fields)} fields, not {width}", number)
            if [field.strip() for field in fields[:width]] != list(header.names[:width]):
                yield number, {name: fields[place] for name, place in header.places.items()}
