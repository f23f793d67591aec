import shutil

import pyarrow.parquet as pq
import pytest

from support.homes import build, cli, marts, rows
from support.sacct import COLUMNS, load_all, record, waiting, write_export, write_log

JANUARY = [
    record(1, AllocTRES="cpu=8,gres/gpu:a100=2,gres/gpu=2,gres/gpuutil=90"),
    record("1.batch", User=""),
    record(2, AllocTRES="gres/gpu:a100=1,gres/gpu:1g.10gb=2,gres/gpumem=40G"),
    record(3, "PREEMPTED"),
    record(4, "NODE_FAIL"),
    record(5, "CANCELLED by 1000"),
    waiting(6, "CANCELLED by 1000", start="11:00", end="11:00"),
    waiting(7, JobID="7_[4-9]", start="18:00"),
    record(8, "RUNNING", end="Unknown", ElapsedRaw=600),
    record(9, "RUNNING", end="Unknown", ElapsedRaw=1200),
    waiting(10),
    record(11, JobID="7_3", NodeList="gpu[01-02,07]", AllocTRES="cpu=24,gres/gpu=6,mem=3T", start="10:30", end="11:30"),
]
OVERLAP = [
    record(1, AllocTRES="cpu=8,gres/gpu:a100=2,gres/gpu=2,gres/gpuutil=90"),
    record(2, submit="15:07", start="15:07", end="16:07"),
    record(3, "REQUEUED", "11:00", "12:00", "13:00"),
    record(3, "TIMEOUT", "13:00", "13:00", "14:00"),
    record(4, "COMPLETED", "12:00", "12:00", "13:00", User="bob"),
    record(8, "FAILED"),
    record(9, "RUNNING", end="Unknown", ElapsedRaw=900),
    record(10, "RUNNING", end="Unknown", ElapsedRaw=60),
    record(12, day="2026-01-08", AllocTRES="cpu=2"),
]
SAMPLES = [
    ("09:59:50", 0, "0 %"),  # before the job
    *(("10:00:00", gpu, "0 %") for gpu in (0, 1)),
    *((time, gpu, used) for time, used in (("10:01:00", "0 %"), ("10:01:30", "40 %")) for gpu in (0, 1)),
    ("10:02:00", 0, "0 %"),
    ("10:02:00", 1, "[N/A]"),
    *(("10:03:00", gpu, "0 %") for gpu in (0, 1)),
]


@pytest.fixture(scope="module")
def home(built_once):
    """Built from files that are then deleted."""

    def make(folder):
        inputs = folder / "inputs"
        january = write_export(inputs / "january.txt", *JANUARY)
        write_log(inputs / "early/1-gpu01.csv", *SAMPLES[:5])
        write_log(inputs / "logs/1-gpu01.csv", *SAMPLES)
        write_log(inputs / "logs/7_3-gpu07.csv", ("10:30:00", 0, 0), ("10:30:00", 1, 0))
        write_log(inputs / "logs/1-gpu99.csv", ("10:00:00", 0, 0))
        (inputs / "old.csv").write_text("date,gpus\n2025-12-01,8\n2026-01-06,99\n")
        (inputs / "new.csv").write_text("date,gpus\n2026-01-04,16\n2026-01-07,24\n")
        ours = {"cluster": "ours"}
        load_all(
            folder / "home",
            (january, ours | {"capacity": inputs / "old.csv", "gpu_logs": inputs / "early"}),
            (None, ours | {"gpu_logs": inputs / "logs", "timezone": "Europe/Oslo"}),
            (write_export(inputs / "overlap.txt", *OVERLAP), ours),
            (None, ours | {"capacity": inputs / "new.csv", "gpu_logs": inputs / "logs"}),
            (write_export(inputs / "b1.txt", record(1)), {"cluster": "other"}),
            (write_export(inputs / "b2.txt", record(1), record(2)), {"cluster": "other"}),
            (inputs / "b2.txt", {"cluster": "other", "timezone": "Europe/Oslo"}),
        )
        shutil.rmtree(inputs)

    return built_once("slurm", make) / "home"


def test_records_become_jobs_and_spans(home):
    sql = """
        select job_id::integer, status, span_count, gpu_seconds, wait_s from marts.jobs
        where cluster = 'ours' order by 1, submitted_at
    """
    assert rows(home, sql) == [
        (1, "completed", 1, 7200, 0),
        (2, "completed", 1, 10800, 0),
        (2, "completed", 1, 3600, 0),  # the id was recycled
        (3, "timeout", 3, 10800, 0),
        (4, "node_failed", 1, 3600, 0),
        (4, "completed", 1, 3600, 0),  # another user's
        (5, "cancelled", 1, 3600, 0),
        (6, "cancelled", 0, None, None),
        (7, "unfinished", 0, None, None),
        (8, "failed", 1, 3600, 0),
        (9, "unfinished", 1, 1200, 0),
        (10, "unfinished", 1, 60, 0),
        (11, "completed", 1, 21600, 1800),
        (12, "completed", 1, 0, 0),
    ]


def test_a_record_counts_once_while_its_exports_are_corrected_one_by_one(home):
    sql = "select job_id, hour(started_at) from marts.jobs where cluster = 'other' order by all"
    assert rows(home, sql) == [("1", 9), ("2", 9)]


def test_resources_are_split_evenly_over_nodes(home):
    sql = """
        select machine_id, hour(hour_start), gpu_hours, cpu_cores, memory_gib from marts.hourly_pod_usage
        where job_id = '11' order by all
    """
    assert rows(home, sql) == [(node, hour, 1, 8, 1024) for node in ("gpu01", "gpu02", "gpu07") for hour in (10, 11)]


def test_capacity_holds_until_the_next_date_on_the_days_that_are_logged(home):
    sql = """
        select strftime(hour_start, '%m-%d'), sum(capacity_gpu_hours) / 24, count(held_gpu_hours)
        from marts.hourly_cluster_usage where cluster = 'ours' group by all order by min(hour_start)
    """
    assert rows(home, sql) == [
        ("12-01", 8, 0),
        ("01-04", 16, 0),
        ("01-05", 16, 14),  # the first export begins at 10:00
        ("01-06", 16, 24),
        ("01-07", 24, 24),
        ("01-08", 24, 11),
    ]


def test_gpu_logs_give_idle_minutes_that_verify_recounts(home):
    sql = """
        select job_id, observed_machine_minutes, idle_machine_minutes, observed_gpu_minutes, idle_gpu_minutes,
            gpu_util_pct
        from marts.idle_fractions order by all
    """
    assert rows(home, sql) == [("1", 4, 2, 7, 5, pytest.approx(40 / 7)), ("11", 1, 1, 2, 2, 0)]
    assert "2 of 2" in cli("verify", "--home", home).out


def test_a_log_of_an_unlisted_node_is_named_in_a_warning(home):
    sql = "select status, observed from audit.check_results where check_name = 'logs_name_a_job_and_one_of_its_nodes'"
    ((status, observed),) = rows(home, sql)
    assert status == "warn" and observed.startswith("1 of 3 rows are GPU logs") and "1-gpu99" in observed


@pytest.mark.slow
def test_the_lake_alone_rebuilds_the_same_marts(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "copy")
    (copy / "warehouse.duckdb").unlink()
    build(copy)
    assert marts(copy) == marts(home)


@pytest.mark.slow
def test_hashing_leaves_no_user_account_or_job_name_in_the_home(tmp_path):
    names = {"User": "zelda", "Account": "zelda_lab", "QOS": "zelda_only", "JobName": "zelda's plan"}
    export = write_export(
        tmp_path / "sacct.txt",
        record(1, **names),
        record(2, "CANCELLED by zelda", **names),
        record(3, start="zelda", **names),
        "4|4|zelda|zelda_lab",
        record(5),
        "sacct: error: zelda may not see all jobs",
        columns=f"{COLUMNS}|QOS",
    )
    home = tmp_path / "home"
    command = ["build", "slurm", "--from", export, "--cluster", "ours", "--hash-users", "--home", home]
    refused = cli(*command, expect=1).err
    assert "line 4: Start is not a date" in refused
    assert "zelda" not in refused + (home / "last_build.json").read_text()
    cli(*command, "--max-rejects", 50)
    users = [user for (user,) in rows(home, "select user_id from marts.jobs order by job_id")]
    assert users[0] == users[1] != users[2]
    assert rows(home, "select line, raw_text from audit.rejects order by all") == [(4, None), (5, None), (7, None)]
    for file in filter(lambda path: path.is_file(), home.rglob("*")):
        content = str(pq.ParquetFile(file).read().to_pylist()).encode() if file.suffix == ".parquet" else b""
        assert b"zelda" not in content + file.read_bytes(), file


def test_the_sample_is_a_busy_cluster_within_its_capacity(demo_home):
    assert (
        rows(demo_home, "select check_name from audit.check_results where source = 'slurm' and status != 'pass'") == []
    )
    sql = "select sum(held_gpu_hours) / sum(capacity_gpu_hours) from marts.hourly_cluster_usage where source = 'slurm'"
    assert 0.4 < rows(demo_home, sql)[0][0] < 0.9
