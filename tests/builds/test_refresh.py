"""What is rebuilt, and what is kept."""

import shutil
from dataclasses import replace

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.archive_source import Pin
from gputrace.sources import get_source
from support.homes import build, cli, ingest, marts, rows
from support.traces import HELIOS_LOG, helios_folder, write_files


def test_a_moved_home_has_nothing_to_do_and_records_no_run(home, tmp_path):
    assert "Nothing to do" in cli("build", "--home", home).err
    assert "Nothing to do" in cli("build", "helios", "--from", helios_folder(tmp_path / "copy"), "--home", home).err
    assert not (home / "dagster").exists()
    assert rows(home, "select count(*) from staging.stg_helios__cluster_log") == [(3,)]


@pytest.mark.slow
def test_a_new_input_replaces_the_old_and_equals_a_full_rebuild(home):
    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    assert {source for slices in build(home).values() for source, _ in slices} == {"helios", "all"}  # a view
    assert rows(home, "select distinct user_id from marts.jobs order by 1") == [("007",), ("bob",), ("eve",)]
    assert len(list(home.glob("lake/helios/*/*"))) == 1
    checks = "select stage, source, table_name, check_name, status from audit.check_results order by all"
    incremental = marts(home), rows(home, checks)
    shutil.rmtree(home / "input")
    build(home, settings=Settings(full_refresh=True))
    assert (marts(home), rows(home, checks)) == incremental


def test_a_changed_model_or_suite_reruns_only_what_depends_on_it(home, own_project):
    with (own_project / "expectations" / "marts" / "helios.yml").open("a") as suite:
        suite.write("  - {name: mine, expect: table_row_count_to_equal, value: 0, severity: warn}\n")
    model = own_project / "models" / "intermediate" / "philly" / "int_philly__capacity.sql"
    model.write_text(model.read_text().replace("'philly' as source", "lower('Philly') as source"))
    assert build(home).keys() == {"int_philly__capacity", "hourly_cluster_usage", "node_demand", "trace_summary"}
    assert rows(home, "select status from audit.check_results where check_name = 'mine'") == [("warn",)]
    capacity = "select source, sum(capacity_gpu_hours) from marts.hourly_cluster_usage group by source"
    assert dict(rows(home, capacity)) == {"philly": 8, "helios": 384}


def test_a_vanished_or_shrunken_origin_is_a_warning(home):
    shutil.rmtree(home / "input" / "helios")
    (home / "input" / "philly" / "cluster_gpu_util").unlink()
    said = cli("build", "--home", home).err
    assert said.count("keeping the lake's copy") == 2 and "Nothing to do" in said


def test_a_changed_reader_never_starts_a_download(home, monkeypatch):
    catalog = Catalog.load(Home(home))
    catalog.partitions["helios", "all"].origin = None
    catalog.save(Home(home))
    monkeypatch.setattr(get_source("helios"), "pins", (Pin("nowhere", 1, "0"),))
    monkeypatch.setattr(get_source("helios"), "reader_version", 99)
    said = cli("build", "--home", home).err
    assert "the reader has changed" in said and "Nothing to do" in said


@pytest.mark.slow
def test_a_failed_input_does_not_poison_later_builds(home, tmp_path):
    before = marts(home)
    with pytest.raises(GputraceError, match="rejected"):
        build(home, "helios", helios_folder(tmp_path / "bad", HELIOS_LOG + "garbage\n"))
    (home / "input" / "philly" / "cluster_mem_util").unlink()
    build(home, "philly", home / "input" / "philly")
    assert marts(home)["jobs"] == before["jobs"]
    assert rows(home, "select table_name from audit.coverage where status = 'missing'") == [("cluster_mem_util",)]


@pytest.mark.usefixtures("without_dagster")
def test_remove_and_clean(home):
    write_files(home / "downloads", {"0a" * 10 + ".part": "x" * 2000, "thesis.pdf": "not ours"})
    assert "downloads 2.0 kB" in cli("status", "--home", home).out
    assert "2.0 kB" in cli("clean", "--home", home).err
    cli("remove", "philly", "--home", home)
    tables = rows(home, "select schema_name || '.' || table_name from duckdb_tables()")
    assert {source for (table,) in tables for (source,) in rows(home, f"select source from {table}")} == {
        "helios",
        "all",
        "",
    }
    assert b"6214e9" not in (home / "warehouse.duckdb").read_bytes()
    assert not (home / "lake" / "philly").exists()
    assert [path.name for path in (home / "downloads").iterdir()] == ["thesis.pdf"]
    assert rows(home, "select count(*) from marts.jobs") == [(3,)]
    assert rows(home, "select count(*) from raw.helios__cluster_log") == [(3,)]
    assert rows(home, "from duckdb_columns() where schema_name = 'marts' and comment is null") == []


def test_a_changed_reader_accepts_the_rejects_that_the_first_load_did(tmp_path, monkeypatch):
    origin = helios_folder(tmp_path / "in", HELIOS_LOG + "garbage\n")
    with Build.open(Home(tmp_path / "home"), Settings(max_rejects_pct=30)) as opened:
        ingest(opened, "helios", origin)
        strict = replace(opened, settings=Settings())
        monkeypatch.setattr(get_source("helios"), "reader_version", 99)
        assert [partition.rejected_pct for partition in strict.ingest("helios", strict.plan_refresh("helios"))] == [25]


@pytest.mark.parametrize(
    ("old", "new", "is_read_again"),
    [("description: ", "description: Reworded. ", False), ("data_type: bigint", "data_type: double", True)],
)
def test_only_a_change_to_the_parsed_columns_changes_the_reader(own_project, monkeypatch, old, new, is_read_again):
    declared = own_project / "models" / "staging" / "helios" / "_helios__sources.yml"
    declared.write_text(declared.read_text().replace(old, new))
    edited = get_source("helios").reader
    monkeypatch.delenv("GPUTRACE_PROJECT")
    assert (edited != get_source("helios").reader) == is_read_again
