"""Decides what a build has to do. `plan_build` is a pure function: it opens no file and no warehouse.

Each slice of each model and check has a fingerprint, which covers the code and the lake partitions upstream of it.
The warehouse keeps those that it was built with in `meta.slices`. A slice whose fingerprint differs is built again.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from gputrace.checks.raw import suite_fingerprint
from gputrace.checks.suites import Suite, Suites, schema_entry
from gputrace.home.catalog import EDITED, Catalog, Key, Partition
from gputrace.ingest.slices import ALL, Slice, Slicing
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.lineage import Lineage

# By step and then by slice id. A step is a node's id, `suite:<id>`, RAW_CHECKS or RECOUNT.
Fingerprints = dict[str, dict[Key, str]]
WHOLE = Slice(ALL)  # the only slice of a model that may mix sources, such as a user's own
DEFINITION: Key = ("", "")  # stands for the relation itself, which exists even with no rows
RAW_CHECKS = "raw_checks"  # this step goes by lake partitions, not by slices
RECOUNT = "sampled_spans_match_the_recount"  # the step, and the name of its check


@dataclass
class Change:
    """The work on one step."""

    stale: list[Slice] = field(default_factory=list)  # the slices to build
    gone: list[Key] = field(default_factory=list)  # the slices to delete, old versions of the stale ones included
    recreate: bool = False  # the relation is new, or keeps none of its rows
    added: list[str] = field(default_factory=list)  # for a model that `merges`: the days to merge into its rows


@dataclass(frozen=True)
class Plan:
    fingerprints: Fingerprints  # what the warehouse records once the work is done
    changes: dict[str, Change]  # by step; one that is up to date is left out
    loaded: list[Key]  # the lake partitions that are new or have changed
    removed: set[Key]  # those that the warehouse has and the catalogue no longer has, or has less of
    read: list[Partition]  # those that the work reads, each with only the tables that it reads
    slicings: dict[str, Slicing]  # by source

    def change(self, step: str) -> Change:
        return self.changes.get(step, Change())


def plan_build(
    graph: Graph, catalog: Catalog, suites: Suites, built: Fingerprints, studied: Sequence[str] = ()
) -> Plan:
    """The work that turns a warehouse with the fingerprints `built` into an up-to-date one of this catalogue."""
    versions = data_versions(graph, catalog, studied)
    lineages = {s: Lineage(graph, s, catalog.of(s), versions, is_studied=s in studied) for s in catalog.sources}
    wanted = _wanted_slices(graph, suites, lineages, versions)
    fingerprints = {step: {piece.id: mark for piece, mark in slices.items()} for step, slices in wanted.items()}
    for node in (graph[step] for step in wanted if step in graph and graph[step].is_model):
        fingerprints[node.id][DEFINITION] = f"{node.code} {node.relation}"
    raw_suites = {source: suite_fingerprint(suites.raw[source]) for source in catalog.sources}
    fingerprints[RAW_CHECKS] = {
        key: fingerprint(p.fingerprint, raw_suites[key[0]]) for key, p in catalog.partitions.items()
    }

    changes = {}
    for step in {**built, **fingerprints}:
        have, want = built.get(step, {}), fingerprints.get(step, {})
        if have != want:
            changes[step] = Change(
                stale=sorted(piece for piece, mark in wanted.get(step, {}).items() if have.get(piece.id) != mark),
                gone=sorted(key for key, mark in have.items() if want.get(key) != mark and key != DEFINITION),
                recreate=DEFINITION in want and have.get(DEFINITION) != want[DEFINITION],
            )
    checked = built.get(RAW_CHECKS, {})
    loaded = {key for key, mark in fingerprints[RAW_CHECKS].items() if checked.get(key) != mark}
    removed = checked.keys() - catalog.partitions.keys()
    removed |= {key for key in loaded if key in checked and EDITED in catalog.partitions[key].facts}
    for node in (graph[step] for step in changes if step in wanted and step in graph and graph[step].is_model):
        change = changes[node.id]
        if _keeps_history(node) and built.get(node.id, {}).get(DEFINITION, "").endswith(f" {node.relation}"):
            change.recreate = False  # as in plain dbt, an edit does not cost it its rows
        change.added = _days_to_merge(node, change, lineages, loaded, built)
        if not change.added and _starts_again(node, change, len(wanted[node.id]), is_data_removed=bool(removed)):
            change.recreate = True
    slicings = {source: lineage.slicing for source, lineage in lineages.items()}
    read = _partitions_read(graph, catalog, changes, loaded, slicings)
    return Plan(fingerprints, changes, sorted(loaded), removed, read, slicings)


def suite_step(node: Node) -> str:
    return f"suite:{node.id}"


def suite_of(node: Node, suites: Suites) -> Suite:
    """A model's expectations: its schema, if it is a shipped table with a contract, and those in the suite files."""
    if not node.is_model:
        return []
    suite = suites.models.get(node.name, [])
    if node.has_contract:
        return [schema_entry({column["name"]: column["data_type"] for column in node.columns}, node.file), *suite]
    return suite


def data_versions(graph: Graph, catalog: Catalog, studied: Sequence[str] = ()) -> dict[str, str]:
    """For each node, a fingerprint of all the code and all the data upstream of it."""
    partitions = [(partition, partition.fingerprint) for partition in catalog.partitions.values()]
    versions: dict[str, str] = {}
    for node in graph.values():
        if node.kind == "raw":
            inputs = sorted(mark for p, mark in partitions if p.source == node.owner and node.name in p.tables)
        elif node.kind in ("recorded", "external"):
            inputs = sorted(mark for _, mark in partitions)
        else:
            inputs = [versions[parent] for parent in node.parents]
        if node.is_study:
            inputs += studied
        versions[node.id] = fingerprint(node.code, inputs)
    return versions


def needed_nodes(graph: Graph, sources: list[str]) -> list[Node]:
    """The shared nodes and those of these sources. If a user's model reads another source, its empty models too."""
    needed = {node.id for node in graph.values() if node.owner in (None, *sources)}
    for node in reversed(graph.values()):
        if node.id in needed and (node.is_built_whole or node.owner not in (None, *sources)):
            needed.update(node.parents)
    return [node for node in graph.values() if node.id in needed]


def still_studied(graph: Graph, catalog: Catalog, built: Fingerprints) -> list[str]:
    """The sources whose studies in the warehouse are all up to date."""
    studies = [node for node in graph.values() if node.is_study]

    def is_current(lineage: Lineage) -> bool:
        wanted = ((node.id, *item) for node in studies for item in lineage.fingerprints(node).items())
        return all(built.get(step, {}).get(piece.id) == mark for step, piece, mark in wanted)

    return [source for source in catalog.sources if is_current(Lineage(graph, source, catalog.of(source)))]


def filling_sources(graph: Graph, node: Node, sources: list[str]) -> list[str]:
    """The sources that can have rows in a model."""
    return [source for source in sources if Lineage(graph, source, []).upstream(node.id).tables]


def _wanted_slices(
    graph: Graph, suites: Suites, lineages: dict[str, Lineage], versions: dict[str, str]
) -> dict[str, dict[Slice, str]]:
    """By step, the slices of an up-to-date warehouse and their fingerprints."""
    wanted = {}
    for node in needed_nodes(graph, list(lineages)):
        if not node.is_model and node.kind != "test":
            continue
        whole = {WHOLE: versions[node.id]}
        by_source = {piece: mark for own in lineages.values() for piece, mark in own.fingerprints(node).items()}
        if node.is_built_whole:
            wanted[node.id] = whole
        elif node.kind == "view":  # it holds no rows, so new data only calls for its checks again
            wanted[node.id] = {}
        else:
            wanted[node.id] = by_source
        if suite := suite_of(node, suites):
            checked, rules = by_source if node.owner or node.slice_by else whole, fingerprint(suite)
            wanted[suite_step(node)] = {piece: mark + rules for piece, mark in checked.items()}
        if node.is_recounted:
            wanted[RECOUNT] = by_source
    return wanted


def _keeps_history(node: Node) -> bool:
    """True for a user's table whose rows cannot be made again from the lake."""
    is_protected = node.config.get("full_refresh") is False or node.config.get("materialized") == "snapshot"
    return is_protected and not node.is_sliced


def _starts_again(node: Node, change: Change, slice_count: int, *, is_data_removed: bool) -> bool:
    """Whether to drop a relation even if its definition is the same."""
    if node.is_sliced:  # dbt fills a new table directly, which is quicker than appending to an emptied one
        return bool(change.stale) and len(change.stale) == slice_count
    if _keeps_history(node):
        return False
    # A user's incremental model would otherwise keep the rows that were removed.
    return is_data_removed and bool(change.stale)


def _days_to_merge(
    node: Node, change: Change, lineages: dict[str, Lineage], loaded: set[Key], built: Fingerprints
) -> list[str]:
    """For a model that `merges`: the new days, if adding them is all that has happened to its one stale source."""
    if "merges" not in node.meta or change.recreate or len(change.stale) != 1 or change.gone != [change.stale[0].id]:
        return []
    piece = change.stale[0]
    lineage = lineages[piece.source]
    if list(filter(lineage.supplies, node.meta["only_with"])) != [node.meta["merges"]]:
        return []
    old = [partition for partition in lineage.partitions if partition.key not in loaded]
    new = [partition.name for partition in lineage.partitions if partition.key in loaded]
    # Replacing most of a table's rows takes longer than writing it again.
    if not 0 < len(new) <= len(old) or not all(name in lineage.slicing.reach for name in new):
        return []
    if Lineage(lineage.graph, piece.source, old).fingerprints(node) != {piece: built[node.id][piece.id]}:
        return []
    return sorted({day.name for name in new for day in lineage.slicing.reach[name].fills})


def _partitions_read(
    graph: Graph, catalog: Catalog, changes: dict[str, Change], loaded: set[Key], slicings: dict[str, Slicing]
) -> list[Partition]:
    @cache
    def raw_tables(node_id: str) -> frozenset[str]:
        """Those that the node's query scans. A table in between has the rows already."""
        parents = [graph[parent] for parent in graph[node_id].parents]
        through_views = [raw_tables(parent.id) for parent in parents if parent.kind in ("view", "ephemeral")]
        return frozenset(parent.id for parent in parents if parent.kind == "raw").union(*through_views)

    scanned: dict[tuple[str | None, str], set[str]] = defaultdict(set)  # by source and table, the slices' names
    for step, change in changes.items():
        node = graph.get(step.removeprefix("suite:"))
        # Making a view reads nothing, though checking it does.
        if node and not (node.kind == "view" and step == node.id):
            for table in (graph[table_id] for table_id in raw_tables(node.id)):
                names = (piece.name for piece in change.stale if piece.source in (ALL, table.owner))
                scanned[table.owner, table.name].update(names)

    divided = {(s, table.name) for s in slicings for table in get_source(s).schema.tables.values() if table.has_slices}

    def is_read(partition: Partition, table: str) -> bool:
        names, reach = scanned[partition.source, table], slicings[partition.source].reach.get(partition.name)
        if reach is None or (partition.source, table) not in divided:
            return bool(names)
        return ALL in names or any(piece.name in names for piece in reach.fills)

    read = []
    for partition in catalog.partitions.values():
        if partition.key in loaded:
            read.append(partition)
        elif tables := {name: counts for name, counts in partition.tables.items() if is_read(partition, name)}:
            read.append(replace(partition, tables=tables))
    return read
