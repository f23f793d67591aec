"""Where the dbt project, models and suites are, and fingerprints of them."""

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
    installed = PACKAGE / "_project"
    return installed if installed.is_dir() else PACKAGE.parents[1]


def fingerprint(*parts: object) -> str:
    """A short stable hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def fingerprint_files(paths: Iterable[Path]) -> str:
    """A hash of the files' names and contents, the same wherever they are installed."""
    return fingerprint(sorted((path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths))


def files_under(*folders: str) -> list[Path]:
    """The SQL, YAML and Markdown files in folders of the project."""
    found = (path for folder in folders for path in (project_root() / folder).rglob("*"))
    return [path for path in found if path.suffix in (".sql", ".yml", ".md")]


def dbt_fingerprint() -> str:
    """Changes when anything that dbt reads does."""
    config = project_root() / "dbt_project" / "dbt_project.yml"
    return fingerprint_files([config, *files_under("models", "dbt_project/macros", "dbt_project/tests")])


def project_fingerprint() -> str:
    """Changes when a model, test or suite does."""
    return fingerprint(dbt_fingerprint(), fingerprint_files(files_under("expectations")))
