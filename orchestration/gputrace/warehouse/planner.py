"""Decides which slices of which models and checks are out of date.

A slice is one source's rows in a table, or one part's: a day, a shard or a range of job ids.
Its fingerprint covers the lake partitions and the
code upstream of it for that source. A model that is not sliced, such as a user's own, has the one slice `WHOLE`.
The warehouse keeps the fingerprints that it was built with in `meta.slices`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from gputrace.checks.raw import suite_fingerprint
from gputrace.checks.results import ALL
from gputrace.checks.suites import Suite, Suites, schema_entry
from gputrace.home.catalog import Catalog, Partition
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.graph import Graph, Node

Slice = tuple[str, str]  # source, and `all` or a day or shard
Fingerprints = dict[str, dict[Slice, str]]  # by step: a node's id, `suite:<id>`, RAW_CHECKS or RECOUNT
WHOLE: Slice = (ALL, ALL)
DEFINITION: Slice = ("", "")  # stands for the relation itself, which exists even with no rows
RAW_CHECKS = "raw_checks"
RECOUNT = "sampled_spans_match_the_recount"  # the step, and the name of its check
ANY_TABLE = "*"


@dataclass
class Change:
    stale: list[Slice] = field(default_factory=list)  # to build
    gone: list[Slice] = field(default_factory=list)  # to delete, the old versions of the stale ones included
    recreate: bool = False  # the relation is new, or keeps none of its rows


def suite_step(node: Node) -> str:
    return f"suite:{node.id}"


def suite_of(node: Node, suites: Suites) -> Suite:
    """The suite files' entries, after the schema where a shipped model has a contract."""
    # dbt cannot enforce the contract of a Python model, so for a study this check does.
    is_enforced = node.is_study or node.config.get("contract", {}).get("enforced")
    has_contract = node.is_shipped and node.kind == "table" and is_enforced
    columns = {column["name"]: column["data_type"] for column in node.columns}
    contract = [schema_entry(columns, node.file)] if has_contract else []
    return contract + suites.models.get(node.name, []) if node.is_model else []


def is_built_whole(node: Node) -> bool:
    """Whether it may mix sources, so that a change to any of them calls for all of it again."""
    is_by_source = node.slice_by if node.kind == "test" else node.is_sliced
    return (node.is_model or node.kind == "test") and not node.owner and not is_by_source


def data_versions(graph: Graph, catalog: Catalog, studied: Sequence[str] = ()) -> dict[str, str]:
    """For each node, a fingerprint of all the code and all the data upstream of it."""
    versions: dict[str, str] = {}
    for node in graph.values():
        partitions = catalog.of(node.owner or "") if node.kind == "raw" else [*catalog.partitions.values()]
        if node.kind in ("raw", "recorded", "external"):
            inputs = sorted(p.fingerprint for p in partitions if node.kind != "raw" or node.name in p.tables)
        else:
            inputs = [versions[parent] for parent in node.parents] + [*studied] * node.is_study
        versions[node.id] = fingerprint(node.code, inputs)
    return versions


def needed_nodes(graph: Graph, sources: list[str]) -> list[Node]:
    """What is shared or belongs to these sources, and what a user's model reads of another source, which is empty."""
    needed = {node.id for node in graph.values() if node.owner in (None, *sources)}
    for node in reversed(graph.values()):
        if node.id in needed and (is_built_whole(node) or node.owner not in (None, *sources)):
            needed.update(node.parents)
    return [node for node in graph.values() if node.id in needed]


def still_studied(graph: Graph, catalog: Catalog, built: Fingerprints) -> list[str]:
    """The sources whose studies in the warehouse are all up to date."""
    studies = [node for node in graph.values() if node.is_study]
    lineages = [_Lineage(graph, source, catalog.of(source), {}) for source in catalog.sources]
    return [
        lineage.source.name
        for lineage in lineages
        if all(lineage.slices(node).items() <= built.get(node.id, {}).items() for node in studies)
    ]


def wanted_fingerprints(graph: Graph, catalog: Catalog, suites: Suites, studied: list[str]) -> Fingerprints:
    """What an up-to-date warehouse of this catalogue holds."""
    versions = data_versions(graph, catalog, studied)
    lineages = [_Lineage(graph, s, catalog.of(s), versions, is_studied=s in studied) for s in catalog.sources]
    raw_suites = {source: suite_fingerprint(suites.raw[source]) for source in catalog.sources}
    wanted: Fingerprints = {
        RAW_CHECKS: {key: fingerprint(p.fingerprint, raw_suites[p.source]) for key, p in catalog.partitions.items()}
    }
    for node in needed_nodes(graph, catalog.sources):
        if not node.is_model and node.kind != "test":
            continue
        whole = {WHOLE: versions[node.id]}
        by_source = {part: mark for lineage in lineages for part, mark in lineage.slices(node).items()}
        # A source's view holds no rows: new data calls for its checks again, but not for the view.
        slices = whole if is_built_whole(node) else {} if node.kind == "view" else by_source
        wanted[node.id] = slices | ({DEFINITION: f"{node.code} {node.relation}"} if node.is_model else {})
        if suite := suite_of(node, suites):
            checked = by_source if node.owner or node.slice_by else whole
            wanted[suite_step(node)] = {part: fingerprint(mark, suite) for part, mark in checked.items()}
        if node.is_recounted:
            wanted[RECOUNT] = by_source
    return wanted


def changes(built: Fingerprints, wanted: Fingerprints) -> dict[str, Change]:
    found = {}
    for step in {**built, **wanted}:
        have, want = built.get(step, {}), wanted.get(step, {})
        if have != want:
            kept = {part for part in want if have.get(part) == want[part]}
            # The slices' own fingerprints cover the definition, so with a new one they all differ.
            found[step] = Change(
                stale=sorted(set(want) - kept - {DEFINITION}),
                gone=sorted(set(have) - kept - {DEFINITION}),
                recreate=DEFINITION in want and DEFINITION not in kept,
            )
    return found


def added_parts(
    graph: Graph, catalog: Catalog, built: Fingerprints, changed: dict[str, Change]
) -> dict[str, list[str]]:
    """By node id, the new parts for each model that can merge them into its rows, since nothing else has changed."""
    found = {}
    for node in (node for node in graph.values() if "merges" in node.meta and node.id in changed):
        change, loads = changed[node.id], changed.get(RAW_CHECKS, Change())
        if change.recreate or len(change.stale) != 1 or change.gone != change.stale:
            continue
        source, held = change.stale[0][0], catalog.of(change.stale[0][0])
        old, new = ([p for p in held if (p.key in loads.stale) == is_new] for is_new in (False, True))
        before, slices = _Lineage(graph, source, old, {}), get_source(source).slices_of(held)
        parts = {part for partition in new for part in slices[partition.name] or [ALL]}
        is_only_added = before.slices(node) == {change.stale[0]: built[node.id][change.stale[0]]} and ALL not in parts
        has_one_input = before.entities(node) == [node.meta["merges"]]
        # Replacing most of a table's rows takes longer than writing it again.
        if is_only_added and has_one_input and 0 < len(new) <= len(old):
            found[node.id] = sorted(parts)
    return found


def partitions_read(graph: Graph, catalog: Catalog, changed: dict[str, Change]) -> list[Partition]:
    """The lake partitions whose files these changes will read. A table in between spares them."""

    @cache
    def raw_tables(node_id: str) -> frozenset[tuple[str | None, str]]:
        parents = [graph[parent] for parent in graph[node_id].parents]
        views = [raw_tables(parent.id) for parent in parents if parent.kind in ("view", "ephemeral")]
        return frozenset((parent.owner, parent.name) for parent in parents if parent.kind == "raw").union(*views)

    read: set[tuple[str | None, str, str]] = set()  # source, table and part
    for step, change in changed.items():
        if (node_id := step.removeprefix("suite:")) in graph:
            tables = raw_tables(node_id)
            read.update(
                (*table, part) for source, part in change.stale for table in tables if source in (ALL, table[0])
            )
    slices = {source: get_source(source).slices_of(catalog.of(source)) for source in catalog.sources}
    any_part = {(source, table) for source, table, _ in read}

    def is_read(partition: Partition, table: str) -> bool:
        if (parts := slices[partition.source][partition.name]) is not None:
            return any((partition.source, table, part) in read for part in (ALL, *parts))
        return (partition.source, table) in any_part

    rechecked = changed.get(RAW_CHECKS, Change()).stale
    return [p for p in catalog.partitions.values() if p.key in rechecked or any(is_read(p, t) for t in p.tables)]


def filling_sources(graph: Graph, node: Node, sources: list[str]) -> list[str]:
    """The sources that can have rows in a model."""
    return [source for source in sources if _Lineage(graph, source, [], {}).upstream(node.id)[1]]


class _Lineage:
    """The graph as one source sees it."""

    def __init__(
        self,
        graph: Graph,
        source: str,
        partitions: list[Partition],
        versions: dict[str, str],
        *,
        is_studied: bool = True,
    ) -> None:
        self.is_studied = is_studied
        self.graph, self.source, self.partitions, self.versions = graph, get_source(source), partitions, versions
        self.own_models = {node.name for node in graph.values() if node.owner == source}
        self.parts, self.readers = self.source.slices_of(partitions), self.source.slices_reading(partitions)
        self.marks = {partition.name: f"{partition.name}/{partition.fingerprint}" for partition in partitions}
        self.upstream = cache(self._upstream)

    def slices(self, node: Node) -> dict[Slice, str]:
        code, tables = self.upstream(node.id)
        if not self.upstream(node.tested or node.id)[1]:
            return {}
        kinds = tuple(start for slice_by, start in self.source.slicings.items() if slice_by in node.slice_by)
        is_by_part = kinds and (node.is_sliced or node.kind != "table")
        # A source that is too small to slice has the one part `all`, for the models of its own `slice_by`.
        kinds += (ALL,) * (self.source.slice_by in node.slice_by)
        groups: dict[str | None, list[str]] = {}
        for partition in self.partitions:
            if ANY_TABLE in tables or tables & partition.tables.keys():
                parts = self.parts[partition.name] if is_by_part else [ALL]
                if is_by_part and parts is not None:
                    parts = [p for p in (*parts, *self.readers.get(partition.name, [])) if p.startswith(kinds)]
                for group in [None] if parts is None else parts:
                    groups.setdefault(group, []).append(self.marks[partition.name])
        shared = groups.pop(None, [])
        return {(self.source.name, str(name)): fingerprint(code, shared, own) for name, own in groups.items()}

    def entities(self, node: Node) -> list[str]:
        """Those of the node's `only_with` that this source has."""
        return [e for e in node.meta.get("only_with", []) if f"int_{self.source.name}__{e}" in self.own_models]

    def _upstream(self, node_id: str) -> tuple[str, frozenset[str]]:
        """A fingerprint of the code that leads to a node, and the raw tables that do. Empty if it is not for us."""
        node = self.graph[node_id]
        lacks_entities = node.meta.get("only_with") and not self.entities(node)
        if node.owner not in (None, self.source.name) or lacks_entities or (node.is_study and not self.is_studied):
            return "", frozenset()
        if node.kind == "raw":
            return node.code, frozenset([node.name])
        if node.kind == "recorded":  # it describes every raw table
            raw = sorted(n.code for n in self.graph.values() if n.kind == "raw" and n.owner == self.source.name)
            return fingerprint(node.code, raw), frozenset([ANY_TABLE])
        parents = [self.upstream(parent) for parent in node.parents]
        tables = frozenset(table for _, upstream_tables in parents for table in upstream_tables)
        if is_built_whole(node):
            return self.versions.get(node.id, ""), tables
        return fingerprint(node.code, [code for code, _ in parents if code]), tables
