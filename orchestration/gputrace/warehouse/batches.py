"""Divides the out-of-date slices among several runs of dbt, so that memory does not grow with the size of a load.

Most builds are one batch. A long range of days takes one for every few days; sums over them wait for the last.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

from gputrace.home.catalog import Catalog, Key
from gputrace.ingest.slices import ALL, Kind, Reach, Slice
from gputrace.sources import get_source
from gputrace.warehouse.graph import Graph
from gputrace.warehouse.planner import WHOLE, Change

Batch = dict[str, Change]  # by node id
Rows = Mapping[Key, int]  # by slice id, its rows in the lake
MEMORY_FOR_A_ROW = 120  # bytes; the default --memory then takes three real Alibaba days at once
ROWS_IN_A_START = 300_000  # dbt takes about as long to start a node as DuckDB takes over this many rows


def rows_by_slice(catalog: Catalog) -> Rows:
    slicings = {source: get_source(source).slices(catalog.of(source)) for source in catalog.sources}
    rows: Counter[Key] = Counter()
    for (source, name), partition in catalog.partitions.items():
        weights = get_source(source).row_weights
        weight = sum(weights.get(table, 1) * counts.stored for table, counts in partition.tables.items())
        rows[source, ALL] += weight
        filled = [piece for piece in slicings[source].reach.get(name, Reach()).fills if piece.name != ALL]
        for piece in filled:
            rows[piece.id] += weight // len(filled)
    return rows


def batches(graph: Graph, changes: Mapping[str, Change], rows: Rows, max_rows: int) -> list[Batch]:
    """In each batch, no node reads more than `max_rows` of the lake, unless one slice alone has more."""
    left = {node_id: list(changes[node_id].stale) for node_id in graph if node_id in changes}
    missing = {node_id for node_id in left if changes[node_id].recreate}
    found = []
    while missing or any(left.values()):
        batch: Batch = {}
        unfinished: dict[str, set[Slice]] = {}  # after this batch, in a node or upstream of it
        for node in graph.values():
            upstream = set().union(*(unfinished[parent] for parent in node.parents))
            chosen = _fitting(_ready(left.get(node.id, []), upstream), rows, max_rows)
            left[node.id] = sorted(set(left.get(node.id, [])).difference(chosen))
            unfinished[node.id] = upstream.union(left[node.id])
            # Others may read a table before it has any slice, so it is created at once, empty if need be.
            if chosen or (node.id in missing and WHOLE not in unfinished[node.id]):
                batch[node.id] = Change(chosen, recreate=node.id in missing)
                missing.discard(node.id)
        found.append(batch)
    return found


def efforts(graph: Graph, batch: Batch, rows: Rows, max_rows: int) -> dict[str, int]:
    """A guess at each node's share of the time, for the progress bar."""
    found = dict.fromkeys(batch, ROWS_IN_A_START)
    for node_id, change in batch.items():
        if graph[node_id].kind != "view":
            found[node_id] += min(max_rows, sum(rows.get(piece.id, 0) for piece in change.stale))
    return found


def _ready(slices: list[Slice], unfinished: set[Slice]) -> list[Slice]:
    """The slices that read nothing unfinished."""
    if not slices or WHOLE in unfinished or (unfinished and slices == [WHOLE]):
        return []
    kinds: dict[str, set[Kind]] = defaultdict(set)
    for piece in unfinished:
        kinds[piece.source].add(piece.kind)
    # A slice reads the same slice upstream, and all those of another kind: a day reads every group of job ids.
    return [piece for piece in slices if piece not in unfinished and kinds[piece.source] <= {piece.kind}]


def _fitting(slices: list[Slice], rows: Rows, max_rows: int) -> list[Slice]:
    """As many as one query can take. It reads either whole sources, or smaller slices of one source."""
    if not slices:
        return []
    first = slices[0]
    chosen, total = [first], rows.get(first.id, 0)
    for piece in slices[1:]:
        is_alike = piece.name == first.name if ALL in (piece.name, first.name) else piece.source == first.source
        if is_alike and total + rows.get(piece.id, 0) <= max_rows:
            chosen.append(piece)
            total += rows.get(piece.id, 0)
    return chosen
