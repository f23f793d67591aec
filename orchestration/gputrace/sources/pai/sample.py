"""The six tables, synthetic, with instances that lack times, reused workers and tasks with no GPU."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.sources import sampling

JOBS = 500  # at scale 1
FULL_SCALE = 2111
FIRST_S = 494_319


def write_trace(folder: Path, scale: float, seed: int) -> Path:
    random = np.random.default_rng(seed)
    machines = _machines(random, int(np.clip(40 * scale, 40, 1897)))
    jobs = _jobs(random, max(40, round(JOBS * scale)), int(np.clip(7 * scale**0.5, 3, 68)))
    tasks = _tasks(random, jobs)
    instances = _instances(random, tasks, machines)
    tags = {"inst_id": jobs["inst_id"], "user": jobs["user"], "gpu_type_spec": pa.nulls(len(jobs), pa.string())}
    tags["group"] = sampling.hex_ids(random, 50, 32).take(sampling.skewed_choice(random, 50, len(jobs)))
    tags["workload"] = pa.array(random.choice(["bert", "ctr", "nmt"], len(jobs)), mask=random.random(len(jobs)) < 0.9)
    tables = {
        "job_table": jobs,
        "task_table": tasks.drop_columns(["inst_id"]),
        "instance_table": instances,
        "sensor_table": _sensors(random, instances),
        "group_tag_table": pa.table(tags),
        "machine_spec": machines,
    }
    for name, table in tables.items():  # one at a time, since the largest is gigabytes of text at full size
        sampling.write_folder(folder, {f"pai_{name}.tar.gz": sampling.csv_bytes(table, header=False)})
    return folder


def _machines(random: np.random.Generator, count: int) -> pa.Table:
    models = sampling.weighted_choice(random, {"CPU": 1, "T4": 5, "MISC": 8, "V100": 3}, count)
    sizes = {"cap_cpu": np.full(count, 96), "cap_mem": np.full(count, 512)}
    sizes["cap_gpu"] = np.select([models == "CPU", models == "V100"], [0, 8], 2)
    return pa.table({"machine": sampling.hex_ids(random, count, 24), "gpu_type": models, **sizes})


def _jobs(random: np.random.Generator, count: int, days: int) -> pa.Table:
    states = sampling.weighted_choice(random, {"Terminated": 69, "Failed": 24, "Running": 6, "Waiting": 1}, count)
    submitted = (FIRST_S + sampling.working_hours(random, days, count)).astype(float)
    ended = submitted + 60 + np.minimum(random.lognormal(6.5, 1.6, count), 200_000).round()
    return pa.table(
        {
            "job_name": sampling.hex_ids(random, count, 24),
            "inst_id": sampling.hex_ids(random, count, 60),
            "user": sampling.hex_ids(random, 80, 12).take(sampling.skewed_choice(random, 80, count)),
            "status": states,
            "start_time": pa.array(submitted, mask=states == "Waiting"),
            "end_time": pa.array(ended, mask=np.isin(states, ["Running", "Waiting"])),
        }
    )


def _tasks(random: np.random.Generator, jobs: pa.Table) -> pa.Table:
    """Every job has workers, and one in five also has parameter servers, which use no GPU."""
    rows = pa.concat_tables([jobs, jobs.filter(random.random(len(jobs)) < 0.195)])
    count, is_server = len(rows), np.arange(len(rows)) >= len(jobs)
    return pa.table(
        {
            "job_name": rows["job_name"],
            "task_name": np.where(is_server, "ps", "worker"),
            "inst_num": sampling.weighted_choice(random, {1.0: 68, 5.0: 15, 20.0: 13.5, 50.0: 3.65}, count),
            **{name: rows[name] for name in ("status", "start_time", "end_time")},
            "plan_cpu": np.full(count, 600.0),
            "plan_mem": np.full(count, 29.296875),
            "plan_gpu": pa.array(random.choice([10.0, 25.0, 50.0, 100.0], count), mask=is_server),
            "gpu_type": pa.array(np.full(count, "MISC"), mask=is_server),
            "inst_id": rows["inst_id"],
        }
    )


def _instances(random: np.random.Generator, tasks: pa.Table, machines: pa.Table) -> pa.Table:
    rows = tasks.take(np.repeat(np.arange(len(tasks)), tasks["inst_num"].to_numpy().astype(int)))
    count = len(rows)
    started = rows["start_time"].to_numpy() + random.integers(0, 60, count)
    workers = np.arange(count) - (random.random(count) < 0.02)  # a few containers run a second instance
    return pa.table(
        {
            "job_name": rows["job_name"],
            "task_name": rows["task_name"],
            "inst_name": sampling.hex_ids(random, count, 60),
            "worker_name": sampling.hex_ids(random, count, 60).take(workers.clip(0)),
            "inst_id": rows["inst_id"],
            "status": rows["status"],
            "start_time": pa.array(started, mask=np.isnan(started) | (random.random(count) < 0.1)),
            "end_time": pc.if_else(random.random(count) < 0.15, None, rows["end_time"]),
            "machine": machines["machine"].take(random.integers(0, len(machines), count)),
        }
    )


def _sensors(random: np.random.Generator, instances: pa.Table) -> pa.Table:
    rows = instances.filter(random.random(len(instances)) < 0.4)
    count = len(rows)
    others = ["avg_mem", "max_mem", "avg_gpu_wrk_mem", "max_gpu_wrk_mem", "read", "write", "read_count", "write_count"]
    return pa.table(
        {
            **{name: rows[name] for name in ("job_name", "task_name", "worker_name", "inst_id", "machine")},
            "gpu_name": pa.repeat("/dev/nvidia0", count),
            "cpu_usage": random.uniform(0, 600, count),
            "gpu_wrk_util": random.uniform(0, 10, count) * (random.random(count) > 0.35),
            **{name: random.uniform(0, 16, count).round(4) for name in others},
        }
    )
