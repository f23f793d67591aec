"""What a build says about each table and check while it works."""

from collections.abc import Iterator
from dataclasses import dataclass

import duckdb

from gputrace.checks.results import CheckResult
from gputrace.warehouse.audit import stored_results
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.planner import RECOUNT, Slice, suite_step


@dataclass(frozen=True)
class Built:
    """A model is as it should be. With no `seconds`, it already was."""

    node: Node
    connection: duckdb.DuckDBPyConnection  # to look at the table; it is closed when the events end
    seconds: float | None = None
    sql: str = ""
    slices: tuple[Slice, ...] = ()


@dataclass(frozen=True)
class Checked:
    """All the results that now stand for a dbt test, or for a model's suite or recount."""

    node: Node
    results: list[CheckResult]
    is_new: bool  # whether any of it ran in this build
    is_recount: bool = False


Event = Built | Checked


def step_of_check(node: Node) -> str:
    return node.id if node.kind == "test" else suite_step(node)


def unchanged_events(connection: duckdb.DuckDBPyConnection, graph: Graph, sources: list[str]) -> Iterator[Event]:
    """The events of a warehouse that needs no work."""
    stored = stored_results(connection)
    for node in graph.values():
        # Every study has a schema check, so one with no results has no rows.
        if node.is_model and node.owner in (None, *sources) and (not node.is_study or suite_step(node) in stored):
            yield Built(node, connection)
        if results := stored.get(step_of_check(node)):
            yield Checked(node, results, is_new=False)
        if node.is_recounted and RECOUNT in stored:
            yield Checked(node, stored[RECOUNT], is_new=False, is_recount=True)
