"""The readers of SWF traces and PBS accounting logs."""

import pytest

from support.job_tables import MARCH_2, pbs, read_table, swf, values


def test_an_swf_job_that_was_cancelled_in_the_queue_never_started(tmp_path):
    result = read_table(tmp_path, swf(1, 0, 500, -1, -1, status=5) + swf(2, 0, 500, 0, -1, status=5), "swf-gpus")
    assert values(result, "wait_s", "run_s") == [(None, None)] * 2


@pytest.mark.parametrize(
    ("header", "first_submit", "has_dates", "submit_s"),
    [
        ("", 10, False, 10),
        ("; UnixStartTime: 0\n", 10, False, 10),
        (f"; UnixStartTime: {MARCH_2}\n", 10, True, MARCH_2 + 10),
        ("", MARCH_2, True, MARCH_2),
        (f";UnixStartTime: {MARCH_2}\n", MARCH_2 + 5, True, MARCH_2 + 5),
    ],
)
def test_an_swf_trace_says_its_own_clock(tmp_path, header, first_submit, has_dates, submit_s):
    result = read_table(tmp_path, header + swf(1, first_submit, 5, 60, 8).replace("\n", " 99\n"), "swf")
    assert values(result, "has_dates", "submit_s", "wait_s", "run_s") == [(has_dates, submit_s, 5, 60)]


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [("swf", "", (None, 8)), ("swf-gpus", "", (8, None)), ("swf", "; Conversion: gputrace 1.0\n", (8, None))],
)
def test_swf_processors_are_cores_unless_they_are_known_to_be_gpus(tmp_path, name, header, expected):
    result = read_table(tmp_path, header + swf(1, 0, -1, 60, 8, status=5), name)
    assert values(result, "gpus", "cpu_cores") == [expected]
    assert values(result, "wait_s", "status", "user_id", "account", "time_limit_s") == [
        (None, "cancelled", "3", None, 600)
    ]


@pytest.mark.parametrize(
    ("preemption", "has_whole", "runs", "rejects"),
    [("Double", True, [100], 1), ("Yes", True, [100], 1), ("Yes", False, [40, 60], 1), ("No", False, [], 3)],
)
def test_the_time_of_an_swf_job_in_parts_counts_once(tmp_path, preemption, has_whole, runs, rejects):
    lines = swf(1, 0, 0, 100, 1) * has_whole + swf(1, 0, 0, 40, 1, status=2) + swf(1, -1, 9, 60, 1, status=3)
    result = read_table(tmp_path, f"; Preemption: {preemption}\n{lines}2 0 0 7\n", "swf-gpus")
    [counts] = result.counts.values()
    assert [run for (run,) in values(result, "run_s")] == runs and len(result.rejects) == rejects
    assert counts.read == 3 + has_whole == counts.loaded + counts.summarised + counts.rejected


def test_a_pbs_log_accounts_for_every_line(tmp_path):
    log = (
        "03/02/2026 08:00:00;Q;1.head;queue=gpu\n03/02/2026 08:00:00;L;license;floating license hour:0\n"
        + pbs("E", "1", 0, 1, 271, account='"lab x"', jobname='"a user=eve"', Resource_List__mem="512mb", etime=0)
        + pbs(
            "E", "2[4]", 0, 1, -29, project="grant", exec_host="n1/0*4+n2/1+n1/1", Resource_List__walltime="100:00:00"
        )
        + pbs("E", "2[]", 0, 1)
        + pbs("E", "3", 0, 1)[:130]
        + "\nnot a record\n"
    )
    result = read_table(tmp_path, log, "pbs")
    columns = ("job_id", "array_job_id", "status", "user_id", "account", "machines", "memory_gib", "time_limit_s")
    assert values(result, *columns, "eligible_s") == [
        ("1", None, "cancelled", "ada", "lab x", ["n1"], 0.5, None, None),
        ("2[4]", "2", "timeout", "ada", "grant", ["n1", "n2"], None, 360_000, MARCH_2),
    ]
    [counts] = result.counts.values()
    assert (counts.read, counts.summarised, [reject["line"] for reject in result.rejects]) == (7, 3, [6, 7])


@pytest.mark.parametrize(
    ("more", "gpus"),
    [
        ({}, 0),
        ({"exec_vnode": "(n1:ncpus=1:ngpus=2)+(n2:ngpus=1)"}, 3),
        ({"exec_gpus": "n1-gpu/0-2+n2-gpu/1"}, 4),
        ({"Resource_List__nodes": "2:ppn=8:gpus=4+n7:gpus=1"}, 9),
    ],
)
def test_a_pbs_record_without_ngpus_may_have_its_gpus_elsewhere(tmp_path, more, gpus):
    assert values(read_table(tmp_path, pbs("E", "1", 0, 1, Resource_List__ngpus=None, **more), "pbs"), "gpus") == [
        (gpus,)
    ]
