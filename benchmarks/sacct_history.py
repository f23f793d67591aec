"""Years of synthetic sacct records, made quickly enough for benchmarks. Unlike the demo, it schedules nothing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.sources import sampling

HEADER = (
    "JobID|JobIDRaw|User|Account|QOS|Partition|State|ExitCode|Submit|Eligible|Start|End|ElapsedRaw|TimelimitRaw|"
    "NCPUS|NNodes|NodeList|ReqTRES|AllocTRES|Cluster"
)
FIRST_DAY = np.datetime64("2022-01-01", "s")
JOBS_A_DAY = 10_000
STATES = {"COMPLETED": 70, "FAILED": 15, "CANCELLED by 1000": 9, "TIMEOUT": 4, "REQUEUED": 2}


def write_days(path: Path, days: range, jobs_a_day: int = JOBS_A_DAY) -> Path:
    """Write the records of the jobs submitted on those days. A day's records are the same in every file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent / sampling.NOTE_NAME).write_bytes(sampling.NOTE)
    with path.open("w") as file:
        file.write(f"{HEADER}\n")
        for day in days:
            file.writelines(f"{line}\n" for line in _lines(day, jobs_a_day))
    return path


def _lines(day: int, jobs: int) -> Iterator[str]:
    random = np.random.default_rng(day)
    ids = day * jobs + np.arange(1, jobs + 1)
    submitted = FIRST_DAY + day * 86400 + sampling.working_hours(random, 1, jobs)
    states = sampling.weighted_choice(random, STATES, jobs)
    users = sampling.skewed_choice(random, 400, jobs)
    gpus = sampling.weighted_choice(random, {0: 40, 1: 42, 2: 6, 4: 9, 8: 3}, jobs)
    chosen = np.ones(jobs, bool)
    for _ in range(2):  # the second round is the further attempt of each requeued job
        started = submitted + random.geometric(0.005, jobs)
        run_s = np.minimum(random.lognormal(6.5, 1.8, jobs), 5 * 86400).astype(int) + 1
        nodes = random.integers(100, 349, jobs)
        tres = joined("cpu=8,", np.where(gpus, joined("gres/gpu:a100=", gpus, ",gres/gpu=", gpus, ","), ""), "mem=48G")
        node_list = np.where(gpus > 4, joined("n[", nodes, "-", nodes + 1, "]"), joined("n", nodes))
        submit, start, end = (np.datetime_as_string(times) for times in (submitted, started, started + run_s))
        fields = [ids, ids, joined("user", users), joined("lab", users % 40), "normal", np.where(gpus, "gpu", "cpu")]
        fields += [states, "0:0", submit, submit, start, end, run_s, "7200", "8", 1 + (gpus > 4), node_list, tres, tres]
        yield from joined(*fields, "campus", separator="|").filter(chosen).to_pylist()
        chosen, submitted, states = states == "REQUEUED", started + run_s, np.full(jobs, "COMPLETED")


def joined(*parts: object, separator: str = "") -> pa.Array:
    texts = (part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts)
    return pc.binary_join_element_wise(*texts, separator)
