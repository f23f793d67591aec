"""Synthetic pod and node lists, with shared GPUs, pending pods and pods that outlive the trace."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from gputrace.sources import sampling

END_S = 12_902_960


def write_trace(folder: Path, scale: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    count = max(40, round(800 * scale))
    gpus = sampling.weighted_choice(random, {0: 13, 1: 84, 2: 1, 4: 1, 8: 1}, count)
    phases = sampling.weighted_choice(random, {"Running": 64, "Failed": 23, "Pending": 11, "Succeeded": 2}, count)
    created = END_S - 10 * 86400 + sampling.working_hours(random, 9, count)
    scheduled = created + random.geometric(0.02, count) - 1
    deleted = np.minimum(scheduled + random.lognormal(7, 2, count).astype(int), END_S)
    phases[:2], deleted[:2], gpus[:2] = "Running", END_S, 1
    pods = {
        "name": [f"synthetic-pod-{number:04}" for number in range(count)],
        "cpu_milli": 4000 * np.maximum(gpus, 1),
        "memory_mib": 16384 * np.maximum(gpus, 1),
        "num_gpu": gpus,
        "gpu_milli": np.where(gpus == 1, random.choice([250, 460, 1000], count), 1000 * (gpus > 0)),
        "gpu_spec": pa.nulls(count, pa.string()),
        "qos": sampling.weighted_choice(random, {"LS": 57, "BE": 41, "Burstable": 2}, count),
        "pod_phase": phases,
        "creation_time": created,
        "deletion_time": deleted,
        "scheduled_time": pa.array(scheduled, mask=phases == "Pending"),
    }
    sizes = sampling.weighted_choice(random, {0: 2, 2: 4, 8: 4}, 30)
    nodes = {
        "sn": [f"synthetic-node-{number:04}" for number in range(30)],
        "cpu_milli": np.full(30, 96000),
        "memory_mib": np.full(30, 393216),
        "gpu": sizes,
        "model": pa.array(np.where(sizes == 8, "G2", "T4"), mask=sizes == 0),
    }
    tables = {"openb_pod_list_default.csv": pods, "openb_node_list_all_node.csv": nodes}
    return sampling.write_folder(folder, {name: sampling.csv_bytes(pa.table(rows)) for name, rows in tables.items()})
