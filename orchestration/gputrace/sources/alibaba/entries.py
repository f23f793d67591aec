"""Single files out of a ZIP archive, on disk or on a server, without reading the rest of it."""

from __future__ import annotations

import io
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from gputrace.errors import GputraceError
from gputrace.ingest.origin import damage_named, is_litter, refuse_oversize
from gputrace.ingest.parallel import ordered_map

if TYPE_CHECKING:
    from gputrace.ingest.download import Remote

PIECE_BYTES = 8 << 20
LOCAL_HEADER = struct.Struct("<4s22xHH")  # signature, and the lengths of the name and the extra field
ReadRange = Callable[[int, int], bytes]


@dataclass(frozen=True)
class Entry:
    """A member of an archive, or a plain file, which has no offset."""

    container: Path | Remote
    name: str
    size: int
    crc: int | None = None
    offset: int | None = None
    packed_size: int = 0
    method: int = zipfile.ZIP_STORED

    @property
    def label(self) -> str:
        return self.name if self.offset is None else f"{self.container.name}: {self.name}"

    @property
    def transfer_bytes(self) -> int:
        return 0 if isinstance(self.container, Path) else self.packed_size


def zip_entries(container: Path | Remote, label: str) -> list[Entry]:
    size = container.stat().st_size if isinstance(container, Path) else container.size or 0
    with damage_named(label), _ranges(container) as read, zipfile.ZipFile(_Window(read, 0, size)) as archive:
        members = archive.infolist()
    entries = []
    for member in members:
        name = member.filename.replace("\\", "/")
        if not member.is_dir() and not is_litter(name):
            method = -1 if member.flag_bits & 1 else member.compress_type
            place = member.header_offset, member.compress_size, method
            entries.append(Entry(container, name, member.file_size, member.CRC, *place))
    return entries


def open_entry(
    entry: Entry, scratch: Path | None, connections: int = 1, advance: Callable[[int], None] = lambda size: None
) -> IO[bytes]:
    """A seekable file whose CRC was checked. A remote or deflated member becomes a nameless file in `scratch`."""
    if entry.offset is None:
        return Path(str(entry.container)).open("rb")
    if entry.method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise GputraceError(f"{entry.label} is encrypted, or neither stored nor deflated. Unpack the archive first.")
    refuse_oversize(entry.label, entry.size, entry.packed_size)
    is_local = isinstance(entry.container, Path)
    with damage_named(entry.label), _ranges(entry.container) as read:
        start = _data_start(read, entry.offset)
        end = start + entry.packed_size

        def piece(first: int) -> bytes:
            data = read(first, min(first + PIECE_BYTES, end))
            advance(len(data))
            return data

        def unpack(write: Callable[[bytes], Any]) -> None:
            pieces = ordered_map(piece, range(start, end, PIECE_BYTES), 1 if is_local else connections)
            _copy_checked(entry, pieces if entry.method == zipfile.ZIP_STORED else _inflated(pieces), write)

        if is_local and entry.method == zipfile.ZIP_STORED:
            unpack(len)
            return cast("IO[bytes]", _Window(read, start, entry.size))
        copy = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115 (the caller closes it)
        try:
            unpack(copy.write)
        except zipfile.BadZipFile:
            if is_local:
                raise
            # The bytes may have been spoilt on the way.
            copy.seek(0)
            unpack(copy.write)
        copy.seek(0)
        return copy


def crc_of(path: Path) -> str:
    """As a ZIP directory has it, so that an archive and its unpacked folder are the same input."""
    crc = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            crc = zlib.crc32(piece, crc)
    return str(crc)


def _data_start(read: ReadRange, offset: int) -> int:
    header = read(offset, offset + LOCAL_HEADER.size) if offset >= 0 else b""
    if len(header) < LOCAL_HEADER.size or not header.startswith(b"PK\x03\x04"):
        raise zipfile.BadZipFile("the member is not where the directory says")
    return offset + LOCAL_HEADER.size + sum(LOCAL_HEADER.unpack(header)[1:])


def _copy_checked(entry: Entry, pieces: Iterable[bytes], write: Callable[[bytes], Any]) -> None:
    from isal import isal_zlib

    crc = size = 0
    for piece in pieces:
        crc, size = isal_zlib.crc32(piece, crc), size + len(piece)
        if size > entry.size:
            raise zipfile.BadZipFile("it is longer than the directory says")
        write(piece)
    if (crc, size) != (entry.crc, entry.size):
        raise zipfile.BadZipFile("its CRC checksum is wrong")


def _inflated(pieces: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    for piece in pieces:
        while piece and not inflater.eof:
            yield inflater.decompress(piece, PIECE_BYTES)
            piece = inflater.unconsumed_tail
    yield inflater.flush()


@contextmanager
def _ranges(container: Path | Remote) -> Iterator[ReadRange]:
    if isinstance(container, Path):
        yield partial(_read_local, container)
    else:
        from gputrace.sources.alibaba.ranges import remote_ranges

        with remote_ranges(container) as read:
            yield read


def _read_local(path: Path, start: int, end: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(end - start)


class _Window(io.RawIOBase):
    """A stretch of bytes as a file. It has no buffer, so it asks for nothing that its reader does not."""

    def __init__(self, read_range: ReadRange, start: int, size: int) -> None:
        self.read_range, self.start, self.size, self.position = read_range, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        self.position = position
        return position

    def read(self, size: int | None = -1) -> bytes:
        end = self.size if size is None or size < 0 else min(self.position + size, self.size)
        data = self.read_range(self.start + self.position, self.start + end) if end > self.position else b""
        self.position += len(data)
        return data
