"""When no run is active, what the UI shows of each asset and check must be the published warehouse."""

import logging
import random
from contextlib import contextmanager, suppress

import dagster as dg
import pytest
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import ModuleTarget
from dagster_graphql.test.utils import execute_dagster_graphql

from gputrace.build.steps import Build
from gputrace.defs.config import with_field_names
from gputrace.defs.definitions import definitions_for
from gputrace.defs.history import forget_name
from gputrace.defs.instance import START_FOLDER
from gputrace.home.catalog import Catalog
from gputrace.home.last_build import record_build
from gputrace.home.layout import Home
from gputrace.sources.alibaba.sample import write_days
from support.homes import cli, rows
from support.runs import config, failure, instance_of, run
from support.traces import HELIOS_LOG, PHILLY_FILES, helios_folder, write_files

pytestmark = pytest.mark.usefixtures("quick_report")

PODS = dg.AssetKey(["raw", "alibaba", "pod_hourly"])
# What the lineage view asks the web server for.
GRAPH = """{
  assetNodes {
    assetKey { path } isMaterializable isPartitioned
    assetMaterializations(limit: 1) { runId timestamp metadataEntries { label ... on IntMetadataEntry { intValue } } }
    assetChecksOrError { ... on AssetChecks { checks { name executionForLatestMaterialization { status } } } }
  }
}"""
LATEST_RUNS = """query($keys: [AssetKeyInput!]!) {
  assetsLatestInfo(assetKeys: $keys) { assetKey { path } latestRun { id status endTime } }
}"""


def tidy_up(home, instance, cursor=None):
    context = dg.build_sensor_context(instance, cursor)
    assert "launches no runs" in definitions_for(Home(home)).resolve_sensor_def("tidy_up")(context).skip_message
    return context.cursor


def is_later(materialization, failed_run):
    """The UI's own rule for when a failed run no longer turns an asset red."""
    if not materialization:
        return False
    return (
        materialization["runId"] == failed_run["id"] or int(materialization["timestamp"]) > 1000 * failed_run["endTime"]
    )


@contextmanager
def web_server(home, instance, monkeypatch):
    """Yield a function that returns the row count or "failed" of each asset, and the status of each check."""
    monkeypatch.setenv("GPUTRACE_HOME", str(home))
    target = ModuleTarget("gputrace.defs.definitions", "definitions", None, "test")
    with WorkspaceProcessContext(instance, target) as workspace:

        def shown():
            nodes = execute_dagster_graphql(workspace.create_request_context(), GRAPH).data["assetNodes"]
            keys = {"keys": [node["assetKey"] for node in nodes]}
            infos = execute_dagster_graphql(workspace.create_request_context(), LATEST_RUNS, keys).data
            runs = {"/".join(info["assetKey"]["path"]): info["latestRun"] for info in infos["assetsLatestInfo"]}
            assets, checks = {}, {}
            for node in nodes:
                name, last = "/".join(node["assetKey"]["path"]), next(iter(node["assetMaterializations"]), None)
                if last:
                    counts = (e["intValue"] for e in last["metadataEntries"] if e["label"] == "dagster/row_count")
                    assets[name] = next(counts, None)
                if (latest := runs[name]) and latest["status"] == "FAILURE" and not is_later(last, latest):
                    assets[name] = "failed"
                for check in node["assetChecksOrError"].get("checks", []):
                    execution = check["executionForLatestMaterialization"]
                    if execution and execution["status"] != "SKIPPED":
                        checks[name, check["name"]] = execution["status"]
            return assets, checks

        yield shown


def assert_is_published(home, assets, checks):
    tables = {
        f"{schema}/{name}"
        for schema, name in rows(home, "select table_schema, table_name from information_schema.tables")
    }
    loaded = dict(
        rows(home, "select 'raw/' || source || '/' || table_name, sum(rows_stored) from audit.loads group by 1")
    )
    assert {name: count for name, count in assets.items() if name.startswith("raw/")} == loaded
    assert "failed" not in assets.values() and "warehouse" in assets
    models = {name for name in assets if name.count("/") == 1}
    assert models <= tables and {"marts/jobs"} <= models
    assert assets["marts/jobs"] == rows(home, "select count(*) from marts.jobs")[0][0]
    results = rows(
        home,
        "select table_name, bool_and(status = 'pass') from audit.check_results where table_name != 'input' group by 1",
    )
    shown = {}
    for (name, check), status in checks.items():
        assert status in ("SUCCEEDED", "FAILED"), (name, check)
        if check not in ("input_is_whole", "last_build_succeeded"):
            table = name.split("/")[-1]
            shown[table] = shown.get(table, True) and status == "SUCCEEDED"
    assert shown == dict(results)


class Mishaps:
    """Each method is something that happens to a home. Every load has another number of jobs."""

    def __init__(self, home, instance, folder, monkeypatch):
        self.home, self.instance, self.folder, self.monkeypatch, self.loads = home, instance, folder, monkeypatch, 0

    def origin(self, more=""):
        self.loads += 1
        jobs = "".join(f"9{n}{HELIOS_LOG.splitlines()[1]}\n" for n in range(self.loads))
        return config(
            "ingest_helios", origin=str(helios_folder(self.folder / str(self.loads), HELIOS_LOG + jobs + more))
        )

    def a_load(self):
        assert run(self.home, self.instance, "build_helios", self.origin()).success

    def a_refused_file(self):
        assert not run(self.home, self.instance, "build_helios", self.origin("garbage\n")).success

    def a_failed_check(self):
        suite = "jobs:\n  - {expect: column_values_to_be_in_set, column: gpus, value_set: [], severity: critical}"
        write_files(self.home / "project", {"expectations/marts/mine.yml": suite})
        assert not run(self.home, self.instance, "build_helios", self.origin()).success
        (self.home / "project/expectations/marts/mine.yml").unlink()

    def a_terminated_first_load(self):
        def stop(_):
            raise dg.DagsterExecutionInterruptedError

        if "philly" in Catalog.load(Home(self.home)).sources:
            cli("remove", "philly", "--home", self.home)
        origin = write_files(self.folder / "philly", PHILLY_FILES)
        with self.monkeypatch.context() as patch, suppress(dg.DagsterExecutionInterruptedError):
            patch.setattr(Build, "publish", stop)
            run(self.home, self.instance, "build_philly", config("ingest_philly", origin=str(origin)))
        assert "philly" not in Catalog.load(Home(self.home)).sources

    def overlapping_runs(self):
        """The second is planned after the first, and gets the home's lock before it."""
        open_build = Build.open

        def let_another_go_first(*arguments):
            patch.undo()
            self.a_load()
            return open_build(*arguments)

        with self.monkeypatch.context() as patch:
            patch.setattr(Build, "open", let_another_go_first)
            assert run(self.home, self.instance, "refresh").success


MISHAPS = [name for name in vars(Mishaps) if name.startswith(("a_", "overlapping"))]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_the_graph_equals_the_warehouse_after_any_sequence_of_failures(lean_home, tmp_path, monkeypatch, seed):
    draw, cursor = random.Random(seed), None
    with instance_of(lean_home) as instance, web_server(lean_home, instance, monkeypatch) as shown:
        mishaps = Mishaps(lean_home, instance, tmp_path, monkeypatch)
        for number, name in enumerate(draw.sample(MISHAPS, len(MISHAPS))):
            getattr(mishaps, name)()
            if name == "a_refused_file":
                assert "failed" in shown()[0].values()
            if number % seed == 0:  # with the second seed, mishaps pile up between the sensor's ticks
                cursor = tidy_up(lean_home, instance, cursor)
                assets, checks = shown()
                assert_is_published(lean_home, assets, checks)
                if name != "a_terminated_first_load":
                    has_failed = name in ("a_refused_file", "a_failed_check")
                    assert checks["last_build", "last_build_succeeded"] == ("FAILED" if has_failed else "SUCCEEDED")
        before = instance.event_log_storage.get_maximum_record_id()
        tidy_up(lean_home, instance)
        assert instance.event_log_storage.get_maximum_record_id() == before


def test_the_graph_is_left_alone_while_a_run_is_active(lean_home):
    with instance_of(lean_home) as instance:
        active = instance.add_run(dg.DagsterRun("refresh"))
        assert not tidy_up(lean_home, instance) and not instance.get_asset_keys()
        instance.report_run_failed(active)
        assert tidy_up(lean_home, instance) and dg.AssetKey(["marts", "jobs"]) in instance.get_asset_keys()


def test_erasing_a_name_also_clears_what_the_sensor_said_of_a_failure(lean_home):
    record_build(Home(lean_home), "failed", 1, error="line 5 has zelda", checks=[])
    with instance_of(lean_home) as instance:
        tidy_up(lean_home, instance)

    def files_with_the_name():
        return [path for path in (lean_home / "dagster").rglob("*") if path.is_file() and b"zelda" in path.read_bytes()]

    assert files_with_the_name()
    forget_name(Home(lean_home), "slurm", "zelda")
    assert not files_with_the_name()


def test_a_backfill_takes_the_jobs_configuration_and_a_relative_origin(lean_project, tmp_path, monkeypatch):
    def backfill(day, **values):
        tags = {"dagster/asset_partition_range_start": day, "dagster/asset_partition_range_end": day}
        instance.add_dynamic_partitions("alibaba_days", [day])
        return run(home, instance, run_config=config("ingest_alibaba", **values), asset_selection=[PODS], tags=tags)

    home = tmp_path / "home"
    write_days(tmp_path / "first", [109, 110], 2400, hours=range(1), zipped=False)
    write_days(tmp_path / "second", [110], 2400, hours=range(2), zipped=False)
    monkeypatch.setenv(START_FOLDER, str(tmp_path))
    with instance_of(home) as instance:
        first = run(home, instance, "build_alibaba", config("ingest_alibaba", origin="first", days=109))
        assert first.success and backfill("110", origin="second").success
        origins = {p.name: p.origin for p in Catalog.load(Home(home)).of("alibaba") if "pod_hourly" in p.tables}
        assert origins == {
            "day-109.pod_hourly": str(tmp_path / "first"),
            "day-110.pod_hourly": str(tmp_path / "second"),
        }

        warnings = [
            e for e in instance.all_logs(first.run_id) if "lacks hours" in e.user_message and not e.dagster_event
        ]
        assert {entry.level for entry in warnings} == {logging.WARNING}
        refused = failure(run(home, instance, "build_alibaba", config("ingest_alibaba", origin="first", days="x")))
        assert "`days` takes a number" in refused and "--days" not in refused

        with monkeypatch.context() as patch:
            patch.setattr(Build, "publish", lambda _: 1 / 0)
            write_days(tmp_path / "second", [111], 2400, hours=range(1), zipped=False)
            assert not backfill("111", origin="second").success
        assert instance.get_materialized_partitions(PODS) == {"109", "110", "111"}
        tidy_up(home, instance)
        assert instance.get_materialized_partitions(PODS) == {"109", "110"}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Give --from a path, or add --yes.", "Give `origin` a path, or add `allow_large_download`."),
        ("Add `--timezone Europe/Oslo` (--max-rejects).", "Add `timezone: Europe/Oslo` (`max_rejects`)."),
        ("Run `gputrace remove slurm --cluster a`, or sacct with --duplicates.", None),
        ("Delete it:\n  gputrace remove slurm --cluster a", None),
        ("in/my--from.csv is empty.", None),
    ],
)
def test_a_runs_messages_name_fields_and_leave_commands_alone(typed, shown):
    assert with_field_names(typed) == (shown or typed)


def test_a_jobs_graph_leads_to_what_is_published(tmp_path):
    job = definitions_for(Home(tmp_path)).resolve_job_def("build_helios")
    selected, graph = job.asset_layer.executable_asset_keys, job.asset_layer.asset_graph
    assert dg.AssetKey(["marts", "jobs"]) in graph.get(dg.AssetKey("warehouse")).parent_keys & selected
