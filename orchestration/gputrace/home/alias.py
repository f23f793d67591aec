"""A second name for a folder, for libraries that take a path for a pattern or an address."""

import re
import tempfile
from functools import cache
from pathlib import Path

from gputrace.project import fingerprint


def plain_path(folder: Path) -> Path:
    """The folder itself, or a link to it if its path has a sign such as `?` or `[`. The link lasts as long as we do."""
    if not re.search(r"[*?[\]%#$]", str(folder)):
        return folder
    link = Path(_links().name) / fingerprint(folder)
    if not link.is_symlink():
        link.symlink_to(folder, target_is_directory=True)
    return link


@cache
def _links() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gputrace-")
