"""Brings a home of an earlier format version up to date. No other code needs to know how those were laid out."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gputrace.errors import GputraceError
from gputrace.files.checksums import CHECKSUMS, find_damage, write_checksums
from gputrace.home.catalog import MANIFEST, Catalog, Partition
from gputrace.home.layout import FORMAT_VERSION, Home, read_disposable, write_json
from gputrace.home.pulls import copy_pulls_into_lake
from gputrace.sources.slurm.facts import Facts
from gputrace.sources.slurm.id_groups import GROUPS

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Version 1 recorded a hash of a reader's code. These are the same readers, as they are recorded now.
VERSION_1_READERS = {
    "alibaba": "v1-fa760fec0db8937228f7",
    "helios": "v1-363f938a1511be64d063",
    "philly": "v1-7156dd9c324747011ac8",
    "slurm": "v1-c06f0fb4fd9b15e7a5cb",
    "supercloud": "v1-3ffbaf21d7226857875f",
}


def migrate_lake(home: Home, catalog: Catalog) -> None:
    """Each step can be done again, so an interrupted one does no harm. The caller saves the catalogue."""
    if home.stamp().get("format_version") != FORMAT_VERSION:
        home.write_stamp(synthetic=home.is_synthetic)
    # Version 1 had no checksums.
    for partition in catalog.partitions.values():
        folder = home.root / partition.folder
        if folder.exists() and not ((folder / CHECKSUMS).exists() and (folder / CHECKSUMS).stat().st_size):
            write_checksums(folder, _unreadable(home, partition))
    unpublished = filter(None, map(Partition.in_folder, catalog.unlisted_folders(home)))
    for partition in (*catalog.partitions.values(), *unpublished):
        if add_missing_facts(home, partition):
            write_json(home.root / partition.folder / MANIFEST, asdict(partition))
    # Version 2 kept the pulls and the removed partitions outside the lake only.
    copy_pulls_into_lake(home)
    if removed := read_disposable(home.root / "removed.json"):
        catalog.note_removed((source, name) for source, names in removed.items() for name in names)
        catalog.save(home)
        (home.root / "removed.json").unlink()


def add_missing_facts(home: Home, partition: Partition) -> bool:
    """Give a partition of version 1 the facts that readers have noted since. True if it now has them for good."""
    if "-" in partition.reader or "same_reader" in partition.facts:
        return False
    is_intact = not find_damage(home, [partition])
    if partition.source == "slurm":
        partition.facts |= Facts(path=str(partition.origin), cluster=partition.options["cluster"]).as_json()
        if is_intact:
            partition.facts |= _slurm_facts(home, partition)
        else:  # until its file is restored, it may hold any job of any day
            partition.facts |= Facts(groups=list(range(GROUPS)), days=["1970-01-01", "2999-12-31"]).as_json("periods")
    if is_intact:
        partition.facts["same_reader"] = VERSION_1_READERS.get(partition.source)
    return is_intact


def migrate_warehouse(connection: DuckDBPyConnection) -> None:
    """Call it on the draft. Version 1 recorded a model's name, but not its schema."""
    connection.execute("""
        update meta.slices set fingerprint = fingerprint || ' ' || table_schema || '.' || table_name
        from information_schema.tables
        where source = '' and not contains(fingerprint, ' ') and table_name = split_part(step, '.', -1)
    """)


def require_current_bills(connection: DuckDBPyConnection) -> None:
    """Versions 1 and 2 lack the table that bills are made from, and billed some jobs wrongly."""
    if not connection.execute("from duckdb_columns() where table_name = 'gpu_allocations'").fetchall():
        raise GputraceError("An earlier gputrace built this warehouse. Run `gputrace build` to bring it up to date.")


def knows_covered_hours(connection: DuckDBPyConnection) -> bool:
    """Version 1 did not record which hours a log covers."""
    return bool(connection.execute("from duckdb_columns() where column_name = 'is_covered'").fetchall())


def _slurm_facts(home: Home, partition: Partition) -> dict[str, Any]:
    """The groups of job ids, and for an export its days and periods, worked out from the stored rows."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    from gputrace.sources.slurm.read.notes import Period, note_logs, note_records

    facts, periods = Facts(), dict[int, Period]()
    for table in partition.tables.keys() & {"sacct", "nvidia_smi"}:
        for rows in map(pa.table, pq.ParquetFile(home.root / partition.file(table)).iter_batches()):
            if table == "nvidia_smi":
                note_logs(facts, rows["job_id"])
                continue
            note_records(facts, rows)
            for number in pc.unique(rows["file_number"]).to_pylist():
                is_own = (pc.field("file_number") == number) & ~pc.field("is_step")
                periods.setdefault(number, Period()).add(rows.filter(is_own))
    if "nvidia_smi" in partition.tables:
        return facts.as_json("groups", "named_array_groups")
    facts.periods = [hours for period in periods.values() if (hours := period.hours())]
    return facts.as_json("groups", "array_groups", "days", "periods")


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
