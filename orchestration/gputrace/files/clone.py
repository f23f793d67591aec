"""Copying a large file."""

import os
import shutil
from pathlib import Path


def clone_file(source: Path, target: Path) -> None:
    """Where the file system can, the two files share their blocks, so the copy takes neither time nor space."""
    try:
        with source.open("rb") as old, target.open("wb") as new:
            while os.copy_file_range(old.fileno(), new.fileno(), 1 << 30):
                pass
    except (AttributeError, OSError):  # only Linux has the call, and some file systems refuse it
        shutil.copyfile(source, target)
