"""Fetches one day of a Kubernetes cluster from Prometheus: its pods, its nodes and its GPUs' samples."""

import re
from collections import defaultdict
from functools import partial

import pyarrow as pa

from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.gpu_samples import fetch_gpu_samples
from gputrace.ingest.prometheus.labels import Labels
from gputrace.ingest.prometheus.metrics import AMD, DCGM, Metric
from gputrace.ingest.prometheus.series import LabelSet
from gputrace.sources.kubernetes.fetch_nodes import NODE_SCHEMA, fetch_node_hours
from gputrace.sources.kubernetes.fetch_pods import POD_SCHEMA, Pod, fetch_pods

POD_LABELS = (("exported_pod", "exported_namespace"), ("pod_name", "pod_namespace"), ("pod", "namespace"))
EXPORTER = re.compile("(dcgm|metrics)-exporter")


def gpu_metrics() -> tuple[Metric, ...]:
    return DCGM + AMD


def fetch_day(day: Day) -> None:
    pods = fetch_pods(day)
    day.needs_readings = not pods or any(pod["gpus"] and pod.get("node") for pod in pods)
    _add_models(pods, fetch_gpu_samples(day, gpu_metrics(), partial(_owners_of, pods)))
    # Of two rows that are as full, the one with the newer columns is kept.
    day.connection.register("pods", pa.Table.from_pylist(pods, POD_SCHEMA))
    fullness = "(last_seen_at, mig_profiles is not null)"
    day.add("pods", "from pods", key="uid, first_seen_at", fullness=fullness, time="last_seen_at")
    day.connection.register("nodes", pa.Table.from_pylist(list(fetch_node_hours(day)), NODE_SCHEMA))
    fullness = "(minutes, partial_gpus is not null)"
    day.add("nodes", "from nodes", key="node, hour_start", fullness=fullness, time="hour_start")


def _owners_of(pods: list[Pod], label_sets: list[Labels]) -> list[str | None]:
    """The pod that holds each series' GPU. The same labels may name the exporter's own pod, even on a free GPU."""
    with_requests = {_name(pod) for pod in pods if pod["gpus"]}
    exporters = {_name(pod) for pod in pods if pod.get("owner_kind") == "DaemonSet"}
    # Where a scrape job adds its own `pod`, that names the exporter, and the workload's labels begin with `exported_`.
    relabelled = {labels.get("job") for labels in label_sets if "exported_pod" in labels}

    def owner_of(labels: Labels) -> str | None:
        named = {
            pod: f"{labels.get(namespace) or labels.get('namespace')}/{labels[pod]}"
            for pod, namespace in POD_LABELS
            if labels.get(pod)
        }
        if "exported_pod" in named:
            return named["exported_pod"]
        if holders := [name for name in named.values() if name in with_requests]:
            return holders[0]
        if labels.get("job") in relabelled:
            return None
        return next((name for name in named.values() if name not in exporters and not EXPORTER.search(name)), None)

    return list(map(owner_of, label_sets))


def _add_models(pods: list[Pod], series: list[LabelSet]) -> None:
    """A pod's GPU model is that of the devices that name it, or else of its node's. A slice adds its profile."""
    by_owner: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
    by_host: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
    for row in (own.columns for own in series if own.columns["gpu_model"]):
        by_owner[row["owner"]].add((row["gpu_model"], row["mig_profile"]))
        for name in row["host_names"]:
            by_host[name].add((row["gpu_model"], row["mig_profile"]))
    for pod in (pod for pod in pods if pod["gpus"] or _name(pod) in by_owner):
        named, on_node = by_owner.get(_name(pod), set()), by_host.get(pod.get("node") or "", set())
        # A name can be reused on another node, so where the node is known its devices decide.
        kinds = (named & on_node or on_node) if on_node else named
        cards, profiles = {card for card, _ in kinds}, set(pod["mig_profiles"]) or {profile for _, profile in kinds}
        if len(cards) == 1 and (pod["mig_profiles"] or len(profiles) == 1):
            pod["gpu_model"] = f"{min(cards)} {'+'.join(sorted(filter(None, profiles)))}".strip()


def _name(pod: Pod) -> str:
    return f"{pod['namespace']}/{pod['pod']}"
