"""The lake may be the only copy of a user's data. Here its origins are gone unless a test says otherwise."""

import random
import shutil

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.checks import gx
from gputrace.errors import GputraceError
from gputrace.files.checksums import find_damage
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from support.homes import build, cli, ingest, marts, rows
from support.nights import SLURM_JOBS, flip
from support.sacct import record, write_export
from support.traces import helios_folder, write_files


def export_files(home):
    partitions = sorted(Catalog.load(Home(home)).of("slurm"), key=lambda partition: partition.origin)
    return [home / partition.file("sacct") for partition in partitions]


@pytest.mark.parametrize("accident", ["lost", "empty", "older", "older with its warehouse", "lost with its warehouse"])
def test_the_catalogue_is_made_again_from_the_lake(site, two_exports, accident):
    before, files = marts(site), export_files(site)
    for name in ["catalog.json", *["warehouse.duckdb"] * accident.endswith("warehouse")]:
        (site / name).unlink()
        if accident == "empty":
            (site / name).touch()
        elif accident.startswith("older"):
            shutil.copy(two_exports / name, site / name)
    assert "warning: catalog.json" in cli("status", "--home", site).out
    assert "made again from the lake" in cli("clean", "--home", site).err
    assert all(file.exists() for file in files)
    build(site)
    assert marts(site) == before and rows(site, SLURM_JOBS) == [("1",), ("2",)]
    assert "warning" not in cli("status", "--home", site).out


def test_data_that_only_the_warehouse_has_is_not_built_over(site):
    shutil.rmtree(export_files(site)[1].parent)
    for name in ("catalog.json", "lake/contents.json"):
        (site / name).unlink()
    assert "holds data that is not in the lake" in cli("build", "--home", site, expect=1).err
    assert rows(site, SLURM_JOBS) == [("1",), ("2",)]


def test_clean_keeps_a_users_unpublished_load_and_deletes_a_public_one(site, tmp_path):
    with Build.open(Home(site), Settings()) as opened:
        (own,) = ingest(opened, "slurm", write_export(tmp_path / "third.txt", record(3)), cluster="ours")
        (public,) = ingest(opened, "helios", helios_folder(tmp_path / "helios"))
    assert "is not published" in cli("clean", "--home", site).err
    assert [(site / partition.folder).exists() for partition in (own, public)] == [True, False]


def test_every_flipped_bit_is_noticed(site):
    file, dice = export_files(site)[0], random.Random(0)
    for _ in range(200):
        place = dice.randrange(file.stat().st_size), dice.randrange(8)
        flip(file, *place)
        assert [
            damage.path for damage in find_damage(Home(site), Catalog.load(Home(site)).of("slurm"), reread=True)
        ] == [file]
        flip(file, *place)
    assert find_damage(Home(site), Catalog.load(Home(site)).of("slurm"), reread=True) == []


def test_a_damaged_or_missing_file_is_loaded_again_from_its_origin(home):
    before = marts(home)
    (log,), (readings,) = home.glob("lake/helios/*/*/cluster_log.parquet"), home.glob("lake/*/*/*/cluster_gpu_util.*")
    flip(log, 100)
    readings.unlink()
    build(home)
    assert marts(home) == before
    assert "1 of 1" in cli("verify", "--home", home).out


@pytest.mark.usefixtures("without_dagster")
def test_damage_that_cannot_be_mended_is_named_spares_other_sources_and_can_be_dropped(site, tmp_path):
    file = export_files(site)[0]
    flip(file, 100)
    cure = f"gputrace remove slurm --partition {file.parent.parent.name}"
    for said in (
        cli("build", "--home", site, expect=1).err,
        cli("status", "--home", site).out,
        cli("verify", "--home", site, expect=1).err,
    ):
        assert f"{file} is damaged" in said and cure in said
    with pytest.raises(GputraceError, match="is damaged"):
        build(site, "slurm", write_export(tmp_path / "third.txt", record(3)), cluster="ours")
    build(site, "helios", helios_folder(tmp_path / "helios"))
    assert rows(site, "select source, count(*) from marts.jobs group by 1 order by 1") == [("helios", 3), ("slurm", 2)]
    cli(*cure.split()[1:], "--yes", "--home", site)
    assert rows(site, SLURM_JOBS) == [("2",), ("3",)]


@pytest.mark.parametrize("text", ["", "{", "[]"])
def test_files_that_only_save_work_are_disposable(site, text):
    write_files(site, dict.fromkeys(["hashes.json", "last_build.json"], text))
    cli("status", "--home", site)
    assert "Nothing to do" in cli("build", "--home", site).err


@pytest.mark.parametrize("place", ["header", "tables"])
def test_a_corrupt_warehouse_is_called_corrupt_and_a_build_repairs_it(site, place):
    before, size = marts(site), (site / "warehouse.duckdb").stat().st_size
    with (site / "warehouse.duckdb").open("r+b") as file:
        for offset in [4200, 8300] if place == "header" else range(13_000, size, 2**18):
            file.seek(offset)
            file.write(b"garbage")
    said = cli("query", "from marts.jobs", "--home", site, expect=1).err
    assert "is corrupt" in said and "Close the program" not in said
    build(site)
    assert marts(site) == before


def test_a_new_raw_column_is_null_in_old_files_and_the_recheck_stays_within_memory(lean_home, own_project, monkeypatch):
    shutil.rmtree(lean_home / "input")
    declared = own_project / "models" / "staging" / "helios" / "_helios__sources.yml"
    new = "          - {name: qos, data_type: varchar, description: New., config: {meta: {optional: true}}}\n"
    declared.write_text(declared.read_text().replace("          - name: vc\n", f"{new}          - name: vc\n"))
    entry = "cluster_log:\n  - {name: mine, expect: column_values_to_be_null, column: qos, severity: fail}\n"
    write_files(lean_home / "project", {"expectations/raw/helios.yml": entry})
    limits, run_suite = set(), gx.run_suite

    def watched(connection, *arguments, **keywords):
        limits.add(connection.execute("select current_setting('memory_limit')").fetchone()[0])
        return run_suite(connection, *arguments, **keywords)

    monkeypatch.setattr(gx, "run_suite", watched)
    cli("build", "--memory", "1GB", "--home", lean_home)
    assert limits == {"267.0 MiB"}
    checks = "select check_name, status from audit.check_results where stage = 'raw' and table_name = 'cluster_log'"
    assert {("mine", "pass"), ("expect_table_schema_to_match", "pass")} <= set(rows(lean_home, checks))
    assert rows(lean_home, "select distinct qos from raw.helios__cluster_log") == [(None,)]
