"""Finds the Prometheus samples that belong to a span, for `verify`."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from pyarrow.dataset import field

from gputrace.ingest.prometheus.recount import Holder, PulledDay, PulledDays, Row, added, count_on_node
from gputrace.ingest.recount import Counts, lake_rows
from gputrace.sources.slurm.recount_records import records_of, spans_of


class PulledSamples:
    def __init__(self, lake: dict[str, list[Path]]) -> None:
        self.lake, self.days = lake, PulledDays(lake)
        self.mapped = {(row["cluster"], row["host"]): row["node"] for row in lake_rows(lake.get("host_map", []))}

    def count(self, record: Row, start: datetime, end: datetime, logged: set[str]) -> Counts:
        """Count the span's minutes, except on the `logged` nodes, which are counted from their nvidia-smi logs."""
        cluster, nodes, gpus = record["cluster"], record["nodes"], _gpus(record)
        if not (span := _holder(record, start, end)):
            return added([])
        neighbours = cache(lambda: self._neighbours(record, start, end))
        counts = []
        for day in self.days.between(cluster, start, end):
            hosts = {node: self._hosts(cluster, day, node) for node in nodes}
            sizes = {node: len(day.gpus_of(found)) for node, found in hosts.items()}
            holds_all = all(sizes.values()) and gpus == sum(sizes.values())
            for node in (node for node in set(nodes) - logged if sizes[node]):
                is_whole = holds_all or (gpus >= sizes[node] if len(nodes) == 1 else gpus == len(nodes) * sizes[node])
                own = replace(span, is_whole=is_whole)

                def others(node: str = node) -> list[Holder]:
                    return [holder for its_nodes, holder in neighbours() if node in its_nodes]

                samples = day.samples(hosts[node], own)
                counts.append(count_on_node(own, others, samples, sizes[node], labels_are_by_card=True))
        return added(counts)

    def _neighbours(self, record: Row, start: datetime, end: datetime) -> list[tuple[list[str], Holder]]:
        """Return the GPU spans that may have run on the same nodes. The margin is for a record that is in pieces."""
        margin, nodes = timedelta(days=2), set(record["nodes"])
        is_near = (field("start_utc") < end + margin) & (
            field("end_utc").is_null() | (field("end_utc") > start - margin)
        )
        where = (field("cluster") == record["cluster"]) & ~field("is_step") & is_near
        rows = lake_rows(self.lake["sacct"], where, ["job_id_raw", "nodes"])
        ids = {row["job_id_raw"] for row in rows if not nodes.isdisjoint(row["nodes"] or ())}
        own_cluster = (
            rows for (cluster, _), rows in records_of(self.lake, ids).items() if cluster == record["cluster"]
        )
        spans = (span for rows in own_cluster for span in spans_of(rows))
        return [(other["nodes"], holder) for _, other, *times in spans if (holder := _holder(other, *times))]

    def _hosts(self, cluster: str, day: PulledDay, node: str) -> set[str]:
        """Return the hosts that stood for the node. A host's own name beats its others, and an exact one is best."""
        matches = [
            ((label == host, name == node), host)
            for host, labels in day.names.items()
            for label in labels
            if _short(name := self.mapped.get((cluster, label), label)) == _short(node)
        ]
        return {host for quality, host in matches if quality == max(matches)[0]}


def _holder(record: Row, start: datetime, end: datetime) -> Holder | None:
    """None for a span with no GPU, and no part of one."""
    gpus, nodes = _gpus(record), len(record["nodes"])
    key, names = (record["job_id_raw"], start), frozenset(filter(None, [record["job_id_raw"], record["job_id"]]))
    if gpus:
        even_gpus = None if gpus % nodes else gpus // nodes
        return Holder(
            key, names, start, end, shares_cards=False, gpus=gpus if nodes == 1 else None, even_gpus=even_gpus
        )
    if re.search(r"gres/(shard|mps)[^=,]*=0*[1-9]", record["alloc_tres"].lower().replace(" ", "")):
        return Holder(key, names, start, end, shares_cards=True, even_gpus=1)
    return None


def _gpus(record: Row) -> int:
    tres = record["alloc_tres"].lower().replace(" ", "")
    typed = sum(map(int, re.findall(r"gres/gpu:[^=,]+=(\d+)", tres)))
    return next(map(int, re.findall(r"gres/gpu=(\d+)", tres)), typed)


def _short(name: str) -> str:
    return name if ":" in name or name.replace(".", "").isdigit() else name.lower().split(".")[0]
