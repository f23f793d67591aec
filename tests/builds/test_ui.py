"""`gputrace ui` with its real web server and daemon."""

import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import dagster as dg
import psutil

from support.browser import chromium_page
from support.homes import COMMAND, rows
from support.processes import wait_for
from support.traces import HELIOS_LOG, PHILLY_FILES, helios_folder, tar_bytes, write_files


@contextmanager
def serving_ui(home, *flags):
    """Yields the address and the home's Dagster instance, then checks that Ctrl-C leaves nothing running."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*COMMAND, "ui", "--home", home, "--port", str(port), *flags], stdout=subprocess.PIPE, text=True
    ) as ui:
        try:
            url = ui.stdout.readline().strip()
            assert url == f"http://127.0.0.1:{port}"
            family = psutil.Process(ui.pid).children(recursive=True)
            sockets = [c for process in family for c in process.net_connections() if c.status == "LISTEN"]
            assert {c.laddr.ip for c in sockets} == {"127.0.0.1"}
            with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
                yield url, instance
            family += psutil.Process(ui.pid).children(recursive=True)
        finally:
            ui.send_signal(signal.SIGINT)
    assert ui.returncode == 0
    wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family), seconds=20)


def finished_run(instance, **filters):
    return wait_for(lambda: [run for run in instance.get_runs(dg.RunsFilter(**filters)) if run.is_finished])[-1]


def test_a_browser_materializes_a_model_and_sees_its_checks_pass(demo_home, tmp_path):
    home = shutil.copytree(demo_home, tmp_path / "home")
    with chromium_page(1600, 1000) as page, serving_ui(home) as (url, instance):
        elsewhere = []
        page.on("request", lambda r: r.url.startswith((url, "data:", "blob:")) or elsewhere.append(r.url))
        page.set_default_timeout(120_000)
        page.goto(f"{url}/runs")
        page.get_by_text("command_line_build").first.wait_for()

        page.goto(f"{url}/assets/marts/idle_runs")
        page.get_by_role("button", name="Materialize").first.click()
        run = finished_run(instance, job_name="__ASSET_JOB")
        assert run.is_success
        page.goto(f"{url}/runs/{run.run_id}")
        page.get_by_text("Success", exact=True).first.wait_for()
        events = instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        checks = [event.dagster_event.event_specific_data for event in events]
        assert {check.check_name: check.passed for check in checks} == {"great_expectations": True, "dbt_tests": True}
        page.goto(f"{url}/assets/marts/idle_runs?view=checks&checkDetail=dbt_tests")
        page.get_by_text("Passed").first.wait_for()
        page.get_by_text("idle_minutes_are_in_the_runs").first.wait_for()
        assert elsewhere == []


def test_the_daemon_fires_the_schedule_and_the_sensor(tiny_home, tmp_path):
    home = shutil.copytree(tiny_home, tmp_path / "home")
    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    dropped = {"cluster_job_log": PHILLY_FILES["cluster_job_log"].replace("007", "008")}
    write_files(home / "inbox", {"dropped.tgz": tar_bytes(dropped)})
    with serving_ui(home, "--cron", "* * * * *", "--inbox-seconds", "1") as (_, instance):
        assert finished_run(instance, tags={"dagster/sensor_name": "load_inbox"}).is_success
        assert finished_run(instance, tags={"dagster/schedule_name": "nightly_refresh"}).is_success
    assert rows(home, "select distinct user_id from marts.jobs order by 1") == [("008",), ("bob",), ("eve",)]
    assert (home / "reports" / "index.html").exists()
