"""The `audit` and `meta` tables that Python fills. Their columns are declared in models/audit/."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import duckdb
import pyarrow as pa

from gputrace.checks.results import CheckResult
from gputrace.home.catalog import REJECTS, Catalog, Key
from gputrace.home.layout import FORMAT_VERSION, Home
from gputrace.sources import get_source
from gputrace.sql import identifier, literal, parquet_scan, quoted
from gputrace.warehouse.graph import Graph
from gputrace.warehouse.planner import RAW_CHECKS, Change, Fingerprints, Plan

Connection = duckdb.DuckDBPyConnection


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def create_tables(connection: Connection, graph: Graph) -> None:
    """Create the tables and columns that the warehouse does not have yet."""
    present = set(connection.execute("select table_name, column_name from duckdb_columns()").fetchall())
    for node in graph.values():
        if node.kind != "recorded":
            continue
        columns = {column["name"]: f"{identifier(column['name'])} {column['data_type']}" for column in node.columns}
        connection.execute(f"create schema if not exists {node.schema}")
        connection.execute(f"create table if not exists {node.relation} ({', '.join(columns.values())})")
        if any((node.name, name) in present for name in columns):
            for name in (name for name in columns if (node.name, name) not in present):
                connection.execute(f"alter table {node.relation} add column if not exists {columns[name]}")


def read_fingerprints(connection: Connection) -> Fingerprints:
    built: Fingerprints = {}
    rows = connection.execute("select step, source, source_partition, fingerprint from meta.slices").fetchall()
    for step, source, partition, fingerprint in rows:
        built.setdefault(step, {})[source, partition] = fingerprint
    return built


def write_fingerprints(connection: Connection, wanted: Fingerprints) -> None:
    rows = [
        {"step": step, "source": source, "source_partition": partition, "fingerprint": fingerprint}
        for step, slices in wanted.items()
        for (source, partition), fingerprint in slices.items()
    ]
    _replace(connection, "meta.slices", rows)


def write_contents(connection: Connection, home: Home, catalog: Catalog) -> None:
    """Record the lake's partitions, its sources' tables and their slices, for the models to read."""
    rows = [
        {
            "source": partition.source,
            "table_name": table,
            "source_partition": partition.name,
            "rows_read": counts.read,
            "rows_loaded": counts.loaded,
            "rows_summarised": counts.summarised,
            "rows_rejected": counts.rejected,
            "rows_known_defect": counts.known_defects,
            "rows_stored": counts.stored,
            "files": counts.files,
            "origin": partition.origin or "publisher",
            "fingerprint": partition.fingerprint,
            "loaded_at": partition.loaded_at,
            "is_synthetic": home.is_synthetic or bool(partition.facts.get("synthetic")),
            "facts": json.dumps(partition.facts),
        }
        for _, partition in sorted(catalog.partitions.items())
        for table, counts in partition.tables.items()
    ]
    _replace(connection, "audit.loads", rows)
    declared = [
        {"source": source, "table_name": table.name}
        | {key: table.meta.get(key) for key in ("published_rows", "published_files")}
        for source in catalog.sources
        for table in get_source(source).schema.tables.values()
        if "sums_of" not in table.meta
    ]
    _replace(connection, "meta.declared_tables", declared)
    slices = [
        {"source": source, "source_partition": piece.name, "kind": piece.kind, "day": piece.day}
        for source in catalog.sources
        for piece in get_source(source).slices(catalog.of(source)).slices.values()
    ]
    _replace(connection, "meta.source_slices", slices)


def write_rejects(connection: Connection, home: Home, catalog: Catalog, plan: Plan) -> None:
    for key in plan.change(RAW_CHECKS).gone:
        connection.execute("delete from audit.rejects where source = ? and source_partition = ?", key)
    for key in plan.loaded:
        partition = catalog.partitions[key]
        if any(counts.rejected for counts in partition.tables.values()):
            connection.execute(
                "insert into audit.rejects by name select ? as source, ? as source_partition, *"
                f" from {parquet_scan(home.root / partition.file(REJECTS))}",
                key,
            )


def delete_checks(connection: Connection, changed: dict[str, Change]) -> None:
    """Delete the check results of the slices that are gone or will be checked again."""
    gone = [f"{step} {source} {partition}" for step, change in changed.items() for source, partition in change.gone]
    connection.execute(
        "delete from audit.check_results where concat_ws(' ', step, source, source_partition) in (select unnest(?))",
        [gone or [""]],
    )


def write_checks(connection: Connection, results: dict[str, list[CheckResult]]) -> None:
    rows = [{**asdict(r), "step": step, "checked_at": now()} for step, found in results.items() for r in found]
    _insert(connection, "audit.check_results", rows)


def write_build(connection: Connection, home: Home, loaded: list[Key]) -> None:
    connection.execute(
        """
        insert into audit.builds by name
        select
            (select coalesce(max(build_number), 0) + 1 from audit.builds) as build_number,
            $built_at as built_at, $version as gputrace_version, $format as format_version, source,
            bool_or(is_synthetic) as is_synthetic,
            len(list_filter($loaded::varchar[], lambda name: name = source)) as partitions_loaded,
            sum(rows_read) as rows_read, sum(rows_rejected) as rows_rejected,
            (select count(*) from marts.jobs where source = loads.source) as jobs,
            (select sum(held_gpu_hours) from marts.hourly_cluster_usage where source = loads.source) as held_gpu_hours,
            (select count(*) from audit.check_results where source = loads.source and status = 'warn') as warnings
        from audit.loads group by source
        """,
        {
            "built_at": now(),
            "version": version("gputrace"),
            "format": FORMAT_VERSION,
            "loaded": [source for source, _ in loaded],
        },
    )


def write_comments(connection: Connection, graph: Graph, is_synthetic: bool) -> None:
    """Store the descriptions as comments. dbt could too, but rewording one would then rebuild its model."""
    stored = {
        (relation, column): comment
        for relation, column, comment in connection.execute(
            """
            select schema_name || '.' || table_name, column_name, comment from duckdb_columns()
            union all select schema_name || '.' || table_name, null, comment from duckdb_tables()
            union all select schema_name || '.' || view_name, null, comment from duckdb_views()
            """
        ).fetchall()
    }
    statements = []
    for node in graph.values():
        if node.kind in ("test", "external", "ephemeral") or (node.relation, None) not in stored:
            continue
        text = ("SYNTHETIC DATA. " if is_synthetic else "") + node.description
        if stored[node.relation, None] != text:
            kind = "view" if node.kind in ("raw", "view") else "table"
            statements.append(f"comment on {kind} {quoted(node.relation)} is {literal(text)}")
        relation = quoted(node.relation)
        statements += [
            f"comment on column {relation}.{identifier(column['name'])} is {literal(column['description'])}"
            for column in node.columns
            if stored.get((node.relation, column["name"]), column["description"]) != column["description"]
        ]
    connection.execute(";".join(["begin", *statements, "commit"]))


def _replace(connection: Connection, table: str, rows: list[dict[str, Any]]) -> None:
    connection.execute(f"delete from {table}")
    _insert(connection, table, rows)


def _insert(connection: Connection, table: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.register("new_rows", pa.Table.from_pylist(rows))
        connection.execute(f"insert into {table} by name select * from new_rows")
        connection.unregister("new_rows")
