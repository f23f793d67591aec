"""The raw tables of each source."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import dagster as dg
import duckdb

from gputrace.checks.raw import check_partition
from gputrace.checks.results import CheckResult, ChecksFailed
from gputrace.errors import UsageError
from gputrace.home.catalog import Partition
from gputrace.ingest.source import OPTIONS, Request, Source
from gputrace.pipeline.assets import describe
from gputrace.pipeline.assets.resource import as_failure, publish_if_last
from gputrace.pipeline.build import Build
from gputrace.pipeline.plan import remembered_request
from gputrace.warehouse.graph import Graph, Node

PUBLISHER = "publisher"


def partitions_of(source: Source) -> dg.DynamicPartitionsDefinition:
    """Dynamic, so that "all partitions" means what the home holds, and not terabytes that it does not."""
    return dg.DynamicPartitionsDefinition(name=f"{source.name}_{source.partition_kind}s")


def raw_assets(graph: Graph, source: Source) -> list[dg.AssetsDefinition]:
    tables = [node for node in graph.values() if node.kind == "raw" and node.owner == source.name]
    numbered = [node for node in tables if node.meta.get("numbered")]
    assets = [_ingest_assets(graph, source, [node for node in tables if node not in numbered], numbered)]
    return assets + ([_ingest_assets(graph, source, numbered, numbered)] if numbered else [])


def register_partitions(instance: dg.DagsterInstance, source: Source, partitions: list[Partition]) -> None:
    """Tell Dagster which days or shards the home holds. With none, forget them all."""
    name = partitions_of(source).name
    if keys := sorted({key for partition in partitions if (key := _key(source, partition))}, key=int):
        instance.add_dynamic_partitions(name, keys)
    elif not partitions:
        for key in instance.get_dynamic_partitions(name):
            instance.delete_dynamic_partition(name, key)


def _ingest_assets(graph: Graph, source: Source, tables: list[Node], numbered: list[Node]) -> dg.AssetsDefinition:
    """The unpartitioned step loads whatever its request covers; the partitioned one serves backfills."""
    is_partitioned = tables == numbered
    config = {
        "origin": dg.Field(str, is_required=False, description=f"A path, a URL or `{PUBLISHER}`. It is remembered."),
        "allow_large_download": dg.Field(bool, default_value=False, description="The same as --yes."),
        **{
            name: dg.Field(OPTIONS[name][0], is_required=False, description=OPTIONS[name][1]) for name in source.options
        },
    }

    @dg.multi_asset(
        name=f"ingest_{source.name}" + (f"_{source.partition_kind}s" if is_partitioned else ""),
        specs=[
            describe.asset_spec(graph, n, partitions_def=partitions_of(source) if is_partitioned else None)
            for n in tables
        ],
        check_specs=[describe.check_spec(node, describe.GX_CHECK) for node in tables],
        can_subset=True,
        config_schema=config,
        required_resource_keys={"build"},
        backfill_policy=dg.BackfillPolicy.single_run() if is_partitioned else None,
    )
    def ingest(context):  # type: ignore[no-untyped-def]  # Dagster reads annotations as inputs
        build: Build = context.resources.build
        with as_failure():
            keys = list(context.partition_keys) if is_partitioned else None
            if not build.is_planned:
                _plan(build, source, dict(context.op_config), keys)
            try:
                loaded = build.ingest(source.name)
            except ChecksFailed as error:
                yield from _check_results(context, tables, error.results, only_failed=True)
                raise
            held = build.catalog.of(source.name)
            if missing := sorted(set(keys or []) - {_key(source, partition) for partition in held}):
                raise UsageError(f"The origin of {source.name} has no {source.partition_kind} {', '.join(missing)}.")
            if held:
                register_partitions(context.instance, source, held)
            with duckdb.connect() as connection:
                results = [r for p in held for r in check_partition(connection, p, build.home.root / p.folder)]
                outputs = [_materialization(connection, build, n, held) for n in _selected(context, tables)]
        if not is_partitioned:
            _report_numbered(context, source, numbered, loaded, results)
        publish_if_last(context, build)
        yield from outputs
        yield from _check_results(context, tables, results)

    return ingest


def _plan(build: Build, source: Source, config: dict[str, Any], keys: list[str] | None) -> None:
    """With nothing configured, refresh what is held."""

    def confirm(question: str) -> None:
        if not allowed:
            raise UsageError(f"{question} Set allow_large_download in the run's configuration to go ahead.")

    origin, allowed = config.pop("origin", None), config.pop("allow_large_download")
    held = build.catalog.of(source.name)
    if keys is not None and (origin or config or set(keys) - {_key(source, partition) for partition in held}):
        config[f"{source.partition_kind}s"] = ",".join(keys)
    if not origin and not config:
        build.add_refresh(source.name)
        return
    if origin or not source.has_publisher:
        request = Request.typed(None if origin == PUBLISHER else origin, config)
    elif held:
        latest = max(held, key=lambda p: (source.slice_of(p.name) is not None, p.loaded_at))
        request = remembered_request(build.home, latest)
        # A backfill wants its partitions whole, whatever narrowed the last load.
        remembered = {} if keys else request.options
        request = replace(request, options=remembered | Request.typed(None, config).options)
    else:
        raise UsageError(f"The home holds no {source.name} yet. Set `origin` to a path, a URL or `{PUBLISHER}`.")
    is_demo_sample = build.home.is_synthetic and Path(request.origin or "").is_relative_to(build.home.root / "samples")
    build.add(source.name, request, confirm, synthetic=is_demo_sample, numbered_only=bool(keys and held))


def _materialization(connection: Any, build: Build, node: Node, held: list[Partition]) -> dg.MaterializeResult:
    partitions = [partition for partition in held if node.name in partition.tables]
    metadata: dict[str, Any] = {"state": "not loaded"}
    if partitions:
        metadata = describe.contents(
            connection, describe.parquet_scan([build.home.root / partitions[0].file(node.name)])
        )
        metadata |= _counts(node, partitions) | {"origin": partitions[-1].origin or PUBLISHER}
        metadata["synthetic"] = build.catalog.is_synthetic(build.home)
    return dg.MaterializeResult(asset_key=describe.asset_key(node), metadata=metadata)


def _counts(node: Node, partitions: list[Partition]) -> dict[str, int]:
    counts = [partition.tables[node.name] for partition in partitions]
    totals = {f"rows_{what}": sum(getattr(c, what) for c in counts) for what in ("read", "summarised", "rejected")}
    return totals | {"dagster/row_count": sum(count.stored for count in counts)}


def _report_numbered(
    context: Any, source: Source, numbered: list[Node], loaded: list[Partition], results: list[CheckResult]
) -> None:
    """Days or shards that this step loaded show as partitions of their own assets."""
    for node in numbered:
        partitions = [partition for partition in loaded if node.name in partition.tables]
        for partition in partitions:
            key, metadata = describe.asset_key(node), _counts(node, [partition])
            context.log_event(dg.AssetMaterialization(key, partition=_key(source, partition), metadata=metadata))
        if partitions:
            check = describe.check_result(node, describe.GX_CHECK, results)
            shown = {name: getattr(check, name) for name in ("passed", "metadata", "severity", "description")}
            context.log_event(dg.AssetCheckEvaluation(asset_key=check.asset_key, check_name=check.check_name, **shown))


def _check_results(
    context: Any, tables: list[Node], results: list[CheckResult], *, only_failed: bool = False
) -> Iterator[dg.AssetCheckResult]:
    for node in tables:
        check = describe.check_result(node, describe.GX_CHECK, results)
        is_selected = dg.AssetCheckKey(check.asset_key, check.check_name) in context.selected_asset_check_keys
        if is_selected and not (only_failed and check.passed):
            yield check


def _selected(context: Any, tables: list[Node]) -> list[Node]:
    return [node for node in tables if describe.asset_key(node) in context.selected_asset_keys]


def _key(source: Source, partition: Partition) -> str | None:
    name = source.slice_of(partition.name)
    return name and name.rpartition("-")[2]
