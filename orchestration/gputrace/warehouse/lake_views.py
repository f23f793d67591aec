"""The `raw` schema: one view over the live Parquet files of each raw table."""

from collections.abc import Iterable

import duckdb

from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.schema import RawTable
from gputrace.sources import get_source
from gputrace.sql import HOME_FOLDER, identifier, literal

# A file is lake/<source>/<day or shard>[.<rest>]/<fingerprint>/<table>.parquet.
PART_OF_FILE = "split_part(split_part(filename, '/', -3), '.', 1)"
CHOSEN_PARTS = "getvariable('gputrace_partition')"


def create_raw_views(connection: duckdb.DuckDBPyConnection, catalog: Catalog, sources: Iterable[str]) -> None:
    connection.execute("drop schema if exists raw cascade; create schema raw")
    for source in sources:
        for table in get_source(source).schema.tables.values():
            partitions = [partition for partition in catalog.of(source) if table.name in partition.tables]
            connection.execute(f"create view {table.relation} as {_select(table, partitions)}")


def _select(table: RawTable, partitions: list[Partition]) -> str:
    # The typed empty row gives a table with no files its columns, and an older file the ones that it lacks.
    columns = [f"null::{column.data_type} as {identifier(column.name)}" for column in table.columns]
    empty = f"select {', '.join(columns + ['null::varchar as source_partition'] * table.is_in_parts)} where false"
    if not partitions:
        return empty
    paths = ", ".join(f"{HOME_FOLDER} || {literal('/' + p.file(table.name).as_posix())}" for p in partitions)
    # Comparing every file's footer is only needed when they may differ.
    by_name = len({partition.reader for partition in partitions}) > 1
    scan = f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {by_name})"
    if not table.is_in_parts:
        return f"{empty} union all by name select * from {scan}"
    # While some days or shards are being built, DuckDB skips the other files by their names.
    chosen = f"{CHOSEN_PARTS} is null or list_contains(string_split({CHOSEN_PARTS}, ','), {PART_OF_FILE})"
    return f"{empty} union all by name select *, {PART_OF_FILE} as source_partition from {scan} where {chosen}"
