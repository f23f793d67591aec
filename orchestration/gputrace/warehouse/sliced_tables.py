"""Deletes the slices of a table, and catches a model that writes outside those that it was asked for."""

from collections import defaultdict
from collections.abc import Iterable

import duckdb

from gputrace.checks.results import CheckResult
from gputrace.home.catalog import Key
from gputrace.ingest.slices import ALL, Slice
from gputrace.progress import count_text
from gputrace.sql import literal, quoted
from gputrace.warehouse.graph import Node

Connection = duckdb.DuckDBPyConnection


def delete_slices(connection: Connection, node: Node, ids: Iterable[Key]) -> None:
    connection.execute(f"delete from {quoted(node.relation)} where {_is_in(ids)}")


def count_rows_outside(connection: Connection, node: Node, slices: list[Slice]) -> int:
    """Two counts are much quicker than one of the other rows: DuckDB can skip nearly all of a large table for each."""
    table, inside = quoted(node.relation), _is_in(piece.id for piece in slices)
    sql = f"select (select count(*) from {table}) - (select count(*) from {table} where {inside})"
    return connection.execute(sql).fetchall()[0][0]


def check_stays_inside(connection: Connection, node: Node, slices: list[Slice], before: int) -> list[CheckResult]:
    """A failure if the model has changed the number of rows in other slices. `before` is that number before it ran."""
    strays = count_rows_outside(connection, node, slices) - before
    if not strays:
        return []
    asked = ", ".join(" ".join(piece.id) for piece in slices[:5]) or "no slice"
    expected = "The model should write rows only for the slices that are being built."
    observed = (
        f"It was asked for {asked}, and wrote {count_text(abs(strays), 'row')} with another source or "
        "source_partition. Read sliced models with this_slice(), and pass both columns on."
    )
    source = ", ".join(sorted({piece.source for piece in slices})) or node.owner or ALL
    name = f"{node.name}_stays_in_its_slices"
    return [CheckResult(node.stage, source, node.name, name, "fail", expected, observed, "dbt", defined_in=node.file)]


def _is_in(ids: Iterable[Key]) -> str:
    names: dict[str, list[str]] = defaultdict(list)
    for source, name in ids:
        names[source].append(name)
    conditions = []
    for source, own in names.items():
        condition = f"source = {literal(source)}"
        if ALL not in own:
            condition += f" and source_partition in ({', '.join(map(literal, own))})"
        conditions.append(condition)
    return " or ".join(conditions) or "false"
