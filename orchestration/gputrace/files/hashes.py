"""Content hashes of local files, remembered so that an unchanged file is not read again."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from gputrace.home.layout import Home, read_json, write_json


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_hashes(paths: Iterable[Path], home: Home, digest: Callable[[Path], str] = sha256_of) -> list[str]:
    memo_file = home.root / "hashes.json"
    memo = read_json(memo_file) or {}
    hashes, changed = [], False
    for path in paths:
        stat = path.stat()
        # The change time gives away an edit that kept the size and the modification time.
        stamp = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, digest.__name__]
        if memo.get(str(path), [None])[:-1] != stamp:
            memo[str(path)], changed = [*stamp, digest(path)], True
        hashes.append(memo[str(path)][-1])
    if changed:
        write_json(memo_file, memo)
    return hashes
