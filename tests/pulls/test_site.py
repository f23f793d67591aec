"""One site's Slurm and Kubernetes, from a real Prometheus to the idle marts."""

import shutil
from datetime import datetime

import dagster as dg
import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.defs.definitions import definitions_for
from gputrace.home.layout import Home
from gputrace.home.pulls import load_pulls
from gputrace.ingest.prometheus import pulling
from support.homes import build, cli, finish, ingest, marts, rows
from support.prometheus import TEN, dcgm, pod, real_prometheus, series
from support.runs import schedule_tick
from support.sacct import record, write_export, write_log

pytestmark = pytest.mark.slow
MIDNIGHT = TEN + 14 * 3600
TWO = "gres/gpu=2"
JOBS = [
    record(1, end="2026-01-05T10:02:10"),
    record(2, end="10:02", NodeList="gpu02", AllocTRES=TWO),
    record(3, start="10:02", end="10:04", NodeList="gpu02"),
    record(4, end="10:02", NodeList="mig01"),
    record(5, end="10:03", NodeList="stats01"),
    record(6, end="10:02", NodeList="gpu06", AllocTRES=TWO),
    record(7, end="10:02", NodeList="silent01"),
    record(8, end="10:02", NodeList="gpu08"),
    record(9, end="10:02", NodeList="gpu09", AllocTRES="gres/shard=2"),
    record(10, "RUNNING", "23:58", "23:58", "Unknown", ElapsedRaw=90),
]
MIG = {"GPU_I_ID": 3, "hpc_job": 4}
JOBSTATS = {"instance": "10.0.0.5:9445", "uuid": "GPU-5", "minor_number": 0}
IN_POD = {"pod": "exporter", "namespace": "monitoring", "exported_namespace": "lab"}
SERIES = [
    # A blank, a busy minute, and a label that outlives its job.
    dcgm("GPU01.example.org", 0, [0, 9223372036854776000, 40, "NaN", 0, 90, 90], hpc_job=1),
    dcgm("GPU01.example.org", 0, [2048] * 7, "DCGM_FI_DEV_FB_USED", hpc_job=1),
    dcgm("GPU01.example.org", 0, [70] * 7, "DCGM_FI_DEV_POWER_USAGE", hpc_job=1),
    *(dcgm("gpu02", gpu, [0, 0, gpu, 0, 0, 0, 0, 0], replica=replica) for gpu in (0, 1) for replica in "ab"),
    dcgm("mig01", 0, [0] * 4, **MIG),
    dcgm("mig01", 0, [0.5, 0.5, 0, 0], "DCGM_FI_PROF_GR_ENGINE_ACTIVE", **MIG),
    series("nvidia_gpu_duty_cycle", [0, 0, None, None, 30, 30], **JOBSTATS),
    series("nvidia_gpu_jobId", [5] * 6, **JOBSTATS),
    series("nvidia_gpu_duty_cycle", [99] * 6, **JOBSTATS | {"uuid": "GPU-6", "minor_number": 1}),
    dcgm("gpu06", 0, [0] * 4, hpc_job=6),
    dcgm("gpu08", 0, [50] * 4, hpc_job=8),
    dcgm("gpu09", 0, [0] * 4, hpc_job=9),
    dcgm("GPU01.example.org", 0, [0] * 8, start=MIDNIGHT - 120, hpc_job=10),
    *pod("try-a", "RRFF", started=TEN, completed=TEN + 120, job="train"),
    *pod("try-b", "PRRS", TEN + 120, TEN + 180, TEN + 300, job="train"),
    *(one for name in "xy" for one in pod(name, "RRS", started=TEN, completed=TEN + 120, job="sweep", gpus=0)),
    *pod("evicted", "RRRFFFFF", started=TEN),
    *pod("book", "RRR", started=TEN, completed=TEN + 30, uid="deleted", gpus=2),
    *pod("book", "RRRR", MIDNIGHT - 120, MIDNIGHT - 120, uid="running"),
    *pod("huge", "PPPP", MIDNIGHT - 120, gpus=9),
    series("kube_node_status_allocatable", [4] * 10, node="k1", resource="nvidia_com_gpu"),
    dcgm("k1", 0, [0, 0, 80, 80, 80], exported_pod="try-a", **IN_POD),
    dcgm("k1", 1, [0] * 4, start=TEN + 180, exported_pod="try-b", **IN_POD),
    dcgm("k1", 2, [0] * 8, start=MIDNIGHT - 120, pod="book", namespace="lab"),
]
IDLE = """
    select job_id, observed_machine_minutes, idle_machine_minutes, observed_gpu_minutes, idle_gpu_minutes
    from marts.idle_fractions where source = ? order by try_cast(job_id as integer), job_id, span_number
"""


@pytest.fixture(scope="module")
def site(built_once):
    """Pulled on two nights. The server is gone afterwards."""

    def make(folder):
        home = folder / "home"
        (folder / "hosts.csv").write_text("host,node\n10.0.0.5,stats01\n")
        logs = write_log(folder / "logs/8-gpu08.csv", ("10:00:00", 0, 0)).parent
        with real_prometheus(folder / "server", SERIES) as url, pytest.MonkeyPatch.context() as patch:
            # A pull with no end would ask for every day from the samples until today.
            patch.setattr(pulling, "now", lambda: datetime(2026, 1, 9))
            first = {"prometheus": url, "since": "2026-01-05", "until": "2026-01-06"}
            export = write_export(folder / "first.txt", *JOBS)
            with Build.open(Home(home), Settings()) as opened:
                ingest(opened, "slurm", export, cluster="ours", host_map=folder / "hosts.csv", gpu_logs=logs, **first)
                ingest(opened, "kubernetes", cluster="pool", **first)
                finish(opened)
            second = {"prometheus": url, "since": "2026-01-06"}
            build(home, "kubernetes", cluster="pool", **second)
            export = write_export(folder / "second.txt", JOBS[-1] | {"State": "FAILED", "End": "2026-01-06T00:02:00"})
            flags = [word for name, value in second.items() for word in (f"--{name}", value)]
            said = cli("build", "slurm", "--from", export, "--cluster", "ours", *flags, "--home", home).err
            (folder / "said.txt").write_text(said)

    return built_once("site", make)


def test_samples_reach_the_right_slurm_jobs(site):
    assert rows(site / "home", IDLE, "slurm") == [
        ("1", 3, 2, 3, 2),
        ("2", 2, 1, 4, 3),  # it held the whole node
        ("3", 2, 2, 2, 2),  # it was alone on the node
        ("4", 2, 1, 2, 1),
        ("5", 2, 1, 2, 1),  # the gap is unobserved
        ("6", 2, 0, 2, 2),  # one of its GPUs was never seen
        ("8", 1, 1, 1, 1),  # its own log comes first
        ("9", 2, 2, 2, 2),
        ("10", 4, 4, 4, 4),
    ]
    sql = "select gpu_util_pct, gpu_memory_gib, power_w from detail.gpu_minutes where job_id = ? order by trace_minute"
    assert rows(site / "home", sql, "1") == [(0, 2, 70), (40, 2, 70), (0, 2, 70)]
    assert rows(site / "home", sql, "4")[0] == (50, None, None)


def test_pods_become_jobs_spans_and_capacity(site):
    sql = "select job_id, status, span_count, gpu_seconds, censored from marts.jobs where account = 'lab' order by all"
    assert rows(site / "home", sql) == [
        ("book", "unfinished", 1, 185, "end"),
        ("book", "unknown", 1, 250, None),
        ("evicted", "failed", 1, 125, None),
        ("huge", "unfinished", 0, None, None),
        ("train", "completed", 2, 240, None),
        ("x", "completed", 1, 0, None),
        ("y", "completed", 1, 0, None),
    ]
    assert rows(site / "home", IDLE, "kubernetes") == [
        ("book", 3, 3, 3, 3),
        ("train", 2, 1, 2, 1),
        ("train", 2, 2, 2, 2),
    ]
    assert rows(site / "home", "select sum(capacity_gpu_hours) from marts.hourly_cluster_usage") == [(4,)]


def test_verify_recounts_them_all(site):
    assert "12 of 12" in cli("verify", "--jobs", 50, "--home", site / "home").out


def test_the_build_says_what_could_not_be_matched(site):
    said = (site / "said.txt").read_text()
    assert "ours: no job's node matches 1 host: k1." in said
    assert "ours: Prometheus has no series for 1 node: silent01." in said
    sql = """
        select machine_id, scrape_period_s, observed_gpu_minutes, idle_gpu_minutes, round(60 * held_gpu_hours),
            round(60 * attributed_gpu_hours)
        from marts.telemetry_hosts where cluster = 'ours' and host = 'gpu02'
    """
    assert rows(site / "home", sql) == [("gpu02", 30, 8, 7, 6, 6)]
    warned = rows(
        site / "home", "select check_name from audit.check_results where source = 'slurm' and status = 'warn'"
    )
    assert {("hosts_match_a_node",), ("gpu_nodes_have_samples",)} <= set(warned)


def test_night_by_night_equals_the_lake_rebuilt_whole(site, tmp_path):
    copy = shutil.copytree(site / "home", tmp_path / "copy")
    (copy / "warehouse.duckdb").unlink()
    build(copy)
    assert marts(copy) == marts(site / "home")


def test_a_lost_server_is_a_warning_that_status_and_dagster_show(site, tmp_path):
    home = shutil.copytree(site / "home", tmp_path / "copy")
    assert "Pulling" not in cli("build", "--lake-only", "--home", home).err
    assert cli("build", "--home", home).err.count("the pull failed") == 2
    assert "warning: ours from prometheus: the data reaches 2026-01-06 00:01 UTC" in cli("status", "--home", home).out
    definitions = definitions_for(Home(home))
    [check] = definitions.resolve_sensor_def("watch_pulls")(dg.build_sensor_context()).asset_events
    assert not check.passed and "cannot be reached" in check.description
    assert isinstance(schedule_tick(definitions, home), dg.RunRequest)
    cli("remove", "slurm", "--cluster", "ours", "--pulls", "--home", home)
    assert [pull.cluster for pull in load_pulls(Home(home))] == ["pool"]


@pytest.mark.usefixtures("without_dagster")
def test_readings_that_go_astray_fail_the_build(site, tmp_path, own_project):
    home, path = shutil.copytree(site / "home", tmp_path / "copy"), own_project / "dbt_project/macros/attribution.sql"
    path.write_text(path.read_text().replace("gpus >= node_gpus", "true"))
    assert "readings_match_the_raw_rows" in cli("build", "--lake-only", "--home", home, expect=1).err
