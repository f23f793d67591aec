"""A synthetic campus cluster: two overlapping exports, its nodes, and nvidia-smi logs of some jobs."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gputrace.ingest.source import Request
from gputrace.sources import sampling

JOBS, DAYS, NODES, GPUS_ON_A_NODE = 3600, 28, 8, 4  # at scale 1
LOGGED_JOBS, LONGEST_LOG_S, SAMPLE_PERIOD_S = 260, 30 * 3600, 30
FIRST_DAY = np.datetime64("2026-01-05", "s")
SIZES = {0: 30, 1: 46, 2: 10, 4: 11, 8: 3}
STATES = {"COMPLETED": 66, "FAILED": 15, "CANCELLED by 1000": 11, "TIMEOUT": 4, "OUT_OF_MEMORY": 2, "REQUEUED": 2}
HEADER = (
    "JobID|JobIDRaw|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|NCPUS|NNodes|NodeList|AllocTRES|JobName"
)
NODE = f"CPUTot=32 Gres=gpu:a100:{GPUS_ON_A_NODE}(S:0-1) RealMemory=262144 State=MIXED Partitions=gpu,gpu-large"
LOG_HEADER = "timestamp, index, utilization.gpu [%], memory.used [MiB], power.draw [W]"


@dataclass(frozen=True)
class Record:
    """Times are seconds from the first day."""

    job_id: int
    user: int
    state: str
    gpus: int
    submit: int
    start: int | None = None
    end: int = 0
    nodes: tuple[int, ...] = ()


def write_sample(folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
    folder /= "synthetic-slurm"
    random = np.random.default_rng(seed)
    days = int(np.clip(DAYS * scale**0.5, 3, 365))
    jobs = max(40, round(JOBS * scale))
    nodes = max(3, round(NODES * (jobs / days) / (JOBS / DAYS)))
    records = list(_schedule(random, jobs, days, nodes))
    shutil.rmtree(folder, ignore_errors=True)
    for place in (folder, folder / "sacct", folder / "gpu-logs"):
        place.mkdir(parents=True)
        (place / sampling.NOTE_NAME).write_bytes(sampling.NOTE)
    half = days // 2 * 86400
    for number, (since, now) in enumerate([(0, half), (half, days * 86400)], 1):
        lines = (line for r in records if r.submit < now and r.end >= since for line in _lines(r, now))
        (folder / "sacct" / f"part-{number}.txt").write_text("\n".join([HEADER, *lines, ""]))
    inventory = folder / f"nodes-{FIRST_DAY.astype('datetime64[D]')}.txt"
    inventory.write_text("".join(f"NodeName=gpu{node + 1:02d} {NODE}\n" for node in range(nodes)))
    ran = [r for r in records if r.gpus and r.start is not None and 0 < r.end - r.start < LONGEST_LOG_S]
    ran = [record for record in ran if record.end < days * 86400]
    for index in sorted(random.permutation(len(ran))[: max(12, round(LOGGED_JOBS * scale))]):
        _write_logs(random, ran[index], folder / "gpu-logs")
    options = {"cluster": "campus", "inventory": str(inventory), "gpu_logs": str(folder / "gpu-logs")}
    return [Request(str(folder / "sacct"), options)]


def _schedule(random: np.random.Generator, jobs: int, days: int, nodes: int) -> Iterator[Record]:
    """Each job takes the GPUs that are free first, so that waits follow from the load."""
    free_at = np.zeros((nodes, GPUS_ON_A_NODE), int)

    def run(record: Record) -> Record:
        typical_s = 1500 * max(record.gpus, 1) ** 0.5 * {"FAILED": 0.05, "TIMEOUT": 8}.get(record.state, 1)
        run_s = int(min(typical_s * random.lognormal(0, 1.8), 172_800)) + 1
        start = record.submit + int(random.integers(0, 20))
        if not record.gpus:
            return replace(record, start=start, end=start + run_s, nodes=(int(random.integers(nodes)),))
        each = min(record.gpus, GPUS_ON_A_NODE)
        free_at.sort()
        chosen = np.argsort(np.maximum(free_at[:, each - 1], start), kind="stable")[: record.gpus // each]
        start = max(start, int(free_at[chosen, each - 1].max()))
        free_at[chosen, :each] = start + run_s
        return replace(record, start=start, end=start + run_s, nodes=tuple(sorted(chosen.tolist())))

    columns = (
        sampling.skewed_choice(random, 60, jobs).tolist(),
        sampling.weighted_choice(random, STATES, jobs).tolist(),
        sampling.weighted_choice(random, SIZES, jobs).tolist(),
        sampling.working_hours(random, days, jobs).tolist(),
    )
    requeued: list[Record] = []
    for number, values in enumerate(zip(*columns, strict=True)):
        record = Record(500_000 + number, *values)
        yield from (run(again) for again in requeued if again.submit <= record.submit)
        requeued = [again for again in requeued if again.submit > record.submit]
        if record.state.startswith("CANCELLED") and random.random() < 0.3:
            yield replace(record, end=record.submit + int(random.integers(5, 900)))
            continue
        yield (record := run(record))
        if record.state == "REQUEUED":
            requeued.append(replace(record, state="COMPLETED", submit=record.end))


def _lines(record: Record, now: int) -> Iterator[str]:
    """Return the record as sacct would print it at the time `now`, with its batch step."""
    has_started, has_ended = record.start is not None and record.start < now, record.end < now
    state = record.state if has_ended else "RUNNING" if has_started else "PENDING"
    start = str(FIRST_DAY + (record.start or 0)) if has_started else "None" if has_ended else "Unknown"
    elapsed = min(record.end, now) - (record.start or 0) if has_started else 0
    cpus, numbers = 8 * max(record.gpus, 1), ",".join(f"{node + 1:02d}" for node in record.nodes)
    node_list = ("gpu" if record.gpus else "cpu") + (f"[{numbers}]" if len(record.nodes) > 1 else numbers)
    gres = f"gres/gpu:a100={record.gpus},gres/gpu={record.gpus}," if record.gpus else ""
    held = f"{node_list}|cpu={cpus},{gres}mem={cpus * 6}G,node={len(record.nodes)}" if has_started else "None assigned|"
    times = f"{FIRST_DAY + record.submit}|{start}|{FIRST_DAY + record.end if has_ended else 'Unknown'}|{elapsed}"
    rest = f"{state}|{times}|{cpus}|{len(record.nodes) or 1}|{held}"
    shown = f"{record.job_id - record.job_id % 10}_{record.job_id % 10}" if record.user == 1 else record.job_id
    partition = "cpu" if not record.gpus else "gpu-large" if record.gpus > 2 else "gpu"
    name = "sweep|lr" if record.job_id % 97 == 0 else "train"
    yield f"{shown}|{record.job_id}|user{record.user:02d}|lab{record.user % 7}|{partition}|{rest}|{name}"
    if has_started:
        yield f"{shown}.batch|{record.job_id}.batch||lab{record.user % 7}||{rest}|batch"


def _write_logs(random: np.random.Generator, record: Record, folder: Path) -> None:
    seconds = np.arange((record.start or 0) + 1, record.end, SAMPLE_PERIOD_S)
    minutes = seconds // 60 - (record.start or 0) // 60
    busy = sampling.busy_minutes(random, int(minutes.max(initial=0)) + 1)[minutes]
    stamps = [str(time).replace("-", "/").replace("T", " ") for time in (FIRST_DAY + seconds).astype(str)]
    level, is_unmeasured = random.uniform(25, 95), random.random() < 0.02
    for node in record.nodes if stamps else ():
        used = np.clip(random.normal(level, 10, (len(seconds), record.gpus // len(record.nodes))), 1, 100).astype(int)
        lines = [
            f"{stamp}.250, {gpu}, {'[N/A]' if is_unmeasured else f'{pct} %'}, {pct * 380} MiB, {55 + pct * 3}.00 W"
            for stamp, row in zip(stamps, (used * busy[:, None]).tolist(), strict=True)
            for gpu, pct in enumerate(row)
        ]
        with (folder / f"{record.job_id}-gpu{node + 1:02d}.csv").open("a") as file:
            file.write("\n".join([LOG_HEADER, *lines, ""]))
