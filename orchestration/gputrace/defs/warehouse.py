"""The steps after ingestion: the dbt models with their checks, the published warehouse, and the report."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

import dagster as dg

from gputrace.build.waiting import describe_waiting
from gputrace.defs.metadata import warehouse_metadata, warehouse_version
from gputrace.defs.reporter import Reporter
from gputrace.defs.resource import as_failure, is_from_command_line
from gputrace.defs.specs import DRAFT, REPORT, WAREHOUSE, Specs, asset_key, files_key, lake_key
from gputrace.errors import UsageError
from gputrace.files.checksums import describe_damage
from gputrace.progress import warn
from gputrace.reports.site import lasting_price, write_site
from gputrace.sources import source_names
from gputrace.warehouse.connection import open_draft, open_published
from gputrace.warehouse.events import unchanged_events
from gputrace.warehouse.graph import load_graph

EMPTY_HOME = "The home holds no data yet. Launch the job of a source, such as build_helios, with `origin` set."


def model_assets(specs: Specs) -> dg.AssetsDefinition:
    @dg.multi_asset(
        specs=specs.models,
        check_specs=specs.checks,
        can_subset=True,
        required_resource_keys={"build"},
        allow_arbitrary_check_specs=True,  # allows checks for dbt tests on sources, as dagster-dbt does
    )
    def transform(context: dg.AssetExecutionContext) -> Iterator[Any]:
        """Builds every out-of-date slice, selected or not, so that a partial update is never published."""
        with as_failure(context):
            reporter = Reporter(context)
            build = reporter.build
            if not build.known().partitions and not build.has_work():
                raise UsageError(EMPTY_HOME)
            if any(node.is_study and asset_key(node) in context.selected_asset_keys for node in specs.graph.values()):
                build.request_studies()
            has_drafted = yield from _transform(reporter)
            if not has_drafted:
                opened = (
                    open_draft(build.home, build.settings.budget) if build.has_work() else open_published(build.home)
                )
                with opened as connection:
                    yield from reporter.models(unchanged_events(connection, specs.graph, build.catalog().sources))
            yield from finish_if_last(reporter)

    return transform


# A job's graph hides virtual assets, so the warehouse also names a mart that every build reports.
@dg.asset(
    key=WAREHOUSE,
    deps=[DRAFT, dg.AssetKey(["marts", "jobs"])],
    group_name="published",
    kinds={"duckdb"},
    required_resource_keys={"build"},
)
def warehouse(context: dg.AssetExecutionContext) -> Iterator[Any]:
    """warehouse.duckdb. The checked draft replaces it in one rename."""
    with as_failure(context):
        reporter = Reporter(context)
        yield from _publish(reporter)
        yield from finish_if_last(reporter)


@dg.asset(
    key=REPORT,
    deps=[WAREHOUSE],
    group_name="published",
    required_resource_keys={"build"},
    config_schema={"price": dg.Field(float, is_required=False, description="Dollars for a GPU-hour, for this run.")},
)
def report(context: dg.AssetExecutionContext) -> Iterator[Any]:
    """The findings, the data quality page and the data dictionary, under <home>/reports/."""
    with as_failure(context):
        reporter = Reporter(context)
        yield from _publish(reporter)
        yield from _report(reporter, context.op_execution_context.op_config.get("price"))


def finish_if_last(reporter: Reporter) -> Iterator[Any]:
    """In a run's last step, check and publish the warehouse, even if the run did not select it."""
    context, build = reporter.context, reporter.build
    planned = context.run.step_keys_to_execute or [step.name for step in context.job_def.nodes]
    started = {
        entry.step_key for entry in context.instance.all_logs(context.run.run_id, dg.DagsterEventType.STEP_START)
    }
    if started.issuperset(planned) and (build.has_work() or build.home.warehouse.exists()):
        yield from _publish(reporter)
        if build.has_published() and not is_from_command_line(context):
            yield from _report(reporter)


def _transform(reporter: Reporter) -> Generator[Any, None, bool]:
    """Write a draft if one is needed, yielding its events. Return True if one was written."""
    if not reporter.build.needs_draft():
        return False
    with closing(reporter.build.transform()) as events:
        yield from reporter.models(events)
    return reporter.build.has_work()


def _publish(reporter: Reporter) -> Iterator[Any]:
    build = reporter.build
    yield from _transform(reporter)
    is_new = build.publish()
    if not build.home.warehouse.exists():
        raise UsageError(EMPTY_HOME)
    catalog = build.catalog()
    if not is_from_command_line(reporter.context):
        if damage := build.damage():
            warn(describe_damage(build.home, damage))
        for line in describe_waiting(build.home, catalog):
            warn(line)
    if is_new:
        _forget_what_is_absent(reporter)
    metadata = warehouse_metadata(build.home, catalog, is_new=is_new)
    yield from reporter.materialized(WAREHOUSE, metadata, warehouse_version(catalog), is_new=is_new)


def _report(reporter: Reporter, price: float | None = None) -> Iterator[Any]:
    home = reporter.build.home
    index = write_site(home, lasting_price(home) if price is None else price)
    yield from reporter.materialized(REPORT, {"path": dg.MetadataValue.path(index)})


def _forget_what_is_absent(reporter: Reporter) -> None:
    """Wipe the assets of tables that the warehouse no longer has, so that the UI stops showing them as materialized."""
    instance, catalog = reporter.context.instance, reporter.build.catalog()
    loaded = {(partition.source, table) for partition in catalog.partitions.values() for table in partition.tables}
    nodes = load_graph(reporter.build.project).values()
    absent = [lake_key(node) for node in nodes if node.kind == "raw" and (node.owner, node.name) not in loaded]
    absent += [asset_key(node) for node in nodes if node.is_model and node.owner not in (None, *catalog.sources)]
    with open_published(reporter.build.home) as connection:
        filled = {step for (step,) in connection.execute("select step from meta.slices where source != ''").fetchall()}
    absent += [asset_key(node) for node in nodes if node.is_study and node.id not in filled]
    absent += [files_key(source) for source in source_names() if source not in catalog.sources]
    records = instance.get_asset_records(absent)
    instance.wipe_assets([r.asset_entry.asset_key for r in records if r.asset_entry.last_materialization_record])
