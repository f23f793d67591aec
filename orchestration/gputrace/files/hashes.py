"""Content hashes of local files, remembered so that an unchanged file is not read again."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from isal import isal_zlib

from gputrace.home.budget import Budget
from gputrace.home.layout import Home, read_disposable, write_json
from gputrace.home.ownership import is_home
from gputrace.parallel import ordered_map

Digest = Callable[[Path], str]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def crc_of(path: Path) -> str:
    """The CRC-32 that a ZIP archive would record. It is several times quicker than SHA-256."""
    crc = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            crc = isal_zlib.crc32(piece, crc)
    return str(crc)


def content_hashes(paths: Iterable[Path], home: Home, digest: Digest = sha256_of, *, reread: bool = False) -> list[str]:
    """A failing disk changes a file and none of its times, so only `reread` notices that."""
    memo = read_disposable(home.hashes_file)
    before, stamps = dict(memo), [(path, _stamp(path, digest)) for path in paths]
    unknown = {path: stamp for path, stamp in stamps if reread or memo.get(str(path), [None])[:-1] != stamp}
    for path, value in zip(unknown, ordered_map(digest, unknown, min(len(unknown), Budget().threads)), strict=True):
        memo[str(path)] = [*unknown[path], value]
    if memo != before:
        _save(home, memo)
    return [memo[str(path)][-1] for path, _ in stamps]


def remember_hash(path: Path, home: Home, digest: Digest, value: str) -> None:
    """Record what is already known of a file, so that it need not be read."""
    _save(home, read_disposable(home.hashes_file) | {str(path): [*_stamp(path, digest), value]})


def _stamp(path: Path, digest: Digest) -> list[object]:
    stat = path.stat()
    # The change time gives away an edit that kept the size and the modification time.
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, digest.__name__]


def _save(home: Home, memo: dict[str, object]) -> None:
    with suppress(OSError):  # whoever only reads the home may not be allowed to write
        if is_home(home):
            write_json(home.hashes_file, memo)
