"""The secret that user names are hashed with. Without it, nobody can test guesses against the hashes."""

import hmac
import secrets
import tempfile
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.home.layout import Home, flush_to_disk


def load_salt(home: Home) -> bytes:
    return home.salt_file.read_bytes().strip()


def hashed(name: str, salt: bytes) -> str:
    return hmac.new(salt, name.encode(), "sha256").hexdigest()[:16]


def ensure_salt(home: Home, used: set[str]) -> str:
    """Make the home's salt if it has none, and return a mark that identifies it. `used` are the stored marks."""
    path = home.salt_file
    if not used and not (path.exists() and load_salt(home)):
        # A temporary file is made with mode 600.
        with tempfile.NamedTemporaryFile("w", prefix=".salt-", dir=home.root, delete=False) as file:
            file.write(secrets.token_hex(32) + "\n")
        flush_to_disk(Path(file.name))
        Path(file.name).replace(path)
    mark = hashed("", load_salt(home)) if path.exists() else None
    if mark is None or used - {mark}:
        raise GputraceError(
            f"{path} is missing or has changed, so the same user would get another hash. "
            "Restore it from a backup, or load all the exports into a new --home."
        )
    return mark
