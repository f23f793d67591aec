"""`remove --before` and `remove --user`."""

import shutil
from datetime import datetime

import pyarrow.parquet as pq
import pytest

from gputrace.files.checksums import write_checksums
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.home.removals import Removals
from gputrace.ingest.recount import lake_rows
from support.homes import build, cli, rows
from support.leaks import leaks
from support.nights import read_only
from support.prometheus import TEN, dcgm, node, pod, write_reply
from support.sacct import record, waiting, write_export
from support.server import serving
from support.traces import write_files

NAME, DAY_S = "zelda", 86400
HOURS = "select account, sum(gpu_hours), round(sum(idle_gpu_hours), 6) from marts.monthly_usage group by 1 order by 1"


def remove(home, *flags, source="slurm", expect=0):
    return cli("remove", source, "--cluster", "ours", *flags, "--yes", "--home", home, expect=expect)


def stored(home, *columns):
    files = [home / partition.file("sacct") for partition in Catalog.load(Home(home)).of("slurm")]
    return sorted(tuple(row[name] for name in columns) for row in lake_rows(files))


def test_a_name_is_known_again_without_being_kept():
    removals = Removals().with_name(["ada"]).with_name(["ada.byron"]).with_name(["ADA"])
    assert "byron" not in repr(removals) and len(removals.names) == 2
    assert [removals.whole(name) for name in ("Ada", "ada-lab", "ada.byron")] == ["erased1", "ada-lab", "erased2"]
    assert removals.within("ada|jupyter-ada_2 canada adam ada.byron") == "erased1|jupyter-erased1_2 canada adam erased2"


@pytest.mark.usefixtures("lean_project", "without_dagster")
def test_old_records_go_with_their_copies_and_steps_and_no_load_brings_them_back(tmp_path):
    home, folder = tmp_path / "home", tmp_path / "exports"
    write_export(folder / "0.txt", record(1))
    write_export(folder / "1.txt", waiting(2), record(3, "RUNNING", end="Unknown"))
    records = [
        record(2, start="12:00", end="13:00"),
        record("2.0"),
        record(3, end="2026-01-09T00:00:00"),
        record("3.0"),
    ]
    write_export(
        folder / "2.txt", *records, waiting(4), waiting(5), record(5, "CANCELLED"), record(6, day="2026-01-08")
    )
    build(home, "slurm", folder, cluster="ours")
    build(home, "slurm", write_export(tmp_path / "theirs.txt", record(7)), cluster="theirs")
    assert "Removed 6 raw rows" in remove(home, "--before", "2026-01-07").err
    kept = [("3",), ("3",), ("3.0",), ("4",), ("6",), ("7",)]
    assert stored(home, "job_id_raw") == kept and len(list(home.rglob("sacct.parquet"))) == 3
    assert "Nothing to do" in cli("build", "--home", home).err
    with (folder / "2.txt").open("a") as file:
        file.write(write_export(tmp_path / "more.txt", record(8), record(9, day="2026-01-09")).read_text())
    cli("build", "--home", home)
    cli("build", "slurm", "--from", folder, "--cluster", "ours", "--home", home)
    assert stored(home, "job_id_raw") == [*kept, ("9",)]
    cli("status", "--check", "--home", home)


@pytest.mark.usefixtures("lean_project", "without_dagster")
def test_a_job_that_stays_keeps_its_earlier_attempts_and_the_record_that_ends_it(tmp_path):
    def load(name, *records):
        export = write_export(tmp_path / name, *records)
        cli("build", "slurm", "--from", export, "--cluster", "ours", "--max-rejects", 90, "--home", home)

    home, runaway = tmp_path / "home", {"state": "RUNNING", "end": "Unknown", "ElapsedRaw": 9 * DAY_S}
    bad = [record(5, AllocTRES="old?"), record(6, day="2026-01-09", AllocTRES="new?")]
    load("1.txt", record(1, **runaway), record(2, **runaway), record(3, "REQUEUED"), record(4), *bad)
    load(
        "2.txt",
        record(1, end="10:00"),
        record(3, submit="11:00", end="2026-01-09T00:00:00"),
        record(4, day="2026-01-09"),
    )
    remove(home, "--before", "2026-01-07")
    load("3.txt", record(2, end="10:00"), record(7))
    assert stored(home, "job_id_raw", "state") == [
        *((job, state) for job in "12" for state in ("COMPLETED", "RUNNING")),
        ("3", "COMPLETED"),
        ("3", "REQUEUED"),
        ("4", "COMPLETED"),
    ]
    assert rows(home, "select raw_text[1] from audit.rejects") == [("6",)]


def test_neither_a_backup_that_kept_old_folders_nor_a_failed_load_brings_a_name_back(site, tmp_path, without_dagster):
    build(site, "slurm", write_export(tmp_path / "3.txt", record(3, User=NAME)), cluster="ours")
    backup = shutil.copytree(site / "lake", tmp_path / "restored/lake", copy_function=shutil.copy)
    remove(site, "--user", NAME)
    shutil.copytree(site / "lake", backup, dirs_exist_ok=True)
    cli("build", "--home", backup.parent)
    shifted = write_export(tmp_path / "4.txt", record(4, Submit=NAME))
    cli("build", "slurm", "--from", shifted, "--cluster", "ours", "--home", backup.parent, expect=1)
    assert leaks(backup.parent, [NAME]) == set() and ("erased1",) in stored(backup.parent, "user")


@pytest.mark.usefixtures("lean_project", "without_dagster")
def test_a_hashed_name_is_erased_by_its_clear_spelling_also_from_a_load_that_waits(tmp_path):
    home = tmp_path / "home"
    build(home, "slurm", write_export(tmp_path / "1.txt", record(1, User=NAME)), cluster="ours", hash_users=True)
    [(hashed,)] = stored(home, "user")
    read_only(home, write_export(tmp_path / "2.txt", record(2, User=NAME)))
    remove(home, "--user", NAME)
    assert stored(home, "user") == [("erased1",)] * 2 and leaks(home, [NAME, hashed]) == set()


@pytest.mark.usefixtures("lean_project", "without_dagster")
def test_a_name_also_leaves_the_copy_of_a_downloaded_table(tmp_path):
    home, job_map = tmp_path / "home", tmp_path / "map.yml"
    job_map.write_text("clock: relative\njobs: {job_id: id, user_id: owner, started: start, run_s: run}\n")
    with serving({"jobs.csv": f"id,owner,start,run\n1,{NAME},10,60\n".encode()}) as server:
        cli("build", "table", "--from", server.url("jobs.csv"), "--map", job_map, "--cluster", "ours", "--home", home)
    assert Home(home).downloaded_files()
    remove(home, "--user", NAME, source="table")
    assert leaks(home, [NAME]) == set()


@pytest.mark.usefixtures("without_dagster")
def test_a_file_from_before_a_column_was_added_can_be_edited(site):
    for file in site.rglob("sacct.parquet"):
        pq.write_table(pq.ParquetFile(file).read().drop_columns(["qos", "may_be_cut"]), file)
        write_checksums(file.parent)
    remove(site, "--user", "ada")
    assert stored(site, "user") == [("erased1",)] * 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--user", "nobody"), "has no user 'nobody'"),
        (("--user", " "), "takes the name"),
        (("--before", "2999-01-01"), "future"),
        (("--before", "soon"), "takes a date"),
        (("--before", "2026-01-01", "--user", "ada"), "only with --cluster"),
    ],
)
def test_wrong_usage_changes_nothing(site, flags, message):
    before = Catalog.load(Home(site))
    assert message in remove(site, *flags, expect=2).err
    assert Catalog.load(Home(site)) == before and not Home(site).removals_file.exists()


@pytest.mark.parametrize("flags", [("--user", "ada"), ("--before", "2026-02-01")])
def test_nothing_is_erased_without_a_yes(site, flags):
    assert "add --yes" in cli("remove", "slurm", *flags, "--home", site, expect=2).err
    assert stored(site, "user") == [("ada",)] * 2 and not Home(site).removals_file.exists()


@pytest.mark.slow
def test_a_name_leaves_the_whole_home_and_the_hours_stay(tmp_path):
    quoting = "{{ config(severity='warn') }} select user_id as who from {{ ref('jobs') }}"
    home = write_files(tmp_path / "home", {"project/tests/quoting.sql": quoting})
    jobs = [
        record(1, User=NAME),
        record(2, User=NAME, Account=NAME),
        record(3, f"CANCELLED by {NAME}", User=f"{NAME}2"),
    ]
    export = write_export(
        tmp_path / "sacct.txt", *jobs, record(4, User=NAME, Submit="never"), record(5, day="2026-02-02")
    )
    write_export(home / "inbox/night.txt", record(6, User=NAME))
    reply = write_reply(tmp_path / "reply.json", dcgm("gpu01", 0, [0] * 120, hpc_job=1, user=NAME))
    for flags in (["--from", export, "--prometheus", reply, "--max-rejects", 50], ["--from", home / "inbox/night.txt"]):
        cli("build", "slurm", *flags, "--cluster", "ours", "--home", home)
    cli("statement", "--cluster", "ours", "--month", "2026-01", "--close", "--home", home)
    words = [f"{NAME}{sign}" for sign in "'\"|\\ "]  # zelda2 is somebody else
    assert {"sacct.parquet", "series.parquet", "_rejects.parquet", "2026-01.json", "warehouse.duckdb"} <= {
        name for name, _ in leaks(home, words)
    }
    assert leaks(home / "dagster", words)

    remove(home, "--user", NAME)
    assert leaks(home, words) == set()
    assert rows(home, HOURS) == [("erased1", 1, None), ("physics", 4, 1)]
    assert "Adjustments" not in cli("statement", "--cluster", "ours", "--month", "2026-02", "--home", home).out
    assert "warning" not in cli("build", "--home", home).err

    write_export(export, record(7, User=NAME), *jobs)
    cli("build", "--home", home)
    assert leaks(home, words) == set()
    assert rows(home, "select user_id, count(*) from marts.jobs group by all order by all") == [
        ("ada", 1),
        ("erased1", 4),
        ("zelda2", 1),
    ]
    cli("verify", "--home", home)


@pytest.mark.slow
@pytest.mark.usefixtures("without_dagster")
def test_dropping_old_data_leaves_later_bills_and_refunds_nothing(campus):
    def statement(month):
        return cli("statement", "--cluster", "ours", "--month", month, "--home", campus).out

    cli("statement", "--cluster", "ours", "--month", "2026-01", "--close", "--home", campus)
    before = statement("2026-01"), statement("2026-02")
    remove(campus, "--before", "2026-02-01")
    assert (statement("2026-01"), statement("2026-02")) == before
    assert rows(campus, "select job_id from marts.jobs order by all") == [("2",), ("3",), ("4",), ("5",)]
    assert rows(campus, "select min(hour_start) from marts.hourly_cluster_usage where is_covered") == [
        (datetime(2026, 2, 1),)
    ]
    assert not list(campus.rglob("gpu_samples.parquet"))
    assert "with 1 closed month" in remove(campus).err and not list(campus.rglob("2026-01.json"))


@pytest.mark.slow
@pytest.mark.usefixtures("without_dagster")
def test_on_kubernetes_pods_keep_their_readings_under_the_alias_and_old_ones_go(tmp_path):
    def worked(name, user, start, listed_minutes=1):
        labels = [("kube_pod_labels", 1, {"label_user": user})]
        named = {"exported_namespace": "lab", "exported_pod": name, "start": start, "step": 60}
        return [
            *pod(name, "R" * 60 + "S" * listed_minutes, start, start, start + 3600, uid=f"u{start}", extra=labels),
            dcgm("k1", 0, [0] * 60, **named),
        ]

    home, next_day = tmp_path / "home", TEN + DAY_S
    reply = write_reply(
        tmp_path / "reply.json",
        *node("k1", 1800, nvidia_com_gpu=1),
        *worked("old", "ada", TEN),
        *worked("lingers", "ada", next_day - 7200, 200),
        *worked(f"jupyter-{NAME}", NAME, next_day),
        *worked("other", f"{NAME}.b", next_day + 7200),
    )
    options = {"cluster": "ours", "prometheus": str(reply), "user_label": "user"}
    build(home, "kubernetes", **options)
    assert f"the longer name {NAME}.b" in remove(home, "--user", NAME, source="kubernetes").err
    remove(home, "--before", "2026-01-06T10:00", source="kubernetes")
    series = rows(home, "select count(*) from raw.kubernetes__series")
    build(home, "kubernetes", **options)
    assert rows(home, "select count(*) from raw.kubernetes__series") == series
    jobs = "select job_id, user_id, idle_gpu_hours from marts.jobs left join marts.idle_fractions using (job_id)"
    assert rows(home, f"{jobs} order by all") == [("jupyter-erased1", "erased1", 1), ("other", f"{NAME}.b", 1)]
    assert leaks(home, [f"-{NAME}", f'{NAME}"']) == set()
    cli("verify", "--home", home)
