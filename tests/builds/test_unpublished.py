"""A user's own data that was read and not published is published by the next build that can."""

import errno
import io
import shutil
from dataclasses import replace

import dagster as dg
import pytest

from gputrace.build.load import Settings
from gputrace.build.sifting import loads_to_leave_out
from gputrace.build.steps import Build
from gputrace.build.waiting import find_waiting
from gputrace.checks.results import CheckResult, ChecksFailed
from gputrace.defs.definitions import definitions_for
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from support import processes
from support.homes import build, cli, ingest
from support.nights import export_night, flip, jobs, read_only
from support.runs import instance_of, schedule_tick
from support.traces import write_files

NO_MALLORY = {"tests/no_mallory.sql": "select job_id from {{ ref('jobs') }} where user_id = 'mallory'"}


def waiting(home):
    return {load.partition.name: load.obstacle for load in find_waiting(Home(home), Catalog.load(Home(home)))}


def test_the_schedule_publishes_nights_whose_file_or_pipe_is_gone(site, monkeypatch):
    monkeypatch.setattr("gputrace.defs.warehouse.write_site", lambda home, price: home.reports)
    third = read_only(site, export_night(site, 3))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(export_night(site, 4).read_bytes())))
    fourth = read_only(site, "-")
    assert fourth.facts["revision"] > third.facts["revision"]
    assert cli("status", "--home", site).out.count("The next build that can will publish it") == 2
    site.with_name("nightly.txt").unlink()
    definitions = definitions_for(Home(site))
    assert isinstance(schedule_tick(definitions, site), dg.RunRequest)
    with instance_of(site) as instance:
        assert definitions.resolve_job_def("refresh").execute_in_process(instance=instance).success
    assert jobs(site) == [1, 2, 3, 4] and not waiting(site)


@pytest.mark.usefixtures("lean_project")
def test_a_refresh_follows_the_origin_of_a_first_load_that_was_never_published(tmp_path):
    home = tmp_path / "home"
    read_only(home, export_night(home, 1))
    export_night(home, 2)
    cli("build", "--home", home)
    assert jobs(home) == [1, 2]


def test_a_night_that_fails_a_check_blocks_no_other_and_is_published_once_it_can_be(site):
    write_files(site / "project", NO_MALLORY)
    with pytest.raises(ChecksFailed, match="no_mallory"):
        build(site, "slurm", export_night(site, 3, User="mallory"), cluster="ours")
    (name,) = waiting(site)
    said = cli("build", "slurm", "--from", export_night(site, 4), "--cluster", "ours", "--home", site).err
    assert jobs(site) == [1, 2, 4]
    for text in (said, cli("status", "--home", site).out):
        assert "no_mallory" in text and f"gputrace remove slurm --partition {name}" in text
    assert "Nothing to do" in cli("build", "--home", site).err
    assert isinstance(schedule_tick(definitions_for(Home(site)), site), dg.SkipReason)
    shutil.rmtree(site / "project")
    build(site)
    assert jobs(site) == [1, 2, 3, 4]


def test_a_bad_night_alone_fails_the_command_that_asks_for_it_and_no_refresh(site, monkeypatch):
    failure = ChecksFailed([CheckResult("marts", "slurm", "jobs", "mine", "fail", "None.", "Some.", "dbt")])

    def refuse(draft):
        raise failure

    monkeypatch.setattr("gputrace.warehouse.draft.Draft.write", refuse)
    read_only(site, export := export_night(site, 3))
    assert "Nothing to do" in cli("build", "--home", site).err
    with pytest.raises(ChecksFailed):
        build(site, "slurm", export, cluster="ours")
    assert jobs(site) == [1, 2] and "[mine]" in waiting(site).popitem()[1]
    write_files(site / "project", NO_MALLORY)
    assert list(waiting(site).values()) == [""]  # other models or suites may pass it


@pytest.mark.parametrize(
    ("bad", "left_out"), [("", ""), ("c", "c"), ("ah", "ah"), ("abcdefgh", "abcdefgh"), ("the project", "")]
)
def test_only_the_loads_that_fail_are_left_out(site, bad, left_out):
    loads = [replace(Catalog.load(Home(site)).of("slurm")[0], name=name) for name in "abcdefgh"]

    def trial(chosen):
        return GputraceError() if bad == "the project" or any(p.name in bad for p in chosen) else None

    assert "".join(p.name for p in loads_to_leave_out(Home(site), loads, set(), trial)) == left_out


def test_a_load_that_was_removed_returns_only_when_it_is_asked_for(site, tmp_path):
    third = read_only(site, export := export_night(site, 3))
    kept = shutil.copytree(site / third.folder, tmp_path / "kept")
    cli("remove", "slurm", "--partition", third.name, "--yes", "--home", site)
    assert not (site / third.folder).exists()
    shutil.copytree(kept, site / third.folder)
    assert "Nothing to do" in cli("build", "--home", site).err and not waiting(site)
    read_only(site, export)
    assert list(waiting(site)) == [third.name]


def test_a_corrected_zone_replaces_the_unpublished_reading(site):
    first = read_only(site, export := export_night(site, 3))
    second = read_only(site, export, timezone="Europe/Oslo")
    assert list((site / first.folder).parent.iterdir()) == [site / second.folder]


def test_a_damaged_unpublished_load_is_named_and_holds_nothing_back(site):
    third = read_only(site, export_night(site, 3))
    flip(site / third.file("sacct"), 100)
    assert "is damaged" in waiting(site)[third.name]
    with Build.open(Home(site), Settings()) as opened:
        assert not opened.has_work()


def test_a_disk_that_takes_no_byte_still_leaves_a_failure_in_status(site, tmp_path):
    command = ["build", "slurm", "--from", export_night(site, 3), "--cluster", "ours", "--home", site]
    assert processes.finish(processes.start(command, tmp_path / "log", max_file_bytes=1)) == 1
    assert "FAILED" in (said := cli("status", "--home", site).out) and "The disk is full" in said
    cli("build", "--home", site)
    assert "FAILED" not in cli("status", "--home", site).out


@pytest.mark.parametrize("place", ["build.steps.repair", "build.plan.plan_refresh", "defs.run.dagster_home"])
def test_a_disk_that_fills_before_reading_is_a_failure_in_status(site, monkeypatch, place):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with Build.open(Home(site), Settings()) as opened:
        ingest(opened, "slurm", export_night(site, 3), cluster="ours")
    monkeypatch.setattr(f"gputrace.{place}", full)
    cli("build", "--home", site, expect=1)
    assert "FAILED" in (said := cli("status", "--home", site).out) and "The disk is full" in said
