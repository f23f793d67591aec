import os
import re
from datetime import UTC, datetime, timedelta

import pytest

from support.homes import cli, rows
from support.processes import wait_for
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
