"""The dbt project as a small graph, cached so that reading it does not need dbt."""

import os
import tempfile
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from gputrace.home.layout import read_json, write_json
from gputrace.project import dbt_fingerprint, fingerprint, fingerprint_files, project_root


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    kind: str  # raw, recorded (a table that Python fills), view, table, ephemeral or test
    schema: str
    owner: str | None  # the source whose folder it is in; None for what all share
    parents: list[str]
    code: str  # fingerprint of all that decides its rows, its parents aside
    description: str
    columns: list[dict[str, str]]  # name, data_type, description
    meta: dict[str, Any]
    sql: str = ""
    tested: str | None = None  # a test's model

    @property
    def relation(self) -> str:
        return f"{self.schema}.{f'{self.owner}__{self.name}' if self.kind == 'raw' else self.name}"

    @property
    def stage(self) -> str:
        return {"raw": "raw", "marts": "marts", "audit": "marts"}.get(self.schema, "staging")


Graph = dict[str, Node]


def load_graph() -> Graph:
    return _load_graph(parse_folder())


def parse_folder() -> Path:
    """Where this version of the project is kept parsed. Parsing takes seconds, and every home can share it."""
    key = fingerprint(dbt_fingerprint(), project_root(), version("dbt-core"), fingerprint_files([Path(__file__)]))
    cache_root = Path(os.environ.get("GPUTRACE_CACHE") or platformdirs.user_cache_dir("gputrace"))
    try:
        cache_root.mkdir(parents=True, exist_ok=True)
        if os.access(cache_root, os.W_OK):
            return cache_root / key
    except OSError:
        pass
    return Path(_private_cache().name) / key


def visible_parents(graph: Graph, node: Node) -> list[Node]:
    """Parents that exist in the warehouse, looking through ephemeral models."""
    found: dict[str, Node] = {}
    for parent in (graph[parent_id] for parent_id in node.parents):
        found |= {n.id: n for n in (visible_parents(graph, parent) if parent.kind == "ephemeral" else [parent])}
    return list(found.values())


@cache
def _private_cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gputrace-")


@cache
def _load_graph(folder: Path) -> Graph:
    nodes = read_json(folder / "graph.json")
    if nodes is None:
        from gputrace.warehouse.dbt import parse_project

        nodes = [asdict(node) for node in _nodes(parse_project(folder))]
        write_json(folder / "graph.json", nodes)
    return {node["id"]: Node(**node) for node in nodes}


def _nodes(manifest: Any) -> list[Node]:
    owners = {table.source_name for table in manifest.sources.values() if table.schema == "raw"}
    by_name = {node.name: node.unique_id for node in manifest.nodes.values()}
    nodes = []
    for entry in [*manifest.sources.values(), *manifest.nodes.values()]:
        columns = [
            {"name": c.name, "data_type": c.data_type or "", "description": " ".join(c.description.split())}
            for c in entry.columns.values()
        ]
        meta, sql, tested = dict(entry.config.meta or {}), getattr(entry, "raw_code", ""), None
        owner = next((part for part in Path(entry.original_file_path).parts if part in owners), None)
        logic: list[Any] = [meta]
        if entry.resource_type == "source":
            kind, parents = "raw" if entry.schema == "raw" else "recorded", []
        else:
            kind = entry.config.materialized.removeprefix("sliced_").removeprefix("lake_")
            parents = sorted(entry.depends_on.nodes)
            arguments = getattr(getattr(entry, "test_metadata", None), "kwargs", None)
            logic = [sql, meta, arguments, entry.config.get("severity"), _macro_code(manifest, entry)]
            if kind == "test":
                tested = getattr(entry, "attached_node", None) or by_name[meta["tests"]]
                meta["severity"] = entry.config.severity.lower()
        code = fingerprint(kind, logic, [(column["name"], column["data_type"]) for column in columns])
        description = " ".join(entry.description.split())
        nodes.append(
            Node(
                entry.unique_id,
                entry.name,
                kind,
                entry.schema,
                owner,
                parents,
                code,
                description,
                columns,
                meta,
                sql,
                tested,
            )
        )
    return nodes


def _macro_code(manifest: Any, entry: Any) -> list[str]:
    """The text of the project's macros that an entry uses, directly or not."""
    code, waiting = {}, list(entry.depends_on.macros)
    while waiting:
        macro = manifest.macros[waiting.pop()]
        if macro.package_name == "gputrace" and macro.name not in code:
            code[macro.name] = macro.macro_sql
            waiting += macro.depends_on.macros
    return sorted(code.values())
