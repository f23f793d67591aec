"""The definitions, run in this process."""

import importlib
import logging
import tomllib
from datetime import timedelta
from graphlib import TopologicalSorter

import dagster as dg
import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.defs.definitions import definitions_for
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.project import project_root
from gputrace.sources.alibaba.sample import write_days
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.planner import RECOUNT
from gputrace.warehouse.project import Project
from support.homes import cli, rows
from support.runs import checks, config, failure, instance_of, materialized, run, schedule_tick
from support.traces import HELIOS_LOG, helios_folder, write_files

pytestmark = pytest.mark.usefixtures("quick_report")

LOG = dg.AssetKey(["raw", "helios", "cluster_log"])
PODS = dg.AssetKey(["raw", "alibaba", "pod_hourly"])


@pytest.fixture(scope="module")
def definitions(tmp_path_factory):
    empty = tmp_path_factory.mktemp("definitions") / "empty"
    found = definitions_for(Home(empty))
    dg.Definitions.validate_loadable(found)
    assert not empty.exists()
    return found


def test_dagster_dev_finds_the_definitions_in_the_checkout():
    settings = tomllib.loads((project_root() / "pyproject.toml").read_text())["tool"]["dagster"]
    assert importlib.import_module(settings["module_name"]).definitions().resolve_job_def("refresh")


def test_every_asset_is_described_and_groups_flow_one_way(definitions):
    specs = {spec.key: spec for spec in definitions.resolve_all_asset_specs()}
    assert all(spec.description for spec in specs.values())
    groups = TopologicalSorter()
    for spec in specs.values():
        groups.add(spec.group_name, *{specs[dep.asset_key].group_name for dep in spec.deps} - {spec.group_name})
    assert list(groups.static_order())[-1] == "published"


def test_each_dbt_test_is_a_check_and_those_that_stop_a_build_are_blocking(definitions, tmp_path):
    graph = load_graph(Project(Home(tmp_path)))
    specs = definitions.resolve_assets_def(dg.AssetKey(["marts", "jobs"])).check_specs
    blocking = {(spec.asset_key.path[-1], spec.name): spec.blocking for spec in specs}
    assert (
        sum(name not in ("great_expectations", RECOUNT) for _, name in blocking)
        == sum(node.kind == "test" for node in graph.values())
        > 50
    )
    assert blocking["jobs", "span_gpu_time_is_in_the_jobs"] and blocking["jobs", "great_expectations"]
    assert blocking["idle_fractions", RECOUNT]
    assert not blocking["int_slurm__gpu_logs", "great_expectations"]


@pytest.mark.parametrize("source", ["helios", "alibaba"])
def test_a_first_load_has_a_config_to_fill_in_and_no_upstream_to_warn_of(definitions, source):
    job, graph = definitions.resolve_job_def(f"build_{source}"), definitions.resolve_asset_graph()
    defaults = dg.validate_run_config(job)["ops"][f"ingest_{source}"]["config"]
    assert defaults["origin"] == "" and defaults["allow_large_download"] is False
    selected = job.asset_layer.executable_asset_keys
    upstream = {parent for key in selected for parent in graph.get(key).parent_keys} - selected
    assert upstream and not [key for key in upstream if graph.get(key).is_materializable]


@pytest.mark.slow
def test_a_refresh_materializes_only_what_exists_and_remove_takes_it_back(home, caplog):
    logging.getLogger("gputrace").addHandler(caplog.handler)
    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    with instance_of(home) as instance:
        result = run(home, instance, "refresh")
        assert result.success
        tables, results = materialized(instance, result.run_id), checks(instance, result.run_id)
        assert not [name for name in [*tables, *map(str, results)] if "alibaba" in name or "slurm" in name]
        assert {"raw/philly/cluster_job_log", "marts/philly_machines", "warehouse", "report"} <= tables.keys()
        jobs = tables["marts/jobs"]
        assert (jobs["state"], jobs["slices"], jobs["dagster/row_count"]) == ("rebuilt", "helios", 6)
        assert jobs["Execution Duration"] > 0 and "int_helios__jobs" in jobs["sql"]
        assert tables["marts/philly_machines"]["state"] == "up to date"
        assert "earlier build" in results["marts/philly_machines", "philly_machines_has_its_grain"].description
        assert results["marts/idle_fractions", RECOUNT].passed

        # A model's event does not wait for dbt to finish.
        logs = instance.all_logs(result.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION)
        reported = next(e.timestamp for e in logs if e.asset_materialization.asset_key.path[-1] == "job_spans")
        finished = next(record.created for record in caplog.records if "dbt: Finished running" in record.getMessage())
        assert reported < finished

        warning = results["intermediate/int_helios__repeated_ids", "great_expectations"]
        assert not warning.passed and warning.severity == dg.AssetCheckSeverity.WARN
        assert "2 rows share their job id with another job, such as job_id 1, cluster Venus" in warning.description
        query = warning.metadata["query that lists the rows"].value.split("```")[1].removeprefix("sql")
        assert sorted(rows(home, query)) == [("1", "Venus", 2), ("1", "Venus", 3)]

        cli("remove", "philly", "--home", home)
        assert instance.get_latest_materialization_event(dg.AssetKey(["marts", "philly_machines"])) is None
        assert not [name for name in materialized(instance, instance.get_runs()[0].run_id) if "philly" in name]
        assert instance.get_latest_materialization_event(LOG)


def test_one_raw_asset_publishes_and_a_new_origin_is_saved_even_for_unchanged_data(lean_home, tmp_path):
    with instance_of(lean_home) as instance:
        origin = helios_folder(tmp_path / "moved")
        assert run(
            lean_home, instance, run_config=config("ingest_helios", origin=str(origin)), asset_selection=[LOG]
        ).success
        assert Catalog.load(Home(lean_home)).partitions["helios", "all"].origin == str(origin)

        helios_folder(origin, HELIOS_LOG + "garbage\n")
        failed = run(lean_home, instance, asset_selection=[LOG])
        assert "line 5" in failure(failed)
        ((name, check),) = checks(instance, failed.run_id).items()
        assert name == ("raw/helios/cluster_log", "great_expectations") and not check.passed and check.blocking
        assert "Set `origin`" in failure(run(lean_home, instance, "build_slurm"))


@pytest.mark.slow
def test_a_backfill_counts_each_day_and_a_missing_day_harms_nothing(tmp_path):
    home, origin = tmp_path / "home", write_days(tmp_path / "in", [109], 2400, hours=range(1), zipped=False)
    write_days(origin, [110], 2400, hours=range(2), zipped=False)

    def backfill(first, last, **values):
        days = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
        return run(
            home, instance, run_config=config("ingest_alibaba_days", **values), asset_selection=[PODS], tags=days
        )

    with instance_of(home) as instance:
        instance.add_dynamic_partitions("alibaba_days", ["109", "110"])
        assert "Set `origin`" in failure(backfill("109", "110"))
        result = backfill("109", "110", origin=str(origin))
        tables = materialized(instance, result.run_id)
        loads = "select source_partition[5:7], rows_stored from audit.loads where table_name = 'pod_hourly'"
        shown = {day: tables["raw/alibaba/pod_hourly", day]["dagster/row_count"] for day in ("109", "110")}
        assert shown == dict(rows(home, loads)) and shown["109"] != shown["110"]
        assert {"marts/alibaba_server_hours", "marts/hourly_pod_usage", "warehouse", "report"} <= tables.keys()
        assert (home / "reports" / "alibaba-fleet.html").exists()

        incomplete = checks(instance, result.run_id)["raw/alibaba/pod_hourly", "input_is_whole"]
        assert not incomplete.passed and "day 109 of pod_hourly lacks hours 1-23" in incomplete.description
        assert "lacks hours 1-23" in cli("status", "--home", home).out

        for first, is_success in (("150", False), ("109", True)):
            instance.add_dynamic_partitions("alibaba_days", ["150"])
            assert backfill(first, "150").success == is_success
            assert instance.get_dynamic_partitions("alibaba_days") == ["109", "110"]


def test_a_failed_check_blocks_publishing_and_only_a_re_execution_takes_up_the_load(lean_home, tmp_path):
    suite = (
        "jobs:\n  - {name: mine, expect: column_values_to_be_in_set, column: gpus, value_set: [], severity: critical}"
    )
    write_files(lean_home / "project", {"expectations/marts/mine.yml": suite})
    origin = helios_folder(tmp_path / "new", HELIOS_LOG.replace("ann", "eve"))
    has_eve = "select count(*) from marts.jobs where user_id = 'eve'"
    with instance_of(lean_home) as instance:
        failed = run(lean_home, instance, "build_helios", config("ingest_helios", origin=str(origin)))
        check = checks(instance, failed.run_id)["marts/jobs", "great_expectations"]
        assert (check.passed, check.blocking, check.severity) == (False, True, dg.AssetCheckSeverity.ERROR)
        assert "warehouse" not in materialized(instance, failed.run_id) and rows(lean_home, has_eve) == [(0,)]

        (lean_home / "project" / "expectations" / "marts" / "mine.yml").unlink()
        with Build.open(Home(lean_home), Settings(), "another run") as other:
            assert not other.has_work()
        # Each step has a build of its own here, as it would in a process of its own.
        with Build.open(Home(lean_home), Settings(), "second run", failed.run_id) as step:
            assert list(step.transform())
        with Build.open(Home(lean_home), Settings(), "third run", failed.run_id) as step:
            assert step.publish()
    assert rows(lean_home, has_eve) == [(1,)]


def test_the_schedule_skips_when_nothing_has_changed_or_its_last_run_is_unfinished(lean_home, monkeypatch):
    definitions = definitions_for(Home(lean_home))
    assert "Nothing to do" in schedule_tick(definitions, lean_home).skip_message
    helios_folder(lean_home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    assert isinstance(schedule_tick(definitions, lean_home), dg.RunRequest)
    with instance_of(lean_home) as instance:
        active = instance.add_run(dg.DagsterRun("refresh", tags={"dagster/schedule_name": "nightly_refresh"}))
        assert "has not finished" in schedule_tick(definitions, lean_home).skip_message
        with monkeypatch.context() as later:
            later.setattr("gputrace.defs.automation.PATIENCE", timedelta(minutes=-1))
            assert isinstance(schedule_tick(definitions, lean_home), dg.RunRequest)
        instance.report_run_failed(active)
    assert isinstance(schedule_tick(definitions, lean_home), dg.RunRequest)
