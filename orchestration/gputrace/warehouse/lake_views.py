"""The `raw` schema: one view over the live Parquet files of each raw table."""

from collections.abc import Iterable

import duckdb

from gputrace.checks.results import ALL
from gputrace.files.checksums import Damage
from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.schema import RawTable
from gputrace.sources import get_source
from gputrace.sql import HOME_FOLDER, literal

# A file is lake/<source>/<day or shard>[.<rest>]/<fingerprint>/<table>.parquet.
PART_OF_FILE = "regexp_extract(lake_file, '([^/.]*)[^/]*/[^/]*/[^/]*$', 1)"
FINGERPRINT_OF_FILE = "regexp_extract(lake_file, '([^/]*)/[^/]*$', 1)"
CHOSEN_PARTS = "string_split(getvariable('gputrace_partition'), ',')"
Slices = dict[str, list[str] | None]  # by partition


def create_raw_views(
    connection: duckdb.DuckDBPyConnection, catalog: Catalog, sources: Iterable[str], damage: list[Damage]
) -> None:
    connection.execute("drop schema if exists raw cascade; create schema raw")
    damaged = [item.partition for item in damage]
    for source in map(get_source, sources):
        held = catalog.of(source.name)
        slices, tables = source.slices_of(held), source.schema.tables
        scans = {name: _rows(table, held, damaged, slices) for name, table in tables.items()}
        for name, table in tables.items():
            rows = scans[name]
            if table.meta.get("sliced_by_row"):
                rows = f"select * from ({source.with_slices(name, scans, held)}) where {_is_chosen('source_partition')}"
            connection.execute(f"create view {table.relation} as {rows}")


def _rows(table: RawTable, held: list[Partition], damaged: list[Partition], slices: Slices) -> str:
    partitions = [partition for partition in held if table.name in partition.tables]
    whole = [partition for partition in partitions if partition not in damaged]
    selects = [_empty(table, "false"), *(_refusal(table, p, slices[p.name]) for p in partitions if p in damaged)]
    return " union all by name ".join(selects + ([_scan(table, whole, slices)] if whole else []))


def _empty(table: RawTable, condition: str) -> str:
    """The typed empty row gives a table with no files its columns, and an older file the ones that it lacks."""
    return f"select {table.typed_nulls}{', null::varchar as source_partition' * table.is_in_parts} where {condition}"


def _refusal(table: RawTable, partition: Partition, parts: list[str] | None) -> str:
    """Stands in for a damaged file. Queries of other sources still bind, and one that reaches it fails."""
    error = f"error({literal(f'{partition.folder} is damaged. `gputrace status` says what to do.')})"
    if parts is None or not table.has_slices:
        return _empty(table, error)
    return _empty(table, f"if({CHOSEN_PARTS} is null or list_has_any({CHOSEN_PARTS}, {_list(parts)}), {error}, false)")


def _scan(table: RawTable, partitions: list[Partition], slices: Slices) -> str:
    paths = ", ".join(f"{HOME_FOLDER} || {literal('/' + p.file(table.name).as_posix())}" for p in partitions)
    # Comparing every file's footer is only needed when they may differ.
    by_name = len({partition.reader for partition in partitions}) > 1
    # While some slices are being built, DuckDB skips the other slices' files by their names. It does so only with the
    # option `filename`. With the column of that name that every scan has, it would test each row.
    scan = f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {by_name}, filename = 'lake_file')"
    rows = "select * exclude (lake_file)"
    if table.is_in_parts:
        return f"{rows}, {PART_OF_FILE} as source_partition from {scan} where {_is_chosen(PART_OF_FILE)}"
    if not table.has_slices or any(slices[partition.name] in (None, [ALL]) for partition in partitions):
        return f"{rows} from {scan}"
    of_each = ", ".join(literal(",".join(slices[partition.name] or [])) for partition in partitions)
    place = f"list_position({_list(partition.fingerprint for partition in partitions)}, {FINGERPRINT_OF_FILE})"
    is_needed = f"list_has_any({CHOSEN_PARTS}, string_split([{of_each}][{place}], ','))"
    return f"{rows} from {scan} where {CHOSEN_PARTS} is null or {is_needed}"


def _is_chosen(part: str) -> str:
    return f"{CHOSEN_PARTS} is null or list_contains({CHOSEN_PARTS}, {part})"


def _list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(literal, texts))}]::varchar[]"
