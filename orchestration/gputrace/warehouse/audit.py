"""The results of dbt's tests and of the suites, as rows for `audit.check_results`."""

from dataclasses import fields

import duckdb

from gputrace.checks import wording
from gputrace.checks.gx_process import run_suite
from gputrace.checks.results import CheckResult
from gputrace.checks.suites import Suite
from gputrace.errors import GputraceError, explain
from gputrace.ingest.slices import ALL, Slice
from gputrace.sql import literal, quoted
from gputrace.warehouse.connection import records
from gputrace.warehouse.dbt import Finished
from gputrace.warehouse.entity_faults import find_entity_fault
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.narrowing import narrowed, set_variables

Connection = duckdb.DuckDBPyConnection


def crash_result(connection: Connection, graph: Graph, finished: Finished, slices: list[Slice]) -> CheckResult:
    node = graph[finished.node_id]
    table = graph[node.tested or node.id]
    text = " ".join(explain(GputraceError(finished.message)).split())[:900]
    if fault := find_entity_fault(connection, graph, node, slices):
        node, text = fault
        table = node
    sources = ", ".join(sorted({piece.source for piece in slices})) or node.owner or ALL
    name = f"{node.name}_runs"
    return CheckResult(
        table.stage,
        sources,
        table.name,
        name,
        "error",
        "The model or test should run.",
        text,
        "dbt",
        defined_in=node.file,
    )


def results_of_test(connection: Connection, graph: Graph, finished: Finished, slices: list[Slice]) -> list[CheckResult]:
    """Return a result for each slice. dbt tests them together, so a failing test is run again on each slice."""
    test = graph[finished.node_id]
    table = graph[test.tested or test.id]
    expects = test.meta.get("expects")
    expected = f"The table should have {expects}." if expects else test.description or "The test should find no rows."
    faults: dict[Slice, str] = {}
    if finished.status != "pass":
        for piece in slices:
            with narrowed(connection, piece):
                if fault := wording.rows_at_fault(connection, finished.sql, None):
                    faults[piece] = f"{expected} {fault}" if expects else fault
        if not faults:  # a test with its own `fail_calc` or `error_if` can fail without returning rows
            faults[slices[0]] = finished.message
    return [
        CheckResult(
            table.stage,
            piece.source,
            table.name,
            test.name,
            finished.status if piece in faults else "pass",
            expected,
            faults.get(piece, "as expected"),
            "dbt",
            piece.name,
            query=set_variables(piece) + finished.sql.strip() if piece in faults else None,
            defined_in=test.file,
        )
        for piece in slices
    ]


def results_of_suite(connection: Connection, node: Node, suite: Suite, piece: Slice) -> list[CheckResult]:
    conditions = []
    if piece.source != ALL and not node.owner:
        conditions.append(f"source = {literal(piece.source)}")
    if piece.name != ALL and node.kind == "table":
        conditions.append(f"source_partition = {literal(piece.name)}")
    query = f"select * from {quoted(node.relation)}"
    if conditions:
        query += f" where {' and '.join(conditions)}"
    setup = set_variables(piece._replace(source=ALL)) if node.kind == "view" else ""
    place = {"stage": node.stage, "source": piece.source, "table_name": node.name, "source_partition": piece.name}
    with narrowed(connection, piece):
        return run_suite(connection, query, suite, (setup, query), **place)


def stored_results(connection: Connection) -> dict[str, list[CheckResult]]:
    """Return the check results that the warehouse has recorded, by step."""
    found: dict[str, list[CheckResult]] = {}
    for row in records(connection, "select * exclude (details) from audit.check_results order by all"):
        values = {field.name: row[field.name] for field in fields(CheckResult) if field.name in row}
        found.setdefault(row["step"], []).append(CheckResult(**values))
    return found
