"""Divides the out-of-date slices among several runs of dbt, so that memory does not grow with the size of a load.

Most builds are one batch. A long range of days takes one for every few days; sums over them wait for the last.
"""

from collections import Counter
from collections.abc import Mapping

from gputrace.checks.results import ALL
from gputrace.home.catalog import Catalog
from gputrace.sources import get_source
from gputrace.warehouse.graph import Graph
from gputrace.warehouse.planner import WHOLE, Change, Slice

Batch = dict[str, Change]  # by node id
MEMORY_FOR_A_ROW = 120  # bytes; the default --memory then takes three real Alibaba days at once
ROWS_IN_A_START = 300_000  # dbt takes about as long to start a node as DuckDB takes over this many rows


def rows_by_slice(catalog: Catalog) -> Counter[Slice]:
    rows: Counter[Slice] = Counter()
    for source in map(get_source, catalog.sources):
        slices = source.slices_of(held := catalog.of(source.name))
        for partition in held:
            weight = sum(source.row_weights.get(table, 1) * n.stored for table, n in partition.tables.items())
            parts = set(slices[partition.name] or []) - {ALL}
            rows.update({(source.name, ALL): weight} | {(source.name, part): weight // len(parts) for part in parts})
    return rows


def batches(graph: Graph, changes: Mapping[str, Change], rows: Mapping[Slice, int], max_rows: int) -> list[Batch]:
    """In each, no node reads more than `max_rows` of the lake, unless one slice alone has more."""
    left = {node_id: list(changes[node_id].stale) for node_id in graph if node_id in changes}
    missing = {node_id for node_id in left if changes[node_id].recreate}
    found = []
    while missing or any(left.values()):
        batch: Batch = {}
        unfinished: dict[str, set[Slice]] = {}  # after this batch, in a node or upstream of it
        for node in graph.values():
            upstream = set().union(*(unfinished[parent] for parent in node.parents))
            chosen = _fitting(_ready(left.get(node.id, []), upstream), rows, max_rows)
            left[node.id] = [part for part in left.get(node.id, []) if part not in chosen]
            unfinished[node.id] = upstream | set(left[node.id])
            # Others may read a table before it has any slice, so it is created at once, empty if need be.
            if chosen or (node.id in missing and WHOLE not in unfinished[node.id]):
                batch[node.id] = Change(chosen, recreate=node.id in missing)
                missing.discard(node.id)
        found.append(batch)
    return found


def efforts(graph: Graph, batch: Batch, rows: Mapping[Slice, int], max_rows: int) -> dict[str, int]:
    """A guess at each node's share of the time, for the progress bar."""
    return {
        node_id: ROWS_IN_A_START
        + (graph[node_id].kind != "view") * min(max_rows, sum(rows.get(part, 0) for part in change.stale))
        for node_id, change in batch.items()
    }


def _ready(slices: list[Slice], unfinished: set[Slice]) -> list[Slice]:
    """The slices that read nothing unfinished."""
    if WHOLE in unfinished or (unfinished and slices == [WHOLE]):
        return []
    kinds: dict[str, set[str]] = {}
    for source, part in unfinished:
        kinds.setdefault(source, set()).add(_kind(part))
    # A slice reads the same slice upstream, and all those of another kind: a day reads every group of job ids.
    return [(s, part) for s, part in slices if (s, part) not in unfinished and not kinds.get(s, set()) - {_kind(part)}]


def _kind(part: str) -> str:
    return part.partition("-")[0]


def _fitting(slices: list[Slice], rows: Mapping[Slice, int], max_rows: int) -> list[Slice]:
    """One query reads either whole sources, or days or shards of one source."""
    chosen, total = slices[:1], sum(rows.get(part, 0) for part in slices[:1])
    for source, part in slices[1:]:
        is_alike = part == chosen[0][1] if ALL in (part, chosen[0][1]) else source == chosen[0][0]
        if is_alike and total + rows.get((source, part), 0) <= max_rows:
            chosen.append((source, part))
            total += rows.get((source, part), 0)
    return chosen
