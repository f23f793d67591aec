"""`gputrace ui` with its real web server and daemon."""

import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import dagster as dg
import psutil
import pytest
import requests

from gputrace.defs.instance import PROCESS_TAG
from gputrace.defs.services import LOCATION_NAME
from gputrace.home.layout import Home
from support.browser import chromium_page
from support.homes import COMMAND, rows
from support.processes import wait_for
from support.runs import config, instance_of
from support.sacct import record, write_export
from support.traces import HELIOS_LOG, PHILLY_FILES, helios_folder, tar_bytes, write_files

pytestmark = pytest.mark.slow

ENDLESS = "select sum(hash(range) % 7) as total from range(10000000000000), {{ ref('jobs') }}"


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
            with instance_of(home) as instance:
                yield url, instance
            family += psutil.Process(ui.pid).children(recursive=True)
        finally:
            ui.send_signal(signal.SIGINT)
    assert ui.returncode == 0
    wait_for(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in family), seconds=20)


def finished_run(instance, **filters):
    return wait_for(lambda: [run for run in instance.get_runs(dg.RunsFilter(**filters)) if run.is_finished])[-1]


def graphql(url, query, **variables):
    with requests.Session() as http:
        http.trust_env = False
        answer = http.post(f"{url}/graphql", json={"query": query, "variables": variables}, timeout=300).json()
    assert "errors" not in answer, answer
    return next(iter(answer["data"].values()))


def re_execute(url, run_id, strategy):
    query = """mutation($how: ReexecutionParams) {
        launchRunReexecution(reexecutionParams: $how) { ... on LaunchRunSuccess { run { runId } } } }"""
    return graphql(url, query, how={"parentRunId": run_id, "strategy": strategy})["run"]["runId"]


def test_a_terminated_first_load_is_finished_by_each_kind_of_re_execution(lean_home, tmp_path):
    home = lean_home.rename(tmp_path / "home *[1]?")
    write_files(home / "project", {"tests/jobs_have_ids.sql": "select * from {{ ref('jobs') }} where job_id is null"})
    export = write_export(tmp_path / "sacct.txt", record(1))
    endless = home / "project" / "models" / "slow.sql"
    with chromium_page(1600, 1000) as page, serving_ui(home) as (url, instance):
        with requests.Session() as http:
            http.trust_env = False
            for headers in ({"Host": "other.example"}, {"Origin": "http://other.example"}):
                assert http.get(f"{url}/server_info", headers=headers).status_code == 403
        elsewhere = []
        page.on("request", lambda r: r.url.startswith((url, "data:", "blob:")) or elsewhere.append(r.url))
        page.set_default_timeout(120_000)
        page.goto(f"{url}/locations/{LOCATION_NAME}/jobs/build_slurm")
        page.get_by_role("button", name="Materialize all").click(modifiers=["Shift"])
        page.get_by_text("allow_large_download").first.wait_for()
        assert page.get_by_text("origin").count() and not page.get_by_text("Are you sure?").count()

        page.goto("about:blank")  # an open page keeps the server busy

        # The UI has not loaded this model yet, and it keeps dbt busy until the run is terminated.
        write_files(endless.parent, {endless.name: "{{ config(materialized='table') }} " + ENDLESS})
        launch = "mutation($run: ExecutionParams!) { launchRun(executionParams: $run) { __typename } }"
        place = {"repositoryLocationName": LOCATION_NAME, "repositoryName": "__repository__", "jobName": "build_slurm"}
        settings = config("ingest_slurm", origin=str(export), cluster="ours")
        graphql(url, launch, run={"selector": place, "runConfigData": settings})
        first = instance.get_runs()[0].run_id
        wait_for(lambda: "START sql table model main.slow" in (home / "logs" / "build.log").read_text())
        graphql(url, "mutation($id: String!) { terminateRun(runId: $id) { __typename } }", id=first)
        assert finished_run(instance, run_ids=[first]).status == dg.DagsterRunStatus.CANCELED
        assert rows(home, "from marts.jobs where source = 'slurm'") == []

        write_files(endless.parent, {endless.name: "select 1 as one"})
        assert finished_run(instance, run_ids=[re_execute(url, first, "FROM_ASSET_FAILURE")]).is_success
        assert rows(home, "select count(*) from marts.jobs where source = 'slurm'") == [(1,)]
        for again in [re_execute(url, first, strategy) for strategy in ("FROM_FAILURE", "ALL_STEPS")]:
            assert finished_run(instance, run_ids=[again]).is_success
        page.goto(f"{url}/runs/{again}")
        page.get_by_text("Success", exact=True).first.wait_for()
        page.goto(f"{url}/assets/marts/jobs?view=checks&checkDetail=jobs_have_ids")
        page.get_by_text("Passed").first.wait_for()
        assert graphql(url, '{ assetNodeOrError(assetKey: {path: ["main", "slow"]}) { __typename } }') == {
            "__typename": "AssetNode"
        }
        assert elsewhere == []


def test_an_inbox_load_outlives_ctrl_c_and_the_daemon_does_the_rest(tiny_home, tmp_path):
    home = shutil.copytree(tiny_home, tmp_path / "home")
    dropped = {"cluster_job_log": PHILLY_FILES["cluster_job_log"].replace("007", "008")}
    write_files(home / "inbox", {"dropped.tgz": tar_bytes(dropped)})
    by_sensor = {"dagster/sensor_name": "load_inbox"}
    # While the test holds the home's lock, the run cannot finish.
    with Home(home).lock(), serving_ui(home, "--inbox-seconds", "1") as (_, instance):
        wait_for(lambda: [run for run in instance.get_runs(dg.RunsFilter(tags=by_sensor)) if PROCESS_TAG in run.tags])
    with instance_of(home) as instance:
        assert [run.status for run in instance.get_runs()] == [dg.DagsterRunStatus.FAILURE]

    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    with serving_ui(home, "--cron", "* * * * *") as (url, instance):
        # This is what "Materialize all" in the lineage view sends, but Helios's files are left to the schedule.
        assets = graphql(url, "{ assetNodes { isMaterializable assetKey { path } } }")
        everything = {"allPartitions": True, "assetSelection": [a["assetKey"] for a in assets if a["isMaterializable"]]}
        everything["assetSelection"] = [k for k in everything["assetSelection"] if k["path"][:2] != ["raw", "helios"]]
        wait_for(lambda: len(instance.get_runs(dg.RunsFilter(tags=by_sensor))) == 2)
        launch = (
            "mutation($all: LaunchBackfillParams!) { launchPartitionBackfill(backfillParams: $all) { __typename } }"
        )
        graphql(url, launch, all=everything)
        wait_for(lambda: instance.get_backfills()[0].backfill_end_timestamp)
        assert instance.get_backfills()[0].status.value == "COMPLETED_SUCCESS"
        assert instance.get_runs(dg.RunsFilter(tags=by_sensor))[0].is_success
        assert instance.get_latest_materialization_event(dg.AssetKey(["staging", "stg_slurm__sacct"])) is None
        assert finished_run(instance, tags={"dagster/schedule_name": "nightly_refresh"}).is_success
    assert rows(home, "select distinct user_id from marts.jobs order by 1") == [("008",), ("bob",), ("eve",)]
    assert (home / "reports" / "index.html").exists()
