"""A folder that is not a home is left alone, unless a build can make a home of it without harm."""

import shutil

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from gputrace.home.ownership import is_home
from support.homes import cli, ingest
from support.nights import contents
from support.traces import helios_folder, write_files

THEIRS = (
    *(".dbt/profiles.yml", ".work/notes.txt", "reports/q1.html", "logs/build.log", "pending/invoice.json"),
    *("lake/photo.jpg", "dagster/dagster.yaml", "warehouse.duckdb", "catalog.json", "home.json", "hashes.json"),
    *(".lock", f"downloads/{'0a' * 16}.iso"),
)


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["clean"], 2),
        (["remove", "slurm", "--yes"], 2),
        (["remove", "slurm", "--pulls"], 2),
        (["build"], 2),
        (["build", "helios", "--from", "absent.zip"], 2),
        (["demo"], 2),
        (["ui"], 2),
        (["status"], 1),
        (["verify"], 1),
        (["report"], 1),
        (["query", "select 1"], 1),
        (["export", "csv", "--out", "out"], 1),
        (["cite"], 1),
    ],
)
def test_no_command_touches_somebody_elses_files(tmp_path, monkeypatch, args, status):
    monkeypatch.chdir(tmp_path)
    folder = write_files(tmp_path / "theirs", dict.fromkeys(THEIRS, '{"mine": 1}'))
    before = contents(folder)
    assert cli(*args, "--home", folder, expect=status).err.startswith("error: ")
    assert contents(folder) == before


@pytest.mark.parametrize("name", THEIRS)
def test_a_build_refuses_a_folder_that_uses_any_of_a_homes_names(tmp_path, name):
    folder = write_files(tmp_path / "theirs", {name: "mine"})
    before = contents(folder)
    said = cli("build", "helios", "--from", helios_folder(tmp_path / "in"), "--home", folder, expect=2).err
    assert f"has its own {name.partition('/')[0]}" in said and contents(folder) == before


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["build", "helios", "--from", "absent.zip"], 1),
        (["build", "slurm", "--from", "theirs/notes.txt", "--cluster", "a", "--timezone", "Mars"], 2),
        (["status"], 0),
        (["clean"], 2),
    ],
)
@pytest.mark.parametrize("name", ["theirs", "absent/home"])
def test_a_command_that_reads_nothing_makes_no_home(tmp_path, monkeypatch, args, status, name):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "theirs", {"notes.txt": "mine"})
    before = contents(tmp_path)
    cli(*args, "--home", name, expect=status)
    assert contents(tmp_path) == before


def test_a_warehouse_that_was_copied_alone_is_only_read(tiny_home, tmp_path):
    folder = write_files(tmp_path / "theirs", {".dbt/profiles.yml": "mine"})
    shutil.copy(tiny_home / "warehouse.duckdb", folder)
    before = contents(folder)
    assert "cluster_log" in cli("status", "--home", folder).out
    assert cli("query", "select count(*) from marts.jobs", "--home", folder).out.split()[-1] == "6"
    assert "temporary folder" in cli("dbt", "debug", "--config-dir", "--home", folder).err
    assert contents(folder) == before


def test_a_folder_with_a_project_an_inbox_and_a_demo_becomes_a_home(tmp_path):
    files = {"project/README.md": "mine", "inbox/a.txt": "mine", "demo/home.json": "{}", "downloads/thesis.pdf": "mine"}
    folder = write_files(tmp_path / "data", files)
    (folder / "logs").mkdir()
    before = contents(folder)
    with Build.open(Home(folder), Settings()) as opened:
        assert ingest(opened, "helios", helios_folder(tmp_path / "in"))
    assert is_home(Home(folder)) and before.items() <= contents(folder).items()


def test_clean_spares_dbt_profiles_that_are_later_put_into_a_home(home):
    write_files(home / ".dbt", {"profiles.yml": "mine", "warehouse.duckdb": "a copy", "target/manifest.json": "{}"})
    cli("clean", "--home", home)
    assert [path.name for path in (home / ".dbt").iterdir()] == ["profiles.yml"]
