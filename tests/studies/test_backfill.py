import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gputrace.studies.replay.policies.backfill import Backfill
from support import plain_replay
from support.replays import equal, job, node, real, run, starts

SIZES = [(4, 8), (4, 8), (4, 6), (2, 8), (4, 8)]
# Submit, nodes, GPUs and CPUs on each, run time, and how much longer the limit is.
JOB = st.tuples(*(st.integers(*edges) for edges in [(0, 40), (1, 3), (0, 4), (1, 6), (1, 30), (0, 40)]))


@pytest.mark.parametrize("is_slurm", [False, True])
@settings(max_examples=150)
@given(drawn=st.lists(JOB, min_size=15, max_size=40), depth=st.sampled_from([4, 500]))
def test_every_job_starts_as_the_plain_rule_says(is_slurm, drawn, depth):
    # No two limits run out at once, so there is only one right reservation.
    jobs = [(*values, values[-1] + extra + (at + 1) / 64) for at, (*values, extra) in enumerate(sorted(drawn))]
    rows = [job(submit, n * gpus, *times, nodes=n, cpu_cores=n * cpus) for submit, n, gpus, cpus, *times in jobs]
    hardware = real(*(node(str(at), gpus, cpus=cpus) for at, (gpus, cpus) in enumerate(SIZES)))
    found = starts(rows, hardware, type("Bounded", (Backfill,), {"depth": depth})(), is_slurm=is_slurm)
    assert found == plain_replay.backfill(jobs, SIZES, is_slurm, depth)


def test_a_later_job_passes_by_its_limit_and_not_by_its_true_run_time():
    jobs = [job(0, 3, 100), job(1, 4, 10), job(2, 1, 5, limit_s=200), job(3, 1, 90, limit_s=97)]
    assert starts(jobs, equal(1, 4), "backfill") == [0, 100, 110, 3]
    assert starts(jobs, equal(1, 4), "greedy") == [0, 100, 2, 7]


def test_a_long_job_may_take_what_the_first_leaves_spare_except_on_slurm():
    jobs = [job(0, 2, 100), job(1, 3, 10), job(2, 1, 500), job(3, 1, 500)]
    assert starts(jobs, real(node("a", 4)), "backfill") == [0, 100, 2, 110]
    assert starts(jobs, real(node("a", 4)), "backfill", is_slurm=True) == [0, 100, 100, 110]


def test_each_partition_keeps_room_for_its_first_job():
    nodes = real(node("a", 2, partitions="p"), node("b", 2, partitions="q"))
    jobs = [job(at, gpus, 100, virtual_cluster=name) for at, gpus in enumerate([1, 2, 1]) for name in "pq"]
    assert starts(jobs, nodes, "backfill") == [0, 0, 100, 100, 200, 200]


def test_a_card_is_kept_until_its_last_share_ends():
    jobs = [job(0, 0.3, 50), job(0, 0.3, 100), job(1, 1, 10), job(2, 0.3, 200), job(3, 0.3, 90)]
    assert starts(jobs, equal(1, 1), "backfill") == [0, 0, 100, 110, 3]


def test_a_job_that_outlives_its_prediction_is_expected_to_run_as_long_again():
    jobs = [job(*values, time_limit_s=None) for values in [(0, 1, 1000), (1, 2, 10), (100, 1, 150), (100, 1, 90)]]
    _, timeline = run(jobs, equal(1, 2), "backfill", predicted_s=[10, 10, 150, 90])
    assert timeline.first_start_s.tolist()[1:] == [1000, 1010, 100]
