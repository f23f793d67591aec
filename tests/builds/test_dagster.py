"""The definitions, run in this process."""

from graphlib import TopologicalSorter

import dagster as dg

from gputrace.defs.definitions import definitions_for
from gputrace.home.layout import Home
from gputrace.sources.alibaba.sample import write_days
from support.homes import rows
from support.traces import HELIOS_LOG, helios_folder, write_files, zip_bytes

LOG = dg.AssetKey(["raw", "helios", "cluster_log"])
PODS = dg.AssetKey(["raw", "alibaba", "pod_hourly"])


def materialize(home, key, instance=None, partition=None, **config):
    definitions = definitions_for(Home(home))
    step = definitions.resolve_assets_def(key)
    return dg.materialize(
        [step],
        selection=[key],
        run_config={"ops": {step.op.name: {"config": config}}},
        instance=instance,
        partition_key=partition,
        raise_on_error=False,
    )


def failure(result):
    return next(event.step_failure_data.error.message for event in result.all_events if event.is_step_failure)


def test_definitions_load_with_no_data_and_groups_flow_one_way(tmp_path):
    definitions = definitions_for(Home(tmp_path / "empty"))
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key: spec for spec in definitions.resolve_all_asset_specs()}
    assert all(spec.description for spec in specs.values()) and not (tmp_path / "empty").exists()
    groups = TopologicalSorter()
    for spec in specs.values():
        groups.add(spec.group_name, *{specs[dep.asset_key].group_name for dep in spec.deps} - {spec.group_name})
    assert list(groups.static_order())[-1] == "published"


def test_one_raw_asset_publishes_and_its_origin_is_remembered(home, tmp_path):
    origin = helios_folder(tmp_path / "new", HELIOS_LOG.replace("ann", "eve"))
    assert materialize(home, LOG, origin=str(origin)).success
    assert rows(home, "select count(*) from marts.jobs where user_id = 'eve'") == [(1,)]

    helios_folder(origin, HELIOS_LOG + "garbage\n")
    failed = materialize(home, LOG)
    assert "line 5" in failure(failed)
    assert [(check.check_name, check.passed) for check in failed.get_asset_check_evaluations()] == [
        ("great_expectations", False)
    ]
    assert rows(home, "select count(*) from marts.jobs where user_id = 'eve'") == [(1,)]


def test_a_backfill_loads_just_its_days(tmp_path):
    write_days(tmp_path / "in", [3, 4], 600, hours=range(1))
    with dg.DagsterInstance.ephemeral() as instance:
        instance.add_dynamic_partitions("alibaba_days", ["4"])
        assert "Set `origin`" in failure(materialize(tmp_path / "home", PODS, instance, "4"))
        assert materialize(tmp_path / "home", PODS, instance, "4", origin=str(tmp_path / "in")).success
        assert instance.get_materialized_partitions(PODS) == {"4"}
    assert rows(tmp_path / "home", "select distinct trace_hour from marts.hourly_pod_usage") == [(96,)]


def test_the_schedule_skips_when_nothing_has_changed(home):
    (schedule,) = definitions_for(Home(home)).schedules
    assert isinstance(schedule(), dg.SkipReason)
    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    assert isinstance(schedule(), dg.RunRequest)


def test_the_sensor_waits_for_a_copy_to_finish_and_fires_once(tmp_path):
    home, archive = Home(tmp_path), zip_bytes({"Venus/cluster_log.csv": HELIOS_LOG})
    (sensor,) = definitions_for(home).sensors
    cursor, fired = None, []
    for content in (archive[:50], archive[:99], archive, None, None):
        if content:
            write_files(home.inbox, {"data.zip": content, "other.zip.part": archive, "notes.txt": "hello\n"})
        result = sensor(dg.build_sensor_context(cursor=cursor))
        cursor = result.cursor
        fired.append([request.job_name for request in result.run_requests])
    assert fired == [[], [], [], ["build_helios"], []]
