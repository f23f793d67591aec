"""The recount that a build makes before it publishes."""

import shutil
from dataclasses import replace

import duckdb
import pytest

from gputrace.build.load import Settings
from gputrace.checks.results import ChecksFailed
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.slices import Slice
from gputrace.sources import all_sources, get_source
from gputrace.warehouse import planner, span_sample
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.planner import RECOUNT, Change
from gputrace.warehouse.project import Project
from gputrace.warehouse.recount import Recount
from support.homes import build, rows

WITH_TELEMETRY = {source.name for source in all_sources() if source.telemetry_table}
POD_TOTALS = "model.gputrace.int_alibaba__pod_totals"


@pytest.fixture(scope="module")
def first_build(demo_home, tmp_path_factory):
    """The recount of a build from nothing, on a copy of the demo."""
    home = Home(shutil.copytree(demo_home, tmp_path_factory.mktemp("recounted") / "home"))
    project, catalog = Project(home), Catalog.load(home)
    graph = load_graph(project)
    return Recount(home, catalog, graph, planner.plan_build(graph, catalog, project.suites, {}), [])


def statuses(recount, *changes):
    """By source, after statements that are then undone."""
    (table,) = (node for node in recount.graph.values() if node.is_recounted)
    with duckdb.connect(recount.home.warehouse) as connection:
        connection.begin()
        for change in changes:
            connection.execute(change)
        return {result.source: result.status for result in recount.results(connection, table)}


def after_loading(recount, *days):
    """The recount of a build that loads Alibaba's summary and these days."""
    changes = {RECOUNT: Change([Slice("alibaba")]), POD_TOTALS: Change([Slice("alibaba", day, "day") for day in days])}
    return replace(recount, plan=replace(recount.plan, changes=changes, loaded=[("alibaba", "summary")]))


def last_day(recount):
    return max(part for _, part in recount.plan.fingerprints[POD_TOTALS])


def test_every_source_with_telemetry_has_a_result(demo_home):
    found = rows(demo_home, "select source, status from audit.check_results where check_name = ?", RECOUNT)
    assert sorted(found) == [(source, "pass") for source in sorted(WITH_TELEMETRY)]


def test_a_wrong_count_fails_in_every_source(first_build):
    change = "update marts.idle_fractions set idle_gpu_minutes = idle_gpu_minutes + 1"
    assert statuses(first_build, change) == dict.fromkeys(WITH_TELEMETRY, "fail")


def test_the_sample_finds_the_one_span_on_which_idle_and_busy_gpus_meet(first_build):
    is_mixed = "idle_gpu_minutes != gpus * bit_count(idle_minute_bits)"
    one_job = f"select min(job_key) from intermediate.int_telemetry_hours where source = 'philly' and {is_mixed}"
    found = statuses(
        first_build,
        f"delete from intermediate.int_telemetry_hours where {is_mixed} and job_key != ({one_job})",
        f"update marts.idle_fractions set idle_machine_minutes = idle_machine_minutes + 1 where job_key = ({one_job})",
    )
    assert found["philly"] == "fail"


def test_nothing_compared_is_no_pass(first_build, monkeypatch):
    assert statuses(first_build, "delete from marts.idle_fractions") == dict.fromkeys(WITH_TELEMETRY, "warn")
    assert statuses(after_loading(first_build)) == {}
    monkeypatch.setattr(span_sample, "TOO_MANY_READINGS", 0)
    assert statuses(first_build) == dict.fromkeys(WITH_TELEMETRY, "warn")


def test_only_the_day_that_was_built_is_read(first_build, monkeypatch):
    day, source, lakes = last_day(first_build), get_source("alibaba"), []
    recount = source.recount
    monkeypatch.setattr(source, "recount", lambda lake, spans: lakes.append(lake) or recount(lake, spans))
    assert len(first_build.plan.fingerprints[POD_TOTALS]) > 2
    assert statuses(after_loading(first_build, day)) == {"alibaba": "pass"}
    assert {f"day-{source.key_of(file.parts[-3])}" for lake in lakes for file in lake["pod_hourly"]} == {day}


def test_damage_is_not_blamed_on_the_models(first_build):
    day = last_day(first_build)
    file = next(first_build.home.root.glob(f"lake/alibaba/{day}*/*/pod_hourly.parquet"))
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    try:
        assert statuses(after_loading(first_build, day)) == {"alibaba": "warn"}
    finally:
        file.write_bytes(whole)


@pytest.mark.parametrize(("recount", "status"), [(lambda lake, spans: {}, "fail"), (lambda: None, "error")])
@pytest.mark.slow
def test_a_recount_that_differs_or_cannot_run_stops_the_build(home, monkeypatch, recount, status):
    before = (home / "warehouse.duckdb").read_bytes()
    monkeypatch.setattr(get_source("philly"), "recount", recount)
    with pytest.raises(ChecksFailed) as caught:
        build(home, settings=Settings(full_refresh=True))
    assert [(r.source, r.check_name, r.status) for r in caught.value.results if r.stops_build] == [
        ("philly", RECOUNT, status)
    ]
    assert (home / "warehouse.duckdb").read_bytes() == before
