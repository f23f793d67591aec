"""Turns what a step does into Dagster's events, at the moment that it happens."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from gputrace.build.steps import Build
from gputrace.defs.metadata import check_outcome, model_metadata
from gputrace.defs.specs import asset_key, check_key
from gputrace.ingest.slices import ALL
from gputrace.warehouse.batches import rows_by_slice
from gputrace.warehouse.events import Built, Event
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.planner import data_versions

SMALL_SOURCE_ROWS = 2_000_000
VERSION_TAG = "dagster/data_version"


class Reporter:
    """Yields results for the selected assets and checks, and logs events for any others that the build updates."""

    def __init__(self, context: dg.AssetExecutionContext) -> None:
        self.context = context
        self.build: Build = context.resources.build
        # Yield results only for what Dagster planned. It used the UI's last definitions, which may lack a new model.
        kinds = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED, dg.DagsterEventType.ASSET_CHECK_EVALUATION_PLANNED
        logs = context.instance.all_logs(context.run.run_id, of_type=set(kinds))
        planned = [entry.dagster_event.event_specific_data for entry in logs]
        keys = {getattr(data, "asset_check_key", None) or data.asset_key for data in planned}
        self.unreported = keys & {*context.selected_asset_keys, *context.selected_asset_check_keys}

    def materialized(
        self, key: dg.AssetKey, metadata: dict[str, Any], version: str | None = None, *, is_new: bool = True
    ) -> Iterator[dg.MaterializeResult]:
        if key in self.unreported:
            self.unreported.remove(key)
            data_version = dg.DataVersion(version) if version else None
            yield dg.MaterializeResult(asset_key=key, metadata=metadata, data_version=data_version)
        elif is_new:
            self.log_materialization(key, metadata, version)

    def log_materialization(
        self, key: dg.AssetKey, metadata: dict[str, Any], version: str | None, partition: str | None = None
    ) -> None:
        tags = {VERSION_TAG: version} if version else None
        self.context.log_event(dg.AssetMaterialization(key, metadata=metadata, partition=partition, tags=tags))

    def checked(self, key: dg.AssetCheckKey, outcome: dict[str, Any], *, is_new: bool) -> Iterator[dg.AssetCheckResult]:
        if key in self.unreported:
            self.unreported.remove(key)
            yield dg.AssetCheckResult(asset_key=key.asset_key, check_name=key.name, **outcome)
        elif is_new:
            self.context.log_event(dg.AssetCheckEvaluation(asset_key=key.asset_key, check_name=key.name, **outcome))

    def models(self, events: Iterable[Event]) -> Iterator[Any]:
        graph, catalog = load_graph(self.build.project), self.build.catalog()
        versions, rows = data_versions(graph, catalog), rows_by_slice(catalog)
        is_synthetic = catalog.is_synthetic(self.build.home)
        for event in events:
            node = event.node
            if isinstance(event, Built):
                if event.seconds is not None or asset_key(node) in self.unreported:
                    sources = [node.owner] if node.owner else catalog.sources
                    is_small = sum(rows[source, ALL] for source in sources) <= SMALL_SOURCE_ROWS
                    metadata = model_metadata(event, is_synthetic, is_small=is_small)
                    yield from self.materialized(asset_key(node), metadata, versions[node.id])
            elif key := check_key(graph, event):
                yield from self.checked(key, check_outcome(event.results, is_new=event.is_new), is_new=event.is_new)
