"""The results of dbt's tests and of the suites, as rows for `audit.check_results`."""

from dataclasses import fields

import duckdb

from gputrace.checks import wording
from gputrace.checks.results import ALL, CheckResult
from gputrace.checks.suites import Suite
from gputrace.errors import GputraceError, explain
from gputrace.sql import literal, quoted
from gputrace.warehouse.connection import narrowed, records, slice_variables
from gputrace.warehouse.dbt import Finished
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.planner import Slice

Connection = duckdb.DuckDBPyConnection


def crash_result(graph: Graph, finished: Finished, slices: list[Slice]) -> CheckResult:
    node = graph[finished.node_id]
    table = graph[node.tested or node.id]
    text = " ".join(explain(GputraceError(finished.message)).split())[:900]
    sources = ", ".join(sorted({source for source, _ in slices})) or node.owner or ALL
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
    """One for each slice. dbt tests several at once, so a test that finds rows is asked again for each of them."""
    test = graph[finished.node_id]
    table = graph[test.tested or test.id]
    expects = test.meta.get("expects")
    expected = f"The table should have {expects}." if expects else test.description or "The test should find no rows."
    faults = {part: _faults(connection, finished.sql, part) for part in slices if finished.status != "pass"}
    faults = {part: fault and f"{expected} {fault}" if expects else fault for part, fault in faults.items()}
    if faults and not any(faults.values()):  # its `fail_calc` or `error_if` does not count rows
        faults[slices[0]] = finished.message
    return [
        CheckResult(
            table.stage,
            source,
            table.name,
            test.name,
            finished.status if (fault := faults.get((source, part))) else "pass",
            expected,
            fault or "as expected",
            "dbt",
            part,
            query=slice_variables(source, part) + finished.sql.strip() if fault else None,
            defined_in=test.file,
        )
        for source, part in slices
    ]


def results_of_suite(connection: Connection, node: Node, suite: Suite, source: str, part: str) -> list[CheckResult]:
    from gputrace.checks.gx import run_suite

    conditions = [f"source = {literal(source)}"] * (source != ALL and not node.owner)
    conditions += [f"source_partition = {literal(part)}"] * (part != ALL and node.kind == "table")
    query = f"select * from {quoted(node.relation)}" + (f" where {' and '.join(conditions)}" if conditions else "")
    setup = slice_variables(ALL, part) if node.kind == "view" else ""
    place = {"stage": node.stage, "source": source, "table_name": node.name, "source_partition": part}
    with narrowed(connection, source, part):
        return run_suite(connection, query, suite, (setup, query), **place)


def stored_results(connection: Connection) -> dict[str, list[CheckResult]]:
    """What the warehouse has recorded, by step."""
    found: dict[str, list[CheckResult]] = {}
    for row in records(connection, "select * exclude (details) from audit.check_results order by all"):
        values = {field.name: row[field.name] for field in fields(CheckResult) if field.name in row}
        found.setdefault(row["step"], []).append(CheckResult(**values))
    return found


def _faults(connection: Connection, sql: str, part: Slice) -> str | None:
    with narrowed(connection, *part):
        return wording.rows_at_fault(connection, sql, None)
