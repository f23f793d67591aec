"""File modes. What is made from a private file is private, and a file that is replaced never becomes more open."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def denied_by(paths: Iterable[Path], group: int | None = None) -> int:
    """A umask that shuts out whoever cannot read one of these files.

    `group` is the group that new files will get. It is shut out where only another group may read.
    """
    mask = 0
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            found = path.stat()
            if not found.st_mode & stat.S_IROTH:
                is_shared = found.st_mode & stat.S_IRGRP and group in (None, found.st_gid)
                mask |= stat.S_IRWXO if is_shared else stat.S_IRWXO | stat.S_IRWXG
    return mask


def narrow(path: Path, mask: int) -> None:
    """Take the bits of `mask` from a file, or from a folder and all that is in it. Links inside are not followed."""
    for entry in [path, *(inner for inner in path.rglob("*") if not inner.is_symlink())] if mask else []:
        with suppress(FileNotFoundError):
            if (mode := stat.S_IMODE(entry.stat().st_mode)) & mask:
                entry.chmod(mode & ~mask)


def narrow_like(new: Path, old: Path) -> None:
    """Make a file or folder no more open than the one that it is about to replace."""
    for entry in [new, *new.rglob("*")] if old.exists() else []:
        with suppress(FileNotFoundError, NotADirectoryError):
            before, now = (old / entry.relative_to(new)).stat(), entry.stat()
            allowed = before.st_mode | stat.S_IRWXU
            if before.st_gid != now.st_gid:
                try:
                    os.chown(entry, -1, before.st_gid)
                except PermissionError:  # the group's rights would go to other people
                    allowed &= ~stat.S_IRWXG | (before.st_mode & stat.S_IRWXO) << 3
            if now.st_mode & ~allowed:
                entry.chmod(stat.S_IMODE(now.st_mode & allowed))
