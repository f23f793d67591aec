"""Which lake partitions the published warehouse was built from.

A partition's folder is named by its fingerprint and never changes. It becomes live when a warehouse built from it
is published, so a failed or interrupted build leaves only unreferenced folders, which the same command can resume from.
"""

import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gputrace.home.layout import Home, flush_to_disk, read_json, write_json
from gputrace.project import FINGERPRINT_GLOB, fingerprint

MANIFEST = "manifest.json"
REJECTS = "_rejects"


@dataclass
class TableCounts:
    """What happened to one table's rows. `read` is counted apart from the three that must add up to it."""

    read: int = 0
    loaded: int = 0
    summarised: int = 0
    rejected: int = 0
    known_defects: int = 0  # among the rejected
    stored: int = 0  # rows in the Parquet file: the loaded ones, or the sums of a summary table
    files: int = 0


@dataclass
class Partition:
    source: str
    name: str
    content: str  # fingerprint of the input and the options that shape it
    reader: str  # the version of the reader, and a fingerprint of the columns that it filled
    origin: str | None  # None is the publisher; a path inside the home is relative to it
    options: dict[str, Any]
    inputs: int
    loaded_at: str
    tables: dict[str, TableCounts]
    facts: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.content, self.reader)

    @property
    def rejected_pct(self) -> float:
        """Of its worst table, known defects aside."""
        return max((100 * (t.rejected - t.known_defects) / t.read for t in self.tables.values() if t.read), default=0)

    @property
    def folder(self) -> Path:
        """Relative to the home."""
        return partition_folder(self.source, self.name, self.fingerprint)

    def file(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Partition":
        return cls(**{**value, "tables": {name: TableCounts(**counts) for name, counts in value["tables"].items()}})


def partition_folder(source: str, name: str, partition_fingerprint: str) -> Path:
    return Path("lake") / source / name / partition_fingerprint


@dataclass
class Catalog:
    partitions: dict[tuple[str, str], Partition] = field(default_factory=dict)
    project: str = ""  # fingerprint of the models and suites that built the warehouse
    warehouse_bytes: int = 0

    @classmethod
    def load(cls, home: Home) -> "Catalog":
        value = None if home.draft.exists() else read_json(_next_file(home))
        value = value or read_json(_file(home))
        if not value:
            return cls()
        partitions = map(Partition.from_json, value["partitions"])
        return cls({(p.source, p.name): p for p in partitions}, value["project"], value["warehouse_bytes"])

    def of(self, source: str) -> list[Partition]:
        return [partition for (owner, _), partition in sorted(self.partitions.items()) if owner == source]

    @property
    def sources(self) -> list[str]:
        return sorted({source for source, _ in self.partitions})

    def is_synthetic(self, home: Home) -> bool:
        """Whether any of the data was generated, by `demo` or for an ordinary build."""
        return home.is_synthetic or any(partition.facts.get("synthetic") for partition in self.partitions.values())

    def publish(self, home: Home) -> None:
        """Swap the draft in. That rename is the commit: `load` and `recover` pick the catalogue that matches it."""
        flush_to_disk(home.draft)
        self.warehouse_bytes = home.draft.stat().st_size
        write_json(_next_file(home), self._as_json())
        # The log of a client that had the old file open for writing must not be replayed onto the new one.
        home.warehouse.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        home.draft.replace(home.warehouse)
        _promote_next(home)

    def save_origins(self, home: Home) -> None:
        """Keep a change of origin, which alters nothing in the warehouse."""
        if self.partitions and self != Catalog.load(home):
            write_json(_file(home), self._as_json())

    def _as_json(self) -> dict[str, Any]:
        return {**vars(self), "partitions": [asdict(partition) for partition in self.partitions.values()]}

    def delete_superseded(self, home: Home) -> None:
        """Delete other versions of the live partitions."""
        for partition in self.partitions.values():
            live = home.root / partition.folder
            for version in live.parent.glob("*"):
                if version != live:
                    shutil.rmtree(version, ignore_errors=True)

    def unpublished_folders(self, home: Home) -> list[Path]:
        live = {home.root / partition.folder for partition in self.partitions.values()}
        return [folder for folder in home.lake.glob(f"*/*/{FINGERPRINT_GLOB}") if folder not in live]


def recover(home: Home, *, keep_ready: bool = False) -> None:
    """Finish or undo an interrupted publication and drop unfinished work. Call with the lock held."""
    if _next_file(home).exists():
        if home.draft.exists():
            _next_file(home).unlink()
        else:
            _promote_next(home)
    if not (keep_ready and home.draft_ready.exists() and home.draft.exists()):
        shutil.rmtree(home.scratch, ignore_errors=True)


def _promote_next(home: Home) -> None:
    _next_file(home).replace(_file(home))


def _file(home: Home) -> Path:
    return home.root / "catalog.json"


def _next_file(home: Home) -> Path:
    return home.root / "catalog.next.json"
