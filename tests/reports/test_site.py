import errno
import json
import subprocess
import sys
from unittest import mock

import pytest

from gputrace.checks.results import ChecksFailed
from gputrace.home.layout import Home
from gputrace.reports import drawing, pages
from gputrace.reports.site import failure_page
from support.homes import build, cli, rows

DISK_FULL = OSError(errno.ENOSPC, "No space left on device")


def quality(home):
    return json.loads((home / "reports/quality.json").read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def bad_trace(tmp_path):
    path = tmp_path / "cluster_job_log"
    job = {"jobid": "a", "status": "Pass", "user": "u", "vc": "v", "attempts": [], "submitted_time": "<b>never</b>"}
    path.write_text(json.dumps([job]))
    return path


def test_the_json_accounts_for_rows_checks_and_days(small_home):
    found = quality(small_home)
    readings = next(row for row in found["rows"] if row["table_name"] == "cluster_gpu_util")
    assert [readings[f"rows_{name}"] for name in ("read", "loaded", "summarised", "rejected")] == [251, 250, 0, 1]
    assert found["verdict"] == "warn"
    assert ("cluster_gpu_util", "rows_parse", "warn") in {
        (check["table_name"], check["check_name"], check["status"]) for check in found["checks"]
    }
    assert [(day["date"], day["has"]) for day in found["days"]] == [("2017-10-10", "readings")]
    assert found["changes"] == []
    assert any("Pacific" in defect for defect in found["known_defects"]["philly"])


def test_an_unchanged_report_is_not_written_again(small_home):
    with mock.patch.object(drawing, "save", side_effect=DISK_FULL):
        outcome = cli("report", "--home", small_home, "--price", 3)
    assert (outcome.out, outcome.err) == (f"{small_home}/reports/index.html\n", "")


@pytest.mark.parametrize("price, lost", [(4, None), (3, "figures/cost.csv")])
def test_a_report_that_cannot_be_finished_leaves_the_old_one(copied_home, price, lost):
    if lost:
        (copied_home / "reports" / lost).unlink()
    before = contents(copied_home)
    with mock.patch.object(drawing, "save", side_effect=DISK_FULL):
        assert "disk is full" in cli("report", "--home", copied_home, "--price", price, expect=1).err
    assert contents(copied_home) == before


def test_a_folder_that_is_not_ours_is_never_replaced(copied_home):
    (copied_home / "reports/.gputrace.json").unlink()
    assert "did not write" in cli("report", "--home", copied_home, expect=1).err
    assert (copied_home / "reports/index.html").exists()


def test_wrong_use_is_explained(small_home, tmp_path):
    assert "gputrace demo" in cli("report", "--home", tmp_path, expect=1).err
    assert "--price" in cli("report", "--home", small_home, "--price", "inf", expect=2).err


@pytest.mark.usefixtures("lean_project")
def test_a_first_build_that_fails_writes_the_quality_page(bad_trace, tmp_path):
    home = tmp_path / "new"
    error = cli("build", "philly", "--from", bad_trace, "--home", home, expect=1).err
    assert str(home / "reports/quality.html") in error
    assert [check["check_name"] for check in quality(home)["failed_build_checks"]] == ["rows_parse"]
    assert "&lt;b&gt;never" in (home / "reports/quality.html").read_text()
    assert quality(home)["last_build"]["loads"] == [{"source": "philly", "origin": str(bad_trace)}]
    assert f"gputrace build philly --from {bad_trace} --home {home}<" in (home / "reports/quality.html").read_text()
    assert "The last build failed. Nothing was published." in (home / "reports/index.html").read_text()
    light = "import sys, gputrace.cli.main as cli; cli.app(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", light, "report", "--home", home], capture_output=True, check=True)
    assert not {b"matplotlib", b"great_expectations"} & set(run.stdout.split())


def test_a_full_disk_does_not_hide_why_the_build_failed(bad_trace, tmp_path):
    with mock.patch.object(pages, "status_files", side_effect=DISK_FULL), pytest.raises(ChecksFailed):
        build(tmp_path / "new", "philly", bad_trace)
    assert failure_page(Home(tmp_path / "new")) is None


def test_the_next_success_takes_the_failure_down(copied_home, bad_trace):
    with pytest.raises(ChecksFailed):
        build(copied_home, "philly", bad_trace)
    assert quality(copied_home)["summary"] == "The last build failed. The published warehouse is unchanged."
    assert 'href="idle.html"' in (copied_home / "reports/index.html").read_text()

    log = copied_home / "trace/cluster_job_log"
    log.write_text(json.dumps(json.loads(log.read_text())[:2]))
    build(copied_home, "philly", log.parent)
    (change,) = quality(copied_home)["changes"]
    assert (change["state"], change["jobs"]) == ("changed", {"before": 3, "now": 2})
    index = (copied_home / "reports/index.html").read_text()
    assert "last build failed" not in index
    assert "from an earlier build" in index


def test_each_day_of_a_check_is_shown_with_what_it_found(demo_home):
    sql = "select source_partition, observed from audit.check_results where check_name = 'pod_hours_are_not_repeated'"
    days = rows(demo_home, f"{sql} and status = 'warn'")
    page = (demo_home / "reports/quality.html").read_text()
    assert len(days) > 1 and "No rows should share their pod and hour with another row." in page
    assert all(f"{day}:</span> {observed}" in page for day, observed in days)
