"""Records that mislead: runaways, copies that differ, the repeated hour, attempts, and holes between exports."""

import csv
import shutil
from datetime import datetime

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from gputrace.sources.slurm.read import partition as read
from support.homes import cli, finish, ingest, rows
from support.sacct import COLUMNS, record, recounted_spans, waiting, write_export

FULL = (
    "JobIDRaw|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|"
    "ElapsedRaw|TimelimitRaw|NodeList|ReqTRES|AllocTRES"
)
DAY_S = 86400
AUTUMN = "2026-10-25"  # Oslo prints 02:00 to 03:00 twice


def running(number, elapsed_s, limit_min, **fields):
    return record(number, "RUNNING", end="Unknown", ElapsedRaw=elapsed_s, TimelimitRaw=limit_min, **fields)


FIRST = [
    running(1, 20 * DAY_S, 1440),
    running(2, 20 * DAY_S, 1440),
    running(3, 2 * DAY_S, 1440),  # not yet over twice its limit
    running(4, 3000, 10),  # not yet an hour beyond it
    running(5, 20 * DAY_S, "UNLIMITED"),
    record(6, end="Unknown", ElapsedRaw=7200),
    record(7, "PREEMPTED", Account="first", Partition="scavenge", QOS="low"),
    record(7, submit="11:00", start="12:00", end="14:00", Account="second", QOS="normal"),
    record(8, "NODE_FAIL"),
    record(8, day="2026-01-07"),
    record(9, "REQUEUED", AllocTRES="gres/gpu:a100=1"),
    waiting(9, "CANCELLED by 0", submit="11:00", end="11:30"),
    record(10),
    record(11, AllocTRES="gres/gpu=16"),
    record(12, NodeList="(unknown)", ReqTRES="gres/gpu:t4=1,gres/gpu:l4=2"),
    running(13, 4 * 3600, 1440, start="10:05"),
    "14|ada|physics|gpu||COMPLETED|soon||||||||",
]
SECOND = [
    record(2, end="10:00", ElapsedRaw=0),  # as sacctmgr fixes a runaway
    record(10, "FAILED", end="12:00", ElapsedRaw=7200),
    record(13, start="10:30"),
    record(11, AllocTRES="gres/gpu=1"),  # its line end is taken off
]
IN_OSLO = [
    record(1, submit="02:30", start="04:00", end="05:00", day=AUTUMN, Eligible=f"{AUTUMN}T02:30:00"),
    waiting(2, submit="02:40", day=AUTUMN),
    record(3, submit="02:50", start="04:00", end="05:00", day=AUTUMN),
    record(4, submit="02:10", start="02:10", end="02:20", day=AUTUMN, ElapsedRaw=600),
]
IN_UTC = [
    record(1, submit="01:30", start="03:00", end="04:00", day=AUTUMN, Eligible=f"{AUTUMN}T01:30:00"),
    record(2, submit="01:40", start="03:00", end="04:00", day=AUTUMN),
    waiting(3, submit="01:50", day=AUTUMN),
    record(4, submit="01:10", start="01:10", end="01:20", day=AUTUMN, ElapsedRaw=600),
]


@pytest.fixture(scope="module")
def home(built_once):
    def make(folder):
        def export(name, *records, columns=FULL):
            return write_export(folder / name, *records, columns=columns)

        second = export("second.txt", *SECOND)
        second.write_text(second.read_text().rstrip())
        days = [record(n, day=f"2026-01-{n:02}") for n in (1, 2, 5, 6)]
        capacity = folder / "capacity.csv"
        capacity.write_text("date,gpus\n2026-01-01,8\n2026-01-05,99\n")
        loads = [
            (export("first.txt", *FIRST), {"cluster": "ours", "capacity": capacity}),
            (second, {"cluster": "ours"}),
            (export("oslo.txt", *IN_OSLO), {"cluster": "autumn", "timezone": "Europe/Oslo"}),
            (export("utc.txt", *IN_UTC), {"cluster": "autumn", "timezone": "UTC"}),
            (export("joined.txt", *days[:2], COLUMNS, *days[2:], columns=COLUMNS), {"cluster": "joined"}),
            (export("hole.txt", *days, record(9, day="2026-01-20")), {"cluster": "hole"}),
            (export("a.txt", record(1)), {"cluster": "zones"}),
            (export("b.txt", record(1, submit="12:00", start="12:00", end="13:00")), {"cluster": "zones"}),
        ]

        with (
            pytest.MonkeyPatch.context() as patch,
            Build.open(Home(folder / "home"), Settings(max_rejects_pct=10)) as opened,
        ):
            patch.setattr(read, "check_zone", lambda *arguments: [])  # an earlier release let b.txt in
            for origin, options in loads:
                ingest(opened, "slurm", origin, **options)
            capacity.write_text("date,gpus\n2026-01-01,8\n")
            opened.ingest("slurm", opened.plan_refresh("slurm"))
            finish(opened)

    return built_once("slurm-corrections", make) / "home"


def hours(home, job_id, cluster="ours"):
    sql = "select gpu_seconds / 3600 from marts.jobs where cluster = ? and job_id = ? order by submitted_at"
    return [found for (found,) in rows(home, sql, cluster, str(job_id))]


def warning(home, name):
    return rows(home, "select observed from audit.check_results where check_name = ? and status = 'warn'", name)[0][0]


def test_a_runaway_counts_up_to_its_limit_and_is_named(home):
    assert [hours(home, job_id) for job_id in (1, 3, 4, 5)] == [[24], [48], [pytest.approx(3000 / 3600)], [480]]
    assert rows(home, "select job_id from marts.job_spans where is_runaway") == [("1",)]
    said = warning(home, "jobs_end_by_their_time_limit")
    assert said.startswith("1 of ") and "sacctmgr show runawayjobs" in said and "job_id 1" in said


def test_a_running_copy_lends_no_time_to_a_finished_one(home):
    assert (hours(home, 2), hours(home, 13)) == ([0], [0.5])


def test_elapsed_stands_in_for_a_missing_end(home):
    assert hours(home, 6) == [2]


def test_each_attempt_is_billed_to_its_own_account_and_partition(home):
    spans = "select account, virtual_cluster, qos from marts.job_spans where job_id = '7' order by span_number"
    assert rows(home, spans) == [("first", "scavenge", "low"), ("second", "gpu", "normal")]
    months = "select account, virtual_cluster, gpu_hours from marts.monthly_usage where account != 'physics' order by 1"
    assert rows(home, months) == [("first", "scavenge", 1), ("second", "gpu", 2)]


def test_an_id_that_comes_round_over_a_day_after_a_failure_is_another_job(home):
    assert hours(home, 8) == [1, 1]


def test_a_job_that_is_cancelled_after_a_requeue_keeps_its_gpu_model(home):
    sql = "select status, gpu_model from marts.jobs where cluster = 'ours' and job_id = '9'"
    assert rows(home, sql) == [("cancelled", "a100")]


def test_finished_copies_that_disagree_count_once_with_a_warning(home):
    assert (hours(home, 10), hours(home, 1, "zones"), len(hours(home, 4, "autumn"))) == ([2], [1], 1)
    assert warning(home, "finished_copies_agree").startswith("3 of ")


def test_a_line_that_may_be_cut_never_beats_a_whole_copy(home):
    assert hours(home, 11) == [16]


def test_an_unknown_node_list_is_no_machine_and_a_request_adds_up_its_models(home):
    assert rows(home, "select machine_id, gpu_hours from marts.hourly_pod_usage where job_id = '12'") == [(None, 1)]
    assert rows(home, "select requested_gpus from marts.jobs where job_id = '12'") == [(3,)]


def test_a_job_submitted_in_the_repeated_hour_is_one_job_with_its_true_wait(home):
    sql = "select job_id, wait_s / 60, eligible_wait_s / 60 from marts.jobs where cluster = 'autumn' and job_id < '4'"
    assert sorted(rows(home, sql)) == [("1", 90, 90), ("2", 80, None), ("3", 70, None)]


@pytest.mark.parametrize(("cluster", "days"), [("joined", [1, 2, 5, 6]), ("hole", [1, 2, 3, 4, 5, 6, 20])])
def test_the_time_between_joined_exports_is_not_covered(home, cluster, days):
    sql = "select distinct day(hour_start) from marts.hourly_cluster_usage where cluster = ? and is_covered order by 1"
    assert [day for (day,) in rows(home, sql, cluster)] == days


def test_a_line_that_was_deleted_from_the_capacity_file_is_out_of_force(home):
    sql = "select distinct capacity_gpu_hours from marts.hourly_cluster_usage where capacity_gpu_hours is not null"
    assert rows(home, sql) == [(8,)]


def test_a_statement_names_runaways_and_rejected_rows(home):
    said = cli("statement", "--cluster", "ours", "--month", "2026-01", "--home", home).out
    assert "1 runaway job: job 1 (started 2026-01-05)" in said and "sacctmgr show runawayjobs" in said
    assert "1 row of the logs could not be read, so hours may be missing here: first.txt, line 18 (Submit" in said
    assert "could not be read" not in cli("statement", "--cluster", "hole", "--month", "2026-01", "--home", home).out


def test_the_recount_finds_the_same_spans(home):
    recounted = recounted_spans(home)
    sql = "select cluster, job_id, span_number, started_at, ended_at from marts.job_spans where job_id != '12'"
    assert sorted(recounted) == sorted(rows(home, sql))
    assert ("ours", "1", 1, datetime(2026, 1, 5, 10), datetime(2026, 1, 6, 10)) in recounted


@pytest.mark.usefixtures("quick_report")
def test_the_report_gives_each_account_the_time_of_its_own_attempts(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "copy")
    cli("report", "--cluster", "ours", "--home", copy)
    with next((copy / "reports").rglob("accounts.csv")).open() as file:
        held = {row["name"]: float(row["gpu_hours"]) for row in csv.DictReader(file)}
    assert (held["first"], held["second"]) == (1, 2)
