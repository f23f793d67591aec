import errno
import fcntl
import os
import shutil
import subprocess
import sysconfig
from dataclasses import replace
from datetime import datetime

import duckdb
import pytest

from gputrace.home.last_build import record_build
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull, load_pulls, save_pull
from gputrace.project import project_root
from support.homes import cli

PULL = Pull("slurm", "prometheus", "ours", "2026-01-05", options={"url": "http://127.0.0.1:1"})


def metrics(home):
    lines = cli("status", "--format", "prometheus", "--home", home).out.splitlines()
    return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}


@pytest.fixture
def pulled(campus, monkeypatch):
    """A home whose pull reached noon of the day before."""
    for module in ("reports.health", "home.pulls"):
        monkeypatch.setattr(f"gputrace.{module}.now", lambda: datetime(2026, 1, 6, 12))
    save_pull(Home(campus), PULL)
    return Home(campus)


def test_a_home_in_order_passes(pulled):
    cli("status", "--check", "--home", pulled.root)
    found, labels = metrics(pulled.root), '{source="slurm",cluster="ours",kind="prometheus"}'
    assert found["gputrace_ok"] == found[f"gputrace_pull_success{labels}"] == 1
    assert found[f"gputrace_pull_data_timestamp_seconds{labels}"] == 1767607200 + 119 * 60 + 5


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda home: save_pull(home, replace(load_pulls(home)[0], error="refused")), "last pull of ours"),
        (lambda home: record_build(home, "failed", 1, error="boom"), "last build failed"),
        (lambda home: home.site_file.write_text("clusters: {ours: {stale_after_hours: 12}}"), "is stale"),
        (lambda home: save_pull(home, replace(PULL, cluster='new "one"')), "is stale"),
        (lambda home: next(home.lake.rglob("sacct.parquet")).write_text("x"), "is damaged"),
        (lambda home: home.warehouse.write_text("x"), "is corrupt"),
        (lambda home: home.removals_file.write_text("{"), "removals.json is damaged"),
        (lambda home: home.warehouse.unlink(), "no warehouse"),
        (lambda home: home.site_file.write_text("typo: 1"), "no setting 'typo'"),
        (lambda home: shutil.rmtree(home.root), "not a gputrace home"),
    ],
)
def test_each_kind_of_trouble_fails_the_check_and_still_gives_metrics(pulled, harm, message):
    harm(pulled)
    assert message in cli("status", "--check", "--home", pulled.root, expect=1).err
    assert metrics(pulled.root)["gputrace_ok"] == 0


def test_exports_are_stale_only_by_the_sites_own_limit(campus):
    cli("status", "--check", "--home", campus)
    (campus / "site.yml").write_text("clusters: {ours: {stale_after_hours: 48}}")
    assert "They reach 2026-02-03 11:00" in cli("status", "--check", "--home", campus, expect=1).err


@pytest.mark.skipif(not shutil.which("promtool"), reason="it needs Debian's package prometheus")
def test_prometheus_accepts_the_metrics(pulled):
    save_pull(pulled, replace(PULL, cluster='a "b" \\c'))
    text = cli("status", "--format", "prometheus", "--home", pulled.root).out
    done = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_the_systemd_service_writes_metrics_and_fails_when_the_check_does(campus, tmp_path):
    unit = (project_root() / "docs/systemd/gputrace.service").read_text()
    settings = [line.split("=", 1) for line in unit.splitlines() if "=" in line and line[0] != "#"]
    commands = [value.removeprefix("-").replace("$$", "$") for name, value in settings if name == "ExecStart"]
    assert "gputrace build" in commands[0]
    environment = os.environ | {"GPUTRACE_HOME": str(campus), "METRICS": str(tmp_path / "gputrace.prom")}
    environment["PATH"] = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
    record_build(Home(campus), "failed", 1, error="boom")
    statuses = [subprocess.run(c, shell=True, env=environment, capture_output=True).returncode for c in commands[1:]]
    assert statuses == [0, 1] and "gputrace_ok 0" in (tmp_path / "gputrace.prom").read_text()


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_as_the_cause(campus, monkeypatch, code):
    def refuse(error):
        def call(*_, **__):
            raise error

        return call

    monkeypatch.setattr(fcntl, "flock", refuse(OSError(code, os.strerror(code))))
    monkeypatch.setattr(
        duckdb, "connect", refuse(duckdb.IOException(f'Could not set lock on file "x": {os.strerror(code)}'))
    )
    for command in (["build"], ["query", "select 1"]):
        assert "has no working file locks" in cli(*command, "--home", campus, expect=1).err
