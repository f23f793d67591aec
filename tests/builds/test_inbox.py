"""The inbox sensor."""

import dagster as dg
import pytest

from gputrace.defs.definitions import definitions_for
from gputrace.defs.instance import ERROR_TAG
from gputrace.home.layout import Home
from support.homes import cli
from support.runs import instance_of
from support.traces import HELIOS_LOG, write_files, zip_bytes

ARCHIVE = zip_bytes({"Venus/cluster_log.csv": HELIOS_LOG})


@pytest.fixture
def tick(tmp_path):
    sensor, cursors = definitions_for(Home(tmp_path)).resolve_sensor_def("load_inbox"), [None]
    with instance_of(tmp_path) as instance:

        def evaluate():
            """The runs that it asks for are recorded, as the daemon would."""
            result = sensor(dg.build_sensor_context(instance, cursor=cursors[-1]))
            cursors.append(result.cursor)
            for request in result.run_requests:
                instance.add_run(dg.DagsterRun(request.job_name, tags={"dagster/run_key": request.run_key}))
            return result

        evaluate.instance = instance
        yield evaluate


def test_the_sensor_waits_for_a_copy_to_finish_and_fires_once(tmp_path, tick):
    fired = []
    for content in (ARCHIVE[:50], ARCHIVE[:99], ARCHIVE, None, None):
        if content:
            write_files(tmp_path / "inbox", {"data.zip": content, "other.zip.part": ARCHIVE})
        fired.append([request.job_name for request in tick().run_requests])
    assert fired == [[], [], [], ["build_helios"], []]


def test_a_refused_file_is_a_warning_on_the_inbox_and_in_status_until_it_is_gone(tmp_path, tick):
    write_files(tmp_path / "inbox", {"notes.txt": "hello\n"})
    events = [tick().asset_events for _ in range(3)]
    assert [len(found) for found in events] == [0, 1, 0]
    check = events[1][0]
    assert (check.asset_key.path, check.passed, check.severity) == (["inbox"], False, dg.AssetCheckSeverity.WARN)
    assert "notes.txt is not recognised" in check.description
    assert "warning: inbox/notes.txt is not loaded" in cli("status", "--home", tmp_path).out
    (tmp_path / "inbox" / "notes.txt").unlink()
    assert tick().asset_events[0].passed and "inbox" not in cli("status", "--home", tmp_path).out.partition("\n")[2]


def test_an_interrupted_load_is_tried_again_and_a_bad_file_is_not(tmp_path, tick):
    write_files(tmp_path / "inbox", {"data.zip": ARCHIVE})
    assert [len(tick().run_requests) for _ in range(2)] == [0, 1]
    tick.instance.report_run_failed(tick.instance.get_runs()[0])
    assert len(tick().run_requests) == 1
    latest = tick.instance.get_runs()[0]
    tick.instance.add_run_tags(latest.run_id, {ERROR_TAG: "line 5 is bad."})
    tick.instance.report_run_failed(latest)
    result = tick()
    assert not result.run_requests and "line 5 is bad" in result.asset_events[0].description
