"""The `raw` schema: one view over the live Parquet files of each raw table."""

from collections.abc import Iterable

import duckdb

from gputrace.files.checksums import Damage
from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.schema import RawTable
from gputrace.ingest.slices import ALL, Reach, Slicing
from gputrace.sources import get_source
from gputrace.sql import HOME_FOLDER, literal, text_list

# A file is lake/<source>/<partition>/<fingerprint>/<table>. With split_part, DuckDB would repeat this for every row.
PARTITION_OF_FILE = "string_split(lake_file, '/')[-3]"
CHOSEN = "getvariable('gputrace_slices')"  # see narrowing.py


def create_raw_views(
    connection: duckdb.DuckDBPyConnection, catalog: Catalog, sources: Iterable[str], damage: list[Damage]
) -> None:
    connection.execute("drop schema if exists raw cascade; create schema raw")
    # DuckDB 2 stores if() in a view as a call, and DuckDB 1 has no function of that name unless the file brings it.
    connection.execute('create or replace macro main."if"(test, yes, no) as case when test then yes else no end')
    damaged = {item.partition.key for item in damage}
    for source in map(get_source, sources):
        stored = catalog.of(source.name)
        slicing, tables = source.slices(stored), source.schema.tables
        scans = {}
        for name, table in tables.items():
            partitions = [partition for partition in stored if name in partition.tables]
            # The typed empty row gives a table with no files its columns, and an older file the ones that it lacks.
            selects = [_empty(table, "false"), *(_refusal(table, p, slicing) for p in partitions if p.key in damaged)]
            if intact := [partition for partition in partitions if partition.key not in damaged]:
                selects.append(_scan(table, intact, slicing))
            scans[name] = " union all by name ".join(selects)
        for name, table in tables.items():
            rows = scans[name]
            if slicing.label_rows and table.meta.get("sliced_by_row"):
                is_chosen = f"{CHOSEN} is null or list_contains({CHOSEN}, source_partition)"
                rows = f"select * from ({slicing.label_rows(name, scans)}) where {is_chosen}"
            connection.execute(f"create view {table.relation} as {rows}")


def _empty(table: RawTable, condition: str) -> str:
    columns = table.typed_nulls
    if table.is_in_parts:
        columns += ", null::varchar as source_partition"
    return f"select {columns} where {condition}"


def _refusal(table: RawTable, partition: Partition, slicing: Slicing) -> str:
    """Stands in for a damaged file. Queries of other sources still bind, and one that reaches it fails."""
    error = f"error({literal(f'{partition.folder} is damaged. `gputrace status` says what to do.')})"
    if partition.name not in slicing.reach or not table.has_slices:
        return _empty(table, error)
    names = text_list(piece.name for piece in slicing.reach[partition.name].fills)
    return _empty(table, f"if({CHOSEN} is null or list_has_any({CHOSEN}, {names}), {error}, false)")


def _scan(table: RawTable, partitions: list[Partition], slicing: Slicing) -> str:
    paths = ", ".join(f"{HOME_FOLDER} || {literal('/' + p.file(table.name).as_posix())}" for p in partitions)
    # Comparing every file's footer is only needed when they may differ.
    by_name = len({partition.reader for partition in partitions}) > 1 or any(c.added_later for c in table.columns)
    # DuckDB skips the files of other slices by their names, but only with the option `filename`. With the column of
    # that name that every scan has, it would test each row.
    scan = f"read_parquet([{paths}], hive_partitioning = false, union_by_name = {by_name}, filename = 'lake_file')"
    if not table.has_slices:
        return f"select * exclude (lake_file) from {scan}"
    filled = [[piece.name for piece in slicing.reach.get(p.name, Reach()).fills] or [ALL] for p in partitions]
    place = f"list_position({text_list(partition.name for partition in partitions)}, {PARTITION_OF_FILE})"
    slices_of_file = f"({text_list(','.join(names) for names in filled)})[{place}]"
    columns = "* exclude (lake_file)"
    if table.is_in_parts:
        columns += f", {slices_of_file} as source_partition"
    is_needed = f"list_has_any({CHOSEN}, string_split({slices_of_file}, ','))"
    return f"select {columns} from {scan} where {CHOSEN} is null or {is_needed}"
