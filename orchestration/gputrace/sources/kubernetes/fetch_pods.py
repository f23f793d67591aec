"""A day of kube-state-metrics' series of pods, as one row for each pod."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from gputrace.errors import GputraceError
from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.server import Selector, Series
from gputrace.sources.kubernetes.resources import GPU_CORES, MAY_BE_GPU, is_gpu, is_unknown, mig_profile

Pod = dict[str, Any]
Owner = tuple[str | None, str | None]  # its kind and name
TIMES = {
    "created_at": "kube_pod_created",
    "started_at": "kube_pod_start_time",
    "completed_at": "kube_pod_completion_time",
}
INFO = {"node": "node", "owner_kind": "created_by_kind", "owner_name": "created_by_name"}  # by column, the label
# For an owner that may have one of its own: the metric that says so, and the label with its name.
OWNED = {"ReplicaSet": ("kube_replicaset_owner", "replicaset"), "Job": ("kube_job_owner", "job_name")}
PHASES = ("Pending", "Unknown", "Running", "Failed", "Succeeded")  # a pod only moves to the right
EARLIEST_S, LATEST_S = 1_400_000_000, 4_100_000_000  # Kubernetes prints an unset time as the year 1
SEEN = ("first_seen_at", "last_seen_at", "first_running_at", "last_running_at", "last_pending_at")
POD_SCHEMA = pa.schema(
    {name: pa.string() for name in ("uid", "namespace", "pod", *INFO, "phase", "gpu_model")}
    | {name: pa.string() for name in ("top_owner_kind", "top_owner_name", "labels")}
    | {name: pa.timestamp("us") for name in (*TIMES, *SEEN)}
    | {"gpus": pa.float64(), "gpu_cores_pct": pa.float64(), "is_time_sliced": pa.bool_()}
    | {"mig_profiles": pa.list_(pa.string())}
)


def label(series: Series, name: str) -> str | None:
    """Where the scrape has a label of the same name, kube-state-metrics' own begins with `exported_`."""
    return series.labels.get(f"exported_{name}") or series.labels.get(name)


def fetch_pods(day: Day) -> list[Pod]:
    reader = _Pods(day)
    reader.read_constants()
    reader.read_requests()
    reader.read_phases()
    reader.read_top_owners()
    pods = reader.by_uid
    if pods.pop("", None):
        problem = "have no label `uid`. kube-state-metrics has it from version 2.1 on."
        if not pods:
            raise GputraceError(f"The pods' series {problem}")
        day.problems.append(f"Some pods' series are left out, because they {problem}")
    if not pods:
        day.problems.append("It has no kube_pod_info. Check kube-state-metrics, and that --match includes it.")
    return [{"gpus": 0, "mig_profiles": []} | pod for pod in pods.values()]


class _Pods:
    """Most of a pod's metrics never change, so only their last values are fetched."""

    def __init__(self, day: Day) -> None:
        self.day = day
        self.by_uid: dict[str, Pod] = {}

    def read_constants(self) -> None:
        for series in self._last("kube_pod_info"):
            self._pod(series).update({name: value for name, key in INFO.items() if (value := label(series, key))})
        for name, metric in TIMES.items():
            for series in (one for one in self._last(metric) if EARLIEST_S < one.values[-1] < LATEST_S):
                self._pod(series)[name] = round(series.values[-1] * 10**6)
        for series in self._last("kube_pod_labels"):
            if own := {name: value for name, value in series.labels.items() if name.startswith("label_")}:
                self._pod(series)["labels"] = json.dumps(own, sort_keys=True)

    def read_requests(self) -> None:
        """Init containers run one at a time before the others. A sidecar is one that keeps running beside them."""
        running = self._requests("kube_pod_container_resource_requests")
        initial = self._requests("kube_pod_init_container_resource_requests")
        infos = self._last("kube_pod_init_container_info", "restart_policy", "Always") if initial else ()
        sidecars = {(series.labels.get("uid", ""), label(series, "container")) for series in infos}
        held: dict[str, Counter[str]] = defaultdict(Counter)
        for (uid, _), amounts in (*running.items(), *(item for item in initial.items() if item[0] in sidecars)):
            held[uid].update(amounts)
        for (uid, _), amounts in initial.items():
            held[uid] |= Counter(amounts)  # the larger of each
        for uid, requests in held.items():
            gpus = {resource: count for resource, count in requests.items() if is_gpu(resource) and count}
            slices = (profile for name, n in gpus.items() if (profile := mig_profile(name)) for _ in range(round(n)))
            self.by_uid[uid] |= {"gpus": sum(gpus.values()), "mig_profiles": sorted(slices)}
            self.by_uid[uid] |= {"is_time_sliced": any(resource.endswith("_shared") for resource in gpus)}
        self._note_cores(running)
        if unknown := sorted({resource for requests in held.values() for resource in requests if is_unknown(resource)}):
            self.day.problems.append(
                f"Pods request {', '.join(unknown[:5])}, which is no GPU resource that gputrace knows. Such a pod "
                "holds only the devices that the GPU exporter names for it."
            )

    def read_phases(self) -> None:
        for series in (one for one in self._last("kube_pod_status_phase") if one.values[-1] == 1):
            phases = (series.labels.get("phase"), self._pod(series).get("phase"))
            self._pod(series)["phase"] = max((p for p in phases if p in PHASES), key=PHASES.index, default=None)
        # Every pod has this series for as long as it exists, with the value 1 while it runs.
        for series in self.day.each_series(Selector("kube_pod_status_phase", "phase", "Running")):
            _widen(self._pod(series), "first_seen_at", "last_seen_at", series.times_ms)
            _widen(self._pod(series), "first_running_at", "last_running_at", series.times_ms[series.values == 1])
        # A pod that fails before it runs, as when its image cannot be pulled, has held its GPUs all the same.
        failed = (pod for pod in self.by_uid.values() if pod.get("phase") == "Failed" and "last_running_at" not in pod)
        if any(pod.get("gpus") and pod.get("started_at") and not pod.get("completed_at") for pod in failed):
            for series in self.day.each_series(Selector("kube_pod_status_phase", "phase", "Pending")):
                _widen(self._pod(series), "first_seen_at", "last_pending_at", series.times_ms[series.values == 1])

    def read_top_owners(self) -> None:
        for kind, (metric, name_label) in OWNED.items():
            own = [pod for pod in self.by_uid.values() if pod.get("owner_kind") == kind]
            owners: dict[tuple[str | None, str | None], Owner] = {}  # by namespace and name
            for series in self._last(metric) if own else ():
                name, owner = series.labels.get(name_label), (label(series, "owner_kind"), label(series, "owner_name"))
                owners[label(series, "namespace"), name] = (kind, name) if owner[0] in (None, "<none>") else owner
            for pod in own:
                top = owners.get((pod["namespace"], pod.get("owner_name")), (None, None))
                pod["top_owner_kind"], pod["top_owner_name"] = top

    def _note_cores(self, running: dict[tuple[str, str | None], dict[str, float]]) -> None:
        """HAMi's percentage is for each GPU of one container. The pod's is the mean, if every container states one."""
        shares: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for (uid, _), amounts in running.items():
            if gpus := amounts.get("nvidia_com_gpu"):
                shares[uid].append((gpus, amounts.get(GPU_CORES, 0)))
        for uid, own in shares.items():
            if all(percent for _, percent in own):
                self.by_uid[uid]["gpu_cores_pct"] = sum(n * percent for n, percent in own) / sum(n for n, _ in own)

    def _requests(self, metric: str) -> dict[tuple[str, str | None], dict[str, float]]:
        """Each container's requests, by the pod's uid and the container's name. Replicas repeat them."""
        found: dict[tuple[str, str | None], dict[str, float]] = defaultdict(dict)
        for series in (one for one in self._last(metric, "resource", MAY_BE_GPU, "=~") if 0 <= one.values[-1] < 10_000):
            pod = self._pod(series)
            found[pod["uid"], label(series, "container")][series.labels["resource"]] = float(series.values[-1])
            pod["node"] = pod.get("node") or label(series, "node")
        return found

    def _pod(self, series: Series) -> Pod:
        uid = series.labels.get("uid", "")
        return self.by_uid.setdefault(uid, {"uid": uid} | {name: label(series, name) for name in ("namespace", "pod")})

    def _last(self, *selector: str) -> Iterator[Series]:
        return self.day.each_series(Selector(*selector), only_last=True)


def _widen(pod: Pod, first: str, last: str, times_ms: Any) -> None:
    if len(times_ms):
        earliest, latest = 1000 * int(times_ms[0]), 1000 * int(times_ms[-1])
        pod[first], pod[last] = min(pod.get(first, earliest), earliest), max(pod.get(last, latest), latest)
