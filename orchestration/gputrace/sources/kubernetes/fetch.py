"""A day of kube-state-metrics, as one row for each pod and one for each node and hour."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from gputrace.errors import GputraceError
from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.gpu_samples import DCGM, fetch_gpu_samples
from gputrace.ingest.prometheus.server import Selector, Series
from gputrace.progress import warn

GPU = ("resource", "nvidia_com_gpu")
TIMES = {
    "created_at": "kube_pod_created",
    "started_at": "kube_pod_start_time",
    "completed_at": "kube_pod_completion_time",
}
INFO = {"node": "node", "owner_kind": "created_by_kind", "owner_name": "created_by_name"}  # by column, the label
PHASES = ("Pending", "Unknown", "Running", "Failed", "Succeeded")  # a pod only moves to the right
EARLIEST_S, LATEST_S = 1_400_000_000, 4_100_000_000  # Kubernetes prints an unset time as the year 1
POD_SCHEMA = pa.schema(
    {name: pa.string() for name in ("uid", "namespace", "pod", *INFO, "phase", "gpu_model")}
    | {name: pa.timestamp("us") for name in (*TIMES, "first_seen_at", "last_seen_at", "last_running_at")}
    | {"gpus": pa.float64()}
)
NODE_SCHEMA = pa.schema(
    {"node": pa.string(), "hour_start": pa.timestamp("us"), "minutes": pa.int32(), "gpus": pa.float64()}
)


def fetch_day(day: Day) -> None:
    models = fetch_gpu_samples(day, DCGM, _pod_of)

    def model_of(pod: dict[str, Any]) -> str | None:
        """That of its node, or else of its name's samples. Either may have several, and then says nothing."""
        seen = (models.get(name, ()) for name in (pod.get("node"), f"{pod['namespace']}/{pod['pod']}"))
        return next((min(found) for found in seen if len(found) == 1 and pod["gpus"]), None)

    pods = [pod | {"gpu_model": model_of(pod)} for pod in _pods(day)]
    day.connection.register("pods", pa.Table.from_pylist(pods, POD_SCHEMA))
    day.add("pods", "from pods", key="uid, first_seen_at", fullness="last_seen_at", time="last_seen_at")
    day.connection.register("nodes", pa.Table.from_pylist(list(_node_hours(day)), NODE_SCHEMA))
    day.add("nodes", "from nodes", key="node, hour_start", fullness="minutes", time="hour_start")


def _pod_of(labels: dict[str, str]) -> str | None:
    """Where the scrape adds its own `pod`, that names the exporter, and the workload's labels begin `exported_`."""
    for pod, namespace in (("exported_pod", "exported_namespace"), ("pod_name", "pod_namespace"), ("pod", "namespace")):
        if labels.get(pod):
            return f"{labels.get(namespace) or labels.get('namespace')}/{labels[pod]}"
    return None


def _label(series: Series, name: str) -> str | None:
    return series.labels.get(f"exported_{name}") or series.labels.get(name)


def _pods(day: Day) -> list[dict[str, Any]]:
    """Most of a pod's metrics never change, so only their last values are fetched."""
    pods: dict[str, dict[str, Any]] = {}

    def pod_of(series: Series) -> dict[str, Any]:
        uid = series.labels.get("uid", "")
        return pods.setdefault(uid, {"uid": uid} | {name: _label(series, name) for name in ("namespace", "pod")})

    def last(*selector: str) -> Iterator[Series]:
        return (series for page in day.pages(Selector(*selector), only_last=True) for series in page)

    for series in last("kube_pod_info"):
        pod_of(series).update({name: value for name, label in INFO.items() if (value := _label(series, label))})
    for name, metric in TIMES.items():
        for series in (one for one in last(metric) if EARLIEST_S < one.values[-1] < LATEST_S):
            pod_of(series)[name] = round(series.values[-1] * 10**6)
    containers: dict[str, dict[str | None, float]] = defaultdict(dict)
    for series in (one for one in last("kube_pod_container_resource_requests", *GPU) if 0 <= one.values[-1] < 10_000):
        pod = pod_of(series)
        containers[pod["uid"]][_label(series, "container")] = series.values[-1]
        pod["node"] = pod.get("node") or _label(series, "node")
    for series in (one for one in last("kube_pod_status_phase") if one.values[-1] == 1):
        phases = (series.labels.get("phase"), pod_of(series).get("phase"))
        pod_of(series)["phase"] = max((phase for phase in phases if phase in PHASES), key=PHASES.index, default=None)
    # Every pod has this series for as long as it exists, with the value 1 while it runs.
    for series in (one for page in day.pages(Selector("kube_pod_status_phase", "phase", "Running")) for one in page):
        pod, times = pod_of(series), 1000 * series.times_ms
        pod["first_seen_at"] = int(min(pod.get("first_seen_at", times[0]), times[0]))
        pod["last_seen_at"] = int(max(pod.get("last_seen_at", 0), times[-1]))
        for time in times[series.values == 1][-1:].tolist():
            pod["last_running_at"] = max(pod.get("last_running_at", 0), time)
    if pods.pop("", None):
        problem = "have no label `uid`. kube-state-metrics has it from version 2.1 on."
        if not pods:
            raise GputraceError(f"The pods' series {problem}")
        warn(f"Some pods' series are left out, because they {problem}")
    return [pod | {"gpus": sum(containers[uid].values())} for uid, pod in pods.items()]


def _node_hours(day: Day) -> Iterator[dict[str, Any]]:
    """Replicas repeat a node's series, so each minute keeps one value."""
    minutes: dict[str, np.ndarray] = defaultdict(lambda: np.full(24 * 60, np.nan))
    # Every node has CPUs. That shows an hour to be watched even when all the GPU nodes are scaled away.
    for resource, weight in ((("resource", "cpu"), 0), (GPU, 1)):
        for series in (one for page in day.pages(Selector("kube_node_status_allocatable", *resource)) for one in page):
            minutes[_label(series, "node") or ""][series.times_ms // 60_000 % (24 * 60)] = weight * series.values
    midnight = day.since_s - day.since_s % 86400
    for node, values in minutes.items():
        for hour, seen in enumerate(row[np.isfinite(row)] for row in values.reshape(24, 60)):
            if len(seen):
                yield {
                    "node": node,
                    "hour_start": (midnight + hour * 3600) * 10**6,
                    "minutes": len(seen),
                    "gpus": seen.mean(),
                }
