"""A synthetic `data.zip`, with the repeated id, unfinished rows, CRLF line ends and soft quotas of the real one."""

import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa

from gputrace.sources import sampling

JOBS = {"Venus": 880, "Earth": 3110, "Saturn": 6250, "Uranus": 1750}  # at scale 1, in the real proportions
FULL_SCALE = 280.5
FIRST_DAY = np.datetime64("2020-04-01", "s")
SIZES = {0: 53, 1: 29, 2: 3, 4: 4, 8: 8, 16: 2, 32: 0.8, 64: 0.2}
STATES = {"COMPLETED": 62, "CANCELLED": 18, "FAILED": 19, "TIMEOUT": 0.6, "NODE_FAIL": 0.4}
VIRTUAL_CLUSTERS = 6


def write_archive(path: Path, scale: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    days = int(np.clip(42 * scale**0.5, 3, 181))
    path.parent.mkdir(parents=True, exist_ok=True)
    files = {f"data/{sampling.NOTE_NAME}": sampling.NOTE}
    for cluster, jobs in JOBS.items():
        names = np.array([f"vc{cluster[0]}{letter}{number}" for number, letter in enumerate("aBcDeF")])
        log = _log(random, cluster, max(10, round(jobs * scale)), days, names)
        files[f"data/{cluster}/cluster_log.csv"] = sampling.csv_bytes(log).replace(b"\n", b"\r\n")
        files[f"data/{cluster}/cluster_gpu_number.csv"] = sampling.csv_bytes(_capacity(log, days, names))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=3)
    return path


def _log(random: np.random.Generator, cluster: str, jobs: int, days: int, names: np.ndarray) -> pa.Table:
    gpus = sampling.weighted_choice(random, SIZES, jobs)
    states = sampling.weighted_choice(random, STATES, jobs)
    users = sampling.skewed_choice(random, 120, jobs)
    typical_s = np.where(gpus == 0, 8, 150 * np.maximum(gpus, 1) ** 0.6) * np.where(states == "FAILED", 0.3, 1)
    typical_s *= np.exp(2.4 * np.sin(5.0 * users))  # a user's jobs are alike, which is what prediction relies on
    run_s = np.minimum(typical_s * random.lognormal(0, 1.8, jobs), min(days, 14) * 43200).astype(int)
    wait_s = np.where(random.random(jobs) < 0.7, 0, np.minimum(random.lognormal(5, 2.2, jobs), 200_000)).astype(int)
    submitted = FIRST_DAY + sampling.working_hours(random, days, jobs)
    submitted[0] -= 86400  # still alive when the trace begins
    ids = np.arange(jobs) + 100_000
    if cluster == "Saturn":
        ids[-1] = ids[-2]
    if cluster == "Uranus":
        states[-2:] = ["SUSPENDED", "RUNNING"]
    return pa.table(
        {
            "job_id": ids,
            "user": np.array([f"u{cluster[0]}{number:03x}" for number in range(120)])[users],
            "vc": names[users % VIRTUAL_CLUSTERS],
            "gpu_num": gpus,
            "cpu_num": np.maximum(gpus * 4, 1),
            "node_num": np.maximum(gpus // 8, 1),
            "state": states,
            "submit_time": submitted,
            "start_time": submitted + wait_s,
            "end_time": submitted + wait_s + run_s,
            "duration": run_s,
            "queue": wait_s,
        }
    )


def _capacity(log: pa.Table, days: int, names: np.ndarray) -> pa.Table:
    gpu_days = log["gpu_num"].to_numpy() * log["duration"].to_numpy() / 86400
    owners = log["vc"].to_numpy()
    # The last virtual cluster has jobs and no column, like two of Venus's; the first grows halfway.
    columns = {name: np.full(days, 8 * int(gpu_days[owners == name].sum() / days / 0.7 / 8 + 1)) for name in names[:-1]}
    columns[names[0]][days // 2 :] += 8
    dates = FIRST_DAY.astype("datetime64[D]") + np.arange(days)
    return pa.table({"date": dates, **columns, "total": sum(columns.values())})
