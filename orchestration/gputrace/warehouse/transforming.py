"""Runs dbt over the out-of-date slices, one batch at a time."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import duckdb

from gputrace.checks.results import CheckResult
from gputrace.errors import GputraceError
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.progress import count_text, say, step_progress
from gputrace.warehouse import audit, batches, dbt, narrowing, sliced_tables
from gputrace.warehouse.connection import build_settings
from gputrace.warehouse.empty_marts import create_empty_marts
from gputrace.warehouse.events import Built, Event, Results
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.planner import DEFINITION, Plan
from gputrace.warehouse.project import Project


@dataclass(frozen=True)
class Transformation:
    connection: duckdb.DuckDBPyConnection  # to the draft
    project: Project
    graph: Graph
    catalog: Catalog
    plan: Plan
    budget: Budget
    results: Results

    def run(self) -> Iterator[Event]:
        """Yields an event for each model and test once its last batch is done, and never before its parents' events."""
        empty = create_empty_marts(self.connection, self.graph, self.plan)
        wanted = self.plan.fingerprints.keys() - empty.keys()
        changes = {step: change for step, change in self.plan.changes.items() if step in wanted}
        max_rows = self.budget.duckdb_memory // batches.MEMORY_FOR_A_ROW
        rows = batches.rows_by_slice(self.catalog)
        planned = batches.batches(self.graph, changes, rows, max_rows)
        efforts = [batches.efforts(self.graph, batch, rows, max_rows) for batch in planned]
        runs_left = Counter(node_id for batch in planned for node_id in batch)
        if runs_left:
            tests = sum(self.graph[node_id].kind == "test" for node_id in runs_left)
            say(f"Transforming: {count_text(len(runs_left) - tests, 'model')}, {count_text(tests, 'dbt test')}")
        built = {node.id: Built(node, self.connection, empty.get(node.id)) for node in self.graph.values()}
        unreported, owners = dict(self.graph), (None, *self.catalog.sources)

        def report_finished() -> Iterator[Event]:
            for node in [node for node in unreported.values() if not runs_left[node.id]]:
                if unreported.keys().isdisjoint(node.parents):
                    del unreported[node.id]
                    if node.is_model and node.owner in owners and not self._is_empty_study(node):
                        yield built[node.id]
                    elif node.kind == "test":
                        yield from self.results.event(node)

        yield from report_finished()
        with step_progress("transforming", sum(sum(effort.values()) for effort in efforts)) as advance:
            for batch, effort in zip(planned, efforts, strict=True):
                with closing(self._run_batch(batch)) as outcomes:
                    for finished, results in outcomes:
                        node = self.graph[finished.node_id]
                        self.results.add(node.id, results)
                        if any(result.stops_build for result in results):
                            if node.kind == "test":
                                yield from self.results.event(node)
                        elif finished.status != "skipped":
                            advance(effort[node.id])
                            runs_left[node.id] -= 1
                            so_far = built[node.id]
                            seconds = (so_far.seconds or 0) + finished.seconds
                            slices = (*so_far.slices, *(piece.id for piece in batch[node.id].stale))
                            built[node.id] = replace(so_far, seconds=seconds, sql=finished.sql, slices=slices)
                            yield from report_finished()
                self.results.stop_on_failure()
        if unfinished := [self.graph[node_id].name for node_id in +runs_left]:
            raise GputraceError(f"dbt did not run {', '.join(unfinished[:5])}. The build log says why.")

    def _is_empty_study(self, node: Node) -> bool:
        return node.is_study and self.plan.fingerprints[node.id].keys() == {DEFINITION}

    def _run_batch(self, batch: batches.Batch) -> Generator[tuple[dbt.Finished, list[CheckResult]], None, None]:
        home, connection, nodes = self.project.home, self.connection, [self.graph[node_id] for node_id in batch]
        settings = json.dumps(build_settings(self.budget, home.scratch / "spill"))
        target = dbt.Target(self.project.folder, home.draft, home.root, settings)
        variables = {
            "sources": self.catalog.sources,
            "slices": {
                node.name: narrowing.variables(batch[node.id].stale) for node in nodes if not node.is_built_whole
            },
            "added": {node.name: added for node in nodes if (added := self.plan.changes[node.id].added)},
        }
        rows_outside = {node.id: 0 for node in nodes if node.is_sliced}
        for node in (node for node in nodes if node.is_sliced and not batch[node.id].recreate):
            rows_outside[node.id] = sliced_tables.count_rows_outside(connection, node, batch[node.id].stale)
        with closing(dbt.build(target, list(batch), variables)) as outcomes:
            for finished in outcomes:
                if finished.node_id not in batch:  # a hook
                    continue
                node, slices = self.graph[finished.node_id], batch[finished.node_id].stale
                if finished.status == "error":
                    yield finished, [audit.crash_result(connection, self.graph, finished, slices)]
                elif finished.status in ("pass", "warn", "fail"):
                    yield finished, audit.results_of_test(connection, self.graph, finished, slices)
                elif finished.status == "success" and node.is_sliced:
                    yield finished, sliced_tables.check_stays_inside(connection, node, slices, rows_outside[node.id])
                else:
                    yield finished, []
