import json
import shutil

import pytest

from support.homes import build, report

SCRIPT = "<script>alert(1)</script>$x^$"


def job(name, user, machine, end, status="Pass"):
    detail = [{"ip": machine, "gpus": ["gpu0", "gpu1"]}]
    attempt = {"start_time": "2017-10-10 07:00:00", "end_time": f"2017-10-10 {end}:00", "detail": detail}
    times = {"submitted_time": "2017-10-10 06:59:00", "attempts": [attempt]}
    return {"jobid": name, "user": user, "vc": "vc\x01", "status": status, **times}


def write_trace(folder):
    """Three Philly jobs of two GPUs each. Their readings are in Pacific time, seven hours behind."""
    folder.mkdir()
    jobs = [
        job("a", SCRIPT, "m1", "10:00"),
        job("b", "=cmd()", "m2", "08:00", status=SCRIPT),
        job("c", "carol", "m3", "07:10"),
    ]
    (folder / "cluster_job_log").write_text(json.dumps(jobs))
    readings = {
        "m1": ["50,0"] * 10 + ["0,0"] * 40 + ["50,0"] * 10 + ["0,0"] * 120,  # one GPU: a pause, then a tail
        "m2": ["0,0"] * 15 + ["80,80"] * 45,  # a slow start
        "m3": ["50,NA"] * 10,  # nothing is known of the second GPU
    }
    lines = [
        f"2017-10-10 {minute // 60:02}:{minute % 60:02}:00 PDT,{machine},{values},"
        for machine, minutes in readings.items()
        for minute, values in enumerate(minutes)
    ]
    header = "time,machineId," + ",".join(f"gpu{n}_util" for n in range(8))
    (folder / "cluster_gpu_util").write_text("\n".join([header, *lines, f"{SCRIPT},m1,0,0,"]) + "\n")


@pytest.fixture(scope="session")
def small_home(built_once):
    """The three jobs, built and reported at $3 a GPU-hour."""

    def make(folder):
        write_trace(folder / "trace")
        build(folder, "philly", folder / "trace")
        assert "warning" not in report(folder, "--price", 3).err

    return built_once("reports", make)


@pytest.fixture
def copied_home(small_home, tmp_path):
    return shutil.copytree(small_home, tmp_path / "home")


@pytest.fixture
def script():
    """The text that the trace has as a user name, a status and a rejected row."""
    return SCRIPT
