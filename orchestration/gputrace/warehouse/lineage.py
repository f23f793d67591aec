"""Which code and which lake partitions each of a source's slices is made from."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import NamedTuple

from gputrace.home.catalog import Partition
from gputrace.ingest.slices import Kind, Reach, Slice
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.graph import Graph, Node

ANY_TABLE = "*"


class Upstream(NamedTuple):
    """What leads to a node. Both are empty if the node has no rows of the source."""

    code: str = ""  # a fingerprint
    tables: frozenset[str] = frozenset()  # the raw tables


class Lineage:
    """The graph as one source sees it. `versions` has the fingerprints of the nodes that are built whole."""

    def __init__(
        self,
        graph: Graph,
        source: str,
        partitions: list[Partition],
        versions: Mapping[str, str] | None = None,
        *,
        is_studied: bool = True,
    ) -> None:
        self.graph, self.source, self.partitions = graph, source, partitions
        self.versions, self.is_studied = versions or {}, is_studied
        self.slicing = get_source(source).slices(partitions)
        self._own_models = {node.name for node in graph.values() if node.owner == source}
        self._hashes = {p.name: int(fingerprint(p.name, p.fingerprint), 16) for p in partitions}
        # Many nodes share their parents, and most read the same few sets of raw tables.
        self.upstream = cache(self._upstream)
        self._data = cache(self._data_fingerprints)

    def fingerprints(self, node: Node) -> dict[Slice, str]:
        """The node's slices of this source. A slice's fingerprint covers the code and the data upstream of it."""
        if not self.upstream(node.tested or node.id).tables:
            return {}
        code, tables = self.upstream(node.id)
        return {piece: code + data for piece, data in self._data(tables, self._kinds(node)).items()}

    def supplies(self, entity: str) -> bool:
        return f"int_{self.source}__{entity}" in self._own_models

    def _kinds(self, node: Node) -> frozenset[Kind]:
        """The kinds of slice that the node is built or checked in. Empty if it takes the source whole."""
        if node.kind == "table" and not node.is_sliced:
            return frozenset()
        kinds = {self.slicing.kinds[word] for word in node.slice_by if word in self.slicing.kinds}
        entity = self.graph[node.tested or node.id].meta.get("days_from")
        if entity and not self.supplies(entity):
            kinds.discard("day")
        return frozenset(kinds)

    def _data_fingerprints(self, tables: frozenset[str], kinds: frozenset[Kind]) -> dict[Slice, str]:
        """Each is the sum of the hashes of the partitions that bear on the slice, so their order does not matter."""
        read = [p for p in self.partitions if ANY_TABLE in tables or not tables.isdisjoint(p.tables)]
        if not kinds:
            return {Slice(self.source): f"{sum(self._hashes[p.name] for p in read):x}"} if read else {}
        in_every_slice = 0
        sums = self._sums_from_earlier_days(read) if "day" in kinds else defaultdict(int)
        for partition in read:
            if reach := self.slicing.reach.get(partition.name):
                for piece in (piece for piece in (*reach.fills, *reach.outdates) if piece.kind in kinds):
                    sums[piece] += self._hashes[partition.name]
            else:
                in_every_slice += self._hashes[partition.name]
        return {piece: f"{in_every_slice + total:x}" for piece, total in sums.items()}

    def _sums_from_earlier_days(self, read: list[Partition]) -> dict[Slice, int]:
        """What `outdates_days_from` adds to each day. A running sum for each cluster finds it in one pass."""
        starting: dict[str, Counter[date]] = defaultdict(Counter)
        for partition in read:
            if first := self.slicing.reach.get(partition.name, Reach()).outdates_days_from:
                starting[partition.options["cluster"]][first] += self._hashes[partition.name]
        days: dict[str, dict[date, Slice]] = defaultdict(dict)
        for partition in self.partitions if starting else []:
            for piece in self.slicing.reach.get(partition.name, Reach()).fills:
                if day := piece.day:
                    days[partition.options["cluster"]][day] = piece
        sums: dict[Slice, int] = defaultdict(int)
        for cluster, own in days.items():
            so_far = 0
            for day in sorted(own.keys() | starting[cluster].keys()):
                so_far += starting[cluster][day]
                if so_far and day in own:
                    sums[own[day]] += so_far
        return sums

    def _upstream(self, node_id: str) -> Upstream:
        node = self.graph[node_id]
        lacks_entities = node.meta.get("only_with") and not any(map(self.supplies, node.meta["only_with"]))
        if node.owner not in (None, self.source) or lacks_entities or (node.is_study and not self.is_studied):
            return Upstream()
        if node.kind == "raw":
            return Upstream(node.code, frozenset([node.name]))
        if node.meta.get("lists_slices"):  # a slice's own row never changes, so no partition bears on it
            return Upstream(node.code)
        if node.kind == "recorded":  # it describes every raw table
            raw = sorted(n.code for n in self.graph.values() if n.kind == "raw" and n.owner == self.source)
            return Upstream(fingerprint(node.code, raw), frozenset([ANY_TABLE]))
        parents = [self.upstream(parent) for parent in node.parents]
        tables = frozenset(table for parent in parents for table in parent.tables)
        if node.is_built_whole:
            return Upstream(self.versions.get(node.id, ""), tables)
        return Upstream(fingerprint(node.code, [parent.code for parent in parents if parent.code]), tables)
