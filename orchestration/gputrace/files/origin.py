"""The files inside a folder, a ZIP or tar archive, or a lone file, as streams."""

import bz2
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath
from typing import IO, Any

from isal import igzip, isal_zlib

from gputrace.errors import GputraceError
from gputrace.files.limits import MAX_MEMBER_BYTES, MAX_UNPACK_RATIO, UNPACK_FLOOR_BYTES
from gputrace.progress import size_text

GZIP = b"\x1f\x8b"
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
SYNTHETIC_MARK = "synthetic"  # the stem of a note that the generators put beside their files
XZ = b"\xfd7zXZ"
BZIP2 = re.compile(rb"BZh[1-9]1AY&SY")
OTHER_FORMATS = {b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7-Zip"}
DAMAGE: Any = (EOFError, tarfile.TarError, zipfile.BadZipFile, BadGzipFile, zlib.error, isal_zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Member:
    """One file of an origin. Its name labels rows and messages, and never chooses where anything is written."""

    name: str  # a POSIX path; inside a folder it starts with the folder's own name
    size: int
    opener: Callable[[], IO[bytes]]
    container: str = ""  # the archive's file name

    @property
    def label(self) -> str:
        return f"{self.container}: {self.name}" if self.container else self.name

    @property
    def stem(self) -> str:
        return stem_of(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The member's bytes, unpacked if they are gzip, xz or bzip2, with damage reported by name."""
        with reporting_damage(self.label), self.opener() as raw:
            stream: Any = raw if hasattr(raw, "peek") else io.BufferedReader(raw)  # type: ignore[type-var]
            if (plain := _decompressed(stream)) is not stream:
                stream = io.BufferedReader(_Capped(plain, self.label, self.size))
            check_file_type(stream.peek(512)[:512], self.label)
            yield stream


def stem_of(name: str) -> str:
    """A file's name in lower case, without folders or the extensions that people add."""
    stem = PurePosixPath(name).name.lower().removesuffix(".gz").removesuffix(".xz").removesuffix(".bz2")
    return stem.rpartition(".")[0] if stem.endswith((".csv", ".tsv", ".txt", ".json", ".log")) else stem


def packed_stem_of(name: str) -> str:
    """The same for a table and for an archive that holds just that table."""
    return stem_of(re.sub(r"(?i)\.(tar|tar\.gz|tgz)$", "", name))


def is_os_metadata(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return not parts or "__MACOSX" in parts or parts[-1].startswith((".", "~$"))


def existing(origin: str) -> Path:
    path = Path(origin)
    if not path.exists():
        raise GputraceError(f"{path} does not exist. Check the path given to --from.")
    if not (path.is_file() or path.is_dir()):
        raise GputraceError(f"{path} is not a regular file. Save the data to a file first.")
    return path


def walk(folder: Path) -> list[Path]:
    """The files under a folder, in order, without hidden ones and without what a gputrace home wrote."""
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        skipped = {"__MACOSX", "lake", "samples", "dagster"} if "home.json" in files else {"__MACOSX"}
        folders[:] = [name for name in folders if not name.startswith(".") and name not in skipped]
        found += [Path(parent, name) for name in files if not is_os_metadata(name)]
    return sorted(path for path in found if path.is_file())


def file_member(path: Path, name: str | None = None) -> Member:
    return Member(name or f"{path.parent.name}/{path.name}", path.stat().st_size, lambda: path.open("rb"))


def kind_of(path: Path) -> str:
    """`folder`, `zip`, `tar` or `file`, by content: people rename archives."""
    if path.is_dir():
        return "folder"
    with file_member(path, path.name).open() as stream:
        head = stream.read(512)
    if head.startswith(b"PK"):
        return "zip"
    return "tar" if head[257:262] == b"ustar" else "file"


def members(path: Path, label: str | None = None) -> Iterator[Member]:
    """Every file of an origin. A tar archive is one stream: open each member before asking for the next."""
    kind, label = kind_of(path), label or path.name
    if kind == "folder":
        yield from (file_member(file, file.relative_to(path.parent).as_posix()) for file in walk(path))
    elif kind == "zip":
        yield from _zip_members(path, label)
    elif kind == "tar":
        yield from _tar_members(path, label)
    else:
        yield file_member(path)


def unpacked(member: Member) -> Iterator[Member]:
    """The files in a member that is a tar archive itself, else the member. Open each before asking for the next."""
    with member.open() as stream:
        if stream.peek(512)[257:262] != b"ustar":  # type: ignore[attr-defined]
            yield Member(member.name, member.size, lambda: stream, member.container)
            return
        with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 20) as archive:
            for entry in archive:
                if entry.isfile() and not is_os_metadata(entry.name):
                    yield Member(entry.name, entry.size, partial(_extract, archive, entry), member.label)
        while stream.read(1 << 20):  # reading to the end checks the gzip CRC
            pass


def check_file_type(head: bytes, label: str) -> None:
    """Refuse what people often save by mistake in place of the data, and say what it is."""
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if text.startswith(b"version https://git-lfs"):
        raise GputraceError(
            f"{label} is a Git LFS pointer, not the data. Run `git lfs pull` in the clone, or leave out --from."
        )
    if text.startswith((b"<!doctype html", b"<html", b"<head", b"<?xml", b"<!--")):
        raise GputraceError(f"{label} is a web page (HTML or XML), not the data. Download the raw file instead.")
    for magic, name in OTHER_FORMATS.items():
        if head.startswith(magic):
            raise GputraceError(
                f"{label} is compressed with {name}. Unpack it first; ZIP, tar, gzip, xz and bzip2 are read."
            )


@contextmanager
def reporting_damage(label: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise GputraceError(f"{label} is cut short or damaged ({error}). Download or copy it again.") from error
    except OSError as error:
        if str(error) != "Invalid data stream":  # bz2 has no error class of its own
            raise
        raise GputraceError(f"{label} is damaged ({error}). Download or copy it again.") from error
    except (NotImplementedError, UnicodeDecodeError) as error:  # zipfile, on an unknown method or a broken name
        raise GputraceError(f"{label} cannot be unpacked ({error}). Unpack it yourself and give the folder.") from error


def check_unpacked_size(label: str, unpacked: int, packed: int) -> None:
    limit = min(MAX_MEMBER_BYTES, max(UNPACK_FLOOR_BYTES, MAX_UNPACK_RATIO * packed))
    if unpacked > limit:
        raise GputraceError(
            f"{label} unpacks to more than {size_text(limit)}, the limit for {size_text(packed)} of compressed data. "
            "If it really is a trace, unpack it yourself and give the folder."
        )


def zip_files(archive: zipfile.ZipFile, label: str) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Each file of a ZIP archive, with its name as a POSIX path."""
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if entry.is_dir() or is_os_metadata(name):
            continue
        if entry.header_offset < 0:
            raise zipfile.BadZipFile("bytes are missing before its list of files")
        if entry.flag_bits & 1:
            raise GputraceError(f"{label} is encrypted. Unpack it first and give the folder.")
        yield name, entry


def _zip_members(path: Path, label: str) -> Iterator[Member]:
    with reporting_damage(label), zipfile.ZipFile(path) as archive:
        if "[Content_Types].xml" in archive.namelist():
            raise GputraceError(f"{label} is a spreadsheet workbook. Save it as CSV.")
        for name, entry in zip_files(archive, label):
            check_unpacked_size(f"{label}: {name}", entry.file_size, entry.compress_size)
            yield Member(name, entry.file_size, partial(archive.open, entry), label)


def _decompressed(stream: Any) -> Any:
    head = stream.peek(16)
    if head.startswith(GZIP):
        return igzip.open(stream)
    if head.startswith(XZ):
        return lzma.open(stream)
    return bz2.open(stream) if BZIP2.match(head) else stream


def _tar_members(path: Path, label: str) -> Iterator[Member]:
    with reporting_damage(label), path.open("rb") as file:
        stream = _decompressed(file)
        # Only ever read forwards, so that seeking in the gzip stream is cheap.
        with tarfile.open(fileobj=stream, mode="r:") as archive:
            for entry in archive:
                if entry.isfile() and not is_os_metadata(entry.name):
                    check_unpacked_size(f"{label}: {entry.name}", entry.size, path.stat().st_size)
                    yield Member(entry.name, entry.size, partial(_extract, archive, entry), label)
            # tarfile takes a cut between two members for the end. Reading on also checks the gzip CRC.
            if len(stream.read(512)) < 512:
                raise EOFError("the end-of-archive mark is missing")
            rest = _Capped(stream, label, 0)
            while rest.read(1 << 20):
                pass


def _extract(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    stream = archive.extractfile(entry)
    assert stream is not None
    return stream


class _Capped(io.RawIOBase):
    """A gzip stream does not say its size, so count it as it comes."""

    def __init__(self, stream: Any, label: str, packed: int) -> None:
        self.stream, self.label, self.packed, self.unpacked = stream, label, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self.stream.readinto(buffer)
        self.unpacked += count
        check_unpacked_size(self.label, self.unpacked, self.packed)
        return count


def is_marked_synthetic(path: Path) -> bool:
    """Whether a generator's note lies in the folder, or beside the file."""
    notes = (path if path.is_dir() else path.parent).glob("[sS][yY][nN]*.txt")
    return any(stem_of(note.name) == SYNTHETIC_MARK for note in notes)
