"""The `raw` schema: one view over the live Parquet files of each raw table."""

import duckdb

from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.schema import RawTable, raw_tables
from gputrace.sources import get_source
from gputrace.sql import identifier, literal

# Unset in a plain DuckDB client, where the views work when it is started in the home.
HOME = "coalesce(getvariable('gputrace_home'), '.')"


def create_raw_views(connection: duckdb.DuckDBPyConnection, catalog: Catalog) -> None:
    connection.execute("drop schema if exists raw cascade; create schema raw")
    for source in catalog.sources:
        for table in raw_tables(source).values():
            partitions = [partition for partition in catalog.of(source) if table.name in partition.tables]
            connection.execute(f"create view {table.relation} as {_select(table, partitions)}")


def _select(table: RawTable, partitions: list[Partition]) -> str:
    # The typed empty row gives a table with no files its columns, and an older file the ones that it lacks.
    columns = ", ".join(f"null::{column.data_type} as {identifier(column.name)}" for column in table.columns)
    empty = f"select {columns} where false"
    if not partitions:
        return empty
    slices: dict[str | None, list[Partition]] = {}
    for partition in partitions:
        slices.setdefault(get_source(table.source).slice_of(partition.name), []).append(partition)
    files, condition = _paths(table, partitions), "true"
    if None not in slices:
        # While one day or shard is being built, the view opens that one's files alone.
        current = "getvariable('gputrace_partition')"
        choices = " ".join(f"when {literal(name)} then {_paths(table, own)}" for name, own in slices.items())
        files = f"case {current} {choices} else {files} end"
        condition = f"{current} is null or {current} in ({', '.join(map(literal, slices))})"
    # Comparing every file's footer is only needed when they may differ.
    by_name = len({partition.reader for partition in partitions}) > 1
    scan = f"read_parquet({files}, hive_partitioning = false, union_by_name = {by_name})"
    return f"{empty} union all by name select * from {scan} where {condition}"


def _paths(table: RawTable, partitions: list[Partition]) -> str:
    return "[" + ", ".join(f"{HOME} || {literal('/' + p.file(table.name).as_posix())}" for p in partitions) + "]"
