"""A home's paths, its format stamp and its lock."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError, UsageError
from gputrace.home.locks import locked
from gputrace.home.permissions import denied_by, narrow, narrow_like
from gputrace.project import FINGERPRINT_GLOB

FORMAT_VERSION = 3
# What gputrace writes into a home. The folder may hold other things too, such as the user's inbox and project.
WRITTEN = (
    *("home.json", "catalog.json", "hashes.json", "last_build.json", "inbox.json", "automation.json"),
    *("removed.json", "shrunken.json", ".last_build.reserve", ".last_build.failed"),
    *("warehouse.duckdb", "lake", "pending", "listings", "logs", "dagster", "reports", "data_docs", ".work", ".dbt"),
)


@dataclass(unsafe_hash=True)
class Home:
    root: Path

    def __post_init__(self) -> None:
        self.warehouse = self.root / "warehouse.duckdb"
        self.catalog_file = self.root / "catalog.json"
        self.next_catalog_file = self.root / "catalog.next.json"  # it exists only while a draft is being published
        self.hashes_file = self.root / "hashes.json"
        self.salt_file = self.root / "slurm.salt"
        self.lake = self.root / "lake"
        # The lake's own list of what is published and what was removed, so that a backup of the lake has it.
        self.lake_contents = self.lake / "contents.json"
        self.removals_file = self.lake / "removals.json"
        self.site_file = self.root / "site.yml"  # the user's own lasting choices
        self.downloads = self.root / "downloads"
        # Unfinished work. Emptied when a build starts and ends, unless it holds a draft that is ready.
        self.scratch = self.root / ".work"
        # Named as the published file, because dbt takes the database's name from it.
        self.draft = self.scratch / self.warehouse.name
        # Written once the draft has passed its checks. It says what the draft was built from.
        self.draft_ready = self.scratch / "ready.json"
        self.logs = self.root / "logs"
        self.reports = self.root / "reports"
        self.data_docs = self.root / "data_docs"
        self.inbox = self.root / "inbox"
        self.project = self.root / "project"  # the user's own models, seeds, tests, macros and suites
        self.dbt = self.root / ".dbt"  # where `gputrace dbt` keeps its copy of the warehouse and what dbt writes

    @classmethod
    def locate(cls, folder: str | os.PathLike[str] | None = None) -> "Home":
        """The home at `folder`, else `$GPUTRACE_HOME`, else `./data`. A newer format is refused."""
        home = cls(Path(folder).expanduser().resolve() if folder else cls.default_folder())
        if home.root.exists() and not home.root.is_dir():
            raise UsageError(f"{home.root} is a file. --home takes the folder that holds warehouse.duckdb.")
        version = (home.stamp() or read_disposable(home.lake_contents)).get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise GputraceError(
                f"{home.root} was written by a newer gputrace (format version {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade gputrace, or choose another --home."
            )
        return home

    @staticmethod
    def default_folder() -> Path:
        return Path(os.environ.get("GPUTRACE_HOME") or "data").expanduser().resolve()

    @property
    def is_synthetic(self) -> bool:
        return bool(self.stamp().get("synthetic"))

    def downloaded_files(self) -> list[Path]:
        """Ours alone: a home may be a folder that already had a `downloads`."""
        return list(self.downloads.glob(f"{FINGERPRINT_GLOB}*"))

    def dbt_files(self) -> list[Path]:
        """Ours alone: where the home is a user's own home folder, dbt keeps their profiles there too."""
        names = (self.warehouse.name, f"{self.warehouse.name}.wal", "spill", "target", "logs")
        return [self.dbt / name for name in names if (self.dbt / name).exists()]

    def stamp(self) -> dict[str, Any]:
        return read_disposable(self.root / "home.json")

    def write_stamp(self, *, synthetic: bool) -> None:
        write_json(self.root / "home.json", {"format_version": FORMAT_VERSION, "synthetic": synthetic})

    @property
    def denied_bits(self) -> int:
        """The permissions that nothing new gets, because the warehouse, the stamp or the lake's list lacks them."""
        return denied_by([self.warehouse, self.root / "home.json", self.lake_contents])

    def adopt_umask(self) -> int:
        """From now on this process makes files as private as the warehouse is. Returns the umask that it had."""
        before = os.umask(0o077)
        os.umask(before | self.denied_bits)
        return before

    def deny(self, mask: int) -> None:
        """Take these permission bits from all that gputrace has written here, and so from all that it will write."""
        for name in WRITTEN:
            narrow(self.root / name, mask)
        self.adopt_umask()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Take turns with other writers. The operating system frees the lock of a dead holder."""
        self.root.mkdir(parents=True, exist_ok=True)
        with locked(self.root / ".lock", while_waiting="Another build is using this home; waiting for it to finish."):
            yield


def read_json(path: Path) -> Any:
    """The file's value, or None where there is no file."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError as error:
        raise GputraceError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def read_disposable(path: Path) -> dict[str, Any]:
    """A file that can be made again. One that is missing or damaged is empty."""
    try:
        value = read_json(path)
    except GputraceError:
        return {}
    return value if isinstance(value, dict) else {}


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, default=str))


def write_text(path: Path, text: str) -> None:
    """Replace the file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        unfinished.write_text(text, encoding="utf-8")
        flush_to_disk(unfinished)
        narrow_like(unfinished, path)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    """A rename must not outlive the data in a power cut."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def delete(paths: Iterable[Path]) -> int:
    """Returns the bytes freed."""
    freed = 0
    for path in paths:
        freed += disk_use(path)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return freed


def disk_use(path: Path) -> int:
    return sum(file.stat().st_size for file in ([path] if path.is_file() else path.rglob("*")) if file.is_file())
