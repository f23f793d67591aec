"""Which lake partitions the published warehouse was built from.

A partition's folder is named by its fingerprint and never changes. It becomes live when a warehouse built from it
is published, so a failed or interrupted build leaves only unreferenced folders, which the same command can resume from.
Each folder has a manifest, and a marker until it is published. The lake also lists what it should hold and what was
removed. So the lake alone is enough to make the catalogue again, and to tell that a folder is missing from it.
"""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gputrace.home.layout import FORMAT_VERSION, Home, flush_to_disk, read_disposable, write_json
from gputrace.home.permissions import narrow_like
from gputrace.project import FINGERPRINT_GLOB, fingerprint

MANIFEST = "manifest.json"
UNPUBLISHED = "unpublished"
REJECTS = "_rejects"
EDITED = "edited"  # the fact that marks a partition from which old rows or names were taken out
Key = tuple[str, str]  # source and partition name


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
        if EDITED in self.facts:
            return fingerprint(self.content, self.reader, self.facts[EDITED])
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

    @property
    def files(self) -> list[Path]:
        has_rejects = any(counts.rejected for counts in self.tables.values())
        return [self.file(table) for table in [*self.tables, *[REJECTS] * has_rejects]]

    @property
    def key(self) -> Key:
        return self.source, self.name

    @property
    def extends(self) -> list[str]:
        """The names of the partitions that hold the rest of its input. It stores only what it adds to them."""
        return self.facts.get("extends", [])

    @classmethod
    def in_folder(cls, folder: Path) -> "Partition | None":
        """From the folder's manifest. None if that is missing, damaged or another folder's."""
        with suppress(KeyError, TypeError, AttributeError):
            partition = cls.from_json(read_disposable(folder / MANIFEST))
            return partition if partition.folder.parts == folder.parts[-4:] else None
        return None

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Partition":
        return cls(**{**value, "tables": {name: TableCounts(**counts) for name, counts in value["tables"].items()}})


def partition_folder(source: str, name: str, partition_fingerprint: str) -> Path:
    return Path("lake") / source / name / partition_fingerprint


@dataclass
class Catalog:
    partitions: dict[Key, Partition] = field(default_factory=dict)
    project: str = ""  # fingerprint of the models and suites that built the warehouse
    warehouse_bytes: int = 0
    warehouse_crc: str = ""
    studied: list[str] = field(default_factory=list)  # the sources whose studies are in the warehouse
    outdated_studies: list[str] = field(default_factory=list)  # those whose studies a later build had to take out
    removed: dict[str, list[str]] = field(default_factory=dict)  # by source, the partitions that the user took out

    @classmethod
    def load(cls, home: Home) -> "Catalog":
        """Empty where the file is lost or damaged. A build then makes it again; see build/repair.py."""
        value = {} if home.draft.exists() else read_disposable(home.next_catalog_file)
        value = value or read_disposable(home.catalog_file)
        with suppress(KeyError, TypeError, AttributeError):
            partitions = {p.key: p for p in map(Partition.from_json, value["partitions"])}
            optional = ("warehouse_crc", "studied", "outdated_studies", "removed")
            newer = {name: value[name] for name in optional if name in value}
            return cls(partitions, value["project"], value["warehouse_bytes"], **newer)
        return cls()

    @classmethod
    def listed_in_lake(cls, home: Home) -> "Catalog | None":
        """Only the partitions and what was removed. None where the list is lost or damaged."""
        value = read_disposable(home.lake_contents)
        if value.pop("checksum", None) != fingerprint(value):
            return None
        return cls({p.key: p for p in map(Partition.from_json, value["partitions"])}, removed=value["removed"])

    def is_removed(self, key: Key) -> bool:
        return key[1] in self.removed.get(key[0], [])

    def note_removed(self, keys: Iterable[Key], *, restored: Iterable[Key] = ()) -> None:
        """A refresh would otherwise find their files and load them again. What is held does not count as removed."""
        before = {(source, name) for source, names in self.removed.items() for name in names}
        self.removed = {}
        for source, name in sorted(before.union(keys).difference(self.partitions, restored)):
            self.removed.setdefault(source, []).append(name)

    def of(self, source: str) -> list[Partition]:
        return [partition for (owner, _), partition in sorted(self.partitions.items()) if owner == source]

    def of_cluster(self, source: str, cluster: str) -> list[Partition]:
        return [partition for partition in self.of(source) if partition.options.get("cluster") == cluster]

    def in_lake(self, home: Home, source: str) -> list[Partition]:
        """Return all that the lake has of a source, published or not."""
        others = (Partition.in_folder(folder) for folder in self.unlisted_folders(home) if folder.parts[-3] == source)
        return [*self.of(source), *filter(None, others)]

    @property
    def sources(self) -> list[str]:
        return sorted({source for source, _ in self.partitions})

    def is_synthetic(self, home: Home) -> bool:
        """Whether any of the data was generated, by `demo` or for an ordinary build."""
        return home.is_synthetic or any(partition.facts.get("synthetic") for partition in self.partitions.values())

    def set_studied(self, sources: list[str]) -> None:
        self.outdated_studies = sorted({*self.studied, *self.outdated_studies}.intersection(self.sources) - {*sources})
        self.studied = sources

    def publish(self, home: Home) -> None:
        """Swap the draft in. That rename is the commit: `load` and `recover` pick the catalogue that matches it."""
        flush_to_disk(home.draft)
        narrow_like(home.draft, home.warehouse)
        self.warehouse_bytes = home.draft.stat().st_size
        write_json(home.next_catalog_file, self._as_json() | {"retired": self._retired(Catalog.load(home))})
        narrow_like(home.next_catalog_file, home.catalog_file)
        # The log of a client that had the old file open for writing must not be replayed onto the new one.
        home.warehouse.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        home.draft.replace(home.warehouse)
        _promote_next(home)

    def save(self, home: Home) -> None:
        """Keep a change that alters nothing in the warehouse, such as a new origin."""
        if self != Catalog.load(home):
            self._list_in_lake(home)
            write_json(home.catalog_file, self._as_json())
            self.mark_published(home)

    def mark_published(self, home: Home) -> None:
        """Make the lake say what the catalogue does."""
        self._list_in_lake(home)
        for partition in self.partitions.values():
            folder = home.root / partition.folder
            (folder / UNPUBLISHED).unlink(missing_ok=True)
            stored = Partition.in_folder(folder)
            if folder.exists() and (stored is None or stored.origin != partition.origin):
                write_json(folder / MANIFEST, asdict(partition))

    def unlisted_folders(self, home: Home) -> list[Path]:
        live = {home.root / partition.folder for partition in self.partitions.values()}
        return [folder for folder in sorted(home.lake.glob(f"*/*/{FINGERPRINT_GLOB}")) if folder not in live]

    def _list_in_lake(self, home: Home) -> None:
        value = {"format_version": FORMAT_VERSION, "partitions": self._as_json()["partitions"], "removed": self.removed}
        value = json.loads(json.dumps(value, default=str))  # as it will be read
        value["checksum"] = fingerprint(value)
        is_needed = self.partitions or self.removed or home.lake_contents.exists()
        if is_needed and value != read_disposable(home.lake_contents):
            write_json(home.lake_contents, value)

    def _as_json(self) -> dict[str, Any]:
        return {**vars(self), "partitions": [asdict(partition) for partition in self.partitions.values()]}

    def _retired(self, before: "Catalog") -> list[str]:
        """The folders of what was removed or replaced, relative to the home."""
        live = {partition.folder for partition in self.partitions.values()}
        return sorted(p.folder.as_posix() for p in before.partitions.values() if p.folder not in live)


def delete_folder(folder: Path) -> None:
    """Delete a folder of the lake, and its partition's and its source's if that leaves them empty."""
    if folder.exists():
        shutil.rmtree(folder.resolve())
    with suppress(OSError):
        folder.parent.rmdir()
        folder.parent.parent.rmdir()


def recover(home: Home, *, keep_ready: bool = False) -> None:
    """Finish or undo an interrupted publication and drop unfinished work. Call with the lock held."""
    if home.next_catalog_file.exists():
        if home.draft.exists():
            home.next_catalog_file.unlink()
        else:
            _promote_next(home)
    if not (keep_ready and home.draft_ready.exists() and home.draft.exists()):
        shutil.rmtree(home.scratch, ignore_errors=True)


def _promote_next(home: Home) -> None:
    """All that follows the commit. The last step ends it, so after a crash it is all done again."""
    Catalog.load(home).mark_published(home)
    for name in read_disposable(home.next_catalog_file).get("retired", []):
        if home.lake in (folder := Path(os.path.normpath(home.root / name))).parents:
            delete_folder(folder)
    home.next_catalog_file.replace(home.catalog_file)
