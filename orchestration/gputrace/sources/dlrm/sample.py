"""A synthetic file of instances, many of which begin before the window or end after it."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from gputrace.sources import sampling

END_S = 2_677_541


def write_trace(folder: Path, scale: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    count = max(40, round(300 * scale))
    gpus = (random.random(count) < 0.3).astype(int)
    gpus[0] = 1
    created = np.sort(random.integers(0, END_S - 3600, count)).astype(float)
    scheduled = created + random.geometric(0.05, count) - 1
    deleted = scheduled + random.lognormal(11, 2, count).round()
    began_before = np.arange(count) < 0.3 * count
    # The real times carry this kind of noise, on both sides of the whole second.
    noisy = np.nextafter(scheduled, scheduled + random.choice([-1, 0, 0, 1], count)).clip(0)
    sizes = {"cpu": np.where(gpus, 12, 48), "gpu": gpus, "rdma": np.where(gpus, 25, 1)}
    sizes |= {"memory": np.where(gpus, 120.0, 240.0), "disk": np.full(count, 680.0)}
    instances = {
        "instance_sn": [f"synthetic_{number}" for number in range(count)],
        "role": np.where(gpus, "HN", "CN"),
        "app_name": [f"app_{number}" for number in sampling.skewed_choice(random, 20, count)],
        **{f"{name}_{kind}": values for name, values in sizes.items() for kind in ("request", "limit")},
        "max_instance_per_node": np.full(count, -1),
        "creation_time": pa.array(created, mask=began_before),
        "scheduled_time": pa.array(noisy, mask=began_before),
        "deletion_time": pa.array(deleted, mask=(deleted > END_S) | (random.random(count) < 0.25)),
    }
    return sampling.write_folder(folder, {"disaggregated_DLRM_trace.csv": sampling.csv_bytes(pa.table(instances))})
