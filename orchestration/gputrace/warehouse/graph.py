"""What a build needs to know of each table and test in dbt's manifest."""

import json
import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError
from gputrace.ingest.schema import load_yaml
from gputrace.project import fingerprint
from gputrace.warehouse.dbt import manifest_json
from gputrace.warehouse.project import SHIPPED_PACKAGE, Project

BY_SOURCE = "source"  # the `slice_by` of a model that is built one source at a time


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    # raw, recorded (a table that Python fills), external (another dbt source), view, table, ephemeral or test
    kind: str
    schema: str
    identifier: str
    owner: str | None  # the source whose folder it is in; None for a shared node or a user's own
    is_shipped: bool
    parents: list[str]
    code: str  # a fingerprint of its own SQL, settings and macros, without its parents'
    description: str
    columns: list[dict[str, str]]  # name, data_type, description
    config: dict[str, Any]
    sql: str
    file: str  # as messages name it; the user's own files are under project/
    slice_by: tuple[str, ...]  # the kinds of slice that it is built in, for the sources that have such slices
    is_sliced: bool  # whether it is a table whose slices are replaced one by one
    tested: str | None = None  # for a test, the id of the table that it checks

    @property
    def relation(self) -> str:
        return f"{self.schema}.{self.identifier}"

    @property
    def is_model(self) -> bool:
        """Whether dbt makes a relation of it. Seeds count."""
        return self.kind in ("view", "table")

    @property
    def is_built_whole(self) -> bool:
        """Whether it may mix sources, so that a change to any of them rebuilds all of it."""
        is_by_source = self.slice_by if self.kind == "test" else self.is_sliced
        return (self.is_model or self.kind == "test") and not self.owner and not is_by_source

    @property
    def is_study(self) -> bool:
        """Whether it is a slow model that has rows only for the sources that `build --studies` was run for."""
        return self.is_sliced and "study_version" in self.meta

    @property
    def has_contract(self) -> bool:
        """Whether it is a shipped table that must have its declared columns. For a study, its suite enforces that."""
        is_enforced = self.is_study or self.config.get("contract", {}).get("enforced")
        return bool(self.is_shipped and self.kind == "table" and is_enforced)

    @property
    def is_recounted(self) -> bool:
        """Whether a build compares a sample of its rows with the sources' recounts."""
        return self.is_shipped and "recounted" in self.meta

    @property
    def stage(self) -> str:
        return {"raw": "raw", "staging": "staging", "intermediate": "staging"}.get(self.schema, "marts")

    @property
    def meta(self) -> dict[str, Any]:
        return self.config.get("meta") or {}


Graph = dict[str, Node]  # by id, parents first


def load_graph(project: Project) -> Graph:
    graph = _graph(project.folder)
    project.suites.check_model_names([node.name for node in graph.values() if node.is_model])
    return graph


def visible_parents(graph: Graph, node: Node) -> list[Node]:
    """Return the node's parents, with each ephemeral model replaced by its own parents."""
    found: dict[str, Node] = {}
    for parent in (graph[parent_id] for parent_id in node.parents):
        found |= {n.id: n for n in (visible_parents(graph, parent) if parent.kind == "ephemeral" else [parent])}
    return list(found.values())


@lru_cache(maxsize=2)
def _graph(folder: Path) -> Graph:
    manifest = manifest_json(folder)
    entries = manifest["sources"] | {
        node_id: entry
        for node_id, entry in manifest["nodes"].items()
        if entry["resource_type"] in ("model", "seed", "snapshot", "test")
    }
    sources = {e["source_name"] for e in manifest["sources"].values() if _kind(e) == "raw"}
    variables = _variables(folder)
    parents = {node_id: manifest["parent_map"].get(node_id, []) for node_id in sorted(entries)}
    graph: Graph = {}
    for node_id in TopologicalSorter(parents).static_order():
        node = _node(entries[node_id], parents[node_id], sources, _code(manifest, entries[node_id], variables))
        graph[node_id] = _attached(node, entries[node_id], graph) if node.kind == "test" else node
    _check_names(graph)
    return graph


def _kind(entry: dict[str, Any]) -> str:
    if entry["resource_type"] == "source":
        ours = {"raw": "raw", "audit": "recorded", "meta": "recorded"}
        return ours.get(entry["schema"], "external") if entry["package_name"] == SHIPPED_PACKAGE else "external"
    materialized = entry["config"].get("materialized")
    return materialized if materialized in ("view", "ephemeral", "test") else "table"


def _node(entry: dict[str, Any], parents: list[str], sources: set[str], code: str) -> Node:
    config, is_shipped = entry["config"], entry["package_name"] == SHIPPED_PACKAGE
    slice_by = (config.get("meta") or {}).get("slice_by") if is_shipped else None
    folders = Path(entry["original_file_path"]).parts if is_shipped else ()
    return Node(
        id=entry["unique_id"],
        name=entry["name"] + (f"_v{entry['version']}" if entry.get("version") else ""),
        kind=_kind(entry),
        schema=entry["schema"],
        identifier=entry.get("alias") or entry["identifier"],
        owner=next((folder for folder in folders if folder in sources), None),
        is_shipped=is_shipped,
        parents=parents,
        code=code,
        description=" ".join(entry["description"].split()),
        columns=[
            {"name": c["name"], "data_type": c["data_type"] or "", "description": " ".join(c["description"].split())}
            for c in entry["columns"].values()
        ],
        config=config,
        sql=entry.get("raw_code", ""),
        file=os.path.normpath(f"{'dbt_project' if is_shipped else 'project'}/{entry['original_file_path']}"),
        slice_by=(slice_by,) if isinstance(slice_by, str) else tuple(slice_by or ()),
        is_sliced=bool(slice_by) and config.get("materialized") == "incremental",
    )


def _attached(test: Node, entry: dict[str, Any], graph: Graph) -> Node:
    """Attach a test to the table that its `meta` names, or else to the last table in the graph that it reads."""
    named = test.meta.get("dagster", {}).get("ref", {}).get("name") or test.meta.get("tests")
    read = [node for node in graph.values() if node.id in test.parents]
    chosen = [node for node in read if node.id == entry.get("attached_node") or node.name == named]
    if not read:
        return test
    table = (chosen or [node for node in read if node.is_model] or read)[-1]
    if not test.is_shipped:
        return replace(test, tested=table.id)
    slice_by = (test.slice_by or (BY_SOURCE,)) if "slice_by" in test.meta else table.slice_by
    return replace(test, tested=table.id, slice_by=slice_by, owner=test.owner or table.owner)


def _code(manifest: dict[str, Any], entry: dict[str, Any], variables: dict[str, list[Any]]) -> str:
    """Fingerprint a node's SQL or seed file, its settings and columns, and every macro and var that it uses."""
    macros, waiting = {}, list(entry.get("depends_on", {}).get("macros", []))
    while waiting:
        macro = manifest["macros"][waiting.pop()]
        if macro["package_name"] not in ("dbt", "dbt_duckdb") and macro["unique_id"] not in macros:
            macros[macro["unique_id"]] = macro["macro_sql"]
            waiting += macro["depends_on"]["macros"]
    own = [entry.get(key) for key in ("raw_code", "checksum", "config", "test_metadata", "relation_name")]
    text = json.dumps([own, macros], sort_keys=True)
    columns = [(column["name"], column["data_type"], column["constraints"]) for column in entry["columns"].values()]
    return fingerprint(text, columns, {name: values for name, values in variables.items() if name in text})


def _variables(folder: Path) -> dict[str, list[Any]]:
    """The values of each var in the `dbt_project.yml` files, where a var may also stand under a package's name."""
    found: dict[str, list[Any]] = {}
    for path in sorted(folder.rglob("dbt_project.yml")):
        for name, value in (load_yaml(path).get("vars") or {}).items():
            for key, item in [(name, value), *(value.items() if isinstance(value, dict) else [])]:
                found.setdefault(str(key), []).append(item)
    return found


def _check_names(graph: Graph) -> None:
    """Refuse a repeated name, because suites, asset checks and the var `slices` all find a node by its name."""
    names = Counter(node.name for node in graph.values() if node.kind not in ("raw", "recorded", "external"))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise GputraceError(f"Two models, seeds or tests are called {repeated[0]}. Give yours another name.")
    recorded = {node.relation for node in graph.values() if node.kind == "recorded"}
    for node in graph.values():
        if node.is_model and (node.schema == "raw" or node.relation in recorded):
            raise GputraceError(f"gputrace itself writes {node.relation}. Give {node.name} another schema.")
