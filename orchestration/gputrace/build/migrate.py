"""Brings a home of an earlier format version up to date. No other code needs to know how those were laid out."""

from contextlib import suppress
from pathlib import Path

from gputrace.files.checksums import CHECKSUMS, write_checksums
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import FORMAT_VERSION, Home, read_disposable
from gputrace.home.pulls import copy_pulls_into_lake


def migrate(home: Home, catalog: Catalog) -> None:
    """Each step can be done again, so an interrupted one does no harm."""
    if home.stamp().get("format_version") != FORMAT_VERSION:
        home.write_stamp(synthetic=home.is_synthetic)
    # Version 1 had no checksums.
    for partition in catalog.partitions.values():
        folder = home.root / partition.folder
        if folder.exists() and not ((folder / CHECKSUMS).exists() and (folder / CHECKSUMS).stat().st_size):
            write_checksums(folder, _unreadable(home, partition))
    # Version 2 kept the pulls and the removed partitions outside the lake only.
    copy_pulls_into_lake(home)
    if removed := read_disposable(home.root / "removed.json"):
        catalog.note_removed((source, name) for source, names in removed.items() for name in names)
        catalog.save(home)
        (home.root / "removed.json").unlink()


def _unreadable(home: Home, partition: Partition) -> list[Path]:
    """Files from before there were checksums are taken as they are, unless they are plainly not whole."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def rows(path: Path) -> int | None:
        with suppress(OSError, pa.ArrowException):
            return pq.read_metadata(path).num_rows
        return None

    files = {home.root / partition.file(table): counts.stored for table, counts in partition.tables.items()}
    return [path for path, stored in files.items() if path.exists() and rows(path) != stored]
