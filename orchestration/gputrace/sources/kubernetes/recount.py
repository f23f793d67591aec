"""Kubernetes' spans and readings from the lake, for `verify`."""

from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path
from random import Random

from pyarrow.dataset import field

from gputrace.ingest.prometheus.recount import Holder, PulledDay, PulledDays, Row, added, count_on_node
from gputrace.ingest.recount import Counts, SpanRef, drawn, is_one_of, lake_rows
from gputrace.sources.kubernetes.recount_pods import related_pods, spans_of, started_pods

Lake = dict[str, list[Path]]


def sample_spans(lake: Lake, size: int, random: Random) -> list[SpanRef]:
    return drawn((span for span, pod in spans_of(lake_rows(lake["pods"])) if pod["gpus"]), size, random)


def recount(lake: Lake, spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    counts: dict[SpanRef, list[Counts]] = defaultdict(list)
    pulled, opened = PulledDays(lake), dict[Path, _ClusterDay]()
    for span, pod in spans_of(related_pods(lake["pods"], [span.job_id for span in spans])):
        if span in spans and pod["ended_at"]:
            days = pulled.between(pod["cluster"], pod["started_at"], pod["ended_at"])
            opened |= {day.file: _ClusterDay(lake, pod["cluster"], day) for day in days if day.file not in opened}
            counts[span].append(added([opened[day.file].count(pod) for day in days]))
    return counts


class _ClusterDay:
    """The pods and nodes of one pulled day."""

    def __init__(self, lake: Lake, cluster: str, day: PulledDay) -> None:
        self.day, own = day, field("cluster") == cluster
        self.by_owner: dict[str, list[Row]] = defaultdict(list)
        for row in day.labelled:
            if owner := _workload(row["owner"]):
                self.by_owner[owner].append(row)
        has_begun = field("started_at").is_null() | (field("started_at") < day.end)
        has_gpus = (field("gpus") > 0) | is_one_of("pod", [owner.partition("/")[2] for owner in self.by_owner])
        rows = lake_rows(lake["pods"], own & has_begun & has_gpus & (field("last_seen_at") >= day.start), ["uid"])
        pods = started_pods(lake_rows(lake["pods"], own & is_one_of("uid", {row["uid"] for row in rows})))
        self.pods = [
            p for p in pods if p["node"] and p["started_at"] < day.end and (p["ended_at"] or day.start) > day.start
        ]
        self.hours: dict[str, list[Row]] = defaultdict(list)  # by node
        for row in lake_rows(lake["nodes"], own & (field("hour_start") >= day.start) & (field("hour_start") < day.end)):
            self.hours[row["node"]].append(row)
        self.hosts = self._hosts_by_node()

    def count(self, pod: Row) -> Counts:
        hosts = self.hosts.get(pod["node"], set())
        if not (hosts and (own := self._holder(pod))):
            return added([])

        def others() -> list[Holder]:
            return list(filter(None, (self._holder(other) for other in self.pods if other["node"] == pod["node"])))

        samples = [sample._replace(owner=_workload(sample.owner)) for sample in self.day.samples(hosts, own)]
        return count_on_node(own, others, samples, len(self.day.gpus_of(hosts)), labels_are_by_card=False)

    def _hosts_by_node(self) -> dict[str, set[str]]:
        """A host is the node that one of its names is. Otherwise the pods that its samples name decide."""
        nodes = set(self.hours) | {pod["node"] for pod in self.pods if pod["gpus"]}
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for pod in self.pods:
            for row in self._naming(pod):
                votes[row["host"]][pod["node"]] += row["sampled_at_count"]
        hosts: dict[str, set[str]] = defaultdict(set)
        for host, names in self.day.names.items():
            if named := names & nodes:
                hosts[host if host in named else min(named)].add(host)
            elif votes[host]:
                hosts[max((count, node) for node, count in votes[host].items())[1]].add(host)
        return hosts

    def _naming(self, pod: Row) -> list[Row]:
        rows = self.by_owner.get(pod["name"], [])
        return [r for r in rows if r["sampled_at_min"] < pod["ended_at"] and r["sampled_at_max"] >= pod["started_at"]]

    def _holder(self, pod: Row) -> Holder | None:
        """None for a pod that holds no GPU. One with no request holds those that name it, unless it is the exporter."""
        hosts, start, end, requested = self.hosts[pod["node"]], pod["started_at"], pod["ended_at"], round(pod["gpus"])
        named = {(row["gpu"], row["mig_instance"]) for row in self._naming(pod) if row["host"] in hosts}
        gpus = requested or (0 if pod["owner_kind"] == "DaemonSet" else len(named))
        if not gpus or end <= start:
            return None
        size = len(self.day.gpus_of(hosts))
        hours = (row for row in self.hours[pod["node"]] if start - timedelta(hours=1) < row["hour_start"] < end)
        allocatable = int(max((row["gpus"] for row in hours), default=0) + 0.5)
        is_multiplied = bool(requested) and not pod["mig_profiles"] and allocatable > size and allocatable % size == 0
        names = frozenset([pod["name"]])
        if is_multiplied or pod["is_time_sliced"] or pod["gpu_cores_pct"] is not None:
            return Holder(pod["uid"], names, start, end, shares_cards=True, even_gpus=1)
        held = requested or None
        return Holder(
            pod["uid"], names, start, end, shares_cards=False, gpus=held, even_gpus=gpus, is_whole=gpus >= size
        )


def _workload(owner: str | None) -> str | None:
    """A free GPU may be labelled with the exporter's own pod."""
    return None if not owner or "dcgm-exporter" in owner or "metrics-exporter" in owner else owner
