"""The reconciliation must not fail a build for oddities in the data, so it is tried on jobs made at random."""

import json
import os
from datetime import datetime, timedelta
from random import Random

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from support import sacct, supercloud, traces
from support.homes import cli, finish, ingest, rows

SEED = int(os.environ.get("UNTIDY_SEED", "0"))
NODES = ["n1", "n2", "n3"]


def times(dice, first):
    """A submission, start and end. The last two may be missing or out of order."""
    submit = first + timedelta(seconds=dice.randrange(7200))
    start = submit + timedelta(seconds=dice.choice([0, 17, 600, -30]))
    end = start + timedelta(seconds=dice.choice([0, 20, 60, 900, 4000, -60]))
    return submit, *(time if dice.random() < 0.9 else None for time in (start, end))


def readings(dice, first):
    """Times and values, with gaps and repeats."""
    return [
        (first + timedelta(minutes=minute, seconds=second), dice.choice([0, 0, 35, 100]))
        for minute in range(150)
        for second in dice.choice([[], [1], [1], [1, 31]])
    ]


def slurm_files(dice, folder):
    first, states = (
        datetime(2026, 1, 5, 10),
        ["COMPLETED", "FAILED", "REQUEUED", "RUNNING", "PENDING", "CANCELLED by 7"],
    )
    for export in range(2):
        records = []
        for _ in range(40):
            printed = [f"{time:%FT%T}" if time else "Unknown" for time in times(dice, first)]
            nodes = dice.choice(["n1", "n[1-2]", "n[2-3]", "None assigned"])
            gpus = dice.choice(["cpu=1", "gres/gpu=1", "gres/gpu=4,gres/gpu:a100=4", "gres/gpu:a=1,gres/gpu:b=2"])
            records.append(
                sacct.record(dice.randrange(30), dice.choice(states), *printed, NodeList=nodes, AllocTRES=gpus)
            )
        sacct.write_export(folder / "exports" / f"{export}.txt", *records)
    for job in range(0, 32, 2):
        samples = [
            (f"{time:%T}", gpu, value) for gpu in range(dice.randint(1, 3)) for time, value in readings(dice, first)
        ]
        sacct.write_log(folder / "logs" / f"{job}-{dice.choice(NODES)}.csv", *samples)
    return folder


def philly_files(dice, folder):
    first, jobs, lines = datetime(2017, 10, 10, 16), [], []
    for _ in range(40):
        attempts = [
            traces.attempt(
                *(time and f"{time:%T}" for time in times(dice, first)[1:]),
                *((dice.choice(NODES), dice.sample(range(4), dice.randint(0, 3))) for _ in range(dice.randint(0, 3))),
            )
            for _ in range(dice.randint(0, 3))
        ]
        jobs.append(traces.job(f"job{dice.randrange(30)}", *attempts))
    for node in NODES:
        for time, value in readings(dice, first - timedelta(hours=7)):
            values = [dice.choice([value, value, "NA"]) for _ in range(dice.choice([2, 4, 4]))]
            lines.append(f"{time:%F %H:%M}:00 PDT,{node},{','.join(map(str, values))},")
    header = traces.PHILLY_FILES["cluster_gpu_util"].partition("\n")[0]
    files = {"cluster_job_log": json.dumps(jobs), "cluster_gpu_util": supercloud.lines(header, *lines)}
    return traces.write_files(folder, files)


def supercloud_files(dice, folder):
    first, jobs, files = datetime(2021, 7, 1, 16), [], {}
    for _ in range(40):
        start, nodes = times(dice, first)[1], dice.sample(NODES, dice.randint(0, 2))
        tres = dice.choice(["1=4", "1=4,1002=1", "1002=4"])
        jobs.append(
            supercloud.job(dice.randrange(30), start and str(start), dice.choice([0, 0.5, 15, 70, -1]), nodes, tres)
        )
    for job in range(0, 32, 2):
        samples = [
            (supercloud.seconds(str(time)), value, gpu)
            for gpu in range(dice.randint(1, 2))
            for time, value in readings(dice, first - timedelta(hours=4))
        ]
        text = supercloud.lines(supercloud.GPU, *(supercloud.sample(*sample) for sample in sorted(samples)))
        files[f"gpu/000{job % 3}/{job}-{dice.choice(NODES)}.csv"] = text
    return traces.write_files(folder, files | {"slurm-log.csv": supercloud.lines(supercloud.LOG, *jobs)})


@pytest.mark.slow
def test_untidy_jobs_and_readings_reconcile_and_verify(tmp_path):
    dice, home = Random(SEED), tmp_path / "home"
    slurm = slurm_files(dice, tmp_path / "slurm")
    with Build.open(Home(home), Settings()) as opened:
        ingest(opened, "slurm", slurm / "exports", cluster="ours", gpu_logs=str(slurm / "logs"))
        ingest(opened, "philly", philly_files(dice, tmp_path / "philly"))
        ingest(opened, "supercloud", supercloud_files(dice, tmp_path / "supercloud"))
        finish(opened)
    assert rows(home, "select count(distinct source) from marts.idle_fractions") == [(3,)]
    cli("verify", "--jobs", "500", "--home", home)
