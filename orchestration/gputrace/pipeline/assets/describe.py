"""How tables and their checks appear in Dagster: keys, specs and metadata."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import dagster as dg
import duckdb

from gputrace.checks.results import CheckResult
from gputrace.sql import literal
from gputrace.warehouse.graph import Graph, Node, visible_parents

GX_CHECK, DBT_CHECK = "great_expectations", "dbt_tests"
WAREHOUSE = dg.AssetKey("warehouse")
PREVIEW_ROWS = 5


def asset_key(node: Node) -> dg.AssetKey:
    return dg.AssetKey(["raw", node.owner, node.name] if node.kind == "raw" else [node.schema, node.name])


def group_name(graph: Graph, node: Node) -> str:
    """By source and layer. No group may feed an earlier one, or the UI cannot lay them out left to right."""
    if node.schema == "audit" or node.name.endswith(("__figures", "__coverage")):
        return "audit"
    if node.owner is None:
        return "marts"
    parents = visible_parents(graph, node) if node.schema == "intermediate" else []
    follows_a_mart = any(group_name(graph, parent).endswith("marts") for parent in parents)
    return f"{node.owner}_{'marts' if follows_a_mart else node.schema}"


def asset_spec(graph: Graph, node: Node, **more: Any) -> dg.AssetSpec:
    parents = visible_parents(graph, node)
    columns = [dg.TableColumn(c["name"], c["data_type"], c["description"]) for c in node.columns]
    return dg.AssetSpec(
        asset_key(node),
        deps=[asset_key(parent) for parent in parents if parent.kind != "recorded"],
        description=node.description + (f"\n\n```sql\n{node.sql}\n```" if node.sql else ""),
        group_name=group_name(graph, node),
        kinds={"parquet"} if node.kind == "raw" else {"dbt", "duckdb"},
        tags={"source": node.owner or "shared", "layer": node.schema},
        metadata={"dagster/table_name": node.relation}
        | ({"dagster/column_schema": dg.TableSchema(columns)} if columns else {}),
        skippable=True,
        **more,
    )


def check_spec(node: Node, name: str) -> dg.AssetCheckSpec:
    about = {GX_CHECK: "Schema, row counts and values.", DBT_CHECK: "Keys, references and conservation."}
    return dg.AssetCheckSpec(name, asset=asset_key(node), description=about[name])


def check_result(node: Node, name: str, results: Iterable[CheckResult]) -> dg.AssetCheckResult:
    """One asset check for each table and tool. An event for each expectation would take longer than the checks."""
    own = [r for r in results if r.table_name == node.name and (r.engine == "dbt") == (name == DBT_CHECK)]
    own = [r for r in own if node.kind != "raw" or r.source == node.owner]
    own.sort(key=lambda result: (not result.stops_build, result.status == "pass"))
    shown = ("status", "source", "source_partition", "check_name", "expected", "observed")
    rows = [dg.TableRecord({column: getattr(result, column) for column in shown}) for result in own[:200]]
    flagged = [result for result in own if result.status != "pass"]
    return dg.AssetCheckResult(
        asset_key=asset_key(node),
        check_name=name,
        passed=not flagged,
        severity=dg.AssetCheckSeverity.ERROR if any(r.stops_build for r in own) else dg.AssetCheckSeverity.WARN,
        description=f"{len(own) - len(flagged)} of {len(own)} pass." if own else "No rows are loaded to check.",
        metadata={"results": dg.MetadataValue.table(rows)} if rows else {},
    )


def stored_checks(connection: duckdb.DuckDBPyConnection) -> list[CheckResult]:
    columns = ", ".join(field.name for field in fields(CheckResult) if field.name != "details")
    return [CheckResult(*row) for row in connection.execute(f"select {columns} from audit.check_results").fetchall()]


def contents(connection: duckdb.DuckDBPyConnection, relation: str) -> dict[str, Any]:
    """Row count and preview of a table or a Parquet scan."""
    (count,) = connection.execute(f"select count(*) from {relation}").fetchall()[0]
    # The run history outlives a removed source, so people's names stay out of it.
    shown = "columns(lambda name: name not in ('user', 'user_id', 'account'))"
    rows = connection.execute(f"select left({shown}::varchar, 80) from {relation} limit {PREVIEW_ROWS}").fetchall()
    names = [column[0] for column in connection.description]
    preview = [dg.TableRecord(dict(zip(names, row, strict=True))) for row in rows]
    return {"dagster/row_count": count} | ({"preview": dg.MetadataValue.table(preview)} if preview else {})


def parquet_scan(paths: Iterable[object]) -> str:
    return f"read_parquet([{', '.join(map(literal, paths))}], hive_partitioning = false, union_by_name = true)"
