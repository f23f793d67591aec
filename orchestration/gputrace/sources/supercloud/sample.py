"""A synthetic release folder: the New York clock, both GPU headers, an empty file, a cut line and missing files."""

import csv
import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from gputrace.sources import sampling
from gputrace.sources.supercloud.sample_series import Job, SeriesWriter

FIRST_SECOND = int(datetime(2021, 3, 11, 5, tzinfo=UTC).timestamp())  # three days before the clocks go forward
DAYS = 7
SAMPLE_BYTES = 50  # about one line of a GPU file
NODES = [f"r{1_000_003 + 271_829 * number}-n900001" for number in range(32)]
STATES = {3: 78, 4: 13, 5: 5, 6: 2, 11: 1.5, 7: 0.5}
JOB_TYPES = {"OTHER": 55, "LLSUB:BATCH": 25, "LLSUB:INTERACTIVE": 8, "LLMAPREDUCE:MAP": 12}
# A label's share of jobs, usual GPU utilisation and GiB of GPU memory. The numbers are made up.
MODELS = {
    "vgg16": (10, 88, 29),
    "vgg19": (6, 90, 30),
    "resnet50": (9, 78, 24),
    "resnet152": (5, 84, 28),
    "inception3": (12, 66, 22),
    "U3-32": (16, 42, 9),
    "U5-128": (14, 58, 17),
    "bert-base-uncased": (8, 92, 26),
    "distilbert-base-uncased": (7, 81, 15),
    "dimenet": (4, 35, 6),
    "schnet": (4, 24, 3),
    "pna": (4, 29, 4),
    "conv": (4, 18, 2),
}
RESOURCES = {1: "cpu", 2: "mem", 3: "energy", 4: "node", 5: "billing", 1001: "gpu:tesla", 1002: "gpu:volta "}
LOG_HEADER = (
    "id_job,id_array_job,id_array_task,id_user,kill_requid,nodes_alloc,nodelist,cpus_req,derived_ec,exit_code,"
    "gres_used,array_max_tasks,array_task_pending,constraints,flags,mem_req,partition,priority,state,timelimit,"
    "time_submit,time_eligible,time_start,time_end,time_suspended,track_steps,tres_alloc,tres_req,job_type"
)


def write_demo(folder: Path, scale: float, seed: int) -> Path:
    """A few hundred jobs at scale 1, sampled every 30 s."""
    random, count = np.random.default_rng(seed), max(12, round(360 * scale))
    submits = FIRST_SECOND + sampling.working_hours(random, DAYS, count)
    jobs = [
        _draw_job(
            random,
            number,
            int(submit),
            run_s=int(min(random.lognormal(7.7, 1.6) + 20, 110_000)),
            nodes=2 if random.random() < 0.12 else 1,
            gpus=int(sampling.weighted_choice(random, {0: 30, 1: 42, 2: 28})),
        )
        for number, submit in enumerate(submits)
    ]
    release, shards = _start_release(folder, jobs, random), int(np.clip(2 * scale, 2, 100))
    series = SeriesWriter(random, period_s=30)
    for number, job in enumerate(jobs):
        shard = f"{number % shards:04}"
        if job.gpus and number % 29 != 28:
            series.write_gpu(release / "gpu" / shard, job, has_clocks=number % 5 == 0)
        if job.model or number % 4 == 0:
            series.write_cpu(release / "cpu" / shard, job)
    emptied, cut, *_ = sorted(release.glob("gpu/*/*"))
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes() + b"16154")
    _write_node_data(release / "node-data.csv", jobs, random)
    return folder


def write_full_rate(
    folder: Path, shards: int, files_per_shard: int, gpu_bytes: int, seed: int = 0, period_s: float = 0.1
) -> Path:
    """A log and about `gpu_bytes` of GPU files, for benchmarks. It replaces `folder`."""
    random, count = np.random.default_rng(seed), shards * files_per_shard
    jobs = []
    for number, submit in enumerate(FIRST_SECOND + sampling.working_hours(random, DAYS, count)):
        gpus = 1 + number % 2
        run_s = max(1, round(period_s * gpu_bytes / count / (SAMPLE_BYTES * gpus)))
        jobs.append(_draw_job(random, number, int(submit), run_s=run_s, nodes=1, gpus=gpus))
    release, series = _start_release(folder, jobs, random), SeriesWriter(random, period_s=period_s)
    for number, job in enumerate(jobs):
        series.write_gpu(release / "gpu" / f"{number % shards:04}", job, size=gpu_bytes // count)
    return folder


def _draw_job(random: np.random.Generator, number: int, submit: int, *, run_s: int, nodes: int, gpus: int) -> Job:
    model = None
    level, memory_gib = int(random.integers(10, 95)), int(random.integers(1, 31))
    if gpus and random.random() < 0.55:
        model = str(sampling.weighted_choice(random, {name: share for name, (share, *_) in MODELS.items()}))
        _, level, memory_gib = MODELS[model]
    start = submit + int(random.lognormal(3, 2) % 40_000)
    job_id = str(10**13 + number * 7_919_000_003 % (9 * 10**13))
    machines = [NODES[place] for place in random.choice(len(NODES), nodes, replace=False)]
    return Job(job_id, submit, start, start + run_s, machines, gpus, level, memory_gib, model)


def _start_release(folder: Path, jobs: list[Job], random: np.random.Generator) -> Path:
    release = folder / "202201"
    shutil.rmtree(release, ignore_errors=True)
    release.mkdir(parents=True)
    (release / sampling.NOTE_NAME).write_bytes(sampling.NOTE)
    _write_csv(release / "tres-mapping.txt", "tres_id,resource_type", list(RESOURCES.items()))
    _write_csv(release / "labelled_jobids.csv", "id_job,model", [(j.job_id, j.model) for j in jobs if j.model])
    _write_csv(release / "slurm-log.csv", LOG_HEADER, [_log_row(job, random) for job in jobs])
    return release


def _log_row(job: Job, random: np.random.Generator) -> tuple[object, ...]:
    nodes = len(job.nodes)
    cores, state = nodes * 20 * max(job.gpus, 1), int(sampling.weighted_choice(random, STATES))
    user = 2 * 10**13 + int(sampling.skewed_choice(random, 40, 1)[0]) * 1_299_709
    asked = f"1={cores},2={cores * 8500},4={nodes},5={cores}" + (f",1002={job.gpus * nodes}" if job.gpus else "")
    given = asked.replace(",4=", f",3={2**64 - 2},4=")
    ids = (job.job_id, 3 * 10**13, 2**32 - 2, user, user if state == 4 else 4 * 10**13)
    request = (nodes, job.nodes, cores, 0, 256 * (state == 5), "", 0, 0, "xeon-g6" if job.gpus else "\\N", 4)
    queue = (2**63 + 8500, "gaia" if job.gpus else "normal", 10_000, state, 2**32 - 1)
    times = (job.submit, job.submit, job.start, job.end, 0, 0)
    return (*ids, *request, *queue, *times, given, asked, sampling.weighted_choice(random, JOB_TYPES))


def _write_node_data(path: Path, jobs: list[Job], random: np.random.Generator) -> None:
    times, rows = FIRST_SECOND + np.arange(0, DAYS * 86_400, 900), []
    for node in NODES:
        running = np.zeros(len(times), int)
        for job in (job for job in jobs if node in job.nodes):
            running += (job.start <= times) & (times < job.end)
        loads = np.round(running * random.uniform(4, 14, len(times)) + random.uniform(0, 0.3, len(times)), 2)
        for time, count, load in zip(times.tolist(), running.tolist(), loads.tolist(), strict=True):
            users = "".join(f"{2 * 10**13 + user}:12|" for user in range(count))
            rows.append((node, time, users, 0, load, 380_000_000 // (1 + count), int(load * 40)))
    _write_csv(path, "Node,Time,UserPIDCount,FSlatency,LoadAvg,MemoryFreeInactiveKB,LustreRPCTotals", rows)


def _write_csv(path: Path, header: str, rows: list) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
