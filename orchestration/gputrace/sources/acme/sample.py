"""Synthetic logs in two time zones. As in the real one, Kalos's `duration` counts from the submission."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.sources import sampling

JOBS = {"seren": 1640, "kalos": 125}  # at scale 1, in the real proportions
FIRST_DAY = np.datetime64("2023-05-17", "s")
STATES = {"COMPLETED": 64, "FAILED": 23, "CANCELLED": 7, "PREEMPTED": 5, "NODE_FAIL": 1}


def write_trace(folder: Path, scale: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    days = int(np.clip(14 * scale**0.5, 3, 170))
    logs = {name: _log(random, name == "kalos", max(20, round(jobs * scale)), days) for name, jobs in JOBS.items()}
    return sampling.write_folder(folder, {f"trace_{name}.csv": sampling.csv_bytes(log) for name, log in logs.items()})


def _log(random: np.random.Generator, is_kalos: bool, jobs: int, days: int) -> pa.Table:
    gpus = sampling.weighted_choice(random, {0: 45, 1: 35, 4: 6, 8: 10, 64: 3.5, 256: 0.5}, jobs)
    states = sampling.weighted_choice(random, STATES, jobs)
    submitted = FIRST_DAY + sampling.working_hours(random, days, jobs)
    wait_s = random.geometric(0.03, jobs)
    run_s = np.minimum(random.lognormal(4.5, 2, jobs) * np.maximum(gpus, 1) ** 0.5, 86400).astype(int)
    if is_kalos:
        states[-1] = "RUNNING"
    duration = run_s + wait_s * is_kalos

    def printed(times: np.ndarray, mask: np.ndarray | None = None) -> pa.Array:
        local = pa.array(times + np.timedelta64(0 if is_kalos else 8, "h"), mask=mask).cast(pa.string())
        return pc.binary_join_element_wise(local, "+00:00" if is_kalos else "+08:00", "")

    ended = submitted + wait_s + run_s
    pods = {"mem_per_pod_GB": np.full(jobs, 1000), "shared_mem_per_pod": np.full(jobs, 100.0)}
    stops = {"fail_time": printed(ended, states != "FAILED"), "stop_time": printed(ended, states != "CANCELLED")}
    return pa.table(
        {
            "job_id": sampling.hex_ids(random, jobs, 16) if is_kalos else np.arange(jobs) + 5_000_000,
            "user": [f"u{number:04x}" for number in sampling.skewed_choice(random, 60, jobs)],
            "node_num": np.maximum(gpus // 8, 1),
            "gpu_num": gpus,
            "cpu_num": np.maximum(gpus * 16, 1),
            **(pods if is_kalos else {}),
            "type": np.select([gpus == 0, gpus < 8, gpus < 64], ["CPU", "Eval", "SFT"], "Pretrain"),
            "state": states,
            "submit_time": printed(submitted),
            "start_time": printed(submitted + wait_s),
            "end_time": printed(ended, states == "RUNNING"),
            **(stops if is_kalos else {}),
            "duration": duration,
            "queue": wait_s,
            "gpu_time": pa.array(gpus * duration, mask=gpus == 0),
        }
    )
