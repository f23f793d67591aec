"""What the asset graph should show when no run is active: the published warehouse's tables and check results."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import dagster as dg
import duckdb

from gputrace.checks.raw import input_warning
from gputrace.defs import metadata
from gputrace.defs.partitions import stored_keys
from gputrace.defs.specs import REPORT, WAREHOUSE, Specs, asset_key, check_key, files_key, lake_key
from gputrace.files.checksums import find_damage
from gputrace.home.catalog import Catalog
from gputrace.reports.site import report_state
from gputrace.sources import get_source
from gputrace.warehouse.audit import stored_results
from gputrace.warehouse.events import Built, Checked, Event, unchanged_events
from gputrace.warehouse.graph import Node
from gputrace.warehouse.planner import data_versions


@dataclass(frozen=True)
class Table:
    """An asset, or one day or shard of it."""

    key: dg.AssetKey
    version: str | None  # None where it cannot be told
    describe: Callable[[], dict[str, Any]]
    partition: str | None = None


@dataclass(frozen=True)
class Published:
    specs: Specs
    catalog: Catalog
    connection: duckdb.DuckDBPyConnection

    def tables(self) -> Iterator[Table]:
        home, catalog = self.specs.project.home, self.catalog
        # The versions cover the code, so after an edit they are no longer those of the published tables.
        is_unedited = catalog.project == self.specs.project.fingerprint
        versions = data_versions(self.specs.graph, catalog) if is_unedited else {}
        listed = "select table_schema || '.' || table_name from information_schema.tables"
        existing = {name.lower() for (name,) in self.connection.execute(listed).fetchall()}
        for node in self._raw_nodes():
            yield from self._raw_tables(node)
        for source in catalog.sources:
            yield Table(files_key(source), None, partial(dict, partitions=len(catalog.of(source))))
        for event in self._events:
            if isinstance(event, Built) and event.node.relation.lower() in existing:
                describe = partial(metadata.model_metadata, event, catalog.is_synthetic(home), is_small=False)
                yield Table(asset_key(event.node), versions.get(event.node.id), describe)
        about = partial(metadata.warehouse_metadata, home, catalog, is_new=False)
        yield Table(WAREHOUSE, metadata.warehouse_version(catalog), about)
        if state := report_state(home):
            yield Table(
                REPORT, None, partial(dict, path=dg.MetadataValue.path(home.reports / "index.html"), state=state)
            )

    def checks(self) -> Iterator[tuple[dg.AssetCheckKey, dict[str, Any]]]:
        raw = [result for step in stored_results(self.connection).values() for result in step if result.stage == "raw"]
        damage = find_damage(self.specs.project.home, self.catalog.partitions.values())
        raw += [input_warning(item.partition, str(item)) for item in damage]
        for node in self._raw_nodes():
            parts = {partition.name for partition in self.catalog.of(str(node.owner)) if node.name in partition.tables}
            own = [result for result in raw if result.source == node.owner and result.source_partition in parts]
            for name, outcome in metadata.raw_outcomes(node, own, is_new=False).items():
                yield dg.AssetCheckKey(lake_key(node), name), outcome
        for event in self._events:
            if isinstance(event, Checked) and (key := check_key(self.specs.graph, event)):
                yield key, metadata.check_outcome(event.results, is_new=False)

    @cached_property
    def _events(self) -> list[Event]:
        return list(unchanged_events(self.connection, self.specs.graph, self.catalog.sources))

    def _raw_nodes(self) -> list[Node]:
        return [node for node in self.specs.graph.values() if node.kind == "raw" and node.owner in self.catalog.sources]

    def _raw_tables(self, node: Node) -> Iterator[Table]:
        home, source = self.specs.project.home, get_source(str(node.owner))
        stored = [partition for partition in self.catalog.of(source.name) if node.name in partition.tables]
        groups: dict[str | None, list[Any]] = {None: stored} if stored else {}
        if source.schema.tables[node.name].is_in_parts:
            groups = {key: [p for p in stored if source.key_of(p.name) == key] for key in stored_keys(source, stored)}
        for key, own in groups.items():
            describe = partial(metadata.raw_metadata, self.connection, home, node, own, is_new=False)
            yield Table(lake_key(node), metadata.raw_version(own), describe, key)
