import io
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputrace.sources.philly import SOURCE
from gputrace.sources.philly.read_telemetry import GpuTable
from support.homes import read, rows
from support.traces import PHILLY_FILES, job, write_files


def test_jobs_and_spans(tiny_home):
    sql = """select job_id, status, virtual_cluster, user_id, span_count, gpus, wait_s, run_s, gpu_seconds, ended_at
             from marts.jobs where source = 'philly' and job_id != 'unseen' order by all"""
    assert rows(tiny_home, sql) == [
        ("never", "failed", "6214e9", "007", 0, None, None, None, None, None),
        # The wait ends at the defective attempt's start; the machine listed twice holds two GPUs, not three.
        ("retried", "completed", "6214e9", "007", 2, 2, 1800, 420, 840, datetime(2017, 10, 10, 17, 4, 30)),
    ]


def test_the_idle_rule(tiny_home):
    sql = """select job_id, span_number, observed_machine_minutes, idle_machine_minutes, observed_gpu_minutes,
             idle_gpu_minutes, gpu_util_pct, coverage_fraction from marts.idle_fractions"""
    assert rows(tiny_home, sql) == [("retried", 2, 6, 4, 11, 10, pytest.approx(40 / 11), pytest.approx(10 / 14))]
    runs = "select strftime(started_at, '%H:%M'), idle_minutes, position from marts.idle_runs order by 1"
    assert rows(tiny_home, runs) == [("16:58", 1, "start"), ("17:00", 2, "middle"), ("17:04", 1, "end")]


def test_the_last_reading_weighs_only_what_the_span_covers(tiny_home):
    sql = """select 60 * gpu_hours, 60 * observed_gpu_hours, 60 * idle_gpu_hours
             from marts.hourly_pod_usage where job_id = 'retried' order by trace_hour"""
    assert rows(tiny_home, sql) == [pytest.approx((5, 4, 3)), pytest.approx((9, 6, 6))]


def test_the_two_clocks_pair_jobs_with_different_readings(tiny_home):
    sql = "select clock, duration_bucket, jobs, idle_machine_minutes from marts.idle_by_duration order by all"
    assert rows(tiny_home, sql) == [("as_printed", "1-6 h", 1, 1), ("utc", "1-10 min", 1, 4)]


def test_capacity_comes_from_row_widths_and_not_from_the_list(tiny_home):
    machines = rows(tiny_home, "select machine_id, listed_gpus, observed_gpus from marts.philly_machines order by 1")
    assert machines == [("m1", 8, 2), ("m2", 2, 4)]
    sql = "select hour(hour_start), capacity_gpu_hours from marts.hourly_cluster_usage where source = 'philly'"
    assert dict(rows(tiny_home, sql)) == {12: None, 13: None, 14: None, 15: None, 16: 2, 17: 2, 19: 4}


def test_machine_hours_average_repeated_minutes_first(tiny_home):
    sql = "select hour_start, cpu_minutes, cpu_util_pct, memory_used_gib from marts.philly_machine_hours"
    assert rows(tiny_home, sql) == [(datetime(2017, 11, 6, 8), 2, 35, 3)]


def test_the_repeated_hour_is_rejected_without_failing_the_build(tiny_home):
    assert rows(tiny_home, "select table_name, line, is_known_defect, raw_text from audit.rejects") == [
        ("cluster_gpu_util", 12, True, "2017-11-05 01:10:00 PDT,m1,0.0,0.0,0.0,0.0,")
    ]


def test_a_bad_job_is_rejected_with_its_line(tmp_path):
    log = "[\n" + ",\n".join(map(json.dumps, [job("a"), job("b") | {"submitted_time": "soon"}, 7, job("c")])) + "\n]"
    result = read(tmp_path, "philly", write_files(tmp_path / "in", {"cluster_job_log": log}), max_rejects=50)
    assert [row["jobid"] for row in result.tables["cluster_job_log"]] == ["a", "c"]
    assert [(r["line"], r["reason"][:14]) for r in result.rejects] == [(3, "submitted_time"), (4, "the job is not")]


def test_a_reading_without_a_zone_label_is_rejected(tmp_path):
    files = PHILLY_FILES | {"cluster_cpu_util": "time,machine_id,cpu_util\n2017-10-10 10:00:00,m1,3\n"}
    rejects = read(tmp_path, "philly", write_files(tmp_path / "in", files), max_rejects=100).rejects
    assert "time has no PDT or PST label" in [reject["reason"] for reject in rejects]


@given(st.lists(st.lists(st.none() | st.floats(0, 100), min_size=1, max_size=16), min_size=1), st.booleans())
def test_ragged_rows_keep_their_values_and_widths(machines, force_slow_path):
    lines = [
        f"2017-10-10 10:00:00 PDT,m{n}," + "".join("NA," if v is None else f"{v!r}," for v in values)
        for n, values in enumerate(machines)
    ]
    text = "\n".join(["time,machineId,gpu0_util", *lines, *[""] * force_slow_path]) + "\n"
    table = GpuTable(io.BytesIO(text.encode()), "gpu", SOURCE.schema.tables["cluster_gpu_util"].file_columns)
    (found,) = table.read(lambda found: found.table)
    assert found["gpu_util"].to_pylist() == machines
    assert found["width"].to_pylist() == [len(values) for values in machines]


def test_gpu_indexes_are_as_published_in_placements_and_readings(tiny_home):
    placed = "select span_number, machine_id, gpu_indexes from marts.placements where job_id = 'retried' order by 1"
    assert rows(tiny_home, placed) == [(1, "m1", [0]), (2, "m1", [0, 1])]
    active = (
        "select gpu_index, gpu_util_pct, strftime(minute_start, '%H:%M') from detail.gpu_minutes where gpu_util_pct > 0"
    )
    assert rows(tiny_home, active) == [(1, 40, "16:59")]
    histogram = "select status, gpus, gpu_util_pct, gpu_minutes from marts.gpu_util_histogram order by all"
    assert rows(tiny_home, histogram) == [("completed", 2, 0, 10), ("completed", 2, 40, 1)]
    assert rows(tiny_home, "select machine_id, gpus from marts.machines order by 1") == [("m1", 8), ("m2", 4)]


def test_only_the_final_attempt_has_the_jobs_outcome(tiny_home):
    sql = "select status, wait_s from marts.job_spans where job_id = 'retried' order by span_number"
    assert rows(tiny_home, sql) == [("unknown", 1800), ("completed", None)]
