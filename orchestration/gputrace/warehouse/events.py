"""What a build says about each table and check while it works."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import duckdb

from gputrace.checks.results import CheckResult, ChecksFailed
from gputrace.home.catalog import Key
from gputrace.warehouse.audit import stored_results
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.planner import RECOUNT, suite_step


@dataclass(frozen=True)
class Built:
    """Reports that a model is up to date. `seconds` is None if this build did not rebuild it."""

    node: Node
    connection: duckdb.DuckDBPyConnection  # to look at the table; it is closed when the events end
    seconds: float | None = None
    sql: str = ""
    slices: tuple[Key, ...] = ()  # the ids of those that were built


@dataclass(frozen=True)
class Checked:
    """All the results that now stand for a dbt test, or for a model's suite or recount."""

    node: Node
    results: list[CheckResult]
    is_new: bool  # whether any of it ran in this build
    is_recount: bool = False


Event = Built | Checked


@dataclass
class Results:
    """The results of the draft's checks, by step."""

    standing: dict[str, list[CheckResult]]  # from earlier builds, for the slices that have not changed
    new: dict[str, list[CheckResult]] = field(default_factory=dict)

    def add(self, step: str, results: list[CheckResult]) -> None:
        self.new.setdefault(step, []).extend(results)

    def event(self, node: Node, *, is_recount: bool = False) -> Iterator[Checked]:
        """Yields nothing for a node with no results."""
        step = RECOUNT if is_recount else step_of_check(node)
        new = self.new.get(step, [])
        if results := new + self.standing.get(step, []):
            yield Checked(node, results, is_new=bool(new), is_recount=is_recount)

    def stop_on_failure(self) -> None:
        results = [result for found in self.new.values() for result in found]
        if any(result.stops_build for result in results):
            raise ChecksFailed(results)


def step_of_check(node: Node) -> str:
    return node.id if node.kind == "test" else suite_step(node)


def unchanged_events(connection: duckdb.DuckDBPyConnection, graph: Graph, sources: list[str]) -> Iterator[Event]:
    """The events of a warehouse that needs no work."""
    results = Results(stored_results(connection))
    for node in graph.values():
        # Every study has a schema check, so one with no results has no rows.
        is_empty_study = node.is_study and suite_step(node) not in results.standing
        if node.is_model and node.owner in (None, *sources) and not is_empty_study:
            yield Built(node, connection)
        yield from results.event(node)
        if node.is_recounted:
            yield from results.event(node, is_recount=True)
