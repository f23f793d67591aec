import json
import shutil
from collections import Counter
from datetime import datetime, timedelta

import duckdb
import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputrace.home.layout import Home
from gputrace.project import project_root
from gputrace.sources import source_names
from gputrace.warehouse.dbt import OUTLINE_LENGTH
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.project import Project
from support.homes import cli, marts, rows

MACROS = jinja2.Template((project_root() / "dbt_project" / "macros" / "expressions.sql").read_text()).module


@pytest.mark.slow
def test_plain_dbt_passes_every_test_and_builds_the_same_rows(demo_home, tmp_path):
    home = shutil.copytree(demo_home, tmp_path / "home")
    published = (home / "warehouse.duckdb").read_bytes()
    cli("dbt", "build", "--home", home)
    results = json.loads((home / ".dbt" / "target" / "run_results.json").read_text())["results"]
    assert {result["status"] for result in results} == {"success", "pass"}
    assert sum(result["unique_id"].startswith("unit_test") for result in results) == 14
    assert marts(home / ".dbt", ("marts", "audit")) == marts(demo_home, ("marts", "audit"))
    assert (home / "warehouse.duckdb").read_bytes() == published


@pytest.mark.slow
def test_a_mart_that_no_source_fills_has_the_columns_that_dbt_gives_it(tiny_home, demo_home):
    columns = (
        "select table_name, column_index, column_name, data_type from duckdb_columns() where schema_name = 'marts'"
    )
    assert rows(tiny_home, "from marts.job_requests union all by name from marts.replay_summary") == []
    assert set(rows(tiny_home, columns)) < set(rows(demo_home, columns))


def test_only_stock_materializations_are_used(tmp_path):
    graph = load_graph(Project(Home(tmp_path)))
    used = {node.config["materialized"] for node in graph.values() if node.sql}
    assert used == {"view", "table", "incremental", "ephemeral", "test"}
    assert not [path for path in project_root().glob("dbt_project/macros/*") if "materialization " in path.read_text()]


def test_edited_sql_is_parsed_from_the_original_and_an_edited_macro_is_not(own_project, tmp_path):
    def edited(name):
        path = own_project / name
        path.write_text(path.read_text() + "\n{# edited #}")
        return Project(Home(tmp_path / "home"))

    original = Project(Home(tmp_path / "home"))
    before, outline = load_graph(original), original.folder.name[:OUTLINE_LENGTH]
    project = edited("models/marts/jobs.sql")
    after = load_graph(project)
    assert project.folder != original.folder and project.folder.name.startswith(outline)
    assert list(after) == list(before) and [n.name for n in after.values() if n != before[n.id]] == ["jobs"]
    assert not edited("dbt_project/macros/expressions.sql").folder.name.startswith(outline)


@given(st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1)), st.integers(1, 400), st.booleans())
def test_hour_splitting_agrees_with_counting_minutes(start, minutes, on_the_hour):
    start = start.replace(minute=0 if on_the_hour else start.minute, second=0, microsecond=0)
    expected = Counter((start + timedelta(minutes=n)).replace(minute=0) for n in range(minutes))
    sql = f"""select {MACROS.hour_start("trace_hour")}, 60 * {MACROS.hours_within("a", "b")}
              from (select a, b, {MACROS.each_hour("a", "b")} as trace_hour from (select ? as a, ? as b))"""
    assert dict(duckdb.execute(sql, [start, start + timedelta(minutes=minutes)]).fetchall()) == pytest.approx(expected)


def test_duration_buckets_include_their_lower_edge():
    sql = f"select {MACROS.duration_bucket('s')} from unnest([59.9, 60, 600, 3600, 21600, 86400]) as edges (s)"
    buckets = [bucket for (bucket,) in duckdb.execute(sql).fetchall()]
    assert buckets == ["<1 min", "1-10 min", "10-60 min", "1-6 h", "6-24 h", ">24 h"]


def test_marts_and_audit_are_described_tables(demo_home):
    where = "where schema_name in ('marts', 'audit')"
    assert rows(demo_home, f"select view_name from duckdb_views() {where}") == []
    assert rows(demo_home, f"select column_name from duckdb_columns() {where} and coalesce(comment, '') = ''") == []
    assert rows(demo_home, f"select distinct comment[:9] from duckdb_tables() {where}") == [("SYNTHETIC",)]


def test_every_source_is_checked_at_every_stage_and_accounts_for_its_rows(demo_home):
    checked = rows(demo_home, "select source, stage from audit.check_results where engine = 'great_expectations'")
    assert set(checked) == {(source, stage) for source in source_names() for stage in ("raw", "staging", "marts")}
    assert rows(demo_home, "from audit.loads where rows_read != rows_loaded + rows_summarised + rows_rejected") == []
    assert rows(demo_home, "select sum(rows_rejected) from audit.loads") == rows(
        demo_home, "select count(*) from audit.rejects"
    )


def test_the_recount_agrees_on_generated_data(demo_home):
    assert "120 of 120" in cli("verify", "--jobs", 120, "--home", demo_home).out


def test_shared_models_name_no_source(tmp_path):
    shared = [node for node in load_graph(Project(Home(tmp_path))).values() if node.owner is None and node.sql]
    assert shared
    # The source `table` has the name of an SQL word.
    names = [*(name for name in source_names() if name != "table"), "table__", "source = 'table'", "source('table'"]
    assert [(node.name, name) for node in shared for name in names if name in node.sql.lower()] == []
