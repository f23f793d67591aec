import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gputrace.home.budget import Budget
from gputrace.studies.arrivals import Arrivals
from gputrace.studies.policies import POLICIES
from gputrace.studies.queues import Queues
from gputrace.studies.simulate import Simulation
from gputrace.warehouse.connection import build_settings
from support import plain_replay
from support.arrivals import arrivals

JOBS = st.lists(st.tuples(st.integers(0, 12), st.integers(1, 14), st.integers(1, 9)), min_size=8, max_size=25)


@pytest.mark.parametrize("policy", POLICIES)
@settings(max_examples=120)
@given(jobs=JOBS)
def test_every_job_starts_and_ends_as_the_plain_rules_say(policy, jobs):
    jobs.sort(key=lambda job: job[0])
    submits, gpus, runs = zip(*jobs, strict=True)
    predicted = np.arange(len(jobs)) % 4
    priority = {"fifo": submits, "sjf": runs, "smallest": gpus, "qssf": list(gpus * predicted), "srtf": None}[policy]
    replayed = Simulation(arrivals(submits, gpus, runs), Queues({"*": (4, 4)}, "")).replay(policy, predicted)
    found = zip(replayed.start_s, replayed.end_s, replayed.preemptions, strict=True)
    assert list(found) == plain_replay.replay(jobs, 4, 4, priority)


def test_queues_lend_nothing_and_leave_out_what_cannot_run():
    jobs = arrivals([0] * 5, [8, 8, 9, 1, 1], [10] * 5, virtual_clusters=["a", "a", "a", "b", "none"])
    simulation = Simulation(jobs, Queues({"a": (1, 8), "b": (5, 8), "none": (0, 8)}, "").scaled(1))
    summary = simulation.summary("fifo", replayed := simulation.replay("fifo"), "")
    assert replayed.wait_s.tolist() == [0, 10, 0]
    assert (summary["jobs"], summary["left_out"], summary["queued_jobs"], summary["gpus"]) == (3, 2, 1, 48)


def test_shares_of_a_gpu_add_up_exactly():
    jobs = arrivals([0.1] * 11, [0.1] * 11, [0.2] * 11)
    assert Simulation(jobs, Queues({"*": (1, 1)}, "")).replay("fifo").wait_s.tolist() == [0] * 10 + [0.2]


@pytest.mark.parametrize(("nodes", "scale", "scaled"), [(10, 0.35, 4), (5, 0.9, 5), (3, 0.1, 1), (25, 1.14, 29)])
def test_scaling_rounds_halves_up_and_keeps_one_node(nodes, scale, scaled):
    assert Queues({"a": (nodes, 8)}, "").scaled(scale).shapes == {"a": (scaled, 8)}


def test_jobs_are_read_in_arrival_order_under_a_builds_settings(tmp_path):
    with duckdb.connect(config=build_settings(Budget(), tmp_path)) as connection:
        connection.execute("""create schema marts; create table marts.jobs as select
            'toy' as source, 'toy' as cluster, range as job_key, range::varchar as job_id, 'u' as user_id,
            'v' as virtual_cluster, null::timestamp as submitted_at, (hash(range) % 999)::double as submit_offset_s,
            1 as gpus, 1 as run_s, 0 as wait_s, 'completed' as status, 1 as end_offset_s from range(300000)""")
        jobs = Arrivals.read(connection, "toy", "toy")
    assert (np.diff(jobs.submit_s * 10**6 + jobs.numbers("job_key")) > 0).all()
