"""A day of kube-state-metrics' series of nodes, as one row for each node and hour."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.server import DAY_S, Selector
from gputrace.sources.kubernetes.fetch_pods import label
from gputrace.sources.kubernetes.resources import MAY_BE_GPU, is_gpu, mig_profile

METRIC = "kube_node_status_allocatable"
MINUTES = 24 * 60
NODE_SCHEMA = pa.schema(
    {"node": pa.string(), "hour_start": pa.timestamp("us"), "minutes": pa.int32(), "gpus": pa.float64()}
    | {name: pa.float64() for name in ("partial_gpus", "cpu_cores", "memory_bytes", "scrape_period_s")}
)


def fetch_node_hours(day: Day) -> Iterator[dict[str, Any]]:
    # By node and resource, a value for each minute. Replicas repeat a series, so each minute keeps one value.
    nodes: dict[str, dict[str, np.ndarray]] = defaultdict(lambda: defaultdict(lambda: np.full(MINUTES, np.nan)))
    steps_s = []
    # Every node has CPUs. That shows an hour to be watched even when all the GPU nodes are scaled away.
    for selector in (Selector(METRIC, "resource", "cpu"), Selector(METRIC, "resource", MAY_BE_GPU, "=~")):
        for series in day.each_series(selector):
            minutes = series.times_ms // 60_000 % MINUTES
            nodes[label(series, "node") or ""][series.labels["resource"]][minutes] = series.values
            steps_s += (np.diff(series.times_ms[:4]) / 1000).tolist()
    sizes = day.each_series(Selector(METRIC, "resource", "memory"), only_last=True)
    memory = {label(series, "node"): series.values[-1] for series in sizes}
    if not nodes:
        day.problems.append(f"It has no {METRIC}, so capacity is unknown and no hour counts as covered.")
    midnight_s, period_s = day.since_s - day.since_s % DAY_S, round(float(np.median(steps_s))) if steps_s else None
    for node, resources in nodes.items():
        is_seen = np.isfinite(list(resources.values())).any(axis=0).reshape(24, 60)
        gpus = [name for name in resources if is_gpu(name)]
        partial = [name for name in gpus if mig_profile(name) or name.endswith("_shared")]
        columns = {"gpus": gpus, "partial_gpus": partial} | ({"cpu_cores": ["cpu"]} if "cpu" in resources else {})
        totals = {
            column: np.nansum([np.zeros(MINUTES), *(resources[name] for name in names)], axis=0).reshape(24, 60)
            for column, names in columns.items()
        }
        for hour in np.flatnonzero(is_seen.any(axis=1)).tolist():
            means = {column: values[hour][is_seen[hour]].mean() for column, values in totals.items()}
            place = {"node": node, "hour_start": (midnight_s + hour * 3600) * 10**6, "minutes": is_seen[hour].sum()}
            yield place | means | {"memory_bytes": memory.get(node), "scrape_period_s": period_s}
