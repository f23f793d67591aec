"""The dbt models, and the warehouse that they are published as."""

from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from gputrace.checks.results import ChecksFailed
from gputrace.checks.suites import model_suites
from gputrace.errors import UsageError
from gputrace.pipeline.assets import describe
from gputrace.pipeline.assets.resource import as_failure, publish_if_last
from gputrace.pipeline.build import Build
from gputrace.warehouse.connection import open_draft, open_published
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.planner import suite_of


def model_nodes(graph: Graph) -> list[Node]:
    """Parents first, which is the order that Dagster wants their results in."""
    order = TopologicalSorter({node.id: node.parents for node in graph.values()}).static_order()
    return [graph[node_id] for node_id in order if graph[node_id].kind in ("view", "table")]


def model_assets(graph: Graph, nodes: list[Node]) -> dg.AssetsDefinition:
    suites, tested = model_suites(), {node.tested for node in graph.values()}
    checks = [(node, describe.GX_CHECK) for node in nodes if suite_of(node, suites)]
    checks += [(node, describe.DBT_CHECK) for node in nodes if node.id in tested]

    @dg.multi_asset(
        name="transform",
        specs=[describe.asset_spec(graph, node) for node in nodes],
        check_specs=[describe.check_spec(node, name) for node, name in checks],
        can_subset=True,
        required_resource_keys={"build"},
    )
    def transform(context):  # type: ignore[no-untyped-def]  # Dagster reads annotations as inputs
        """Builds every slice that is out of date, selected or not: half an update is never published."""
        build: Build = context.resources.build
        wanted = context.selected_asset_check_keys
        selected = [(n, name) for n, name in checks if dg.AssetCheckKey(describe.asset_key(n), name) in wanted]
        with as_failure():
            if not build.catalog.partitions and not build.removed:
                raise UsageError("The home holds no data yet. Materialize a raw asset with `origin` configured.")
            try:
                build.transform()
            except ChecksFailed as error:
                outcomes = (describe.check_result(node, name, error.results) for node, name in selected)
                yield from (outcome for outcome in outcomes if not outcome.passed)
                raise
            is_draft = build.draft and not build.is_published
            with (
                open_draft(build.home, build.settings.budget) if is_draft else open_published(build.home) as connection
            ):
                results = describe.stored_checks(connection)
                chosen = [node for node in nodes if describe.asset_key(node) in context.selected_asset_keys]
                outputs = [_materialization(connection, build, node) for node in chosen]
        publish_if_last(context, build)
        yield from outputs
        yield from (describe.check_result(node, name, results) for node, name in selected)

    return transform


def warehouse_asset(nodes: list[Node]) -> dg.AssetsDefinition:
    @dg.asset(
        key=describe.WAREHOUSE,
        deps=[describe.asset_key(node) for node in nodes if node.stage == "marts"],
        group_name="published",
        kinds={"duckdb"},
        required_resource_keys={"build"},
        description="warehouse.duckdb. The checked draft replaces it in one rename.",
    )
    def warehouse(context):  # type: ignore[no-untyped-def]
        build: Build = context.resources.build
        with as_failure():
            build.publish()
        metadata = {
            "path": dg.MetadataValue.path(build.home.warehouse),
            "state": "replaced" if build.is_published else "up to date",
            "sources": ", ".join(build.catalog.sources),
            "synthetic": build.catalog.is_synthetic(build.home),
        }
        return dg.MaterializeResult(metadata=metadata)

    return warehouse


def _materialization(connection: Any, build: Build, node: Node) -> dg.MaterializeResult:
    metadata: dict[str, Any] = {"state": "its source is not loaded"}
    if node.owner in (None, *build.catalog.sources):
        metadata = {"state": "rebuilt" if build.draft and node.id in build.draft.changes else "up to date"}
        metadata["synthetic"] = build.catalog.is_synthetic(build.home)
        if node.kind == "table":
            metadata |= describe.contents(connection, node.relation)
        if not node.columns:
            columns = connection.execute(f"describe {node.relation}").fetchall()
            metadata["dagster/column_schema"] = dg.TableSchema([dg.TableColumn(c[0], c[1].lower()) for c in columns])
    return dg.MaterializeResult(asset_key=describe.asset_key(node), metadata=metadata)
