"""Finds the Prometheus samples that belong to a span, for `verify`."""

import re
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path

import pyarrow.dataset as ds

from gputrace.ingest.prometheus.recount import Row, count_samples, samples_of_span
from gputrace.ingest.recount import Counts, is_one_of, lake_rows


class PulledSamples:
    def __init__(self, lake: dict[str, list[Path]]) -> None:
        self.mapped = {(row["cluster"], row["host"]): row["node"] for row in lake_rows(lake.get("host_map", []))}
        firsts = ((file, ds.dataset(str(file)).head(1).to_pylist()) for file in lake.get("gpu_samples", []))
        self.files = {(row["cluster"], row["sampled_at"].date()): file for file, rows in firsts for row in rows}
        self.devices: dict[Path, dict[str, set[tuple]]] = {}  # by host

    def count(self, record: Row, names: list[str], start: datetime, end: datetime, logged: set[str]) -> Counts:
        """Count the span's minutes, except on the `logged` nodes, which are counted from their nvidia-smi logs."""
        cluster, nodes, tres = record["cluster"], record["nodes"], record["alloc_tres"].lower().replace(" ", "")
        typed = sum(map(int, re.findall(r"gres/gpu:[^=,]+=(\d+)", tres)))
        gpus = next(map(int, re.findall(r"gres/gpu=(\d+)", tres)), typed)
        days = (start.date() + timedelta(n) for n in range((end.date() - start.date()).days + 1))
        samples = []
        for day in (day for day in days if (cluster, day) in self.files and (gpus or re.search("shard|mps", tres))):
            hosts = {node: self._hosts(cluster, day, node) for node in nodes}
            sizes = {node: len(set().union(*found.values())) for node, found in hosts.items()}
            holds_all = all(sizes.values()) and gpus == sum(sizes.values())
            for node in set(nodes) - logged:
                is_whole = holds_all or (gpus >= sizes[node] if len(nodes) == 1 else gpus == len(nodes) * sizes[node])
                owned = is_one_of("owner", names) | (ds.field("owner").is_null() & ds.scalar(is_whole))
                where = is_one_of("host", list(hosts[node])) & owned
                samples += [(node, r) for r in samples_of_span([self.files[cluster, day]], cluster, start, end, where)]
        return count_samples(start, end, samples, gpus if len(nodes) == 1 else 0)

    def _hosts(self, cluster: str, day: date, node: str) -> dict[str, set[tuple]]:
        """Return the hosts that stood for the node on that day, each with its devices."""
        if (file := self.files[cluster, day]) not in self.devices:
            columns, self.devices[file] = ["host", "uuid", "gpu", "mig_instance"], defaultdict(set)
            for row in ds.dataset(str(file)).to_table(columns).group_by(columns).aggregate([]).to_pylist():
                self.devices[file][row["host"]].add((row["uuid"] or row["gpu"], row["mig_instance"]))
        named = {host: self.mapped.get((cluster, host), host) for host in self.devices[file]}
        exact = [host for host, name in named.items() if name == node]
        return {
            h: self.devices[file][h] for h in exact or [h for h, name in named.items() if _short(name) == _short(node)]
        }


def _short(name: str) -> str:
    return name if ":" in name or name.replace(".", "").isdigit() else name.lower().split(".")[0]
