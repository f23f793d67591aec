"""Makes the catalogue agree with the lake and the warehouse, after a file was lost or an older copy was restored."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files.checksums import CHECKSUMS, write_checksums
from gputrace.files.hashes import content_hashes, crc_of
from gputrace.home.catalog import UNPUBLISHED, Catalog, Partition, partition_folder
from gputrace.home.layout import Home
from gputrace.progress import count_text, warn


@dataclass
class Survey:
    """The catalogue as it should be."""

    catalog: Catalog
    mismatches: list[str] = field(default_factory=list)
    never_published: list[Path] = field(default_factory=list)  # folders of format version 1, which has no marker
    only_in_warehouse: list[Path] = field(default_factory=list)


def survey(home: Home) -> Survey:
    """Changes nothing. The warehouse is opened only where something is amiss."""
    stored = Catalog.load(home)
    found = Survey(replace(stored, partitions=dict(stored.partitions)))
    unlisted = stored.unlisted_folders(home)
    is_expected = is_published_warehouse(home, stored)
    if all((folder / UNPUBLISHED).exists() for folder in unlisted) and (is_expected or not home.warehouse.exists()):
        return found
    built_from, live = _built_from(home), found.catalog.partitions
    for partition in stored.partitions.values():
        # An older catalogue still lists what was removed or replaced after it.
        if built_from is not None and partition.folder not in built_from and not _exists(home, partition):
            del live[partition.key]
    manifests = filter(None, map(Partition.in_folder, unlisted))
    for partition in sorted(manifests, key=lambda p: (p.folder in (built_from or ()), p.loaded_at), reverse=True):
        folder, is_in_warehouse = home.root / partition.folder, partition.folder in (built_from or ())
        if (folder / UNPUBLISHED).exists() and not is_in_warehouse:
            continue
        rival = live.get(partition.key)
        may_be_published = built_from is None or (folder / CHECKSUMS).exists()
        if is_in_warehouse or (may_be_published and not (rival and _exists(home, rival))):
            live[partition.key] = partition
        else:
            found.never_published.append(folder)
    found.only_in_warehouse = sorted(folder for folder in built_from or () if folder.parts[1:3] not in live)
    if live != stored.partitions:
        found.catalog.project = ""  # so that the warehouse is brought up to date
        found.mismatches.append(_describe(stored, found.catalog))
    return found


def repair(home: Home) -> None:
    """Call with the lock held, before anything is built or deleted."""
    found = survey(home)
    if found.only_in_warehouse:
        raise GputraceError(
            f"{home.warehouse} holds data that is not in the lake, such as that of {found.only_in_warehouse[0]}, and a "
            "build would drop it. Restore that folder. If the data is not wanted, move warehouse.duckdb out of the "
            "home, and `gputrace build` makes a new one from all that the lake holds."
        )
    for mismatch in found.mismatches:
        warn(f"{mismatch} It is made again from the lake's manifests.")
    for folder in found.never_published:
        (folder / UNPUBLISHED).touch()
    found.catalog.save(home)
    found.catalog.mark_published(home)
    for partition in found.catalog.partitions.values():
        folder = home.root / partition.folder
        if folder.exists() and not ((folder / CHECKSUMS).exists() and (folder / CHECKSUMS).stat().st_size):
            home.write_stamp(synthetic=home.is_synthetic)
            write_checksums(folder, _unreadable(home, partition))


def is_published_warehouse(home: Home, catalog: Catalog) -> bool:
    """Whether the file is, byte for byte, the one that was published with this catalogue."""
    is_as_large = home.warehouse.exists() and home.warehouse.stat().st_size == catalog.warehouse_bytes
    return is_as_large and content_hashes([home.warehouse], home, crc_of) == [catalog.warehouse_crc]


def _built_from(home: Home) -> set[Path] | None:
    """The lake folders that the warehouse says it was built from. None if it cannot say."""
    import duckdb

    from gputrace.warehouse.connection import open_published

    with suppress(GputraceError, duckdb.Error), open_published(home) as connection:
        rows = connection.execute("select source, source_partition, fingerprint from audit.loads").fetchall()
        return {partition_folder(*row) for row in rows}
    return None


def _exists(home: Home, partition: Partition) -> bool:
    return (home.root / partition.folder).exists()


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


def _describe(stored: Catalog, true: Catalog) -> str:
    if not stored.project and not stored.partitions:
        return "catalog.json is missing or damaged."
    keys = {*stored.partitions, *true.partitions}
    differing = sorted(key for key in keys if stored.partitions.get(key) != true.partitions.get(key))
    count = count_text(len(differing), "partition")
    return f"catalog.json does not match the lake in {count}, such as {' '.join(differing[0])}."
