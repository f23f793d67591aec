"""The data dictionary: dbt's metadata, with what this warehouse holds."""

import re
from typing import Any

import duckdb

from gputrace.sql import identifier, literal, quoted
from gputrace.warehouse.dbt import manifest_json
from gputrace.warehouse.graph import Graph, Node, load_graph, visible_parents
from gputrace.warehouse.project import Project

SCHEMAS = {
    "marts": "The tables to query. They work when the warehouse file is copied alone.",
    "detail": "Finer rows than the marts have. They are views, and those of readings need the lake.",
    "audit": "What was loaded, rejected and checked.",
    "intermediate": "Steps between staging and the marts. They may change with any release, and most need the lake.",
    "staging": "The raw tables renamed, with units and clocks converted. Views that need the lake.",
    "raw": "The publishers' files, typed and otherwise as they came. Views that need the lake.",
}


def describe_tables(connection: duckdb.DuckDBPyConnection, project: Project, loaded: list[str]) -> list[dict[str, Any]]:
    """The schemas, each with its tables."""
    graph = load_graph(project)
    docs = {doc["name"]: doc["block_contents"] for doc in manifest_json(project.folder)["docs"].values()}
    stored: dict[str, dict[str, str]] = {}
    columns = "select schema_name || '.' || table_name, column_name, lower(data_type) from duckdb_columns()"
    for relation, column, data_type in connection.execute(f"{columns} order by column_index").fetchall():
        stored.setdefault(relation, {})[column] = data_type
    nodes = [node for node in graph.values() if node.kind not in ("test", "ephemeral", "external")]
    own = {node.schema: "Your own models and seeds." for node in nodes if node.schema not in (*SCHEMAS, "meta")}
    nodes = [node for node in nodes if node.schema != "meta"]
    nodes.sort(key=lambda node: (node.owner or "", node.name))
    parents = {node.relation: sorted(p.relation for p in visible_parents(graph, node)) for node in nodes}

    def sources_with_rows(node: Node) -> list[str] | None:
        """None where only reading the lake could tell. A view may name a table that has the same sources."""
        relation = node.meta.get("same_sources_as") or (node.relation if node.kind in ("table", "recorded") else "")
        if "source" not in stored.get(relation, {}):
            return None
        has_rows = f"select 1 from {quoted(relation)} where source::varchar = ? limit 1"
        return [source for source in loaded if connection.execute(has_rows, [source]).fetchall()]

    def describe(node: Node) -> dict[str, Any]:
        types = stored.get(node.relation, {})
        declared = {column["name"]: column for column in node.columns}
        meanings = _staging_meanings(graph, node, docs) if node.schema == "staging" else {}
        is_stored = bool(types) and node.kind in ("table", "recorded")
        is_shared_mart = is_stored and node.schema == "marts" and not node.owner and node.is_sliced
        filled = {s: _filled(connection, node.relation, list(types), s) for s in loaded if is_shared_mart}
        return {
            "relation": node.relation,
            "description": node.description,
            "is_loaded": bool(types),
            "rows": connection.execute(f"select count(*) from {quoted(node.relation)}").fetchall()[0][0]
            if is_stored
            else None,
            "owner": node.owner,
            "sources": sources_with_rows(node),
            "shows_filling": is_shared_mart,
            "parents": parents[node.relation],
            "children": [child for child, its in parents.items() if node.relation in its],
            "columns": [
                {
                    "name": name,
                    "data_type": types.get(name) or declared[name]["data_type"],
                    "description": declared.get(name, {}).get("description") or meanings.get(name, ""),
                    "filled_by": [source for source, names in filled.items() if name in names],
                }
                for name in declared | types
            ],
        }

    return [
        {"name": schema, "description": text, "tables": [describe(node) for node in nodes if node.schema == schema]}
        for schema, text in (SCHEMAS | own).items()
    ]


def _staging_meanings(graph: Graph, node: Node, docs: dict[str, str]) -> dict[str, str]:
    """A column that is only renamed means what its raw column does. A computed one has a block in _columns.md."""
    raw = {column["name"]: column["description"] for parent in node.parents for column in graph[parent].columns}
    computed = {name.removeprefix("staged_"): text for name, text in docs.items() if name.startswith("staged_")}
    plain = re.findall(r'(?m)^\s+"?(\w+)"?(?: as "?(\w+)"?)?,?$', node.sql)
    return docs | raw | computed | {new or old: raw[old] for old, new in plain if old in raw}


def _filled(connection: duckdb.DuckDBPyConnection, relation: str, columns: list[str], source: str) -> set[str]:
    """The columns in which a source has a value. The first rows settle most, and block statistics the empty ones."""
    rows = f"from {relation} where source = {literal(source)}"
    first_rows = 50_000
    seen, *counts = connection.execute(
        f"select count(*), count(columns(*)) from ({rows} limit {first_rows})"
    ).fetchall()[0]
    return {
        column
        for column, count in zip(columns, counts, strict=True)
        if count
        or (
            seen == first_rows and connection.execute(f"{rows} and {identifier(column)} is not null limit 1").fetchall()
        )
    }
