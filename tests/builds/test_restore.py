"""A home that is restored from a backup is whole, or says what it lacks."""

import json
import re
import shutil
from dataclasses import asdict

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.errors import GputraceError
from gputrace.home.catalog import MANIFEST, Catalog
from gputrace.home.layout import FORMAT_VERSION, Home, write_json
from gputrace.home.pulls import Pull, load_pulls, save_pull
from gputrace.project import shipped_root
from support.homes import build, cli, finish, ingest, marts, rows
from support.nights import export_night, flip, jobs, read_only
from support.sacct import record, write_export

pytestmark = pytest.mark.usefixtures("lean_project", "without_dagster")

PULL = Pull("slurm", "sacct", "ours", "2026-01-01 00:00:00", "2026-01-02 00:00:00", {"slurm_conf": None})


def restored(home, folder):
    """A new home from exactly what the docs say to back up."""
    section = (shipped_root() / "docs" / "recovery.md").read_text().partition("## Backups")[2].partition("\n## ")[0]
    folder.mkdir()
    for name in re.findall(r"^\| `(.+?)` \|", section, re.MULTILINE):
        if (home / name).exists():
            (shutil.copytree if name.endswith("/") else shutil.copy2)(home / name, folder / name)
    return folder


def nights(home):
    return sorted(Catalog.load(Home(home)).of("slurm"), key=lambda partition: partition.facts["revision"])


def chain(home):
    """Make the second night one that stores only what it adds to the first."""
    catalog, (first, second) = Catalog.load(Home(home)), nights(home)
    catalog.partitions[second.key].facts["extends"] = [first.name]
    write_json(home / second.folder / MANIFEST, asdict(catalog.partitions[second.key]))
    catalog.save(Home(home))
    return first, second


def test_the_documented_backup_keeps_removals_pulls_and_hashes(tmp_path):
    home, exports = tmp_path / "home", tmp_path / "exports"
    for number in (1, 2):
        write_export(exports / f"{number}.txt", record(number))
    build(home, "slurm", exports, cluster="ours", hash_users=True)
    save_pull(Home(home), PULL)
    earlier = shutil.copytree(home / "lake" / "slurm", tmp_path / "earlier")
    with Build.open(Home(home), Settings()) as opened:
        opened.drop([nights(home)[1].key])
        finish(opened)
    copy = restored(home, tmp_path / "copy")
    shutil.copytree(earlier, copy / "lake" / "slurm", dirs_exist_ok=True)  # a backup that never deletes
    write_export(exports / "3.txt", record(3))
    build(copy)
    assert jobs(copy) == [1, 3] and load_pulls(Home(copy)) == [PULL]
    assert rows(copy, "select distinct user_id from marts.jobs") == rows(home, "select user_id from marts.jobs")
    assert "warning" not in cli("status", "--home", copy).out


@pytest.mark.parametrize("night", [0, 1])
def test_a_restore_that_lacks_a_night_is_refused_until_that_night_is_given_up(site, tmp_path, night):
    lost, copy = nights(site)[night], restored(site, tmp_path / "copy")
    shutil.rmtree((copy / lost.folder).parent)
    cure = f"gputrace remove slurm --partition {lost.name}"
    assert cure in cli("status", "--home", copy).out
    with pytest.raises(GputraceError, match=cure):
        build(copy)
    assert not (copy / "warehouse.duckdb").exists() and cure in cli("status", "--home", copy).out
    if night:
        cli(*cure.split()[1:], "--yes", "--home", copy)
        assert jobs(copy) == [1] and "warning" not in cli("status", "--home", copy).out


def test_a_lake_without_its_list_still_shows_a_night_that_another_continues(site, tmp_path):
    first, _ = chain(site)
    copy = restored(site, tmp_path / "copy")
    shutil.rmtree((copy / first.folder).parent)
    (copy / "lake" / "contents.json").unlink()
    cure = f"gputrace remove slurm --partition {first.name}"
    assert cure in cli("status", "--home", copy).out
    with pytest.raises(GputraceError, match=cure):
        build(copy)
    assert "are lacking too" in cli(*cure.split()[1:], "--yes", "--home", copy).err
    assert jobs(copy) == [2] and "warning" not in cli("status", "--home", copy).out


def test_nights_are_read_while_an_earlier_one_is_damaged_and_published_when_it_is_removed(site):
    first, _ = chain(site)
    read_only(site, export_night(site, 3))
    flip(site / first.file("sacct"), 100)
    export_night(site, 4)
    assert cli("build", "--home", site, expect=1).err.count("waits until the damage") == 2
    export_night(site, 5).unlink()
    assert jobs(site) == [1, 2]
    assert "are lacking too" in cli("remove", "slurm", "--partition", first.name, "--yes", "--home", site).err
    assert jobs(site) == [2, 3, 4]


def test_a_damaged_list_is_made_again(site):
    before, listed = marts(site), (site / "lake" / "contents.json").read_text()
    (site / "lake" / "contents.json").write_text(listed.replace("ours.sacct", "ours.sacce", 1))
    assert "contents.json is damaged" in cli("status", "--home", site).out
    assert "Nothing to do" in cli("build", "--home", site).err
    assert (site / "lake" / "contents.json").read_text() == listed and marts(site) == before


def test_format_2s_removals_and_pulls_move_into_the_lake(site, tmp_path):
    (site / "lake" / "contents.json").unlink()
    write_json(site / "home.json", {"format_version": 2, "synthetic": False})
    write_json(site / "removed.json", {"slurm": ["ours.sacct-0", nights(site)[0].name]})  # that one was loaded again
    write_json(site / "pulls.json", [asdict(PULL)])
    cli("clean", "--home", site)
    copy = Home(restored(site, tmp_path / "copy"))
    assert Catalog.listed_in_lake(copy).removed == {"slurm": ["ours.sacct-0"]} and load_pulls(copy) == [PULL]
    assert json.loads((site / "home.json").read_text())["format_version"] == FORMAT_VERSION


def test_a_private_lake_is_restored_into_a_private_home(site, tmp_path):
    (site / "lake" / "contents.json").chmod(0o600)
    copy = restored(site, tmp_path / "copy")
    with Build.open(Home(copy), Settings()) as opened:
        assert ingest(opened, "slurm", export_night(copy, 3), cluster="ours")
    assert [(copy / name).stat().st_mode & 0o077 for name in ("home.json", "catalog.json")] == [0, 0]
