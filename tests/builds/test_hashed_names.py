"""After a build with --hash-users, no clear name of that cluster is anywhere in the home."""

import dagster as dg
import duckdb
import pytest

from gputrace.defs.history import forget_runs
from gputrace.defs.metadata import preview
from gputrace.errors import UsageError
from support.homes import cli, rows
from support.leaks import leaks
from support.nights import export_night, read_only
from support.runs import instance_of
from support.sacct import COLUMNS, record, write_export
from support.traces import write_files

SECRETS = ("zelda_q", "secret_lab", "vip_queue", "by 424242")
# It fails on clear names, and quotes them.
QUOTING = "select user_id as who, account as lab, qos as queue from {{ ref('jobs') }} where length(user_id) != 16"


@pytest.mark.usefixtures("lean_project")
@pytest.mark.slow
def test_hashing_after_a_plain_load_that_failed_leaves_no_name(tmp_path):
    home = write_files(tmp_path / "home", {"project/tests/quoting.sql": QUOTING})
    job = record(1, "CANCELLED by 424242", User="zelda_q", Account="secret_lab", QOS="vip_queue")
    export = write_export(tmp_path / "sacct.txt", job, columns=f"{COLUMNS}|QOS")
    command = ["build", "slurm", "--from", export, "--cluster", "ours", "--home", home]
    cli(*command, expect=1)
    assert {"sacct.parquet", "build.log", "last_build.json"} <= {name for name, _ in leaks(home, SECRETS)}
    assert any("zelda_q" in secret for _, secret in leaks(home / "dagster", SECRETS))
    assert not any("424242" in secret for _, secret in leaks(home / "dagster", SECRETS))
    cli(*command, "--hash-users")
    assert leaks(home, SECRETS) == set() and rows(home, "select length(user_id) from marts.jobs") == [(16,)]
    with instance_of(home) as instance:
        assert len(instance.get_runs()) == 1


@pytest.mark.usefixtures("lean_project")
def test_hashing_is_refused_while_a_plain_load_of_other_bytes_may_be_the_only_copy(tmp_path):
    home = tmp_path / "home"
    plain = read_only(home, export_night(home, 1, User="zelda_q"))
    cure = f"gputrace remove slurm --partition {plain.name}"
    with pytest.raises(UsageError, match=cure):
        read_only(home, export_night(home, 2), hash_users=True)
    assert (home / plain.file("sacct")).exists()
    cli(*cure.split()[1:], "--yes", "--home", home)
    assert (
        read_only(home, export_night(home, 2), hash_users=True).options["hash_users"] and leaks(home, SECRETS) == set()
    )


def test_a_run_that_succeeded_loses_only_its_events_and_only_if_it_names_the_cluster(tmp_path):
    with instance_of(tmp_path) as instance:
        for text in ("ours has zelda_q", "yours has nobody"):
            run = instance.add_run(dg.DagsterRun("build_slurm", status=dg.DagsterRunStatus.SUCCESS))
            instance.report_engine_event(text, run)
        assert leaks(tmp_path, SECRETS) and forget_runs(instance, "slurm", {"ours"}, "this run") == 1
        assert sorted(len(instance.all_logs(run.run_id)) for run in instance.get_runs()) == [0, 1]
        assert leaks(tmp_path, SECRETS) == set()


def test_a_preview_shows_no_person():
    row = "(select 'ann' as user_id, 'lab' as account, 'vip' as qos, 'CANCELLED by 1000' as source_status)"
    (shown,) = preview(duckdb.connect(), row)["preview"].records
    assert shown.data == {"source_status": "CANCELLED"}
