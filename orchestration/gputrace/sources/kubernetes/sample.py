"""A synthetic Kubernetes cluster, as the reply that its Prometheus would give."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gputrace.ingest.source import Request
from gputrace.sources import sampling

FIRST_S, DAYS, PERIOD_S = 1_767_571_200, 2, 60  # from 2026-01-05
PODS, NODES, GPUS_ON_A_NODE = 90, 3, 4  # at scale 1
NAMESPACES = ("vision", "language", "robotics", "teaching")
KEPT_S = 600  # how long a finished pod stays listed
Series = dict[str, Any]


def write_sample(folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
    random = np.random.default_rng(seed)
    times = np.arange(FIRST_S + 15, FIRST_S + DAYS * 86400, PERIOD_S)
    pods = int(np.clip(PODS * scale, 20, 10 * PODS))
    free_at = np.zeros((NODES * max(1, round(pods / PODS)), GPUS_ON_A_NODE), int)
    series = [
        _series(
            "kube_node_status_allocatable", {"node": f"node{n}", "resource": "nvidia_com_gpu"}, times, GPUS_ON_A_NODE
        )
        for n in range(len(free_at))
    ]
    for number, created in enumerate((FIRST_S + sampling.working_hours(random, DAYS, pods)).tolist()):
        gpus = int(sampling.weighted_choice(random, {0: 15, 1: 55, 2: 20, 4: 10}))
        namespace, kind = NAMESPACES[sampling.skewed_choice(random, 4, 1)[0]], "Job" if number % 4 else "StatefulSet"
        for attempt in range(2):  # a Job's failed pod is followed by another
            node = int(np.sort(free_at)[:, max(gpus - 1, 0)].argmin())
            devices = np.argsort(free_at[node])[:gpus]
            start = max(created + 20, int(free_at[node, devices].max(initial=0)))
            end = free_at[node, devices] = start + int(min(random.lognormal(8, 1.2), 30_000)) + 60
            phase = "Failed" if random.random() < 0.2 else "Succeeded"
            name = f"work{number}-{attempt}"
            labels = {"namespace": namespace, "pod": name, "uid": f"uid-{name}", "node": f"node{node}"}
            owner = {"created_by_kind": kind, "created_by_name": f"work{number}"}
            series += _pod(labels, owner, times, (created, start, end), phase, gpus)
            series += _gpus(random, labels, devices, times[(times >= start) & (times < end)])
            if phase != "Failed" or kind != "Job":
                break
            created = end + 10
    reply = {"status": "success", "data": {"resultType": "matrix", "result": [one for one in series if one["values"]]}}
    files = {"reply.json.gz": gzip.compress(json.dumps(reply).encode(), 1, mtime=0)}
    saved = sampling.write_folder(folder / "synthetic-kubernetes", files) / "reply.json.gz"
    return [Request(None, {"cluster": "pool", "prometheus": str(saved)})]


def _pod(
    labels: dict[str, str], owner: dict[str, str], times: np.ndarray, life: tuple[int, int, int], phase: str, gpus: int
) -> Iterator[Series]:
    created, start, end = life
    listed = times[(times >= created) & (times < end + KEPT_S)]
    yield _series("kube_pod_info", labels | owner, listed, 1)
    for metric, time in zip(("created", "start_time", "completion_time"), life, strict=True):
        yield _series(f"kube_pod_{metric}", labels, listed[listed >= time], time)
    for name, is_in in (
        ("Pending", listed < start),
        ("Running", (listed >= start) & (listed < end)),
        (phase, listed >= end),
    ):
        yield _series("kube_pod_status_phase", labels | {"phase": name}, listed, is_in.astype(int))
    request = {"container": "main", "resource": "nvidia_com_gpu"}
    yield _series("kube_pod_container_resource_requests", labels | request, listed if gpus else listed[:0], gpus)


def _gpus(random: np.random.Generator, pod: dict[str, str], devices: np.ndarray, times: np.ndarray) -> Iterator[Series]:
    busy = sampling.busy_minutes(random, len(times))
    for gpu in devices.tolist():
        labels = {
            "gpu": str(gpu),
            "UUID": f"GPU-{pod['node']}-{gpu}",
            "Hostname": pod["node"],
            "modelName": "NVIDIA L40",
        }
        labels |= {"exported_namespace": pod["namespace"], "exported_pod": pod["pod"]}
        used = random.integers(20, 100, len(times)) * busy
        yield _series("DCGM_FI_DEV_GPU_UTIL", labels, times, used)
        yield _series("DCGM_FI_DEV_POWER_USAGE", labels, times, 40 + 3 * used)


def _series(metric: str, labels: dict[str, str], times: np.ndarray, values: np.ndarray | int) -> Series:
    texts = np.broadcast_to(values, times.shape).astype(str).tolist()
    return {"metric": {"__name__": metric, **labels}, "values": list(zip(times.tolist(), texts, strict=True))}
