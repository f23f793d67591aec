"""A user's own dbt files and suites, in <home>/project/ or in a copy of the shipped project."""

import re
import shutil

import dagster as dg
import pytest

from gputrace.defs.definitions import definitions_for
from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.project import Project
from support.homes import build, cli, rows
from support.traces import HELIOS_LOG, helios_folder, write_files

FILES = {
    "dbt_project.yml": "name: site\nvars: {price: 2}\n",
    "seeds/teams.csv": "user_id,team\nann,red\nbob,blue\neve,green\n",
    "macros/hours.sql": "{% macro hours() %} sum(gpu_seconds) / 3600 {% endmacro %}",
    "models/team costs/costs.sql": """{{ config(materialized='table', schema='site') }}
        select team, {{ hours() }} * {{ var('price') }} as cost
        from {{ ref('jobs') }} join {{ ref('teams') }} using (user_id) group by team""",
    "models/seen.sql": """{{ config(materialized='incremental', unique_key='user_id') }}
        select distinct user_id from {{ ref('jobs') }}""",
    "models/fleet.sql": "select count(*) as hours from {{ ref('alibaba_fleet_hours') }}",
    "models/sources.yml": """sources:
        - name: lake
          schema: raw
          tables: [{name: helios__cluster_log, columns: [{name: job_id, data_tests: [not_null]}]}]""",
    "tests/few_gpus.sql": """{{ config(severity='warn') }}
        select job_id, gpus from {{ ref('jobs') }} join {{ ref('teams') }} using (user_id) where gpus > 1""",
    "expectations/marts/site.yml": "jobs:\n  - {name: mine, expect: column_values_to_not_be_null, column: job_id}\n",
}


@pytest.mark.slow
def test_own_models_seeds_tests_and_suites_follow_the_data_and_their_own_edits(home, tmp_path):
    write_files(home / "project", FILES)
    assert build(home).keys() >= {"teams", "costs", "seen", "fleet"}
    assert dict(rows(home, "select team, round(cost, 2) from site.costs")) == {"red": 5.33, "blue": 4}
    assert rows(home, "from main.fleet") == [(0,)]
    results = {name: rest for name, *rest in rows(home, "select check_name, status, query from audit.check_results")}
    assert results["mine"][0] == results["source_not_null_lake_helios__cluster_log_job_id"][0] == "pass"
    assert results["few_gpus"][0] == "warn" and rows(home, results["few_gpus"][1]) == [("1", 2)]
    assert rows(
        home, "select count(*) from audit.check_results where table_name = 'jobs' and check_name like '%in_set%'"
    ) == [(2,)]
    definitions = definitions_for(Home(home))
    dg.Definitions.validate_loadable(definitions)
    on_a_source = dg.AssetCheckKey(
        dg.AssetKey(["views", "site", "lake", "helios__cluster_log"]), "source_not_null_lake_helios__cluster_log_job_id"
    )
    chosen = {on_a_source, dg.AssetCheckKey(dg.AssetKey(["marts", "jobs"]), "few_gpus")}
    job = definitions.resolve_job_def("refresh").get_subset(asset_selection=set(), asset_check_selection=chosen)
    shown = {check.check_name: check.passed for check in job.execute_in_process().get_asset_check_evaluations()}
    assert shown == {on_a_source.name: True, "few_gpus": False}

    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    build(home)
    assert {user for (user,) in rows(home, "from main.seen")} == {"ann", "bob", "eve", "007"}

    edits = {
        "dbt_project.yml": FILES["dbt_project.yml"].replace("2", "3"),
        "models/fleet.sql": "{{ config(materialized='table') }} select 1 as hours",
    }
    write_files(home / "project", edits)
    assert build(home).keys() == {"costs", "fleet"}
    assert dict(rows(home, "select team, round(cost, 2) from site.costs")) == {"green": 8, "blue": 6}
    assert rows(home, "select table_type from information_schema.tables where table_name = 'fleet'") == [
        ("BASE TABLE",)
    ]

    cli("remove", "philly", "--home", home)
    assert {user for (user,) in rows(home, "from main.seen")} == {"bob", "eve"}
    shutil.rmtree(home / "project")
    build(home)
    assert rows(home, "from information_schema.tables where table_schema in ('main', 'site')") == []
    assert rows(home, "from audit.check_results where check_name in ('mine', 'few_gpus')") == []


@pytest.mark.usefixtures("lean_project", "without_dagster")
def test_a_model_that_may_not_be_refreshed_keeps_its_rows_when_it_is_edited(tmp_path):
    home = tmp_path / "home"
    build(home, "helios", helios_folder(tmp_path / "helios"))
    for number in (1, 2):
        query = f"select distinct {number} as edit from {{{{ ref('jobs') }}}}"
        models = {
            "kept.sql": "{{ config(materialized='incremental', full_refresh=false) }}" + query,
            "plain.sql": "{{ config(materialized='incremental') }}" + query,
        }
        write_files(home / "project" / "models", models)
        build(home)
    assert rows(home, "from main.kept order by edit") == [(1,), (2,)] and rows(home, "from main.plain") == [(2,)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("marts/a.yml", "jbos:\n  - {expect: table_row_count_to_equal, value: 1}", "jbos.*Did you mean jobs"),
        ("raw/a.yaml", "cluster_lg: []", "Did you mean cluster_log"),
        ("raw/philly.yml", "cluster_gpu_number: []", "no such table"),
        ("mart/a.yml", "jobs: []", "would never run"),
        ("marts/a.yml", "jobs:\n  - {expect: x, severity: severe}", "severity is 'severe'"),
        ("marts/a.yml", "jobs:\n  - {column: x}", "has no `expect`"),
        ("marts/a.yml", "- jobs", "must map each table"),
    ],
)
def test_a_suite_that_could_not_do_what_it_says_is_refused(tmp_path, name, text, message):
    write_files(tmp_path / "project" / "expectations", {name: text})
    with pytest.raises(GputraceError, match=message):
        load_graph(Project(Home(tmp_path)))


def test_suites_for_one_table_add_up(tmp_path):
    shipped = Project(Home(tmp_path)).suites
    entry = "  - {expect: column_values_to_not_be_null, column: job_id}\n"
    files = {"marts/a.yml": f"jobs:\n{entry}jobs:\n{entry}", "raw/b.yml": f"cluster_log:\n{entry}"}
    write_files(tmp_path / "project" / "expectations", files)
    both = Project(Home(tmp_path)).suites
    assert both.models["jobs"][:-2] == shipped.models["jobs"] != []
    assert both.raw["helios"]["cluster_log"][:-1] == shipped.raw["helios"]["cluster_log"] != []


def test_a_copy_of_an_earlier_releases_project_is_refused(home, own_project):
    settings, before = own_project / "dbt_project" / "dbt_project.yml", (home / "warehouse.duckdb").read_bytes()
    settings.write_text(re.sub(r"(?m)^version: .*", 'version: "1.0.0"', settings.read_text()))
    error = cli("build", "--home", home, expect=1).err
    assert "a copy of another release's project" in error and "Traceback" not in error
    assert (home / "warehouse.duckdb").read_bytes() == before
