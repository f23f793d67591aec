"""Telling exports and GPU logs from other files, without the readers' large imports."""

import re
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin

_LOG_NAME = re.compile(r"(\d+(?:[_+]\d+)?)-(.+?)\.(?:csv|tsv|txt|log)(?:\.gz)?", re.IGNORECASE)


def looks_like_export(member: origin.Member) -> bool:
    with member.open() as stream:
        return names_sacct_columns(stream.read(8192))


def names_sacct_columns(head: bytes) -> bool:
    """Whether one of a file's first lines is sacct's header, in UTF-8 or UTF-16."""
    lines = (set(re.findall(rb"[a-z]+", line)) for line in head.replace(b"\0", b"").lower().splitlines())
    return any(words & {b"jobid", b"jobidraw"} and len(words & {b"submit", b"start", b"state"}) > 1 for words in lines)


def exports_in(folder: Path) -> list[Path]:
    def is_export(file: Path) -> bool:
        try:
            return looks_like_export(origin.file_member(file))
        except GputraceError:  # a web page or a damaged file, which the reader explains if it was meant as an export
            return "sacct" in file.name.lower()

    return [file for file in origin.walk(folder) if is_export(file)]


def job_and_node(log: Path) -> tuple[str, str] | None:
    match = _LOG_NAME.fullmatch(log.name)
    return (match[1], match[2]) if match else None


def is_marked_synthetic(path: Path) -> bool:
    """Whether a generator's note lies in the folder, or beside the file."""
    notes = (path if path.is_dir() else path.parent).glob("[sS][yY][nN]*.txt")
    return any(origin.stem_of(note.name) == origin.SYNTHETIC_MARK for note in notes)
