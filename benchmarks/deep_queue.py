"""A synthetic Slurm cluster of 500 nodes that is asked for more than it has, so that its queue grows and grows."""

from pathlib import Path

import numpy as np

from gputrace.sources import sampling
from sacct_history import FIRST_DAY, HEADER, joined

NODES = {"a100": 400, "v100": 100}  # a partition for each model
GPUS_ON_A_NODE, OFFERED_LOAD = 8, 1.1
SIZES = {1: 50, 2: 15, 4: 15, 8: 13, 16: 4, 32: 2, 64: 1}
LIMITS_MIN = np.array([10, 30, 60, 120, 240, 480, 720, 1440, 2880, 7200])


def write_cluster(folder: Path, jobs: int) -> None:
    """`sacct.txt` has about 200 different requests. Its starts are not scheduled: each job starts on submission."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / sampling.NOTE_NAME).write_bytes(sampling.NOTE)
    size = f"CPUTot=64 RealMemory=512000 Gres=gpu:{{0}}:{GPUS_ON_A_NODE} Partitions={{0}}"
    lines = (f"NodeName={model}-{n} {size.format(model)}\n" for model, count in NODES.items() for n in range(count))
    (folder / "nodes.txt").write_text("".join(lines))

    random, ids = np.random.default_rng(0), np.arange(1, jobs + 1)
    gpus, models = sampling.weighted_choice(random, SIZES, jobs), sampling.weighted_choice(random, NODES, jobs)
    run_s = np.minimum(random.lognormal(7.5, 1.5, jobs), 2 * 86400).astype(int) + 1
    limits = LIMITS_MIN[np.searchsorted(LIMITS_MIN * 60, np.minimum(run_s * random.uniform(1, 5, jobs), 7200 * 60))]
    period_s = np.sum(gpus * run_s) / (OFFERED_LOAD * GPUS_ON_A_NODE * sum(NODES.values()))
    submitted = FIRST_DAY + np.sort(random.integers(0, period_s, jobs))
    cpus, memory_gib = gpus * random.choice([2, 4, 8], jobs), gpus * random.choice([8, 16, 32, 48, 60], jobs)
    cpus = np.where((gpus == 1) & (random.random(jobs) < 0.1), 24, cpus)
    nodes, users = -(-gpus // GPUS_ON_A_NODE), sampling.skewed_choice(random, 400, jobs)
    tres = joined("cpu=", cpus, ",gres/gpu=", gpus, ",mem=", memory_gib, "G")
    start, end = (np.datetime_as_string(times) for times in (submitted, submitted + run_s))
    fields = [ids, ids, joined("user", users), joined("lab", users % 40), "normal", models, "COMPLETED", "0:0"]
    fields += [start, start, start, end, run_s, limits, cpus, nodes, joined(models, "-[0-", nodes - 1, "]"), tres, tres]
    records = joined(*fields, "campus", separator="|").to_pylist()
    (folder / "sacct.txt").write_text("\n".join([HEADER, *records, ""]))
