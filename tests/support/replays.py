"""Replays of a few jobs, with no warehouse behind them."""

from copy import deepcopy

import numpy as np
import pyarrow as pa

from gputrace.studies.replay.hardware import Hardware, Node
from gputrace.studies.replay.policies import BY_NAME
from gputrace.studies.replay.simulation import Simulation
from gputrace.studies.replay.workload import RUNNING, SCORED, Workload

TEXTS = ("job_id", "user_id", "account", "virtual_cluster", "qos", "gpu_models")
NUMBERS = ("submit_s", "eligible_s", "gpus", "run_s", "ran_s", "gpu_seconds", "time_limit_s", "cpu_cores", "memory_gib")
SCHEMA = pa.schema(
    [(name, pa.string()) for name in TEXTS]
    + [(name, pa.float64()) for name in (*NUMBERS, "recorded_wait_s")]
    + [
        ("job_key", pa.int64()),
        ("nodes", pa.int32()),
        ("role", pa.int8()),
        ("was_running", pa.bool_()),
        ("ends_in_resize", pa.bool_()),
    ]
    + [("machines", pa.list_(pa.string()))]
)


def job(submit_s, gpus, run_s, limit_s=None, **more):
    usual = {"submit_s": submit_s, "eligible_s": submit_s, "gpus": gpus, "run_s": run_s, "gpu_seconds": gpus * run_s}
    return (
        usual
        | {"time_limit_s": limit_s or run_s, "ran_s": 0, "role": SCORED, "was_running": False, "ends_in_resize": False}
        | more
    )


def running(gpus, run_s, ran_s, **more):
    return job(0, gpus, run_s, role=RUNNING, was_running=True, ran_s=ran_s, **more)


def workload(jobs):
    rows = [{"job_key": number, "job_id": str(number), **row} for number, row in enumerate(jobs)]
    return Workload("toy", pa.Table.from_pylist(rows, SCHEMA), -np.inf, 0)


def equal(count, size):
    return Hardware.of_equal_nodes({"*": (count, size)}, "file", "a test")


def node(name, gpus, model=None, cpus=None, memory=None, partitions=None):
    by_model = tuple(gpus.items()) if isinstance(gpus, dict) else ((model, gpus),)
    return Node(name, by_model, cpus, memory, partitions and frozenset(partitions.split(",")))


def real(*nodes):
    return Hardware.of_real_nodes(list(nodes), "file", "a test")


def run(jobs, hardware, policy="fifo", predicted_s=None, cost_s=0, **how):
    """The simulation and its timeline. `policy` is a name or an instance."""
    simulation = Simulation(workload(jobs), hardware, **how)
    predicted = {"estimate_s": simulation.workload.numbers("time_limit_s")}
    if predicted_s is not None:
        predicted = dict.fromkeys(("predicted_s", "estimate_s"), np.array(predicted_s, float))
    instance = BY_NAME[policy]() if isinstance(policy, str) else policy
    return simulation, simulation.run("test", lambda _: deepcopy(instance), predicted, cost_s)


def starts(*args, **how):
    return run(*args, **how)[1].first_start_s.tolist()
