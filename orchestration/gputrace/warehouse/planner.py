"""Decides which slices of which models and checks are out of date.

A slice is one source's rows in a table, or one day's or shard's. Its fingerprint covers the lake partitions and the
code upstream of it for that source. The warehouse keeps the fingerprints that it was built with in `meta.slices`.
"""

from dataclasses import dataclass, field
from functools import cache

from gputrace.checks.raw import suite_fingerprint
from gputrace.checks.suites import Suite, model_suites, schema_entry
from gputrace.home.catalog import Catalog, Partition
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.graph import Graph, Node

Slice = tuple[str, str]  # source, and `all` or a numbered partition
Fingerprints = dict[str, dict[Slice, str]]  # by step: a node's id, `suite:<id>` or RAW_CHECKS
DEFINITION: Slice = ("", "")  # stands for the relation itself, which exists even with no rows
RAW_CHECKS = "raw_checks"
ANY_TABLE = "*"


@dataclass
class Change:
    stale: list[Slice] = field(default_factory=list)
    gone: list[Slice] = field(default_factory=list)
    recreate: bool = False  # no slice is kept


def suite_step(node: Node) -> str:
    return f"suite:{node.id}"


def suite_of(node: Node, suites: dict[str, Suite]) -> Suite:
    """The suite file's entries, after the schema where the model has a contract."""
    contract = {column["name"]: column["data_type"] for column in node.columns}
    has_contract = node.kind == "table" and contract and all(contract.values())
    return ([schema_entry(contract)] if has_contract else []) + suites.get(node.name, [])


def wanted_fingerprints(graph: Graph, catalog: Catalog) -> Fingerprints:
    """What an up-to-date warehouse of this catalogue holds."""
    wanted: Fingerprints = {RAW_CHECKS: {}}
    suites = model_suites()
    nodes = [node for node in graph.values() if node.kind in ("view", "table", "test")]
    for node in nodes:
        if node.kind != "test" and node.owner in (None, *catalog.sources):
            wanted[node.id] = {DEFINITION: node.code}
    for source in catalog.sources:
        lineage, raw_suite = _Lineage(graph, source, catalog.of(source)), suite_fingerprint(source)
        wanted[RAW_CHECKS] |= {(source, p.name): fingerprint(p.fingerprint, raw_suite) for p in catalog.of(source)}
        for node in nodes:
            slices = lineage.slices(node)
            # A view holds no rows: new data calls for its checks again, but not for the view.
            if slices and node.kind != "view":
                wanted.setdefault(node.id, {}).update(slices)
            if slices and node.kind != "test" and (suite := suite_of(node, suites)):
                wanted.setdefault(suite_step(node), {}).update({s: fingerprint(f, suite) for s, f in slices.items()})
    return wanted


def changes(built: Fingerprints, wanted: Fingerprints) -> dict[str, Change]:
    found = {}
    for step in {**built, **wanted}:
        have, want = built.get(step, {}), wanted.get(step, {})
        if have != want:
            kept = {part for part in want if have.get(part) == want[part]}
            # A new definition keeps no rows; the slices' own fingerprints cover it, so they all differ.
            found[step] = Change(
                stale=sorted(set(want) - kept - {DEFINITION}),
                gone=sorted(set(have) - kept - {DEFINITION}),
                recreate=not kept - {DEFINITION},
            )
    return found


def filling_sources(graph: Graph, node: Node, sources: list[str]) -> list[str]:
    """The sources that can have rows in a model."""
    return [source for source in sources if _Lineage(graph, source, []).upstream(node.id)[1]]


class _Lineage:
    """The graph as one source sees it."""

    def __init__(self, graph: Graph, source: str, partitions: list[Partition]) -> None:
        self.graph, self.source, self.partitions = graph, get_source(source), partitions
        self.own_models = {node.name for node in graph.values() if node.owner == source}
        self.upstream = cache(self._upstream)

    def slices(self, node: Node) -> dict[Slice, str]:
        code, tables = self.upstream(node.id)
        model = self.graph[node.tested] if node.tested else node
        if not self.upstream(model.id)[1]:
            return {}
        feeding = [p for p in self.partitions if ANY_TABLE in tables or tables & p.tables.keys()]
        slice_by = node.meta.get("slice_by", model.meta.get("slice_by"))
        groups: dict[str | None, list[str]] = {}
        for partition in feeding:
            group = self.source.slice_of(partition.name) if slice_by == self.source.slice_by else "all"
            groups.setdefault(group if slice_by else "all", []).append(f"{partition.name}/{partition.fingerprint}")
        shared = groups.pop(None, [])
        return {(self.source.name, str(name)): fingerprint(code, shared, own) for name, own in groups.items()}

    def _upstream(self, node_id: str) -> tuple[str, frozenset[str]]:
        """A fingerprint of the code that leads to a node, and the raw tables that do. Empty if it is not for us."""
        node = self.graph[node_id]
        entities = node.meta.get("only_with")
        lacks_entities = entities and not any(f"int_{self.source.name}__{e}" in self.own_models for e in entities)
        if node.owner not in (None, self.source.name) or lacks_entities:
            return "", frozenset()
        if node.kind == "raw":
            return node.code, frozenset([node.name])
        if node.kind == "recorded":  # it describes every raw table
            raw = sorted(n.code for n in self.graph.values() if n.kind == "raw" and n.owner == self.source.name)
            return fingerprint(node.code, raw), frozenset([ANY_TABLE])
        parents = [self.upstream(parent) for parent in node.parents]
        tables = frozenset(table for _, upstream_tables in parents for table in upstream_tables)
        return fingerprint(node.code, [code for code, _ in parents if code]), tables
