"""Makes the marts that no loaded source fills. Their contracts say all there is to them, so dbt need not run."""

import time

import duckdb

from gputrace.sql import identifier, quoted
from gputrace.warehouse.graph import Graph
from gputrace.warehouse.planner import DEFINITION, Plan


def create_empty_marts(connection: duckdb.DuckDBPyConnection, graph: Graph, plan: Plan) -> dict[str, float]:
    """Return the seconds that each took, by node id. A mart that later gets rows is dropped, and dbt makes it."""
    seconds = {}
    for node in (node for node in graph.values() if node.is_sliced and node.has_contract):
        if plan.change(node.id).recreate and plan.fingerprints[node.id].keys() == {DEFINITION}:
            started = time.monotonic()
            columns = ", ".join(f"{identifier(column['name'])} {column['data_type']}" for column in node.columns)
            connection.execute(f"create schema if not exists {identifier(node.schema)}")
            connection.execute(f"create or replace table {quoted(node.relation)} ({columns})")
            seconds[node.id] = time.monotonic() - started
    return seconds
