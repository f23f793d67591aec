"""Which of the scheduler's outputs count, and what becomes of the names in them."""

import shutil

import pytest

from gputrace.build import load
from gputrace.build.steps import Build
from gputrace.errors import GputraceError, UsageError
from gputrace.home.layout import Home
from support.homes import build, cli, ingest, rows
from support.leaks import leaks
from support.nights import read_only
from support.sacct import COLUMNS, load_all, record, write_export
from support.scheduler import CONFIG, QOS, SHARES, save_outputs

SECRETS = ("zelda_q", "secret_lab", "vip_queue")
JOB = record(1, User="zelda_q", Account="secret_lab", QOS="vip_queue", Cluster="campus")
MORE = SHARES + " arts|||5|0|\n  arts|cy||1|0|1.000000\n"


def export_to(folder):
    return write_export(folder / "sacct.txt", JOB, columns=f"Cluster|QOS|{COLUMNS}")


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr(load, "_check", lambda *arguments: None)
    with Build.open(Home(tmp_path / "home"), load.Settings()) as opened:
        yield opened


@pytest.fixture(scope="module")
def site(built_once):
    """The cluster `ours` has hashed names, and `open` has other shares, in the clear."""

    def make(folder):
        export = export_to(folder / "ours")
        ours = {"cluster": "ours", "hash_users": True, **save_outputs(export.parent)}
        other = write_export(folder / "open.txt", record(2))
        shares = save_outputs(folder / "open", shares="Account|User|RawShares\nroot||\n physics||4\n  physics|ada|1\n")
        load_all(folder / "home", (export.parent, ours), (other, {"cluster": "open", **shares}))

    return built_once("slurm-scheduler", make) / "home"


def test_the_marts_have_each_clusters_own_settings_and_shares(site):
    sql = """
        select cluster, scope, name, setting, value from marts.scheduler_settings
        where name = 'urgent' or setting in ('PriorityFlags', 'PriorityWeightQOS') order by all
    """
    assert rows(site, sql) == [
        ("ours", "cluster", None, "PriorityFlags", None),
        ("ours", "cluster", None, "PriorityWeightQOS", "500"),
        ("ours", "partition", "urgent", "PriorityJobFactor", "1"),
        ("ours", "partition", "urgent", "PriorityTier", "15"),
    ]
    assert rows(site, "from marts.account_shares where cluster = 'open' order by all") == [
        ("slurm", "open", "physics", "ada", "physics", 1, False, None),
        ("slurm", "open", "physics", None, "root", 4, False, None),
        ("slurm", "open", "root", None, None, None, False, None),
    ]


def test_hashed_names_join_with_the_jobs_and_no_name_or_host_is_stored(site):
    sql = """
        select own.virtual_cluster, own.shares, own.uses_parent_shares, faculty.shares, value
        from marts.jobs
        join marts.account_shares as own using (cluster, account, user_id)
        join marts.account_shares as lab on lab.account = own.parent_account and lab.user_id is null
        join marts.account_shares as faculty on faculty.account = lab.parent_account and faculty.user_id is null
        join marts.scheduler_settings on name = qos and setting = 'UsageFactor' order by all
    """
    assert rows(site, sql) == [("gpu", 3, False, 10, "2.500000"), (None, None, True, 10, "2.500000")]
    assert leaks(site, [*SECRETS, "db.example.org"]) == set()


@pytest.mark.usefixtures("without_dagster")
def test_only_the_newest_file_counts_and_removing_it_brings_back_the_one_before(site, tmp_path):
    home, count = shutil.copytree(site, tmp_path / "home"), "select count(*) from marts.account_shares"
    rebuilt = build(home, "slurm", cluster="open", **save_outputs(tmp_path / "later", shares=MORE))
    assert rows(home, count) == [(9 + 11,)]
    assert "account_shares" in rebuilt and not rebuilt.keys() & {"jobs", "job_requests", "hourly_pod_usage"}
    cli("remove", "slurm", "--cluster", "open", "--export", "later/shares.txt", "--yes", "--home", home)
    assert rows(home, count) == [(9 + 3,)]
    assert "Nothing to do" in cli("build", "--home", home).err


@pytest.mark.usefixtures("lean_project", "without_dagster")
def test_an_erased_name_goes_from_the_shares_and_qos_and_does_not_come_back(tmp_path):
    home, own_qos = tmp_path / "home", QOS.replace("vip_queue", "zelda_q")
    export = write_export(tmp_path / "sacct.txt", record(1))
    build(home, "slurm", export, cluster="ours", **save_outputs(tmp_path, shares=SHARES, qos=own_qos))
    cli("remove", "slurm", "--user", "zelda_q", "--yes", "--home", home)
    assert leaks(home, ["zelda_q"]) == set()
    save_outputs(tmp_path, shares=MORE)
    build(home)
    assert leaks(home, ["zelda_q"]) == set()
    sql = """select account, "user" from raw.slurm__shares where parent_account = 'erased1'"""
    assert rows(home, sql) == [("erased1", "erased1")] * 2


@pytest.mark.usefixtures("lean_project")
def test_hashing_replaces_an_unpublished_load_of_clear_shares(tmp_path):
    home, export, options = tmp_path / "home", export_to(tmp_path), save_outputs(tmp_path)
    with Build.open(Home(home), load.Settings()) as opened:
        ingest(opened, "slurm", export, cluster="ours", **options)
    with pytest.raises(UsageError, match=r"in the clear from an unpublished load of .*qos\.txt, .*shares\.txt"):
        read_only(home, export, hash_users=True)
    build(home, "slurm", export, cluster="ours", hash_users=True, **options)
    assert leaks(home, SECRETS) == set()


def test_a_refresh_loads_other_shares_but_not_other_usage(opened, tmp_path, capsys):
    export = export_to(tmp_path / "in")
    ingest(opened, "slurm", export.parent, **save_outputs(export.parent))

    def refreshed(**texts):
        save_outputs(export.parent, **texts)
        loaded = opened.ingest("slurm", opened.plan_refresh("slurm"))
        return [(partition.facts["revision"], partition.tables["shares"].loaded) for partition in loaded]

    assert refreshed(shares=SHARES.replace("777", "999"), slurm_config=CONFIG.replace("2026", "2027")) == []
    assert "Passed over" not in capsys.readouterr().err
    assert refreshed(shares=MORE) == [(6, 11)]
    assert refreshed(shares=SHARES) == [(7, 9)]  # fewer rows, and the same as an earlier version
    assert refreshed(shares=SHARES[:-20]) == [] and "cut short" in capsys.readouterr().err


def test_a_configuration_of_another_cluster_is_refused(opened, tmp_path):
    ingest(opened, "slurm", export_to(tmp_path), cluster="ours")
    ingest(opened, "slurm", write_export(tmp_path / "nameless.txt", record(2)), cluster="lab")

    def load_config(cluster, named):
        options = save_outputs(tmp_path, slurm_config=CONFIG.replace("campus", named))
        return ingest(opened, "slurm", cluster=cluster, **options)

    assert load_config("ours", "Campus") and load_config("lab", "unheard-of")
    with pytest.raises(GputraceError, match="is of the cluster lab, and the exports of ours are of campus"):
        load_config("ours", "lab")
    with pytest.raises(GputraceError, match=r"is of the cluster campus\. Load it with --cluster ours"):
        load_config("lab", "campus")
