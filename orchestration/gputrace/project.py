"""Where the shipped dbt project, models and suites are, and how fingerprints are made."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
FINGERPRINT_GLOB = "[0-9a-f]" * 20


def project_root() -> Path:
    """`$GPUTRACE_PROJECT` (a user's edited copy), else the installed copy, else the checkout."""
    if chosen := os.environ.get("GPUTRACE_PROJECT"):
        return Path(chosen).resolve()
    return shipped_root()


def shipped_root() -> Path:
    installed = PACKAGE / "_project"
    return installed if installed.is_dir() else PACKAGE.parents[1]


def fingerprint(*parts: object) -> str:
    """A short stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def fingerprint_files(paths: Iterable[Path]) -> str:
    """A hash of the files' names and contents, the same wherever they are installed."""
    return fingerprint(sorted((path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths))
