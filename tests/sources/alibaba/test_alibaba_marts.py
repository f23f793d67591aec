import shutil

import duckdb
import pytest
from pytest import approx

from gputrace.sources.alibaba.sample import write_days
from gputrace.warehouse import batches
from support.alibaba import member, pod, unpacked
from support.homes import build, cli, marts, rows

HOUR = 24 * 111 + 10


def test_repeated_rows_are_added_and_utilisation_is_for_one_gpu(trace):
    columns = "job_id, gpu_hours, observed_gpu_hours, idle_gpu_hours, round(gpu_util_pct, 3), hour_start"
    assert rows(
        trace / "home", f"select {columns} from marts.hourly_pod_usage where trace_hour = ? order by 1", HOUR
    ) == [
        ("borrower", 3, 3, 0, 110, None),
        ("standby", 2, 2, 2, 0, None),
        ("twice", 1.5, 1.5, 0.5, 33.333, None),
        ("unread", 0.25, None, None, None, None),
    ]
    columns = "job_id, span_number, observed_machine_minutes, observed_gpu_minutes, idle_fraction, sample_period_s"
    found = rows(trace / "home", f"select {columns} from marts.idle_fractions where job_id in ('twice', 'unread')")
    assert found == [("twice", None, None, 90, approx(1 / 3), 3600)]


def test_spans_follow_the_file_and_the_wait_is_the_first_ones(trace):
    columns = "job_id, cluster, status, wait_s, run_s, gpu_seconds, span_count, gpus"
    assert rows(trace / "home", f"select {columns} from marts.jobs where job_id in ('once', 'twice') order by 1") == [
        ("once", None, "unknown", 7, 3600, 1800, 1, 0.5),
        ("twice", None, "unknown", None, approx(1801.8), approx(3607.2), 2, 4),
    ]
    spans = """select span_number, is_last_span, gpus, defect from marts.job_spans
        where job_key in (select job_key from marts.hourly_pod_usage) order by 1"""
    assert rows(trace / "home", spans) == [(1, False, 2, None), (2, True, 4, None)]


def test_an_hour_without_its_pod_file_has_capacity_and_no_usage(trace):
    usage = "select trace_hour, capacity_gpu_hours, held_gpu_hours from marts.hourly_cluster_usage where cluster = 'c1'"
    assert sorted(rows(trace / "home", usage)) == [(HOUR, 25, 6.75), (HOUR + 1, 8, None)]


def test_server_hours_join_inventory_pods_and_traffic(trace):
    columns = "machine_id, is_listed, gpus, pod_rows, held_gpu_hours, hp_requested_cpu_cores, job_types, received_gibps"
    query = f"select {columns} from marts.alibaba_server_hours where day = 111 order by trace_hour, 1"
    assert rows(trace / "home", query) == [
        ("s1", True, 8, 5, 1.75, 60, "training", 1.5),
        ("s2", True, 16, 2, 5, 2, "online_inference,training", None),
        ("s3", True, 1, 0, 0, 0, None, None),
        ("unlisted", False, None, 0, 0, 0, None, 4),
        ("s1", True, 8, None, None, None, None, None),
    ]


def test_our_standby_is_capped_on_each_server_and_the_papers_is_not(trace):
    ours = "select harvested_gpu_hours, harvested_fraction from marts.alibaba_standby_hours where cluster = 'c1'"
    assert rows(trace / "home", f"{ours} order by trace_hour") == [(2, 1), (None, None)]
    papers = "select standby_gpu_hours, mean_lp_to_standby_ratio from marts.alibaba_fig10_standby where day = 111"
    assert rows(trace / "home", papers) == [(2, 1.5)]


def test_fragmentation_accounts_for_every_free_gpu(trace):
    # Free: 6.25 GPUs and 36 cores on s1, 16 and 96 on s2, 1 and 96 on s3.
    query = """select request_cpu_cores, free_gpus, usable_gpus, fractional_gpus, stranded_gpus, short_of_cpu_gpus
        from marts.alibaba_fragmentation where day = 111 and request_gpus = 4 order by 1"""
    assert rows(trace / "home", query) == [
        (32, 23.25, 16, 0.25, 3, 4),
        (48, 23.25, 8, 0.25, 3, 12),
        (64, 23.25, 4, 0.25, 3, 16),
    ]


def test_coverage_and_warnings_say_what_is_missing_or_odd(trace):
    coverage = "select status, loaded, published, detail from audit.coverage where table_name = 'network_hourly'"
    detail = "Days 109-111; incomplete: 109 (3 of 24 hours), 110 (3 of 24 hours), 111 (1 of 24 hours)"
    assert rows(trace / "home", coverage) == [("partial", 7, 168, detail)]
    warned = "select check_name from audit.check_results where status = 'warn' and source_partition = 'day-111'"
    assert {name for (name,) in rows(trace / "home", warned)} == {
        "pod_hours_are_not_repeated",
        "server_hours_are_not_repeated",
        "readings_are_not_repeated",
        "servers_with_pods_or_traffic_are_listed",
        "expect_column_values_to_be_between(gpu_util_pct)",
    }
    figures = "select status, count(*) from audit.published_figures group by all"
    assert rows(trace / "home", figures) == [("not_checked", 20)]


def test_verify_recounts_pods_from_the_lake(trace):
    assert "20 of 20" in cli("verify", "--home", trace / "home", "--jobs", 20).out


@pytest.mark.slow
def test_a_day_at_a_time_equals_all_at_once_and_leaves_loaded_days_alone(tmp_path, trace, monkeypatch):
    earlier = shutil.copytree(trace / "input", tmp_path / "earlier")
    write_days(earlier, [110], 24 * 100, hours=(6, 10, 23), zipped=False, seed=1)
    build(tmp_path / "home", "alibaba", earlier, days="109-110", no_summary=True)
    monkeypatch.setattr(batches, "MEMORY_FOR_A_ROW", 10**12)
    update = build(tmp_path / "home", "alibaba", trace / "input")
    touched = {part for slices in update.values() for _, part in slices}
    assert touched == {"all", "day-5", "day-110", "day-111"}
    assert marts(tmp_path / "home") == marts(trace / "home")
    assert build(tmp_path / "home", "alibaba", trace / "input") == {}


@pytest.mark.slow
def test_a_new_day_sums_again_only_its_own_pods_and_a_changed_day_sums_them_all(tmp_path, trace):
    home, fractions = shutil.copytree(trace / "home", tmp_path / "home"), "select * from marts.idle_fractions"
    before = {row[2]: row for row in rows(home, fractions)}

    def load(pods):
        build(home, "alibaba", unpacked(tmp_path / "input", {member("pod_hourly", 112, 0): pods}))
        after = {row[2]: row for row in rows(home, fractions)}
        changed = [name for name in after if after[name] != approx(before.get(name, ()))]
        assert after.keys() >= before.keys()
        return rows(home, f"select job_id, idle_fraction from ({fractions}) where job_id in ? order by 1", changed)

    # A row that no model would make shows whether the table was written again.
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute("update marts.idle_fractions set cluster = 'kept' where job_id = 'standby'")
    idle = {"avg_gpu_sm_util": 0.0}
    assert load([pod("twice", 0.5, **idle), pod("unread", **idle)]) == [("standby", 1), ("twice", 0.5), ("unread", 1)]
    assert load([pod("new", **idle)]) == [("new", 1)]


def test_a_slice_opens_only_its_own_lake_file(trace):
    query = "set variable gputrace_slices = ['day-5']; explain select max(hour) from raw.alibaba__pod_hourly"
    assert "Scanning Files: 1/4" in rows(trace / "home", query)[0][1]
