"""A source in another package adds files and edits none."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import processes
from support.homes import cli, rows
from support.runs import instance_of
from support.traces import write_files

PACKAGE = Path(__file__).with_name("outside")
METADATA = {
    "METADATA": "Metadata-Version: 2.1\nName: toy-trace\nVersion: 1\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "RECORD": "",
    "entry_points.txt": "[gputrace.sources]\ntoy = toy_trace:SOURCE\nbroken = toy_trace:ABSENT\n",
}
# Both clusters have a node n1. Job a holds it across the end of the first day.
INPUT = {
    "log.csv": "cluster,job,node,submit_s,start_s,end_s\nx,a,n1,86100,86280,86520\ny,b,n1,86280,86280,86400\n",
    "2026-03-01.csv": "cluster,node,minute,util\nx,n1,1438,50\nx,n1,1439,0\ny,n1,1438,80\ny,n1,1439,80\n",
    "2026-03-02.csv": "cluster,node,minute,util\nx,n1,1440,0\nx,n1,1441,10\n",
}


def install(site):
    with zipfile.ZipFile(wheel := site.with_name("toy_trace-1-py3-none-any.whl"), "w") as archive:
        for path in (path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".sql", ".yml")):
            archive.write(path, path.relative_to(PACKAGE))
        for name, text in METADATA.items():
            archive.writestr(f"toy_trace-1.dist-info/{name}", text)
    if shutil.which("uv"):
        subprocess.run(["uv", "pip", "install", "-q", "--no-config", "--no-index", "--target", site, wheel], check=True)
    else:
        shutil.unpack_archive(wheel, site, "zip")


@pytest.mark.usefixtures("without_dagster")
@pytest.mark.slow
def test_an_installed_source_builds_reports_exports_and_can_be_removed_once_it_is_uninstalled(tmp_path):
    install(site := tmp_path / "site")
    home, origin = tmp_path / "home", write_files(tmp_path / "in", INPUT)

    def run(*args):
        log = tmp_path / "log"
        assert processes.finish(processes.start([*args, "--home", home], log, site=site)) == 0, log.read_text()
        return log.read_text()

    said = run("build", "toy", "--from", origin, "--dates", "2026-03-01,2026-03-02")
    assert "toy_trace:ABSENT is left out" in said
    jobs = "select job_id, submitted_at, started_at, start_offset_s, wait_s, gpu_seconds from marts.jobs order by 1"
    assert rows(home, jobs) == [("a", None, None, 86280, 180, 240), ("b", None, None, 86280, 0, 120)]
    idle = "select cluster, observed_machine_minutes, idle_machine_minutes from marts.idle_fractions order by 1"
    assert rows(home, idle) == [("x", 4, 2), ("y", 2, 0)]
    assert rows(home, "select started_at, start_offset_s, idle_minutes from marts.idle_runs") == [(None, 86340, 2)]
    hours = """select trace_hour, hour_start, round(60 * held_gpu_hours), round(60 * queued_gpu_hours)
        from marts.hourly_cluster_usage where cluster = 'x' order by 1"""
    assert rows(home, hours) == [(23, None, 2, 3), (24, None, 2, 0)]
    assert rows(home, "select status from audit.check_results where check_name = 'toy_percent'") == [("pass",)] * 2
    with instance_of(home) as instance:
        assert instance.get_dynamic_partitions("toy_dates") == ["2026-03-01", "2026-03-02"]

    run("forecast", "--cluster", "x", "--since", "85800", "--until", "86400", "--out", tmp_path / "steps.csv")
    assert (tmp_path / "steps.csv").read_text().splitlines()[1] == "x,persistence,,1,1,,1,85800.0"
    run("export", "toy-ids", "--out", tmp_path / "out")
    assert (tmp_path / "out" / "ids.txt").read_text() == "b"
    assert "The finding" not in run("report")
    assert "The toy has 2 clusters." in (home / "reports" / "toy.html").read_text()
    assert "#123456" in (home / "reports" / "figures" / "toy-jobs-1.svg").read_text()

    assert "is not installed" in cli("build", "--home", home, expect=1).err
    cli("remove", "toy", "--yes", "--home", home)
    assert rows(home, "from marts.jobs") == [] and not (home / "lake" / "toy").exists()
