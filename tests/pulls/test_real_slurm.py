import os
import re
from datetime import datetime

import pytest

from support.homes import cli, rows
from support.slurm import real_slurm

pytestmark = pytest.mark.slow
JOBS = "select job_id, status, gpu_seconds from marts.jobs order by job_id::integer"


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
        monkeypatch.delenv("SLURM_CONF")  # as under cron
        cli("build", "--home", home)
        assert [job[:2] for job in rows(home, JOBS)] == [
            (short, "completed"),
            (long, "unfinished"),
            (queued, "unfinished"),
        ]

        (slurm.folder / "stop").touch()
        slurm.wait_until(queued, "COMPLETED")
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
    assert "warning: tiny" not in cli("status", "--home", home).out
