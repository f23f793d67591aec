"""Single files out of a ZIP archive, on disk or on a server, without reading the rest of it."""

from __future__ import annotations

import io
import tempfile
import threading
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from gputrace.errors import GputraceError
from gputrace.files.origin import check_unpacked_size, reporting_damage, zip_files

if TYPE_CHECKING:
    from gputrace.files.remote import Remote

IN_MEMORY_BYTES = 128 << 20  # a larger member is unpacked into a nameless file
HEADER_BYTES = 256  # what a member's header usually takes, beside its name


@dataclass(frozen=True)
class Entry:
    """A member of an archive, or a plain file."""

    container: Path | Remote
    name: str
    size: int
    crc: int | None = None
    member: zipfile.ZipInfo | None = None
    copy: Path | None = None  # a download of the container, to read in its place

    @property
    def label(self) -> str:
        return f"{self.container.name}: {self.name}" if self.member else self.name

    @property
    def transfer_bytes(self) -> int:
        return self.member.compress_size if self.member and not isinstance(self.copy or self.container, Path) else 0


class Archives(ExitStack):
    """Opens entries. Each thread keeps its own handle on an archive, so several members can be read at once."""

    def __init__(self, scratch: Path | None = None) -> None:
        super().__init__()
        self.scratch = str(scratch) if scratch else None
        self._opened: dict[tuple[int, Path | Remote], tuple[zipfile.ZipFile, Any]] = {}

    def entries(self, container: Path | Remote, label: str) -> list[Entry]:
        with reporting_damage(label):
            archive, _ = self._archive(container)
        return [Entry(container, name, info.file_size, info.CRC, info) for name, info in zip_files(archive, label)]

    def open(self, entry: Entry, advance: Callable[[int], None] = lambda size: None) -> IO[bytes]:
        """A seekable file, which the caller closes. A member's CRC has been checked."""
        if entry.member is None:
            return Path(str(entry.container)).open("rb")
        check_unpacked_size(entry.label, entry.size, entry.member.compress_size)
        copy = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=self.scratch)  # noqa: SIM115
        with reporting_damage(entry.label):
            archive, remote_file = self._archive(entry.copy or entry.container)
            if remote_file:
                header_end = entry.member.header_offset + len(entry.name) + HEADER_BYTES
                remote_file.read_ahead_to = header_end + entry.member.compress_size
            try:
                member = archive.open(entry.member)
            except NotImplementedError as error:
                raise GputraceError(f"{entry.label} cannot be unpacked ({error}). Unpack the archive first.") from error
            with member:
                while block := member.read(1 << 20):
                    advance(copy.write(block) * entry.transfer_bytes // entry.size)
        copy.seek(0)
        return copy

    def _archive(self, container: Path | Remote) -> tuple[zipfile.ZipFile, Any]:
        if (key := (threading.get_ident(), container)) not in self._opened:
            file: Any = container
            remote_file = None
            if not isinstance(container, Path):
                from gputrace.files.remote import RemoteFile, session

                remote_file = RemoteFile(container, self.enter_context(session()), needs_ranges=True)
                file = self.enter_context(io.BufferedReader(remote_file, HEADER_BYTES))
            self._opened[key] = self.enter_context(zipfile.ZipFile(file)), remote_file
        return self._opened[key]
