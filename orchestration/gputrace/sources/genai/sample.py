"""Synthetic samples 57 seconds apart, with gaps, pods that come and go, and the columns in two orders."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from gputrace.sources import sampling
from gputrace.sources.genai import ZERO_S

SECONDS = np.arange(0, 82_081, 57)


def write_trace(folder: Path, scale: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    pods = []
    for number, name in enumerate(sampling.hex_ids(random, max(4, round(12 * scale)), 32)):
        is_sampled = random.random(len(SECONDS)) > 0.03
        if number % 4:  # it starts late, ends early, or is gone for some hours in between
            first = (0, 600, 1140)[number % 4 - 1]
            is_sampled[first : first + 301] = False
        is_busy = random.random(len(SECONDS)) < random.uniform(0.1, 0.6)
        samples = {
            "timestamp_anon": (ZERO_S + SECONDS).astype(float),
            "container_ip": pa.repeat(name, len(SECONDS)),
            "percent": is_busy * random.uniform(1, 60, len(SECONDS)).round(2),
            "bytes": (random.uniform(10, 30) + 4 * is_busy).round(1) * 2**30,
        }
        pods.append(pa.table(samples).filter(is_sampled))
    table = pa.concat_tables(pods)
    files = {
        "pod_gpu_duty_cycle_anon.tar.gz": table.select(["percent", "timestamp_anon", "container_ip"]),
        "pod_gpu_memory_used_bytes_anon.tar.gz": table.select(["timestamp_anon", "bytes", "container_ip"]),
    }
    values = {"percent": "value", "bytes": "value"}
    renamed = {name: t.rename_columns([values.get(c, c) for c in t.column_names]) for name, t in files.items()}
    return sampling.write_folder(folder, {name: sampling.csv_bytes(rows) for name, rows in renamed.items()})
