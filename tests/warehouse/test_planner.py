"""The planner, on made-up catalogues and the shipped models. Nothing is built."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from gputrace.home.catalog import Catalog, Partition, TableCounts
from gputrace.home.layout import Home
from gputrace.ingest.slices import Slice
from gputrace.sources import get_source
from gputrace.warehouse import narrowing
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.planner import plan_build
from gputrace.warehouse.project import Project


def day(number):
    return date(2025, 1, 1) + timedelta(number)


def partition(source, name, *tables, cluster="ours", content="first", **facts):
    counts = {table: TableCounts(stored=1000) for table in tables or get_source(source).schema.tables}
    return Partition(source, name, content, "v1-test", None, {"cluster": cluster}, 1, "", counts, facts)


def export(number, first=None, cluster="ours", group=None):
    """Jobs run for up to two days, and five nights' ids make a group."""
    groups = sorted({number // 5 % 64, max(number - 2, 0) // 5 % 64}) if group is None else [group]
    days = [str(day(number - 2 if first is None else first)), str(day(number))]
    return partition("slurm", f"{cluster}.sacct-{number}", "sacct", cluster=cluster, groups=groups, days=days)


def pulled(number, source="slurm", content="first"):
    tables = ["gpu_samples"] if source == "slurm" else []
    return partition(source, f"day-{day(number)}.ours-0123abcd", *tables, content=content, day=str(day(number)))


def nights(count):
    return [made(number) for number in range(count) for made in (export, pulled)]


def alibaba_days(*numbers):
    return [partition("alibaba", f"day-{number}.pod_hourly", "pod_hourly") for number in numbers]


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    project = Project(Home(tmp_path_factory.mktemp("planned")))
    shipped = load_graph(project)

    def plan(before, after, edited=None):
        """From a warehouse of the partitions `before`. The model `edited` has new code since."""
        old, new = (Catalog({partition.key: partition for partition in own}) for own in (before, after))
        built = plan_build(shipped, old, project.suites, {}).fingerprints
        graph = {i: replace(node, code="edited") if node.name == edited else node for i, node in shipped.items()}
        return plan_build(graph, new, project.suites, built)

    return plan


def change(plan, model):
    return plan.change(f"model.gputrace.{model}")


def keys(plan, model, kind):
    return sorted(piece.key for piece in change(plan, model).stale if piece.kind == kind)


def dates(*numbers):
    return [str(day(number)) for number in numbers]


def test_an_unchanged_catalogue_needs_no_work(planned):
    plan = planned(nights(10), nights(10)[::-1])
    assert (plan.changes, plan.read, plan.loaded, plan.removed) == ({}, [], [], set())


def test_a_night_after_a_year_reads_a_few_partitions(planned):
    plan = planned(nights(365), nights(366))
    assert plan.loaded == sorted([export(365).key, pulled(365).key])
    assert 2 < len(plan.read) <= 25
    assert keys(plan, "int_telemetry_hours", "day") == dates(362, 363, 364, 365)
    assert keys(plan, "jobs", "job_group") == ["8", "9"]


@pytest.mark.parametrize("stored", [nights(10), alibaba_days(1, 2), [partition("philly", "all")]])
def test_a_new_source_reads_and_rebuilds_nothing_of_another(planned, stored):
    plan = planned(stored, [*stored, partition("dlrm", "all")])
    assert [read.source for read in plan.read] == ["dlrm"]
    assert {piece.source for work in plan.changes.values() for piece in work.stale} <= {"dlrm", "all"}


def test_a_late_export_outdates_every_day_from_its_first_job_on(planned):
    plan = planned(nights(20), [*nights(20), replace(export(16, group=40), name="ours.sacct-late")])
    assert keys(plan, "int_slurm__host_spans", "day") == dates(*range(13, 20))
    assert keys(plan, "job_spans", "job_group") == ["40"]


def test_an_export_of_a_cluster_with_no_telemetry_outdates_no_day(planned):
    plan = planned(nights(20), [*nights(20), export(5, cluster="other")])
    assert keys(plan, "int_telemetry_hours", "day") == []
    assert keys(plan, "jobs", "job_group") == ["0", "1"]


def test_a_day_pulled_again_outdates_the_hours_of_the_jobs_that_ran_then(planned):
    plan = planned(nights(20), [*nights(20), pulled(9, content="second")])
    assert keys(plan, "int_telemetry_hours", "day") == dates(9)
    assert keys(plan, "hourly_pod_usage", "job_group") == ["1", "2"]
    assert keys(plan, "jobs", "job_group") == ["1", "2"]  # the exporter may name their GPUs' model
    assert not change(plan, "int_slurm__records").stale


@pytest.mark.parametrize("stored", [nights(20), [export(0)]], ids=["in slices", "a short history"])
@pytest.mark.parametrize("table", ["config", "shares", "partitions", "qos"])
def test_the_schedulers_outputs_outdate_no_job_and_no_day(planned, stored, table):
    large = replace(partition("slurm", f"ours.{table}", table), tables={table: TableCounts(stored=500_000)})
    plan = planned(stored, [*stored, large])
    assert {piece.kind for own in plan.changes.values() for piece in own.stale} == {"source"}
    assert change(plan, "account_shares" if table == "shares" else "scheduler_settings").stale == [Slice("slurm")]


def test_a_removed_day_is_deleted_and_not_built(planned):
    plan = planned(alibaba_days(1, 2, 3), alibaba_days(1, 3))
    hours = change(plan, "hourly_pod_usage")
    assert (hours.stale, hours.gone, hours.recreate) == ([], [("alibaba", "day-2")], False)
    assert plan.removed == {("alibaba", "day-2.pod_hourly")}


def test_a_new_day_is_merged_only_if_nothing_else_has_changed(planned):
    assert change(planned(alibaba_days(1, 2), alibaba_days(1, 2, 3)), "idle_fractions").added == ["day-3"]
    assert change(planned(alibaba_days(1, 2, 4), alibaba_days(1, 2, 3)), "idle_fractions").added == []


def test_an_edit_rebuilds_the_model_and_what_reads_it(planned):
    stored = [*nights(3), partition("dlrm", "all")]
    plan = planned(stored, stored, edited="int_dlrm__jobs")
    assert change(plan, "int_dlrm__jobs").recreate
    assert change(plan, "jobs").stale == [Slice("dlrm")] and not change(plan, "jobs").recreate
    assert {read.source for read in plan.read} == {"dlrm"}


def test_a_kubernetes_day_outdates_the_day_before_and_all_later_ones(planned):
    stored = [pulled(number, "kubernetes") for number in (0, 1, 2, 4, 5)]
    plan = planned(stored, [*stored, pulled(3, "kubernetes")])
    assert keys(plan, "int_telemetry_hours", "day") == dates(2, 3, 4, 5)
    assert change(plan, "hourly_pod_usage").stale == [Slice("kubernetes")]
    assert [read.facts["day"] for read in plan.read if "gpu_samples" in read.tables] == dates(2, 4, 5, 3)


def test_the_bounds_of_dated_days_reach_sql_as_values():
    slices = [Slice("slurm", f"day-{key}", "day", key) for key in dates(9, 2)] + [Slice("slurm", "ids-1", "job_group")]
    found = narrowing.variables(slices)
    assert (found["gputrace_first_day"], found["gputrace_last_day"]) == ("date '2025-01-03'", "date '2025-01-10'")
    assert narrowing.variables([Slice("alibaba", "day-9", "day", "9")]).keys() == {
        "gputrace_sources",
        "gputrace_slices",
    }
