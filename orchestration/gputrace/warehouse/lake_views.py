"""The `raw` schema: one view over the live Parquet files of each raw table."""

from collections.abc import Iterable

import duckdb

from gputrace.files.checksums import Damage
from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.schema import RawTable
from gputrace.sources import get_source
from gputrace.sql import HOME_FOLDER, literal

# A file is lake/<source>/<day or shard>[.<rest>]/<fingerprint>/<table>.parquet.
PART_OF_FILE = "split_part(split_part(filename, '/', -3), '.', 1)"
CHOSEN_PARTS = "getvariable('gputrace_partition')"


def create_raw_views(
    connection: duckdb.DuckDBPyConnection, catalog: Catalog, sources: Iterable[str], damage: list[Damage]
) -> None:
    connection.execute("drop schema if exists raw cascade; create schema raw")
    for source in sources:
        for table in get_source(source).schema.tables.values():
            partitions = [partition for partition in catalog.of(source) if table.name in partition.tables]
            damaged = [item.partition for item in damage if item.partition in partitions]
            whole = [partition for partition in partitions if partition not in damaged]
            selects = [_empty(table, "false"), *(_refusal(table, partition) for partition in damaged)]
            selects += [_scan(table, whole)] if whole else []
            connection.execute(f"create view {table.relation} as {' union all by name '.join(selects)}")


def _empty(table: RawTable, condition: str) -> str:
    """The typed empty row gives a table with no files its columns, and an older file the ones that it lacks."""
    return f"select {table.typed_nulls}{', null::varchar as source_partition' * table.is_in_parts} where {condition}"


def _refusal(table: RawTable, partition: Partition) -> str:
    """Stands in for a damaged file. Queries of other sources still bind, and one that reaches it fails."""
    error = f"error({literal(f'{partition.folder} is damaged. `gputrace status` says what to do.')})"
    part = get_source(partition.source).part_of(partition.name)
    return _empty(table, f"if({_is_chosen(literal(part))}, {error}, false)" if table.is_in_parts else error)


def _scan(table: RawTable, partitions: list[Partition]) -> str:
    paths = ", ".join(f"{HOME_FOLDER} || {literal('/' + p.file(table.name).as_posix())}" for p in partitions)
    # Comparing every file's footer is only needed when they may differ.
    by_name = len({partition.reader for partition in partitions}) > 1
    scan = f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {by_name})"
    if not table.is_in_parts:
        return f"select * from {scan}"
    # While some days or shards are being built, DuckDB skips the other files by their names.
    return f"select *, {PART_OF_FILE} as source_partition from {scan} where {_is_chosen(PART_OF_FILE)}"


def _is_chosen(part: str) -> str:
    return f"{CHOSEN_PARTS} is null or list_contains(string_split({CHOSEN_PARTS}, ','), {part})"
