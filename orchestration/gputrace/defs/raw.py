"""The assets that load each source's raw tables into the lake."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import dagster as dg
import duckdb

from gputrace.build.plan import remembered_request
from gputrace.build.privacy import newly_hashed
from gputrace.build.steps import Build
from gputrace.checks.raw import INPUT_CHECK, check_partition, input_warning
from gputrace.checks.results import ChecksFailed
from gputrace.defs import partitions
from gputrace.defs.config import PUBLISHER, load_config, load_schema, request_of, step_names
from gputrace.defs.history import forget_runs
from gputrace.defs.instance import fail_dead_runs
from gputrace.defs.metadata import check_outcome, raw_metadata, raw_outcomes, raw_version
from gputrace.defs.reporter import Reporter
from gputrace.defs.resource import as_failure
from gputrace.defs.specs import GX_CHECK, Specs, files_key, group_name, lake_key, suite_check_spec, tags
from gputrace.defs.warehouse import finish_if_last
from gputrace.errors import GputraceError, UsageError
from gputrace.files.checksums import find_damage
from gputrace.home.catalog import Partition
from gputrace.ingest.source import Source, Task
from gputrace.progress import count_text, say, warn
from gputrace.warehouse.connection import build_settings
from gputrace.warehouse.graph import Node

Planned = Mapping[str, list[Task]] | None  # tasks by source. The command line plans first, so that it can prompt


class IncompleteConfig(UsageError):
    """The run's configuration lacks an origin, or permission for a large download."""


def raw_assets(specs: Specs, source: Source, planned: Planned) -> list[dg.AssetsDefinition]:
    """Return a source's unpartitioned load step and, if it has days or shards, a partitioned step for backfills."""
    tables = [node for node in specs.graph.values() if node.kind == "raw" and node.owner == source.name]
    in_parts = [node for node in tables if source.schema.tables[node.name].is_in_parts]
    whole = [node for node in tables if node not in in_parts]

    def step(name: str, own: list[Node], partitions_def: Any = None) -> dg.AssetsDefinition:
        @dg.multi_asset(
            name=name,
            specs=[_spec(specs, node, partitions_def) for node in own] or [_files_spec(source)],
            check_specs=[check for node in own for check in _check_specs(node)],
            can_subset=True,
            config_schema=load_schema(source),
            required_resource_keys={"build"},
            backfill_policy=dg.BackfillPolicy.single_run() if partitions_def else None,
            op_tags={"dagster/priority": "1"},  # load first when no dependency decides the order
        )
        def ingest(context: dg.AssetExecutionContext) -> Iterator[Any]:
            with as_failure(context):
                reporter = Reporter(context)
                keys = list(context.partition_keys) if partitions_def else None
                yield from _ingest(reporter, source, tables, keys, planned)
                yield from finish_if_last(reporter)

        return ingest

    whole_name, parts_name = step_names(source)
    steps = [step(whole_name, whole)]
    if in_parts:
        steps.append(step(parts_name, in_parts, partitions.partitions_of(source)))
    return steps


def _spec(specs: Specs, node: Node, partitions_def: Any) -> dg.AssetSpec:
    columns = [dg.TableColumn(c["name"], c["data_type"], c["description"]) for c in node.columns]
    return dg.AssetSpec(
        lake_key(node),
        description=node.description,
        group_name=group_name(specs.graph, node),
        kinds={"parquet"},
        tags=tags(node),
        metadata={"dagster/table_name": node.relation, "dagster/column_schema": dg.TableSchema(columns)},
        partitions_def=partitions_def,
        skippable=True,
    )


def _files_spec(source: Source) -> dg.AssetSpec:
    description = f"The list of {source.name}'s files in the lake."
    return dg.AssetSpec(
        files_key(source.name), description=description, group_name=f"{source.name}_raw", skippable=True
    )


def _check_specs(node: Node) -> list[dg.AssetCheckSpec]:
    about = "Whether the reader found the input complete and ordinary, such as a day with all its hours."
    return [
        suite_check_spec(lake_key(node), [{"expect": "table_row_count_to_equal"}]),
        dg.AssetCheckSpec(INPUT_CHECK, asset=lake_key(node), description=about),
    ]


def _ingest(
    reporter: Reporter, source: Source, tables: list[Node], keys: list[str] | None, planned: Planned
) -> Iterator[Any]:
    context, build = reporter.context, reporter.build
    tasks = planned[source.name] if planned is not None else _plan(reporter, source, keys)
    if clusters := newly_hashed(source.name, tasks, build.known()):
        fail_dead_runs(context.instance)
        if count := forget_runs(context.instance, source.name, clusters, context.run.run_id):
            say(f"Cleared {count_text(count, 'earlier run')} from Dagster's history, in case names show there.")
    try:
        loaded = build.ingest(source.name, tasks)
    except ChecksFailed as error:
        for node in tables:
            found = [result for result in error.results if result.table_name == node.name]
            if any(result.stops_build for result in found):
                check = dg.AssetCheckKey(lake_key(node), GX_CHECK)
                yield from reporter.checked(check, check_outcome(found), is_new=True)
        raise
    stored = build.catalog().of(source.name)
    if source.partition_kind and stored:
        partitions.relist(context.instance, build.home, source, partitions.stored_keys(source, stored))
    if missing := sorted(set(keys or []) - set(partitions.stored_keys(source, stored))):
        partitions.unlist(context.instance, build.home, source, missing)
        problem = f"The origin of {source.name} has no {source.partition_kind} {', '.join(missing)}."
        if len(missing) == len(keys or []):
            raise UsageError(f"{problem} It is taken off the list of partitions.")
        warn(f"{problem} It is taken off the list of partitions.")
    if not stored:
        context.log.info(f"The home holds no {source.name}, so there is nothing to materialize.")
        return
    with duckdb.connect(config=build_settings(build.settings.budget, build.home.scratch / "spill")) as connection:
        suites = build.project.suites.raw[source.name]
        damage = {item.partition.name: item for item in find_damage(build.home, stored)}
        # Skip earlier builds' loads here. They are checked with the draft, which can leave out one that fails.
        waiting = {partition.key for partition in build.pending().waiting}
        results = {
            p.name: [input_warning(p, str(damage[p.name]))]
            if p.name in damage
            else check_partition(connection, p, build.home.root / p.folder, source.schema.tables, suites)
            for p in stored
            if p.key not in waiting
        }
        yield from reporter.materialized(files_key(source.name), {"partitions": len(stored)}, is_new=False)
        for node in tables:
            own = [partition for partition in stored if node.name in partition.tables]
            new = [partition for partition in own if partition in loaded]
            whole = [partition for partition in own if partition.name not in damage]
            yield from _report_table(reporter, connection, source, node, whole, new, keys)
            own_results = [result for partition in own for result in results.get(partition.name, [])]
            for name, outcome in raw_outcomes(node, own_results, is_new=bool(new)).items():
                yield from reporter.checked(dg.AssetCheckKey(lake_key(node), name), outcome, is_new=bool(new))
    if failed := [result for found in results.values() for result in found if result.stops_build]:
        with build.recording_failure():
            raise ChecksFailed(failed)


def _plan(reporter: Reporter, source: Source, keys: list[str] | None) -> list[Task]:
    build, context = reporter.build, reporter.context
    options = load_config(context, source)
    origin, allowed = options.pop("origin", None), options.pop("allow_large_download", False)
    build.forget_loads(source.name)
    stored = build.known().of(source.name)
    new_keys = set(keys or []) - set(partitions.stored_keys(source, stored))
    if not (origin or options or new_keys) and (stored or context.run.job_name != f"build_{source.name}"):
        return build.plan_refresh(source.name)
    if keys is None:
        return _plan_request(build, source, origin, options, allowed=allowed, parts_only=False)
    is_refresh = not (origin or options)
    tasks = build.plan_refresh(source.name) if is_refresh else []
    options[f"{source.partition_kind}s"] = ",".join(sorted(new_keys) if is_refresh else keys)
    try:
        tasks += _plan_request(build, source, origin, options, allowed=allowed, parts_only=bool(stored))
    except GputraceError as error:
        if is_refresh and len(new_keys) < len(keys):  # still refresh the selected partitions that are stored
            warn(str(error))
            return tasks
        if not isinstance(error, IncompleteConfig):
            partitions.unlist(context.instance, build.home, source, new_keys)
        raise
    return tasks


def _plan_request(
    build: Build, source: Source, origin: str | None, options: dict[str, Any], *, allowed: bool, parts_only: bool
) -> list[Task]:
    def confirm(question: str) -> None:
        if not allowed:
            raise IncompleteConfig(f"{question} Set allow_large_download in the run's configuration to go ahead.")

    stored = build.known().of(source.name)
    has_input = any(option.is_input and option.name in options for option in source.options)
    if origin or has_input or (stored and not source.has_publisher and not parts_only):
        request = request_of(source, origin, options)
    elif stored:
        latest = max(stored, key=lambda p: (source.key_of(p.name) is not None, p.loaded_at))
        remembered = remembered_request(build.home, latest)
        # A backfill loads whole partitions, so it ignores options that narrowed the last load.
        request = request_of(source, remembered.origin, options if parts_only else remembered.options | options)
    else:
        raise IncompleteConfig(f"The home holds no {source.name} yet. Set `origin` to a path, a URL or `{PUBLISHER}`.")
    is_sample = build.home.is_synthetic and Path(request.origin or "").is_relative_to(build.home.root / "samples")
    return build.plan(source.name, request, confirm, synthetic=is_sample, parts_only=parts_only)


def _report_table(
    reporter: Reporter,
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    node: Node,
    stored: list[Partition],
    new: list[Partition],
    keys: list[str] | None,
) -> Iterator[Any]:
    home, key = reporter.build.home, lake_key(node)

    def describe(own: list[Partition]) -> tuple[dict[str, Any], str]:
        is_new = any(partition in new for partition in own)
        return raw_metadata(connection, home, node, own, is_new=is_new), raw_version(own)

    if not source.schema.tables[node.name].is_in_parts:
        if stored:
            yield from reporter.materialized(key, *describe(stored), is_new=bool(new))
        return
    # Log each partition separately. A MaterializeResult would cover all of the run's, even those without this table.
    selected = set(keys or []) if key in reporter.unreported else set()
    for part in partitions.stored_keys(source, stored):
        own = [partition for partition in stored if source.key_of(partition.name) == part]
        if part in selected or any(partition in new for partition in own):
            reporter.log_materialization(key, *describe(own), partition=part)
