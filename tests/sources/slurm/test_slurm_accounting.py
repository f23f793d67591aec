"""What an operator bills by: resized and truncated records, waits, shared GPUs, months, and taking a load back."""

import shutil
from datetime import date

import pytest

from support.homes import build, cli, rows
from support.sacct import COLUMNS, load_all, record, waiting, write_export

FULL = f"{COLUMNS}|QOS|Eligible|TimelimitRaw|ExitCode"
FEW = "JobIDRaw|State|Submit|Start|End|AllocTRES"
MIDNIGHT = "2026-02-01T00:00:00"
CROSSING = {
    "submit": "2026-01-31T22:00:00",
    "Account": "night",
    "AllocTRES": "gres/gpu:a100=1,gres/gpu:v100=3,gres/gpu=4",
}
JANUARY = [
    record(1, "RESIZING", AllocTRES="gres/gpu=4"),
    record(1, submit="11:00", start="11:00", end="12:00", AllocTRES="gres/gpu=2"),
    record(2, "RESIZING", AllocTRES="gres/gpu=4"),
    record(2, submit="11:00", start="10:00", end="12:00", AllocTRES="gres/gpu=2"),  # Slurm repeated the first start
    record(3, "RUNNING", start="2026-01-31T22:00:00", end=MIDNIGHT, ElapsedRaw=7200, **CROSSING),
    record(4, "FAILED", "06:00", Eligible="2026-01-05T09:30:00", QOS="high", TimelimitRaw=90, ExitCode="2:0"),
    record(5, JobID="4_1", TimelimitRaw="UNLIMITED"),
    record(6, ElapsedRaw=60),  # it was suspended
    record(7, AllocTRES="gres/gpu:1g.10gb=1,gres/gpu=1"),
    record(8, AllocTRES="gres/shard=4"),
    record(9, AllocTRES="gres/mps=50"),
]
FEBRUARY = [
    record(3, start=MIDNIGHT, end="2026-02-01T01:00:00", **CROSSING),
    waiting(5, "REVOKED", end="12:00"),
]


@pytest.fixture(scope="module")
def home(built_once):
    def make(folder):
        exports = [
            write_export(folder / "january.txt", *JANUARY, columns=FULL),
            write_export(folder / "february.txt", *FEBRUARY, columns=FULL),
            write_export(folder / "few.txt", JANUARY[5], columns=FEW),
        ]
        other = write_export(folder / "other.txt", record(1))
        load_all(folder / "home", *((path, {"cluster": "ours"}) for path in exports), (other, {"cluster": "other"}))

    return built_once("slurm-accounting", make) / "home"


def of_job(home, job_id, columns, table="jobs"):
    return rows(home, f"select {columns} from marts.{table} where cluster = 'ours' and job_id = ? order by all", job_id)


@pytest.mark.parametrize("job_id", ["1", "2"])
def test_a_resized_job_is_one_job_with_a_span_for_each_size(home, job_id):
    assert of_job(home, job_id, "status, span_count, gpu_seconds") == [("completed", 2, 6 * 3600)]
    assert of_job(home, job_id, "span_number, status, gpus", "job_spans") == [(1, "resized", 4), (2, "completed", 2)]


def test_the_pieces_of_a_truncated_record_are_one_span(home):
    assert of_job(home, "3", "status, span_count, gpu_seconds") == [("completed", 1, 12 * 3600)]


def test_a_later_copy_with_fewer_columns_takes_nothing_away(home):
    assert of_job(home, "4", "user_id, account, qos, time_limit_s") == [("ada", "physics", "high", 5400)]
    assert of_job(home, "4", "exit_code", "job_spans") == [(2,)]


def test_the_eligible_wait_leaves_out_a_hold_and_is_unknown_without_the_column(home):
    assert of_job(home, "4", "wait_s, eligible_wait_s") == [(4 * 3600, 1800)]
    assert of_job(home, "6", "wait_s, eligible_wait_s") == [(0, None)]


def test_a_revoked_sibling_does_not_replace_the_task_that_ran(home):
    assert of_job(home, "5", "status, gpu_seconds, array_job_id, time_limit_s") == [("completed", 3600, "4", None)]


def test_suspended_time_and_shared_gpus_count_as_in_sreport(home):
    found = [of_job(home, job_id, "gpu_seconds, gpu_sharing")[0] for job_id in "6789"]
    assert found == [(3600, None), (3600, "mig"), (0, "shard"), (0, "mps")]


def test_months_split_a_job_at_midnight_and_by_gpu_model(home):
    sql = "select month, lower(gpu_model), gpu_hours, idle_gpu_hours from marts.monthly_usage where account = 'night'"
    january, february = date(2026, 1, 1), date(2026, 2, 1)
    assert sorted(rows(home, sql)) == [
        (january, "a100", 2, None),
        (january, "v100", 6, None),
        (february, "a100", 1, None),
        (february, "v100", 3, None),
    ]


@pytest.mark.usefixtures("without_dagster")
@pytest.mark.slow
def test_a_removed_export_or_cluster_stays_out_of_a_refresh(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "copy")
    assert (
        "It has: february.txt"
        in cli("remove", "slurm", "--cluster", "ours", "--export", "x", "--home", copy, expect=2).err
    )
    cli("remove", "slurm", "--cluster", "ours", "--export", "february.txt", "--yes", "--home", copy)
    cli("remove", "slurm", "--cluster", "other", "--yes", "--home", copy)
    assert build(copy) == {}
    assert of_job(copy, "3", "gpu_seconds") == [(8 * 3600,)]
    assert rows(copy, "select distinct cluster from marts.jobs") == [("ours",)]
