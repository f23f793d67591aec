import csv
import hashlib
import json
from datetime import datetime

import pytest

from support.homes import cli, rows
from support.tables import ACME


def jobs(home, source, columns):
    found = rows(home, f"select job_id, {columns} from marts.jobs where source = ?", source)
    return {job_id: tuple(values) for job_id, *values in found}


def warnings(home, source):
    sql = "select check_name, observed from audit.check_results where source = ? and status = 'warn'"
    return dict(rows(home, sql, source))


def test_openb_pods_share_gpus_and_only_the_last_second_means_unfinished(tables_home):
    assert jobs(tables_home, "openb", "status, gpus, wait_s, gpu_seconds, censored, span_count") == {
        "shared": ("unfinished", 0.5, 60, 3850, "end", 1),
        "gone": ("unknown", 2, 0, 200, None, 1),
        "done": ("completed", 0, 0, 0, None, 1),
        "waiting": ("unfinished", None, None, None, None, 0),
    }


def test_dlrm_spans_run_to_the_windows_edges_and_noise_is_rounded(tables_home):
    assert jobs(tables_home, "dlrm", "status, start_offset_s, end_offset_s, wait_s, censored, workload_id") == {
        "always": ("unfinished", 0, 2677541, None, "both", "app_0"),
        "early": ("unknown", 0, 4031, None, "start", "app_0"),
        "late": ("unfinished", 2677041, 2677541, 41, "end", "app_1"),
        "inside": ("unknown", 160, 160, 60, None, "app_1"),
    }


def test_requests_have_what_each_trace_says_of_them(tables_home):
    sql = """
        select source, job_id, span_number, cpu_cores, memory_gib, gpu_models, accepts_any_gpu_model
        from marts.job_requests where job_id not in ('always', 'early', 'inside', 'done') order by all
    """
    assert rows(tables_home, sql) == [
        ("dlrm", "late", 1, 48, 240, None, None),
        ("openb", "gone", 1, 4, 2, ["G2", "V100M32"], False),
        ("openb", "shared", 1, 4, 2, None, True),
        ("openb", "waiting", None, 4, 2, None, True),
        ("pai", "j1", 1, None, None, ["T4"], None),
        ("pai", "j2", 1, None, None, ["V100"], None),
        ("pai", "j3", None, None, None, None, None),
    ]


def test_genai_spans_are_inferred_from_samples(tables_home):
    spans = (
        "select start_offset_s, end_offset_s, censored, status from marts.job_spans where source = 'genai' order by 1"
    )
    assert rows(tables_home, spans) == [
        (0, 720, "start", "unknown"),
        (1260, 1320, None, "unknown"),
        (82080, 82140, "end", "unfinished"),
    ]
    assert jobs(tables_home, "genai", "status, censored, run_s, wait_s") == {"pod": ("unfinished", "both", 840, None)}


def test_genai_meets_the_idle_rule_with_no_machine(tables_home):
    idle = "select observed_machine_minutes, idle_machine_minutes from marts.idle_fractions where source = 'genai'"
    assert rows(tables_home, f"{idle} order by span_number") == [(3, 2), (1, 0), (1, 1)]
    runs = "select start_offset_s, idle_minutes, position, machine_id, started_at from marts.idle_runs order by 1"
    assert rows(tables_home, runs) == [(60, 2, "end", None, None), (82080, 1, "whole", None, None)]
    memory = "select trace_hour, gpu_memory_gib from marts.hourly_pod_usage where source = 'genai' order by 1"
    assert rows(tables_home, memory) == [(0, 2), (22, None)]
    assert rows(tables_home, "from marts.idle_by_duration") == []
    readings = "select trace_minute, gpu_util_pct, gpu_memory_gib from detail.gpu_minutes order by 1 limit 2"
    assert rows(tables_home, readings) == [(0, 5, 1), (1, 0, None)]


def test_acme_times_become_utc_and_its_own_durations_are_ignored(tables_home):
    found = jobs(tables_home, "acme", "cluster, status, started_at, gpu_seconds")
    assert found["1"] == ("Seren", "preempted", datetime(2023, 3, 1), 4800)
    assert found["2"][1] == "unknown"
    assert found["dlca"] == ("Kalos", "failed", datetime(2023, 5, 17, 11, 1), 120)
    assert found["dlcb"] == ("Kalos", "unfinished", datetime(2023, 5, 17, 11, 1), None)


def test_quiet_hours_are_zero_and_a_hole_in_an_excerpt_is_unmeasured(tables_home):
    sql = """select capacity_gpu_hours, held_gpu_hours, queued_gpu_hours, queued_job_hours, jobs_submitted, is_covered
             from marts.hourly_cluster_usage where cluster = 'Seren' and hour_start = ?"""
    assert rows(tables_home, sql, datetime(2023, 2, 28, 23)) == [(2288, 0, 4, 0.75, 2, True)]
    assert rows(tables_home, sql, datetime(2023, 3, 1, 2)) == [(2288, 0, 0, 0, 0, True)]
    assert rows(tables_home, sql, datetime(2023, 3, 15)) == [(2288, None, None, None, None, False)]
    assert rows(tables_home, "from marts.node_demand where step_start = '2023-03-15'") == []
    no_capacity = "select held_gpu_hours from marts.hourly_cluster_usage where source = 'genai' and trace_hour = 10"
    assert rows(tables_home, no_capacity) == [(0,)]


def test_pai_gpu_time_comes_from_each_instances_own_times(tables_home):
    columns = "status, gpus, start_offset_s, end_offset_s, wait_s, gpu_seconds, model, workload_id"
    assert jobs(tables_home, "pai", columns) == {
        "j1": ("completed", 1, 3500, 7300, 500, 2400, "bert", "g1"),
        "j2": ("unfinished", 2, 7400, None, 100, None, None, None),
        "j3": ("unfinished", None, None, None, None, None, None, None),
    }
    hours = "select machine_id, trace_hour, 3600 * gpu_hours, idle_gpu_hours from marts.hourly_pod_usage"
    assert rows(tables_home, f"{hours} where source = 'pai' order by 1") == [
        ("m1", 1, 600, None),
        ("m2", 1, 1800, None),
    ]
    assert rows(tables_home, "select machine_id, gpus from marts.placements order by 1") == [("m1", 0.5), ("m2", 0.5)]
    idle = """select observed_gpu_minutes, idle_fraction, gpu_util_pct, coverage_fraction, sample_period_s
              from marts.idle_fractions where source = 'pai'"""
    assert rows(tables_home, idle) == [(40, 0.25, pytest.approx(60), 1, None)]


def test_pai_says_what_it_leaves_out(tables_home):
    said = warnings(tables_home, "pai")
    assert said["instances_have_a_duration"].startswith("2 of 7")
    assert "instance_table (1 rows)" in said["rows_name_a_listed_job"]


def test_inventories_count_a_repeated_machine_once(tables_home):
    sql = "select source, gpu_model, count(*), sum(gpus) from marts.machines group by all order by all"
    assert rows(tables_home, sql) == [
        ("openb", "G2", 1, 8),
        ("openb", None, 1, 0),
        ("pai", "T4", 2, 4),
        ("pai", None, 1, 0),
    ]
    assert "machines_are_not_repeated" in warnings(tables_home, "openb")


def test_the_summary_counts_gpu_jobs_and_flags_the_censored(tables_home):
    sql = """select jobs, gpu_jobs, users, mean_gpus, median_run_s, censored_gpu_jobs, unfinished_gpu_jobs,
             3600 * gpu_hours, first_at, is_complete from marts.trace_summary where source = 'openb'"""
    # Half of the runs had ended by 100 s. The other one's length is unknown, so it is not averaged in.
    assert rows(tables_home, sql) == [(4, 2, None, 1.25, 100, 1, 1, 4050, None, False)]


def test_the_recount_agrees(tables_home):
    assert "4 of 4 sampled spans match the recount (genai, pai)" in cli("verify", "--home", tables_home).out


def test_cite_gives_papers_checksums_coverage_and_caveats(tables_home):
    said = cli("cite", "--home", tables_home).out
    assert cli("--version").out.strip() in said
    assert said.count("@inproceedings{") == 5 and "@inproceedings{hu2024acme,\n  author = {Hu, Qinghao" in said
    assert f"trace_seren.csv: {hashlib.sha256(ACME['trace_seren.csv'].encode()).hexdigest()}" in said
    assert "Coverage of job_trace: partial, 6 of 880,740 rows" in said
    assert "Licence: CC BY 4.0" in said and "GPU-hours assume one" in said


def test_a_relative_clock_is_replayed_without_dates_and_shares_are_rounded_up(tables_home, tmp_path):
    flags = ["--source", "openb", "--home", tables_home, "--out"]
    cli("export", "tiresias", *flags, tmp_path / "t.csv")
    written = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert [(row["num_gpu"], row["submit_time"]) for row in written] == [("2", "0"), ("1", "5200")]
    notes = json.loads((tmp_path / "t.csv.options.json").read_text())["notes"]
    assert "Rows with part of a GPU, rounded up to a whole one: 1." in notes
    cli("export", "swf", *flags, tmp_path / "t.swf")
    assert "UnixStartTime" not in (tmp_path / "t.swf").read_text()
    assert "needs dates" in cli("export", "helios", *flags, tmp_path / "log.csv", expect=2).err
