"""Copying a large file."""

import os
import shutil
import sys
from pathlib import Path
from typing import IO

FICLONE = 0x40049409  # a request to Linux, which Python names only from 3.12


def clone_file(source: Path, target: Path) -> None:
    """Where the file system can, the two files share their blocks, so the copy takes neither time nor space."""
    try:
        with source.open("rb") as old, target.open("wb") as new:
            while os.copy_file_range(old.fileno(), new.fileno(), 1 << 30):
                pass
    except (AttributeError, OSError):  # only Linux has the call, and some file systems refuse it
        shutil.copyfile(source, target)


def share_blocks(source: IO[bytes], target: IO[bytes]) -> bool:
    """Make an empty file a copy that shares the source's blocks. Return False where the file system cannot."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        fcntl.ioctl(target, FICLONE, source.fileno())
    except OSError:
        return False
    return True
