"""How tables and their checks appear in Dagster. dagster-dbt makes the specs of the models and their tests."""

import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

from gputrace.checks.suites import Suite, status_if_broken
from gputrace.sources import get_source
from gputrace.warehouse.dbt import manifest_json
from gputrace.warehouse.events import Checked
from gputrace.warehouse.graph import Graph, Node, load_graph, visible_parents
from gputrace.warehouse.planner import RECOUNT, suite_of
from gputrace.warehouse.project import Project

warnings.filterwarnings("ignore", ".*Virtual assets")  # a preview feature, so Dagster's version is pinned

GX_CHECK = "great_expectations"
LAYERS = ("raw", "staging", "intermediate", "marts", "detail", "audit", "meta")
DRAFT, WAREHOUSE, REPORT, INBOX = map(dg.AssetKey, ("draft", "warehouse", "report", "inbox"))


def asset_key(node: Node) -> dg.AssetKey:
    """Return a node's asset key. For a raw table this is the key of its view, and `lake_key` is that of its files."""
    if node.kind == "raw":
        return dg.AssetKey(["views", str(node.owner), node.name])
    if node.kind == "external":
        return dg.AssetKey(["views", *node.id.split(".")[1:]])
    return dg.AssetKey([node.schema, node.name])


def lake_key(node: Node) -> dg.AssetKey:
    return dg.AssetKey(["raw", str(node.owner), node.name])


def files_key(source: str) -> dg.AssetKey:
    """Return a placeholder's key. The unpartitioned step needs an asset even if all the source's tables have parts."""
    return dg.AssetKey(["raw", source, "files"])


def check_key(graph: Graph, checked: Checked) -> dg.AssetCheckKey | None:
    """None for a test that belongs to no table."""
    node = checked.node
    if not (node.is_model or node.tested):
        return None
    name = GX_CHECK if node.is_model else node.name
    return dg.AssetCheckKey(asset_key(graph[node.tested or node.id]), RECOUNT if checked.is_recount else name)


def suite_check_spec(key: dg.AssetKey, suite: Suite) -> dg.AssetCheckSpec:
    stops_build = any(status_if_broken(entry) == "fail" for entry in suite)
    description = "Schema, row counts and values, from the suites in expectations/."
    return dg.AssetCheckSpec(GX_CHECK, asset=key, description=description, blocking=stops_build)


class Specs:
    """The asset and check specs of a project.

    Dagster skips a step if an upstream asset yields nothing, as an absent source's do. Steps are therefore linked by
    virtual assets (raw views, entities and the draft), which pass on order and failures but never a skip.
    """

    def __init__(self, project: Project) -> None:
        self.project, self.graph = project, load_graph(project)

    @cached_property
    def models(self) -> list[dg.AssetSpec]:
        by_key = {asset_key(node): node for node in self.graph.values() if node.is_model}
        # dagster-dbt hides all ephemeral models. Replace its dependencies so that the entities stay visible.
        return [spec.replace_attributes(deps=self._deps(by_key[spec.key])) for spec in self._dbt.specs]

    @cached_property
    def checks(self) -> list[dg.AssetCheckSpec]:
        checks = {check.key: check for check in self._dbt.check_specs}
        assets = {spec.key for spec in (*self.models, *self.virtual)}
        for node in self.graph.values():
            if suite := suite_of(node, self.project.suites):
                check = suite_check_spec(asset_key(node), suite)
            elif node.tested and asset_key(self.graph[node.tested]) in assets:
                # dagster-dbt leaves out a test on several tables, and one on a source that no model reads.
                stops_build = node.config["severity"].lower() == "error"
                check = dg.AssetCheckSpec(node.name, asset=asset_key(self.graph[node.tested]), blocking=stops_build)
            else:
                continue
            checks.setdefault(check.key, check)
        recounted = [asset_key(node) for node in self.graph.values() if node.is_recounted]
        about = "Recounts a few spans from the lake in plain Python."
        recounts = [dg.AssetCheckSpec(RECOUNT, asset=key, description=about, blocking=True) for key in recounted]
        return [*checks.values(), *recounts]

    @cached_property
    def virtual(self) -> list[dg.AssetSpec]:
        specs = [
            dg.AssetSpec(
                DRAFT,
                deps=[asset_key(node) for node in self.graph.values() if node.is_model and node.stage == "marts"],
                description="The copy of the warehouse that the models are built in. A failed build discards it.",
                group_name="published",
                is_virtual=True,
            )
        ]
        for node in self.graph.values():
            if _is_entity(node):
                about = f"Every source's {node.name.removeprefix('int_').replace('_', ' ')}. It is never stored."
                description, deps = f"{about}\n\n```sql\n{node.sql}\n```", self._deps(node)
            elif node.kind == "raw":
                description = f"The view `{node.relation}`, which dbt reads the lake through."
                deps = [lake_key(node)]
                if all(table.is_in_parts for table in get_source(str(node.owner)).schema.tables.values()):
                    deps.append(files_key(str(node.owner)))
            elif node.kind in ("recorded", "external") and any(node.id in n.parents for n in self.graph.values()):
                description, deps = node.description or f"The dbt source `{node.relation}`.", []
            else:
                continue
            place = {"group_name": group_name(self.graph, node), "tags": tags(node)}
            specs.append(dg.AssetSpec(asset_key(node), deps=deps, description=description, is_virtual=True, **place))
        return specs

    def _deps(self, node: Node) -> list[dg.AssetKey]:
        found = set()
        for parent in (self.graph[parent_id] for parent_id in node.parents):
            is_hidden = parent.kind == "ephemeral" and not _is_entity(parent)
            found |= set(self._deps(parent)) if is_hidden else {asset_key(parent)}
        return sorted(found)

    @cached_property
    def _dbt(self) -> dg.AssetsDefinition:
        @dbt_assets(manifest=manifest_json(self.project.folder), dagster_dbt_translator=_Translator(self.graph))
        def declared() -> Iterator[Any]:
            yield from ()

        return declared


def tags(node: Node) -> dict[str, str]:
    layer = node.schema if node.is_shipped and node.schema.isidentifier() else "project"
    return {"source": node.owner or "shared", "layer": layer}


def group_name(graph: Graph, node: Node) -> str:
    """Group a node by source and layer. Groups must not form a cycle, or the UI cannot lay them out left to right."""
    if not node.is_shipped or tags(node)["layer"] not in LAYERS:
        return "project"
    if node.kind == "recorded":
        return "loads"
    reads_audit = any(parent.is_model and parent.schema == "audit" for parent in visible_parents(graph, node))
    if node.schema == "audit" or reads_audit or node.name.endswith(("_figures", "_coverage")):
        return "audit"
    if node.owner is None:
        return "studies" if node.is_study else "marts"
    groups = {group_name(graph, parent) for parent in visible_parents(graph, node) if node.schema == "intermediate"}
    if "marts" in groups and any(_is_entity(other) and node.id in other.parents for other in graph.values()):
        return "marts"
    return f"{node.owner}_{'marts' if any(group.endswith('marts') for group in groups) else node.schema}"


def _is_entity(node: Node) -> bool:
    return node.kind == "ephemeral" and "union_sources(" in node.sql


class _Translator(DagsterDbtTranslator):
    def __init__(self, graph: Graph) -> None:
        super().__init__(DagsterDbtTranslatorSettings(enable_source_tests_as_checks=True, enable_source_metadata=False))
        self.graph = graph

    def get_asset_key(self, props: Mapping[str, Any]) -> dg.AssetKey:
        return asset_key(self.graph[props["unique_id"]])

    def get_group_name(self, props: Mapping[str, Any]) -> str:
        return group_name(self.graph, self.graph[props["unique_id"]])

    def get_tags(self, props: Mapping[str, Any]) -> dict[str, str]:
        return {**super().get_tags(props), **tags(self.graph[props["unique_id"]])}

    def get_asset_check_spec(self, asset_spec: Any, manifest: Any, unique_id: str, project: Any) -> Any:
        """Return dagster-dbt's check spec, with a description of what the test expects."""
        check, test = super().get_asset_check_spec(asset_spec, manifest, unique_id, project), self.graph[unique_id]
        if check is None or check.asset_key != asset_key(self.graph[test.tested or unique_id]):
            return None
        description = f"Expects {test.meta['expects']}." if "expects" in test.meta else test.description or None
        same = {"asset": check.asset_key, "blocking": check.blocking, "metadata": check.metadata}
        return dg.AssetCheckSpec(check.name, description=description, **same)

    def get_metadata(self, props: Mapping[str, Any]) -> dict[str, Any]:
        return {**super().get_metadata(props), "dagster/table_name": self.graph[props["unique_id"]].relation}
