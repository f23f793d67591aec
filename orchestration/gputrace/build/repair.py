"""Makes the catalogue agree with the lake and the warehouse, after a file was lost or an older copy was restored."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files.checksums import CHECKSUMS
from gputrace.files.hashes import content_hashes, crc_of
from gputrace.home.catalog import UNPUBLISHED, Catalog, Key, Partition, partition_folder
from gputrace.home.layout import Home
from gputrace.progress import count_text, warn
from gputrace.warehouse.migration import migrate_lake


@dataclass
class Survey:
    """The corrected catalogue, and the problems that were found while correcting it."""

    catalog: Catalog
    mismatches: list[str] = field(default_factory=list)
    never_published: list[Path] = field(default_factory=list)  # folders that need the `unpublished` marker
    only_in_warehouse: list[Path] = field(default_factory=list)


def survey(home: Home) -> Survey:
    """Compare the catalogue with the lake, changing nothing. Open the warehouse only if something disagrees."""
    stored, listed = Catalog.load(home), Catalog.listed_in_lake(home)
    found = Survey(replace(stored, partitions=dict(stored.partitions), removed=(listed or stored).removed))
    if listed is None and home.lake_contents.exists():
        found.mismatches.append("lake/contents.json is damaged.")
    has_strays = not all((folder / UNPUBLISHED).exists() for folder in stored.unlisted_folders(home))
    is_as_listed = listed is None or _folders(listed) == _folders(stored)
    if is_as_listed and not has_strays and (is_published_warehouse(home, stored) or not home.warehouse.exists()):
        return found
    built_from, live = _built_from(home), found.catalog.partitions
    for partition in stored.partitions.values():
        # A catalogue restored from a backup may list partitions that were since removed or replaced.
        is_gone = built_from is not None and partition.folder not in built_from and not _exists(home, partition)
        if is_gone or found.catalog.is_removed(partition.key):
            del live[partition.key]
    # Keep a partition in lake/contents.json even if its folder is missing, so that it is reported as damaged.
    in_list = listed.partitions if listed else {}
    for key, partition in in_list.items():
        if key not in live or partition.loaded_at > live[key].loaded_at:
            live[key] = partition
    _take_in_folders(home, found, in_list, built_from)
    lost = [folder for folder in built_from or () if folder.parts[1:3] not in live]
    found.only_in_warehouse = sorted(f for f in lost if not found.catalog.is_removed((f.parts[1], f.parts[2])))
    if live != stored.partitions:
        found.catalog.project = ""  # makes the next build treat the warehouse as out of date
        found.mismatches.append(_describe(stored, found.catalog))
    return found


def _take_in_folders(home: Home, found: Survey, in_list: dict[Key, Partition], built_from: set[Path] | None) -> None:
    """Add published folders that the catalogue lacks. Record other unmarked folders in `never_published`."""
    live = found.catalog.partitions
    manifests = filter(None, map(Partition.in_folder, found.catalog.unlisted_folders(home)))
    for partition in sorted(manifests, key=lambda p: (p.folder in (built_from or ()), p.loaded_at), reverse=True):
        folder, is_in_warehouse = home.root / partition.folder, partition.folder in (built_from or ())
        if (folder / UNPUBLISHED).exists() and not is_in_warehouse:
            continue
        rival, listed = live.get(partition.key), in_list.get(partition.key)
        # Restoring a backup that never deletes files brings back the folders of removed or replaced partitions.
        is_retired = found.catalog.is_removed(partition.key) or (listed and listed.loaded_at > partition.loaded_at)
        may_be_published = built_from is None or (folder / CHECKSUMS).exists()
        if not is_retired and (is_in_warehouse or (may_be_published and not (rival and _exists(home, rival)))):
            live[partition.key] = partition
        else:
            found.never_published.append(folder)


def repair(home: Home) -> None:
    """Correct and save the catalogue. Call it with the home locked, before anything is built or deleted."""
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
    migrate_lake(home, found.catalog)
    found.catalog.save(home)
    found.catalog.mark_published(home)


def is_published_warehouse(home: Home, catalog: Catalog) -> bool:
    """True if the warehouse file has the size and CRC that were recorded when this catalogue was published."""
    is_as_large = home.warehouse.exists() and home.warehouse.stat().st_size == catalog.warehouse_bytes
    return is_as_large and content_hashes([home.warehouse], home, crc_of) == [catalog.warehouse_crc]


def _built_from(home: Home) -> set[Path] | None:
    """Return the lake folders that the warehouse was built from, or None if it cannot be read."""
    import duckdb

    from gputrace.warehouse.connection import open_published

    with suppress(GputraceError, duckdb.Error), open_published(home) as connection:
        rows = connection.execute("select source, source_partition, fingerprint from audit.loads").fetchall()
        return {partition_folder(*row) for row in rows}
    return None


def _exists(home: Home, partition: Partition) -> bool:
    return (home.root / partition.folder).exists()


def _folders(catalog: Catalog) -> set[Path]:
    return {partition.folder for partition in catalog.partitions.values()}


def _describe(stored: Catalog, true: Catalog) -> str:
    if not stored.project and not stored.partitions:
        return "catalog.json is missing or damaged."
    keys = {*stored.partitions, *true.partitions}
    differing = sorted(key for key in keys if stored.partitions.get(key) != true.partitions.get(key))
    count = count_text(len(differing), "partition")
    return f"catalog.json does not match the lake in {count}, such as {' '.join(differing[0])}."
