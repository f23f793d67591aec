"""What a real Slurm will not do on demand: weeks of history, late records, and a failure midway."""

import json
import os
import sys
from datetime import datetime

import pytest

from gputrace.errors import GputraceError, UsageError
from gputrace.home.pulls import freshness, load_pulls
from gputrace.home.removals import Removals, save_removals
from gputrace.sources.slurm import pulling
from support.homes import ingest
from support.leaks import leaks
from support.sacct import record, write_export
from support.scheduler import CONFIG, OUTPUTS, SHARES, save_outputs

# It prints the records that were alive in the period, or those named by --jobs.
SACCT = """
import datetime, json, pathlib, sys
folder, words = pathlib.Path(__file__).parent, sys.argv
state = json.loads((folder / "state.json").read_text())
since, until = (words[words.index(flag) + 1] for flag in ("-S", "-E"))
options = dict(word.partition("=")[::2] for word in words)
with (folder / "asked.txt").open("a") as log:
    print(since[5:10], until[5:10], options.get("--jobs", ""), file=log)
if since >= state["fails_from"]:
    sys.exit("sacct: error: slurmdbd: out of luck")
print(state["stderr"], file=sys.stderr)
if (datetime.date.fromisoformat(until[:10]) - datetime.date.fromisoformat(since[:10])).days > state["max_days"]:
    print("a header")
    sys.exit("sacct: error: slurmdbd: Too wide of a date range in query")
names = options["--format"].split(",")
print(*["|".join(names)] * ("--noheader" not in options), end="\\n" * ("--noheader" not in options))
for job in state["jobs"]:
    if job["Submit"] < until and job["End"] >= since and str(job["JobID"]) in options.get("--jobs", str(job["JobID"])):
        print("|".join(str(job.get(name, "")) for name in names))
"""
# Each prints a saved output. gputrace looks for them only beside sacct, so no test reaches a real one.
CLIENT = """#!/bin/sh
case "${0##*/} $1 $2" in
    "scontrol show nodes") echo NodeName=gpu01 Gres=gpu:1 ;;
    "scontrol show config") cat "${0%/*}/slurm_config.txt" ;;
    "scontrol show partition") cat "${0%/*}/partitions.txt" ;;
    "sshare --all --parsable2") cat "${0%/*}/shares.txt" ;;
    "sacctmgr show qos") cat "${0%/*}/qos.txt" ;;
    *) exit 2 ;;
esac
"""


class Site:
    def __init__(self, folder, opened, monkeypatch):
        self.folder, self.opened, self.monkeypatch = folder, opened, monkeypatch

    def on(self, day, *jobs, fails_from="9999", cluster="campus", stderr="", max_days=99):
        self.monkeypatch.setattr(pulling, "now", lambda: datetime.fromisoformat(f"2026-{day}T02:00"))
        jobs = [job | {"Cluster": cluster} for job in jobs]
        state = {"jobs": jobs, "fails_from": fails_from, "stderr": stderr, "max_days": max_days}
        (self.folder / "state.json").write_text(json.dumps(state))
        (self.folder / "asked.txt").write_text("")

    def refresh(self):
        return [p.tables["sacct"].loaded for p in self.opened.ingest("slurm", self.opened.plan_refresh("slurm"))]

    def install_clients(self):
        save_outputs(self.folder)
        for name in ("scontrol", "sshare", "sacctmgr"):
            (self.folder / name).write_text(CLIENT)
            (self.folder / name).chmod(0o700)

    def pulled_tables(self, day, **texts):
        """Pull again with these outputs. Returns the tables that were loaded beside the jobs and nodes."""
        self.on(day)
        save_outputs(self.folder, **OUTPUTS | texts)
        loaded = self.opened.ingest("slurm", self.opened.plan_refresh("slurm"))
        assert self.reached() == day
        return [table for partition in loaded for table in partition.tables if table not in ("sacct", "inventory")]

    def shares(self):
        """The origin of each partition of shares. The last counts."""
        own = [p for p in self.opened.catalog().of("slurm") if "shares" in p.tables]
        assert len({p.facts["revision"] for p in own}) == len(own)
        return [os.path.basename(p.origin) for p in sorted(own, key=lambda p: p.facts["revision"])]

    def asked(self):
        return [line.strip() for line in (self.folder / "asked.txt").read_text().splitlines()]

    def reached(self):
        return f"{load_pulls(self.opened.home)[0].reached(self.opened.catalog().of('slurm')):%m-%d}"


@pytest.fixture
def site(tmp_path, opened, monkeypatch):
    (tmp_path / "sacct").write_text(f"#!{sys.executable}{SACCT}")
    (tmp_path / "sacct").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    site = Site(tmp_path, opened, monkeypatch)
    site.on("01-10", record(1), record(2, "RUNNING", end="Unknown"))
    ingest(opened, "slurm", sacct=True, since="2025-12-20")
    return site


def test_a_pull_goes_a_week_at_a_time_and_its_period_begins_with_the_first_job(site):
    assert site.asked() == ["12-20 12-27", "12-27 01-03", "01-03 01-10", "01-10 01-10"]
    periods = sorted(p.facts["periods"][0] for p in site.opened.catalog().of("slurm"))
    assert [[hour - 491_002 for hour in period] for period in periods] == [
        [0, 109],
        [110, 111],
    ]  # from 5 January, 10:00
    assert load_pulls(site.opened.home)[0].cluster == "campus"


def test_a_running_job_whose_end_is_recorded_late_is_asked_for_by_its_id(site):
    site.on("01-11", record(1), record(2))
    assert site.refresh() == [1]
    assert site.asked() == ["01-09 01-11", "01-05 01-11 2"]
    site.on("01-12", record(1), record(2))
    assert (site.refresh(), site.asked(), site.reached()) == ([0], ["01-10 01-12"], "01-12")


def test_a_failure_keeps_the_periods_before_it_and_the_next_pull_goes_on_from_there(site, capsys):
    site.on("01-30", fails_from="2026-01-16")
    site.refresh()
    assert "sacct failed with exit status 1: sacct: error: slurmdbd: out of luck" in capsys.readouterr().err
    assert site.reached() == "01-16"
    assert "out of luck" in freshness(site.opened.home, site.opened.catalog())[0].text
    with pytest.raises(GputraceError, match="out of luck"):
        ingest(site.opened, "slurm", sacct=True)
    site.on("01-30")
    site.refresh()
    assert (site.asked()[0], site.reached(), load_pulls(site.opened.home)[0].error) == ("01-15 01-22", "01-30", None)


@pytest.mark.parametrize(
    ("stderr", "reached"),
    [
        ("sacct: error: Ignoring obsolete FastSchedule=1 option. Please remove from your configuration.", "01-11"),
        ('sacct: error: The option "CgroupAutomount" is defunct, please remove it from cgroup.conf.', "01-11"),
        ("sacct: error: AccountingStorageLoc is not used", "01-11"),
        ("sacct: error: slurm_persist_conn_open_without_init: failed to open persistent connection", "01-10"),
        ("sacct: error: Problem talking to the database: Connection refused", "01-10"),
    ],
)
def test_only_errors_of_the_database_fail_a_pull_that_exits_with_0(site, stderr, reached):
    site.on("01-11", stderr=stderr)
    site.refresh()
    assert site.reached() == reached


def test_a_period_that_is_too_wide_for_the_site_is_halved(site):
    site.on("01-15", record(2, day="2026-01-09"), record(3, day="2026-01-14"), max_days=2)
    assert (site.refresh(), site.reached()) == ([2], "01-15")
    assert site.asked()[:4] == ["01-09 01-15", "01-09 01-12", "01-09 01-10", "01-10 01-12"]


def test_an_export_in_the_wrong_zone_does_not_hold_a_pull_back(site, tmp_path, capsys):
    local = record(5, day="2026-01-10", submit="11:00", start="11:00", end="12:00")
    ingest(site.opened, "slurm", write_export(tmp_path / "local.txt", local), cluster="campus")
    site.on("01-11", record(5, day="2026-01-10"))
    assert site.refresh() == [1]
    assert "Load local.txt again with its right --timezone" in capsys.readouterr().err


def test_a_pull_of_a_later_period_leaves_no_gap_behind(site):
    site.on("01-30", record(3, day="2026-01-29"))
    ingest(site.opened, "slurm", sacct=True, since="2026-01-29")
    site.on("01-30")
    site.refresh()
    assert site.asked()[0] == "01-09 01-16"


def test_another_clusters_jobs_are_not_loaded_under_this_name(site, capsys):
    site.on("01-11", record(7, day="2026-01-10"), cluster="other")
    assert site.refresh() == []
    assert "sacct answers for campus and other" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sacct": True, "timezone": "UTC"}, "makes its own export"),
        ({"sacct": True, "since": "2999-01-01"}, "between 2012 and now"),
        ({"sacct": True, "since": "--help"}, "takes a date"),
        ({"sacct": True, "match": "a"}, "--match needs --prometheus"),
        ({"prometheus": "http://127.0.0.1:1", "cluster": "typo"}, "no jobs of typo"),
        ({"prometheus": "http://me:secret@127.0.0.1:1"}, "no password"),
        ({"prometheus": "localhost:9090"}, "such as http://localhost:9090"),
    ],
)
def test_wrong_usage_is_refused_with_a_cure(site, options, message):
    with pytest.raises(UsageError, match=message):
        ingest(site.opened, "slurm", **options)


def test_a_pull_that_was_never_published_is_taken_up_and_the_next_goes_on_from_it(site):
    before = site.opened.catalog().of("slurm")
    site.opened.forget_loads("slurm")  # as a new build starts
    assert site.opened.catalog().of("slurm") == before and site.opened.has_work()
    site.on("01-11", record(1), record(2))
    site.refresh()
    assert site.asked()[0] == "01-09 01-11" and site.reached() == "01-11"


def test_a_pull_does_not_ask_for_the_time_that_was_removed(site):
    save_removals(site.opened.home, "slurm", "campus", Removals(before=datetime(2026, 1, 8)))
    site.on("01-11", record(1), record(3, day="2026-01-09", User="bo"))
    ingest(site.opened, "slurm", sacct=True, since="2025-12-20")
    assert site.asked() == ["01-08 01-11"]


def test_a_pull_stores_the_schedulers_outputs_only_when_they_change(site, capsys):
    site.install_clients()
    capsys.readouterr()
    assert site.pulled_tables("01-11") == ["config", "shares", "partitions", "qos"]
    later = {"shares": SHARES.replace("777", "999"), "slurm_config": CONFIG.replace("2026", "2027")}
    assert site.pulled_tables("01-12", **later) == []
    assert site.pulled_tables("01-13", shares=SHARES.replace("|10|", "|11|")) == ["shares"]
    assert site.shares() == ["sshare"] and "warning" not in capsys.readouterr().err


def test_clients_that_are_missing_or_fail_give_one_warning(site, capsys):
    site.install_clients()
    (site.folder / "sacctmgr").unlink()
    capsys.readouterr()
    assert site.pulled_tables("01-11", shares="") == ["config", "partitions"]
    (warning,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("warning")]
    assert "sshare failed" in warning and "There is no sacctmgr" in warning
    assert load_pulls(site.opened.home)[0].error is None


@pytest.mark.parametrize("shares", ["", "Account|User|RawShares\n"])
def test_a_site_without_multifactor_priority_needs_no_shares(site, capsys, shares):
    site.install_clients()
    capsys.readouterr()
    basic = CONFIG.replace("multifactor", "basic")
    assert site.pulled_tables("01-11", slurm_config=basic, shares=shares) == ["config", "partitions", "qos"]
    assert "warning" not in capsys.readouterr().err


def test_a_file_of_shares_counts_until_the_next_pull(site, tmp_path):
    site.install_clients()
    site.on("01-11")
    ingest(site.opened, "slurm", sacct=True, **save_outputs(tmp_path / "saved", shares=SHARES))
    assert site.shares() == ["shares.txt"]
    save_outputs(tmp_path / "saved", shares=SHARES.replace("|10|", "|11|"))
    site.pulled_tables("01-12")
    assert site.shares() == ["shares.txt", "shares.txt", "sshare"]
    assert site.pulled_tables("01-13") == []


def test_a_pull_that_turns_hashing_on_hashes_the_shares_and_qos(site):
    site.install_clients()
    site.opened.drop([partition.key for partition in site.opened.catalog().of("slurm")])
    assert len(ingest(site.opened, "slurm", sacct=True, since="2026-01-04", hash_users=True)) == 6
    assert leaks(site.opened.home.lake, ["zelda_q", "secret_lab", "vip_queue"]) == set()
