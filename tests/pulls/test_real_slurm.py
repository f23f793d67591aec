import csv
import os
import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from gputrace.sources.slurm.sreport import REPORT, parse_report
from support.homes import cli, rows
from support.processes import wait_for
from support.prometheus import dcgm, real_prometheus
from support.slurm import real_slurm

pytestmark = pytest.mark.slow
JOBS = "select job_id, status, gpu_seconds from marts.jobs order by job_id::integer"


def labels(slurm):
    return [job for file in (slurm.folder / "labels").glob("[0-9]*") for job in file.read_text().split()]


def test_two_pulls_match_sacct_and_a_failure_between_them_moves_nothing(tmp_path, monkeypatch):
    home = tmp_path / "home"
    with real_slurm() as slurm:
        monkeypatch.setenv("PATH", f"{slurm.folder / 'bin'}:{os.environ['PATH']}")
        monkeypatch.setenv("SLURM_CONF", slurm.environment["SLURM_CONF"])
        assert "sacct has no jobs" in cli("build", "slurm", "--sacct", "--home", home).err
        short = slurm.submit("sleep 2", "--gres=gpu:a100:1")
        long = slurm.submit("until [ -e stop ]; do sleep 0.2; done; exit 3", "--gres=gpu:3")
        slurm.wait_until(short, "COMPLETED")
        queued = slurm.submit("sleep 2", "--gres=gpu:4")
        slurm.wait_until(queued, "PENDING")
        # The shipped prolog and epilog keep the files that dcgm-exporter takes `hpc_job` from.
        wait_for(lambda: labels(slurm) == [long] * 3)
        held = re.search(r"IDX:([\d,-]+)", slurm.run("scontrol", "--details", "show", "job", long))[1]
        named = [file.name for file in sorted((slurm.folder / "labels").iterdir()) if file.read_text()]
        assert f"{named[0]}-{named[-1]}" == held
        monkeypatch.delenv("SLURM_CONF")  # as under cron
        cli("build", "--home", home)
        assert [job[:2] for job in rows(home, JOBS)] == [
            (short, "completed"),
            (long, "unfinished"),
            (queued, "unfinished"),
        ]

        machines = "select machine_id, gpu_model, gpus, cpu_cores, partitions from marts.machines"
        assert rows(home, machines) == [("gpu01", "a100", 4, 8, "gpu")]
        assert rows(home, "select distinct capacity_gpu_hours from marts.hourly_cluster_usage") == [(4,)]

        (slurm.folder / "stop").touch()
        slurm.wait_until(queued, "COMPLETED")
        wait_for(lambda: labels(slurm) == [])
        reached = re.search(r"tiny from sacct: the data reaches .* UTC", cli("status", "--home", home).out)[0]
        slurm.stop("slurmdbd")
        assert "Connection refused" in cli("build", "--home", home).err
        assert re.search(f"warning: {reached}.*Connection refused", cli("status", "--home", home).out)

        slurm.start_accounting()
        cli("build", "--home", home)
        printed = slurm.run("sacct", "-anXP", "--starttime=now-1hour", "--format=JobIDRaw,State,Start,End,AllocTRES")
    expected = []
    for job, state, start, end, tres in (line.split("|") for line in printed.splitlines()):
        seconds = (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
        expected.append((job, state.lower(), seconds * int(re.search(r"gres/gpu=(\d+)", tres)[1])))
    assert rows(home, JOBS) == expected and len(expected) == 3
    assert rows(home, "select count(*) from audit.loads where table_name = 'inventory'") == [(1,)]
    assert "warning: tiny" not in cli("status", "--home", home).out
    assert rows(home, "select value from marts.scheduler_settings where setting = 'PriorityType'") == [
        ("priority/basic",)
    ]


@pytest.mark.usefixtures("without_dagster")
def test_a_pull_has_the_weights_and_the_tree_of_shares_and_the_next_adds_none(tmp_path, monkeypatch):
    home = tmp_path / "home"
    with real_slurm(PriorityType="priority/multifactor", PriorityWeightFairShare=4000) as slurm:
        monkeypatch.setenv("PATH", f"{slurm.folder / 'bin'}:{os.environ['PATH']}")
        monkeypatch.setenv("SLURM_CONF", slurm.environment["SLURM_CONF"])
        for words in (
            "account science fairshare=10",
            "account physics parent=science fairshare=parent",
            "user nobody account=physics partition=gpu fairshare=3",
            "qos high priority=100 usagefactor=2.5",
        ):
            slurm.run("sacctmgr", "--immediate", "add", *words.split())
        slurm.run("scontrol", "update", "PartitionName=gpu", "PriorityTier=7")
        slurm.wait_until(slurm.submit("sleep 1", "--gres=gpu:1"), "COMPLETED")
        assert "gave nothing" not in cli("build", "slurm", "--sacct", "--home", home).err
        loads = "select fingerprint from audit.loads where table_name != 'sacct' order by all"
        first = rows(home, loads)
        slurm.wait_until(slurm.submit("sleep 1", "--gres=gpu:1"), "COMPLETED")
        cli("build", "--home", home)
    assert rows(home, loads) == first and len(first) == 5
    assert {
        ("cluster", None, "PriorityWeightFairShare", "4000"),
        ("partition", "gpu", "PriorityTier", "7"),
        ("qos", "high", "Priority", "100"),
        ("qos", "high", "UsageFactor", "2.500000"),
    } < set(rows(home, "select scope, name, setting, value from marts.scheduler_settings"))
    assert rows(home, "select * exclude (source, cluster) from marts.account_shares order by all") == [
        ("physics", "nobody", "physics", 3, False, "gpu"),
        ("physics", None, "science", None, True, None),
        ("root", "root", "root", 1, False, None),
        ("root", None, None, None, False, None),
        ("science", None, "root", 10, False, None),
    ]


@pytest.mark.usefixtures("without_dagster")
def test_each_account_matches_sreport_and_a_runaway_is_explained_until_slurm_fixes_it(tmp_path, monkeypatch):
    home, hour = tmp_path / "home", datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    first = hour - timedelta(hours=10)
    with real_slurm() as slurm:
        monkeypatch.setenv("PATH", f"{slurm.folder / 'bin'}:{os.environ['PATH']}")
        monkeypatch.setenv("SLURM_CONF", slurm.environment["SLURM_CONF"])
        slurm.run("sacctmgr", "--immediate", "add", "account", "physics,chemistry")
        slurm.run("sacctmgr", "--immediate", "add", "user", "root", "account=physics,chemistry")
        accounts = ("physics", "physics", "chemistry")
        jobs = [slurm.submit("true", "--gres=gpu:2", f"--account={name}", "--time=60") for name in accounts]
        for job in jobs:
            slurm.wait_until(job, "COMPLETED")
        # A short job's end can reach slurmdbd before its start, which brings the limit and would undo a move.
        wait_for(lambda: slurm.run("sacct", "-nXP", "--format=Timelimit").split() == ["01:00:00"] * 3, 120)

        def move(job, minutes, more=""):
            """sreport counts whole past hours only, so the jobs are moved into the past."""
            start = int(first.timestamp()) + 600
            times = f"time_submit = {start}, time_eligible = {start}, time_start = {start}"
            end = start + 60 * minutes if minutes else 0
            slurm.sql(f"update tiny_job_table set {times}, time_end = {end} {more} where id_job = {job}")
            slurm.run("sacctmgr", "--immediate", "rollup", f"{first:%FT%T}", f"{hour:%FT%T}")

        def verified(expect=0):
            out = cli("verify", "--sreport", "--until", f"{hour:%FT%T}", "--home", home, expect=expect).out
            return " ".join(out.split())

        slurm.sql(f"update tiny_event_table set time_start = {first.timestamp():.0f}")  # when the cluster came up
        move(jobs[0], 90)
        move(jobs[1], 45)
        move(jobs[2], None, ", state = 1")  # slurmdbd missed its end
        built = cli("build", "slurm", "--sacct", "--since", f"{first:%FT%T}", "--hash-users", "--home", home)
        assert "sacctmgr show runawayjobs" in built.err
        assert rows(home, "select gpu_seconds / 3600 from marts.jobs order by job_id") == [(3,), (1.5,), (2,)]
        assert "physics matches" in verified() and "chemistry sreport counts runaway jobs" in verified()

        move(jobs[1], 50)
        assert "physics DIFFERS" in verified(expect=1)

        slurm.run("sh", "-c", "yes | sacctmgr show runawayjobs")
        move(jobs[1], 50)
        cli("build", "--home", home)
        assert rows(home, "select gpu_seconds / 60 from marts.jobs order by job_id") == [(180,), (100,), (0,)]
        assert re.search(r"(\d) of \1 monthly totals match sreport\.", verified())


@pytest.mark.usefixtures("without_dagster")
def test_pulls_give_statements_in_the_sites_zone_that_equal_sreport_in_that_zone(tmp_path, monkeypatch):
    zone, home = ZoneInfo("America/Los_Angeles"), tmp_path / "home"
    edge = (datetime.now(zone) - timedelta(2)).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    months = [(edge - timedelta(1)).replace(day=1), edge, (edge + timedelta(32)).replace(day=1)]
    edge_s = int(edge.timestamp())
    since, until = (f"{datetime.fromtimestamp(edge_s + hours * 3600, UTC):%FT%T}" for hours in (-12, 12))
    # Account, GPUs, and minutes from the month's edge. In UTC the first two would lie wholly in the later month.
    runs = [("physics", 1, -100, 50), ("chemistry", 2, -200, -125), ("chemistry", 2, 17, 300)]
    samples = []
    with real_slurm() as slurm:
        monkeypatch.setenv("PATH", f"{slurm.folder / 'bin'}:{os.environ['PATH']}")
        monkeypatch.setenv("SLURM_CONF", slurm.environment["SLURM_CONF"])
        slurm.run("sacctmgr", "--immediate", "add", "account", "physics,chemistry")
        slurm.run("sacctmgr", "--immediate", "add", "user", "root", "account=physics,chemistry")
        jobs = [slurm.submit("true", f"--gres=gpu:{n}", f"--account={name}", "--time=600") for name, n, _, _ in runs]
        for job in jobs:
            slurm.wait_until(job, "COMPLETED")
        wait_for(lambda: slurm.run("sacct", "-nXP", "--format=Timelimit").split() == ["10:00:00"] * 3, 120)
        for job, (_, gpus, first, last) in zip(jobs, runs, strict=True):
            start, end = edge_s + 60 * first, edge_s + 60 * last
            times = f"time_submit = {start}, time_eligible = {start}, time_start = {start}, time_end = {end}"
            slurm.sql(f"update tiny_job_table set {times} where id_job = {job}")
            used = [0 if gpus == 1 else 90] * (last - first)
            samples += [dcgm("gpu01", gpus + n, used, start=start, step=60, hpc_job=job) for n in range(gpus)]
        slurm.sql(f"update tiny_event_table set time_start = {edge_s - 86400}")
        slurm.run("sacctmgr", "--immediate", "rollup", since, until)
        cli("build", "slurm", "--sacct", "--since", since, "--home", home)
        slurms = []
        for start, end in pairwise(months):
            report = slurm.run("env", f"TZ={zone.key}", "sreport", *REPORT, f"start={start:%F}", f"end={end:%F}")
            slurms.append({account: usage.gpu_seconds for account, usage in parse_report(report).items()})
    with real_prometheus(tmp_path / "prometheus", samples, "--storage.tsdb.retention.time=1y") as url:
        cli("build", "slurm", "--prometheus", url, "--since", since, "--until", until, "--home", home)
    (home / "prices.csv").write_text("gpu_model,price_per_gpu_hour\na100,3.6\n")
    (home / "site.yml").write_text(f"clusters:\n  tiny:\n    timezone: {zone.key}\n    prices: prices.csv\n")
    assert slurms == [{"physics": 100 * 60, "chemistry": 150 * 60}, {"physics": 50 * 60, "chemistry": 566 * 60}]
    for month, seconds in zip(months, slurms, strict=False):
        cli(
            "statement",
            "--cluster",
            "tiny",
            "--month",
            f"{month:%Y-%m}",
            "--out",
            tmp_path / "bill.csv",
            "--home",
            home,
        )
        with (tmp_path / "bill.csv").open() as file:
            lines = {line["account"]: line for line in csv.DictReader(file)}
        assert {name: round(float(line["gpu_hours"]) * 3600) for name, line in lines.items()} == seconds
        assert {name: round(float(line["cost"]) * 1000) for name, line in lines.items()} == seconds
        assert round(float(lines["physics"]["idle_gpu_hours"]) * 3600) == seconds["physics"]
